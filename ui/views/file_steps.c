#include "ui/views/file_steps.h"

#include "ui/model/joins.h"

static bool is_file(const Plan *plan, EntryId entry)
{
    return plan_entry(plan, entry)->kind != NODE_FOLDER &&
           plan_entry(plan, entry)->child_count == 0;
}

/* The nearest beyond `from` of the files in which an open pair differs; with NO_ENTRY, of all. */
static EntryId step_within(const Plan *plan, EntryId pair, EntryId from, bool forwards)
{
    EntryList members = {0};
    EntryId found = NO_ENTRY;
    pair_list_members(plan, pair, true, &members);
    for (size_t i = 0; i < members.count && found == NO_ENTRY; i++) {
        const EntryId member = members.items[forwards ? i : members.count - 1 - i];
        if (is_file(plan, member) &&
            (from == NO_ENTRY || join_order_lines(plan, member, from) == (forwards ? 1 : -1)))
            found = member;
    }
    array_free(&members);
    return found;
}

static EntryId stop_at(BrowserState *browser, EntryId entry, bool forwards)
{
    const Plan *plan = browser->plan;
    const bool is_joined = join_other_end(plan, entry) != NO_ENTRY;
    if (!(plan_entry(plan, entry)->decided.listed ||
          filter_cache_adds_row(&browser->rows.filter_cache, entry)) ||
        (is_joined && walk_line_of(plan, entry) != entry) ||
        !filter_cache_passes(&browser->rows.filter_cache, entry))
        return NO_ENTRY;
    if (is_joined)
        browser_open_pair(browser, entry);
    if (is_joined && plan_counterpart(plan, entry).is_open)
        return step_within(plan, entry, NO_ENTRY, forwards);
    return is_file(plan, entry) ? entry : NO_ENTRY;
}

EntryId file_steps_next(BrowserState *browser, bool forwards)
{
    const Plan *plan = browser->plan;
    EntryId entry = browser->current, found = NO_ENTRY;
    if (join_other_end(plan, entry) != NO_ENTRY)
        entry = walk_line_of(plan, entry);
    const EntryId pair = join_around(plan, entry);
    if (pair != NO_ENTRY) {
        found = step_within(plan, pair, entry, forwards);
        entry = pair;
    }
    while (found == NO_ENTRY) {
        entry = forwards ? plan_next(plan, entry, true) : walk_previous(plan, entry);
        if (entry == NO_ENTRY || entry == ROOT_ENTRY)
            break;
        found = stop_at(browser, entry, forwards);
    }
    return found;
}
