#include "ui/views/since_keys.h"

#include "studio/pair/pairs.h"
#include "studio/releases/follow.h"
#include "ui/kit/wait.h"
#include "ui/views/glance.h"

typedef struct {
    const Since *since;
    Plan *plan;
    EntryId entry;
} GoneFiles;

/* The glance gets a plan of its own, as it opens pairs and frees what it shows. */
static bool compare_again(void *context, Work *work, Error *error)
{
    GoneFiles *gone = context;
    const Plan *known = gone->since->plan;
    char *first = plan_path_text(known, gone->since->gone.items[0]);
    const bool ok = plan_compare(known->tree[SIDE_OLD]->path, known->tree[SIDE_NEW]->path,
                                 known->tree[SIDE_NEW]->reading, &gone->plan, work, error) &&
                    pairs_find(gone->plan, work, error) &&
                    follow_reach(gone->plan, first, SIDE_OLD, &gone->entry, work, error) &&
                    (gone->entry != NO_ENTRY ||
                     error_set(error, "%s is no longer in the candidate; R scans again", first));
    free(first);
    return ok;
}

static void show_gone(BrowserState *browser)
{
    Error error;
    GoneFiles gone = {.since = browser->session->since};
    if (gone.since->gone.count == 0) {
        screen_say(browser->screen, STYLE_PLAIN, "No file is only in %s.", since_label(gone.since));
    } else if (wait_in_line(browser->screen, "Comparing", compare_again, &gone, &error)) {
        glance_open(browser->screen, gone.plan, gone.entry, "delete");
    } else {
        plan_free(gone.plan);
        screen_report(browser->screen, &error);
    }
}

bool since_keys_act(BrowserState *browser, KeyAction action)
{
    if (action != ACTION_SINCE && action != ACTION_GONE)
        return false;
    if (!browser->session->since)
        screen_say(browser->screen, STYLE_PLAIN,
                   "This needs an earlier candidate: shipdiff OLD NEW --since CANDIDATE");
    else if (action == ACTION_GONE)
        show_gone(browser);
    else
        browser_narrow(browser, !browser->preview.since);
    return true;
}

void since_draw_banner(const BrowserState *browser, Area *area)
{
    const Since *since = browser->preview.since;
    if (!since)
        return;
    Pen pen = area_pen(area_take_top(area, 1), 0);
    pen_text_right(&pen, STYLE_PLAIN, " S shows all ");
    if (since->gone.count > 0) {
        char *gone = string_format(" %zu more only in it: O ", since->gone.count);
        pen_text_right(&pen, STYLE_WARNING, gone);
        free(gone);
    }
    pen_text(&pen, STYLE_WARNING, " Only what differs from ");
    pen_text_head(&pen, STYLE_WARNING, since_label(since));
}
