#include "studio/view/code/versions.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"

#define DIGITS "0123456789"

enum {
    MOST_VERSIONS_PER_STRING = 4
};

/* A version number within a string that only one side has. */
typedef struct {
    const char *text, *number;
    size_t number_size;
    Side side;
} Mention;

typedef ARRAY(Mention) Mentions;

void versions_find_stated(const ProgramChanges *changes, Buffer *out)
{
    for (size_t i = 0; i < changes->items.count; i++) {
        Item *const *sides = changes->items.items[i].sides;
        if (sides[SIDE_OLD] && sides[SIDE_NEW] && sides[SIDE_NEW]->kind == ITEM_VERSION &&
            text_ends_with(sides[SIDE_NEW]->name, "version")) {
            buffer_printf(out, "%s became %s", sides[SIDE_OLD]->value, sides[SIDE_NEW]->value);
            return;
        }
    }
}

static void find_mentions(const char *text, Side side, Mentions *mentions)
{
    const char *at = text;
    for (size_t found = 0; found < MOST_VERSIONS_PER_STRING && *(at += strcspn(at, DIGITS));) {
        const size_t first = strspn(at, DIGITS);
        size_t size = first;
        while (at[size] == '.' && strspn(at + size + 1, DIGITS) > 0)
            size += 1 + strspn(at + size + 1, DIGITS);
        if (size > first) {
            array_push(mentions, (Mention){text, at, size, side});
            found++;
        }
        at += size;
    }
}

/* By the text around the number. */
static int order_mentions(const void *left, const void *right)
{
    const Mention *first = left, *second = right;
    const ptrdiff_t lead = first->number - first->text;
    int order = ORDER_OF(lead, second->number - second->text);
    if (order == 0)
        order = memcmp(first->text, second->text, (size_t)lead);
    return order != 0
               ? order
               : strcmp(first->number + first->number_size, second->number + second->number_size);
}

static int order_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Only where one string of each side fits is it known which became which. */
static Notes pair_mentions(Mentions *mentions)
{
    Notes pairs = {0};
    array_sort(mentions, order_mentions);
    for (size_t at = 0, end = 0; at < mentions->count; at = end) {
        const Mention *run = &mentions->items[at];
        while (end < mentions->count && order_mentions(run, &mentions->items[end]) == 0)
            end++;
        if (end - at != 2 || run[0].side == run[1].side)
            continue;
        const Mention *old = &run[run[0].side != SIDE_OLD], *new = &run[run[0].side == SIDE_OLD];
        notes_add(&pairs, "%.*s became %.*s", (int)old->number_size, old->number,
                  (int)new->number_size, new->number);
    }
    return pairs;
}

void versions_find_in_strings(const ProgramChanges *changes, Buffer *out)
{
    Mentions mentions = {0};
    for (size_t i = 0; i < changes->items.count; i++) {
        const ItemChange *change = &changes->items.items[i];
        if (item_change_item(change)->kind == ITEM_STRING)
            find_mentions(item_change_item(change)->name,
                          change->sides[SIDE_NEW] ? SIDE_NEW : SIDE_OLD, &mentions);
    }
    Notes pairs = pair_mentions(&mentions);
    array_sort(&pairs, order_texts);
    const char *best = "";
    for (size_t i = 0, run = 0, longest = 0; i < pairs.count; i++) {
        run = i > 0 && strcmp(pairs.items[i - 1], pairs.items[i]) == 0 ? run + 1 : 1;
        if (run > longest) {
            longest = run;
            best = pairs.items[i];
        }
    }
    buffer_append_text(out, best);
    notes_free(&pairs);
    array_free(&mentions);
}
