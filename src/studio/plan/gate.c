#include "studio/plan/gate.h"

#include <string.h>

enum {
    MOST_NAMED = 20
};

/* A package whose members are counted has their tally, and they speak for themselves. */
static bool is_counted(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    return entry->opened.bundle || (!entry->compared.object && plan_tally(plan, id).lines == 1);
}

static void name_rejected(const Plan *plan, EntryId id, Notes *objections)
{
    const Rule *mark = plan_mark_rule(plan, id);
    const char *reason = mark->reason ? mark->reason : "";
    char *path = plan_path_text(plan, id);
    Buffer text = {0};
    buffer_printf(&text, "%s: would ship, but ", path);
    if (plan_find_named(plan, &mark->pattern) != id)
        buffer_printf(&text, "%s ", mark->text);
    buffer_append_text(&text, "was rejected");
    if (mark->by)
        buffer_printf(&text, " by %s", mark->by);
    if (*reason)
        buffer_printf(&text, ": %.*s", (int)strcspn(reason, "\n"), reason);
    notes_add(objections, "%s", buffer_text(&text));
    buffer_free(&text);
    free(path);
}

static void name_unreviewed(const Plan *plan, EntryId id, Notes *objections)
{
    char *path = plan_path_text(plan, id);
    notes_add(objections, "%s: would ship, but is not reviewed%s", path,
              plan_mark(plan, id) == MARK_STALE ? " as it is now" : "");
    free(path);
}

static uint32_t count_of(Tally tally, bool rejected)
{
    return rejected ? tally.rejected : tally.unreviewed - tally.rejected;
}

static void list_lines(const Plan *plan, bool rejected, Notes *objections)
{
    const uint32_t total = count_of(plan_tally(plan, ROOT_ENTRY), rejected);
    uint32_t named = 0;
    for (EntryId id = ROOT_ENTRY;
         named < total && named < MOST_NAMED && (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        if (!is_counted(plan, id) || count_of(plan_tally(plan, id), rejected) == 0)
            continue;
        (rejected ? name_rejected : name_unreviewed)(plan, id, objections);
        named++;
    }
    if (named < total)
        notes_add(objections, "and %u more %s", total - named,
                  rejected ? "rejected" : "not reviewed");
}

void gate_find_objections(const Plan *plan, bool requires_review, Notes *objections)
{
    list_lines(plan, true, objections);
    if (requires_review)
        list_lines(plan, false, objections);
}
