#include "studio/view/code/changes.h"

#include <string.h>

enum {
    /* Where more functions differ at one size, it is mostly in line numbers and offsets. */
    MOST_EDITED_FUNCTIONS = 20
};

static ItemState compare_items(const Item *old, const Item *new)
{
    if (old->size != new->size ||
        strcmp(old->value ? old->value : "", new->value ? new->value : "") != 0)
        return ITEM_ALTERED;
    if (!old->bytes || !new->bytes)
        return old->bytes == new->bytes ? ITEM_SAME : ITEM_EDITED;
    return memcmp(old->bytes, new->bytes, old->size) == 0 ? ITEM_SAME : ITEM_EDITED;
}

static void note_change(ProgramChanges *changes, Item *old, Item *new, ItemState state)
{
    if (state == ITEM_SAME)
        return;
    if (old && new &&new->kind == ITEM_SECTION &&new->role >= SECTION_TABLE) {
        array_push(&changes->tables, new);
        return;
    }
    array_push(&changes->items, (ItemChange){{old, new}});
    if (old)
        old->state = (uint8_t)state;
    if (new)
        new->state = (uint8_t)state;
}

static void merge(ProgramChanges *changes, Program *old, Program *new)
{
    for (size_t i = 0, j = 0; i < old->items.count || j < new->items.count;) {
        const int order = i == old->items.count   ? 1
                          : j == new->items.count ? -1
                                                  : program_order_items(old, &old->items.items[i],
                                                                        new, &new->items.items[j]);
        Item *left = order <= 0 ? &old->items.items[i++] : NULL;
        Item *right = order >= 0 ? &new->items.items[j++] : NULL;
        note_change(changes, left, right, left && right ? compare_items(left, right) : ITEM_ALONE);
    }
}

static bool is_edited_function(const ItemChange *change)
{
    const Item *item = item_change_item(change);
    return item->kind == ITEM_FUNCTION && item->state == ITEM_EDITED;
}

static bool may_have_moved(const ProgramChanges *changes)
{
    for (size_t i = 0; i < changes->items.count; i++) {
        const Item *item = item_change_item(&changes->items.items[i]);
        if ((item->kind == ITEM_FUNCTION || item->kind == ITEM_SECTION) &&
            item->state != ITEM_EDITED)
            return true;
    }
    return changes->tables.count > 0;
}

static bool only_follows_moves(const ProgramChanges *changes, const ItemChange *change)
{
    const Item *old = change->sides[SIDE_OLD], *new = change->sides[SIDE_NEW];
    const Part *part = &changes->programs[SIDE_OLD]->parts.items[old->part];
    return old->bytes &&
           new->bytes &&instructions_alike(&part->processor, old->bytes, new->bytes, old->size);
}

/* Drops them all, or those that only refer to what has moved. Gives the number that are left. */
static size_t drop_edited_functions(ProgramChanges *changes, bool drops_all)
{
    const bool has_moved = may_have_moved(changes);
    size_t kept = 0, left = 0;
    for (size_t i = 0; i < changes->items.count; i++) {
        const ItemChange change = changes->items.items[i];
        const bool is_edited = is_edited_function(&change);
        if (is_edited && (drops_all || (has_moved && only_follows_moves(changes, &change)))) {
            change.sides[SIDE_OLD]->state = change.sides[SIDE_NEW]->state = ITEM_SAME;
        } else {
            changes->items.items[kept++] = change;
            left += is_edited;
        }
    }
    changes->items.count = kept;
    return left;
}

static void count_edited_bytes(const ItemChange *change)
{
    const Item *old = change->sides[SIDE_OLD];
    Item *new = change->sides[SIDE_NEW];
    if (!old || !new || new->state != ITEM_EDITED || !old->bytes || !new->bytes)
        return;
    for (size_t i = 0; i < new->size; i++)
        new->edited_bytes += old->bytes[i] != new->bytes[i];
}

static void fold_repeated_ids(const Renumberings *all)
{
    for (size_t at = 0, run = 0; at < all->count; at += run) {
        run = renumberings_run(all, at);
        if (!renumberings_are_folded(&all->items[at], run))
            continue;
        for (size_t i = 1; i < run; i++)
            for (Side side = 0; side < SIDE_COUNT; side++)
                all->items[at + i].sides[side].string->state = ITEM_FOLDED;
    }
}

static bool has_more_than_stamps(const ProgramChanges *changes)
{
    for (size_t i = 0; i < changes->items.count; i++)
        if (item_change_item(&changes->items.items[i])->kind != ITEM_STAMP)
            return true;
    return changes->unlisted_functions > 0;
}

static bool only_names_differ(const ProgramChanges *changes)
{
    for (size_t i = 0; i < changes->tables.count; i++)
        if (changes->tables.items[i]->role != SECTION_NAMES)
            return false;
    return true;
}

void program_changes_find(ProgramChanges *changes, Program *old, Program *new)
{
    *changes = (ProgramChanges){.programs = {old, new}};
    merge(changes, old, new);
    const size_t edited = drop_edited_functions(changes, false);
    if (edited > MOST_EDITED_FUNCTIONS) {
        drop_edited_functions(changes, true);
        changes->unlisted_functions = edited;
    }
    for (size_t i = 0; i < changes->items.count; i++)
        count_edited_bytes(&changes->items.items[i]);
    changes->renumberings = renumberings_find(changes->programs);
    fold_repeated_ids(&changes->renumberings);
    const bool is_explained = has_more_than_stamps(changes);
    if (is_explained && only_names_differ(changes))
        changes->tables.count = 0;
    changes->other_bytes =
        !is_explained && changes->tables.count == 0 && !digest_equal(&old->digest, &new->digest);
}

void program_changes_free(ProgramChanges *changes)
{
    array_free(&changes->items);
    array_free(&changes->tables);
    array_free(&changes->renumberings);
}
