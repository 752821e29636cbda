#include "ui/views/glance.h"

#include "ui/model/walk.h"
#include "ui/views/file_steps.h"
#include "ui/views/inspector.h"

void glance_open(Screen *screen, Plan *plan, EntryId entry, const char *filter)
{
    Session *session = memory_alloc(sizeof *session);
    *session = (Session){.plan = plan,
                         .read_only = true,
                         .is_glance = true,
                         .build = {.old_version = tree_label(plan->tree[SIDE_OLD]),
                                   .new_version = tree_label(plan->tree[SIDE_NEW])}};
    BrowserState *glance = memory_alloc(sizeof *glance);
    browser_open(glance, screen, session);
    if (filter)
        rows_set_filter(&glance->rows, filter);
    browser_select(glance, entry);
    const EntryId first =
        plan_entry(plan, entry)->child_count > 0 ? file_steps_next(glance, true) : NO_ENTRY;
    if (first != NO_ENTRY && walk_line_is_within(plan, first, entry))
        browser_select(glance, first);
    inspector_open(glance);
}

void glance_close(BrowserState *glance)
{
    Session *session = glance->session;
    browser_close(glance, NULL);
    session_free(session);
    free(session);
    free(glance);
}
