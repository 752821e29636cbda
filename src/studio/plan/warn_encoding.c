/* Notes on zip names that stay bytes, for want of --encoding. */
#include "core/base/arithmetic.h"
#include "core/package/package.h"
#include "studio/plan/warning_checks.h"

static NameDoubt doubt_of(const Plan *plan, EntryId id)
{
    const Node *new = plan_node(plan, id, SIDE_NEW), *old = plan_node(plan, id, SIDE_OLD);
    const NameDoubt of_new = new ? new->doubt : DOUBT_NONE, of_old = old ? old->doubt : DOUBT_NONE;
    return MAX(of_new, of_old);
}

void warn_of_encodings(const Plan *plan, Warnings *warnings)
{
    if (!plan->tree[SIDE_OLD]->has_doubts && !plan->tree[SIDE_NEW]->has_doubts)
        return;
    EntryId example = NO_ENTRY;
    NameDoubt worst = DOUBT_NONE;
    size_t count = 0;
    bool is_installed = false;
    for (EntryId id = ROOT_ENTRY; id < plan->entries.count; id++) {
        const NameDoubt doubt = doubt_of(plan, id);
        count += doubt != DOUBT_NONE;
        is_installed |= doubt != DOUBT_NONE && plan_node(plan, id, SIDE_NEW) &&
                        !plan_entry(plan, id)->compared.member;
        if (doubt > worst) {
            worst = doubt;
            example = id;
        }
    }
    if (count == 0)
        return;
    char *others = count > 1 ? string_format(" (%zu such names)", count) : string_copy("");
    warn_note_at(plan, example, warnings,
                 string_format(
                     "without --encoding, such as CP437, CP932 or GBK, this name stays bytes%s%s%s",
                     others,
                     worst == DOUBT_BACKSLASH
                         ? "; its backslash may be a separator or half of a character, and is kept"
                         : "",
                     is_installed ? "; players on Windows cannot install such a name" : ""));
    free(others);
}
