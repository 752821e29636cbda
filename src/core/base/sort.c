#include "core/base/sort.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"

typedef struct {
    size_t item_size;
    ItemOrder *item_order; /* NULL if the items are indices */
    IndexOrder *index_order;
    const void *context;
} Sorter;

static bool is_after(const Sorter *sorter, const void *left, const void *right)
{
    if (sorter->item_order)
        return sorter->item_order(left, right) > 0;
    return sorter->index_order(*(const uint32_t *)left, *(const uint32_t *)right, sorter->context) >
           0;
}

/* The items before `middle` are sorted, and those from it on. `spare` has room for the latter. */
static void merge(const Sorter *sorter, const uint8_t *start, uint8_t *middle, uint8_t *end,
                  uint8_t *spare)
{
    const size_t size = sorter->item_size;
    if (!is_after(sorter, middle - size, middle))
        return;
    memcpy(spare, middle, (size_t)(end - middle));
    uint8_t *left = middle, *right = spare + (end - middle);
    while (right > spare) {
        end -= size;
        if (left > start && is_after(sorter, left - size, right - size))
            memcpy(end, left -= size, size);
        else
            memcpy(end, right -= size, size);
    }
}

static void sort(const Sorter *sorter, uint8_t *items, size_t count)
{
    if (count < 2)
        return;
    const size_t total = count * sorter->item_size;
    uint8_t *spare = memory_alloc(count / 2 * sorter->item_size);
    for (size_t width = sorter->item_size; width < total; width *= 2)
        for (size_t at = 0; at + width < total; at += 2 * width)
            merge(sorter, items + at, items + at + width, items + MIN(at + 2 * width, total),
                  spare);
    memory_free(spare);
}

int order_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void sort_items(void *items, size_t count, size_t item_size, ItemOrder *order)
{
    sort(&(Sorter){.item_size = item_size, .item_order = order}, items, count);
}

void sort_indices(uint32_t *indices, size_t count, IndexOrder *order, const void *context)
{
    const Sorter sorter = {.item_size = sizeof *indices, .index_order = order, .context = context};
    sort(&sorter, (uint8_t *)indices, count);
}
