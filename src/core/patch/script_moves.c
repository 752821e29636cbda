/* A script spells a move as a Delete and an Add. This pairs them again, for the mode's sake. */
#include <string.h>

#include "core/io/path.h"
#include "core/patch/script.h"

typedef struct {
    const Digest *hash;
    const char *path;
} Content;

typedef ARRAY(Content) Contents;

static int order_contents(const void *left_item, const void *right_item)
{
    const Content *left = left_item, *right = right_item;
    int order = digest_order(left->hash, right->hash);
    if (order == 0)
        order = strcmp(path_leaf(left->path), path_leaf(right->path));
    return order != 0 ? order : strcmp(left->path, right->path);
}

/* The place of the first one that is not below this hash and file name. */
static size_t place_of(const Contents *deleted, const Digest *hash, const char *name)
{
    size_t low = 0, high = deleted->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const Content *item = &deleted->items[middle];
        const int order = digest_order(item->hash, hash);
        if (order < 0 || (order == 0 && strcmp(path_leaf(item->path), name) < 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Among several with the content, one with the same file name is the likeliest. */
static const char *origin_of(const Contents *deleted, const Action *add)
{
    const char *const names[] = {path_leaf(add->path), ""};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const size_t place = place_of(deleted, &add->new_hash, names[i]);
        const Content *found = place < deleted->count ? &deleted->items[place] : NULL;
        if (found && digest_equal(found->hash, &add->new_hash) &&
            (!*names[i] || strcmp(path_leaf(found->path), names[i]) == 0))
            return found->path;
    }
    return NULL;
}

static bool wants_origin(const Action *action)
{
    return action->kind == ACTION_ADD && action->keeps_mode;
}

void script_find_moves(Script *script)
{
    Action *actions = script->actions.items;
    bool wanted = false;
    for (size_t i = 0; i < script->actions.count; i++)
        wanted |= wants_origin(&actions[i]);
    if (!wanted)
        return;
    Contents deleted = {0};
    for (size_t i = 0; i < script->actions.count; i++)
        if (actions[i].kind == ACTION_DELETE && actions[i].old_hash.kind != DIGEST_NONE)
            array_push(&deleted, (Content){&actions[i].old_hash, actions[i].path});
    array_sort(&deleted, order_contents);
    for (size_t i = 0; i < script->actions.count; i++)
        if (wants_origin(&actions[i]))
            actions[i].moved_from = origin_of(&deleted, &actions[i]);
    array_free(&deleted);
}
