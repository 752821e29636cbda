/* What a file has in the new tree that a patch does not carry. */
#include "studio/plan/warning_checks.h"
#include "studio/tree/disk.h"

/* A file with several names. All of them have the same stamp. */
typedef struct {
    uint32_t stamp;
    EntryId entry;
} LinkedFile;

typedef ARRAY(LinkedFile) LinkedFiles;

static void warn_of_special_bits(const Plan *plan, EntryId id, const Node *node, Warnings *warnings)
{
    const char *one = node->setuid ? "setuid bit" : "setgid bit";
    warn_at(plan, id, warnings,
            string_format("a patch does not carry its %s; the installer must set that",
                          node->setuid && node->setgid ? "setuid and setgid bits" : one));
}

static int order_linked(const void *left_item, const void *right_item)
{
    const LinkedFile *left = left_item, *right = right_item;
    return left->stamp != right->stamp ? ORDER_OF(left->stamp, right->stamp)
                                       : ORDER_OF(left->entry, right->entry);
}

/* Another name that the target has for the file, among those from `first` on with its stamp. */
static EntryId other_name(const Plan *plan, const LinkedFiles *files, size_t first, LinkedFile file)
{
    for (size_t i = first; i < files->count && files->items[i].stamp == file.stamp; i++) {
        const EntryId other = files->items[i].entry;
        if (other != file.entry &&
            disk_same_file(plan->tree[SIDE_NEW], plan_entry(plan, file.entry)->node[SIDE_NEW],
                           plan_entry(plan, other)->node[SIDE_NEW]))
            return other;
    }
    return NO_ENTRY;
}

/* A link to a file outside the tree, as `cp -al` makes, is nothing that players could miss. */
static void note_hard_links(const Plan *plan, LinkedFiles *files, Warnings *warnings)
{
    EntryId example = NO_ENTRY, its_other = NO_ENTRY;
    size_t count = 0;
    array_sort(files, order_linked);
    for (size_t i = 0, first = 0; i < files->count; i++) {
        const LinkedFile file = files->items[i];
        first = file.stamp == files->items[first].stamp ? first : i;
        const EntryId other =
            warn_arrives(plan, file.entry) ? other_name(plan, files, first, file) : NO_ENTRY;
        if (other != NO_ENTRY && (count++ == 0 || plan_order(plan, file.entry, example) < 0)) {
            example = file.entry;
            its_other = other;
        }
    }
    if (count == 0)
        return;
    char *other = plan_path_text(plan, its_other);
    char *all = string_format("; %zu hard links ship in all", count);
    warn_note_at(plan, example, warnings,
                 string_format("is a hard link to %s, and players get separate copies%s", other,
                               count > 2 ? all : ""));
    free(all);
    free(other);
}

void warn_of_losses(const Plan *plan, Warnings *warnings)
{
    LinkedFiles linked = {0};
    bool link_ships = false;
    for (EntryId id = 0; id < plan->entries.count; id++) {
        const Node *node = plan_node(plan, id, SIDE_NEW);
        /* A member's mode travels in its package. */
        if (!node || plan_entry(plan, id)->compared.member)
            continue;
        if ((node->setuid || node->setgid) && warn_arrives(plan, id))
            warn_of_special_bits(plan, id, node, warnings);
        if (node->hard_linked && plan_in_target(plan, id)) {
            array_push(&linked, (LinkedFile){node->stamp, id});
            link_ships |= warn_arrives(plan, id);
        }
    }
    if (link_ships)
        note_hard_links(plan, &linked, warnings);
    array_free(&linked);
}
