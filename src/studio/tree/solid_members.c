#include "studio/tree/solid_members.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/package/format.h"
#include "studio/files/paths.h"
#include "studio/formats/formats.h"

void solid_members_free(SolidMembers *members)
{
    array_free(&members->list);
    arena_free(&members->names);
}

static bool charge(SolidMembers *members, uint64_t size, Error *error)
{
    if (!package_check_content_size(&current_reading, size, &members->budget, error))
        return false;
    members->budget.content_bytes -= size;
    return true;
}

/* The root's name becomes "". */
static bool keep_name(SolidMembers *members, const char **name, Error *error)
{
    char *tidy = path_tidy(*name);
    const size_t size = strlen(tidy);
    const char *fault = **name == '/' ? "is absolute" : size > 0 ? path_fault(tidy, size) : NULL;
    members->name_bytes += size;
    const bool ok =
        (!fault || error_format(error, "the member name \"%.200s\" %s", *name, fault)) &&
        package_check_frame_size(&current_reading, members->name_bytes, error);
    if (ok)
        *name = arena_copy(&members->names, tidy);
    free(tidy);
    return ok;
}

bool solid_members_add(SolidMembers *members, SolidMember member, SolidMember **added, Error *error)
{
    *added = NULL;
    if (members->budget.members == 0)
        return error_format(error, "more members than the limit of %d", LIMIT_PACKAGE_MEMBERS);
    members->budget.members--;
    if (!keep_name(members, &member.name, error) ||
        (member.linked_to && !keep_name(members, &member.linked_to, error)) ||
        !charge(members, member.node.size, error))
        return false;
    if (!*member.name)
        return member.node.kind == NODE_FOLDER || error_format(error, "a member has no name");
    array_push(&members->list, member);
    *added = &members->list.items[members->list.count - 1];
    return true;
}

static int order_members(uint32_t left, uint32_t right, const void *list)
{
    const SolidMember *all = list;
    const int order = strcmp(all[left].name, all[right].name);
    return order != 0 ? order : ORDER_OF(left, right);
}

/* The last member before `link` with the name that it refers to, or NULL. */
static const SolidMember *find_linked(const SolidMembers *members, const uint32_t *by_name,
                                      size_t link)
{
    const SolidMember *all = members->list.items;
    size_t low = 0;
    for (size_t high = members->list.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order = strcmp(all[by_name[middle]].name, all[link].linked_to);
        if (order < 0 || (order == 0 && by_name[middle] < link))
            low = middle + 1;
        else
            high = middle;
    }
    const SolidMember *found = low > 0 ? &all[by_name[low - 1]] : NULL;
    return found && strcmp(found->name, all[link].linked_to) == 0 ? found : NULL;
}

static bool resolve_hard_links(SolidMembers *members, const uint32_t *by_name, Error *error)
{
    for (size_t i = 0; i < members->list.count; i++) {
        SolidMember *member = &members->list.items[i];
        if (!member->linked_to)
            continue;
        const SolidMember *original = find_linked(members, by_name, i);
        if (!original || original->node.kind == NODE_FOLDER)
            return error_format(error,
                                "\"%s\" is a hard link to \"%s\", which is no file before it",
                                member->name, member->linked_to);
        member->offset = original->offset;
        member->node = original->node;
        if (!charge(members, member->node.size, error))
            return false;
    }
    return true;
}

static TreeItem make_item(SolidMembers *members, const SolidMember *member, Tree *tree)
{
    TreeItem item = {member->name, member->node};
    item.node.origin = ORIGIN_PACKAGE;
    if (item.node.kind == NODE_FOLDER) {
        char *path = string_format("%s/", member->name);
        item.path = arena_copy(&members->names, path);
        free(path);
        return item;
    }
    const uint64_t size = member->node.size;
    item.node.stored = (uint32_t)tree->stored.count;
    array_push(&tree->stored,
               (Stored){.offset = member->offset, .stored_size = size, .size = size});
    return item;
}

static bool graft_last_of_each(SolidMembers *members, const uint32_t *by_name, Tree *tree,
                               Error *error)
{
    const SolidMember *all = members->list.items;
    ARRAY(TreeItem) items = {0};
    for (size_t rank = 0; rank < members->list.count; rank++) {
        const SolidMember *member = &all[by_name[rank]];
        const bool replaced = members->allows_duplicates && rank + 1 < members->list.count &&
                              strcmp(member->name, all[by_name[rank + 1]].name) == 0;
        if (!replaced && !path_is_within(member->name, PATH_STATE_FOLDER))
            array_push(&items, make_item(members, member, tree));
    }
    const bool ok = tree_graft(tree, ROOT_NODE, items.items, items.count, error);
    array_free(&items);
    return ok;
}

bool solid_members_graft(SolidMembers *members, Tree *tree, Error *error)
{
    const size_t count = members->list.count;
    uint32_t *by_name = memory_zeroed(count, sizeof *by_name);
    for (size_t i = 0; i < count; i++)
        by_name[i] = (uint32_t)i;
    sort_indices(by_name, count, order_members, members->list.items);
    const bool ok = resolve_hard_links(members, by_name, error) &&
                    graft_last_of_each(members, by_name, tree, error);
    free(by_name);
    return ok;
}
