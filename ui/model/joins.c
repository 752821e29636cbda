#include "ui/model/joins.h"

#include "ui/model/walk.h"

static bool is_plain_line(const Entry *entry)
{
    return entry->decided.listed && !entry->decided.curated;
}

EntryId join_other_end(const Plan *plan, EntryId entry)
{
    const EntryId other = plan_counterpart(plan, entry).entry;
    if (other == NO_ENTRY)
        return NO_ENTRY;
    const EntryId container = plan_container(plan, entry);
    if (plan_counterpart(plan, container).is_open)
        return join_other_end(plan, container) != NO_ENTRY ? other : NO_ENTRY;
    const Entry *one = plan_entry(plan, entry), *two = plan_entry(plan, other);
    return one->decision == two->decision && is_plain_line(one) && is_plain_line(two) ? other
                                                                                      : NO_ENTRY;
}

bool join_lends_name(const Plan *plan, EntryId entry)
{
    const EntryId other = join_other_end(plan, entry);
    return other != NO_ENTRY && plan_entry(plan, entry)->change == CHANGE_DELETE &&
           walk_parent(plan, entry) == walk_parent(plan, other);
}

EntryId join_around(const Plan *plan, EntryId entry)
{
    EntryId around = NO_ENTRY;
    while (plan->counterparts.count > 0 && (entry = plan_container(plan, entry)) != NO_ENTRY)
        if (plan_counterpart(plan, entry).is_open && join_other_end(plan, entry) != NO_ENTRY)
            around = walk_line_of(plan, entry);
    return around;
}

EntryId join_anchor(const Plan *plan, EntryId entry)
{
    for (EntryId at = entry; plan_entry(plan, at)->compared.look_only;) {
        at = plan_container(plan, at);
        if (plan_counterpart(plan, at).is_open)
            return plan_counterpart(plan, at).entry;
    }
    return entry;
}

int join_order_lines(const Plan *plan, EntryId left, EntryId right)
{
    const EntryId left_anchor = join_anchor(plan, left), right_anchor = join_anchor(plan, right);
    const bool left_trails = left_anchor != left && walk_is_within(plan, right_anchor, left_anchor);
    const bool right_trails =
        right_anchor != right && walk_is_within(plan, left_anchor, right_anchor);
    if (left_trails && right_trails)
        return plan_order(plan, left, right);
    if (left_trails || right_trails)
        return left_trails ? 1 : -1;
    return plan_order(plan, left_anchor, right_anchor);
}

Tally join_tally(const Plan *plan, EntryId line)
{
    Tally tally = plan_tally(plan, line);
    const EntryId other = join_other_end(plan, line);
    if (other == NO_ENTRY)
        return tally;
    const Tally far = plan_tally(plan, other);
    tally.counted += far.counted;
    tally.reviewed += far.reviewed;
    tally.stale += far.stale;
    tally.rejected += far.rejected;
    tally.unreviewed += far.unreviewed;
    return tally;
}
