/* What an MD5 list on the old side says nothing of: it may be in an install, or not. */
#include "core/base/text.h"
#include "studio/plan/stages.h"
#include "studio/tree/md5_list.h"

void uncovered_mark(Plan *plan, EntryRange range)
{
    for (EntryId id = range.first; plan->tree[SIDE_OLD]->is_md5_list && id < range.end; id++) {
        Entry *entry = plan_edit(plan, id);
        entry->compared.uncovered = entry->change == CHANGE_ADD &&
                                    entry->node[SIDE_OLD] == NO_NODE &&
                                    !md5_list_covers(plan->tree[SIDE_NEW], entry->node[SIDE_NEW]);
    }
}

void plan_note_uncovered(const Plan *plan, Notes *notes)
{
    const Decision usual = plan->only_checks ? DECISION_INCLUDE : DECISION_FORCE;
    size_t count = 0;
    EntryId first = NO_ENTRY;
    for (EntryId id = 0; id < plan->entries.count; id++)
        if (plan_entry(plan, id)->compared.uncovered && plan_entry(plan, id)->decision == usual &&
            count++ == 0)
            first = id;
    if (count == 0)
        return;
    char *example = plan_path_text(plan, first);
    notes_add(notes,
              "%s leaves out .meta and .xml files, VersionNum/, symlinks and empty folders: "
              "%s %zu such path%s (%s%s)",
              plan->tree[SIDE_OLD]->path, plan->only_checks ? "did not check" : "forced", count,
              text_plural(count), example, count > 1 ? ", ..." : "");
    free(example);
}
