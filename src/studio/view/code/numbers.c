#include "studio/view/code/numbers.h"

#include <string.h>

#define DIGITS "0123456789"

enum {
    LEAST_ID_DIGITS = 8,
    LEAST_FOLDED_RUN = 3,
    MOST_NUMBERS_PER_STRING = 4,
    MOST_MENTIONS = 1000000
};

typedef ARRAY(Mention) Mentions;

/* Gives the size of the digits here, with their dots; `*is_found` if they are an id or version. */
static size_t measure_number(const char *text, bool *is_found)
{
    const size_t id = strspn(text, DIGITS "abcdef"), first = strspn(text, DIGITS);
    size_t size = first;
    while (size > 0 && text[size] == '.' && strspn(text + size + 1, DIGITS) > 0)
        size += 1 + strspn(text + size + 1, DIGITS);
    *is_found = size > first || id >= LEAST_ID_DIGITS;
    return size == first && *is_found ? id : size;
}

static void find_mentions(Item *string, Side side, Mentions *mentions)
{
    const char *at = string->name;
    for (size_t found = 0; found < MOST_NUMBERS_PER_STRING && *at;) {
        bool is_found = false;
        const size_t size = measure_number(at, &is_found);
        if (is_found)
            array_push(mentions, (Mention){string, at, (int)size, side});
        found += is_found;
        at += size > 0 ? size : 1;
    }
}

static int order_surroundings(const void *left, const void *right)
{
    const Mention *first = left, *second = right;
    const ptrdiff_t lead = first->number - first->string->name;
    int order = ORDER_OF(lead, second->number - second->string->name);
    if (order == 0)
        order = memcmp(first->string->name, second->string->name, (size_t)lead);
    if (order == 0)
        order = strcmp(first->number + first->number_size, second->number + second->number_size);
    return order != 0 ? order : ORDER_OF(first->string->part, second->string->part);
}

static int order_numbers(const Renumbering *left, const Renumbering *right)
{
    int order = 0;
    for (Side side = 0; order == 0 && side < SIDE_COUNT; side++) {
        const Mention *first = &left->sides[side], *second = &right->sides[side];
        order = ORDER_OF(first->number_size, second->number_size);
        if (order == 0)
            order = memcmp(first->number, second->number, (size_t)first->number_size);
    }
    return order;
}

static int order_renumberings(const void *left, const void *right)
{
    const Renumbering *first = left, *second = right;
    const int order = order_numbers(first, second);
    return order != 0 ? order
                      : order_surroundings(&first->sides[SIDE_OLD], &second->sides[SIDE_OLD]);
}

/* Only where one string of each side fits is it known which became which. */
static Renumberings pair_mentions(Mentions *mentions)
{
    Renumberings pairs = {0};
    array_sort(mentions, order_surroundings);
    for (size_t at = 0, end = 0; at < mentions->count; at = end) {
        const Mention *run = &mentions->items[at];
        while (end < mentions->count && order_surroundings(run, &mentions->items[end]) == 0)
            end++;
        if (end - at != 2 || run[0].side == run[1].side)
            continue;
        const Renumbering pair = {{run[run[0].side != SIDE_OLD], run[run[0].side == SIDE_OLD]}};
        if (strcmp(run[0].string->name, run[1].string->name) != 0)
            array_push(&pairs, pair);
    }
    return pairs;
}

Renumberings renumberings_find(Program *const programs[SIDE_COUNT])
{
    Mentions mentions = {0};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < programs[side]->items.count && mentions.count < MOST_MENTIONS; i++) {
            Item *item = &programs[side]->items.items[i];
            if (item->kind == ITEM_STRING && item->state == ITEM_ALONE)
                find_mentions(item, side, &mentions);
        }
    }
    Renumberings pairs = pair_mentions(&mentions);
    array_sort(&pairs, order_renumberings);
    array_free(&mentions);
    return pairs;
}

size_t renumberings_run(const Renumberings *all, size_t at)
{
    size_t end = at;
    while (end < all->count && order_numbers(&all->items[at], &all->items[end]) == 0)
        end++;
    return end - at;
}

bool renumbering_is_version(const Renumbering *renumbering)
{
    const Mention *new = &renumbering->sides[SIDE_NEW];
    return memchr(new->number, '.', (size_t) new->number_size) != NULL;
}

bool renumberings_are_folded(const Renumbering *first, size_t run)
{
    return run >= LEAST_FOLDED_RUN && !renumbering_is_version(first);
}

void renumbering_describe(const Renumbering *renumbering, Buffer *out)
{
    const Mention *old = &renumbering->sides[SIDE_OLD], *new = &renumbering->sides[SIDE_NEW];
    buffer_printf(out, "%.*s became %.*s", old->number_size, old->number, new->number_size,
                  new->number);
}
