#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/base/array.h"

enum {
    MOST_ITEMS = 70,
    KEYS = 7
};

typedef struct {
    uint32_t key, place;
} Item;

static int order_items(const void *left, const void *right)
{
    return ORDER_OF(((const Item *)left)->key, ((const Item *)right)->key);
}

static int order_indices(uint32_t left, uint32_t right, const void *context)
{
    const Item *items = context;
    return order_items(&items[left], &items[right]);
}

static void items_that_tie_keep_their_order(void **state)
{
    (void)state;
    uint32_t seed = 1;
    for (uint32_t count = 0; count <= MOST_ITEMS; count++) {
        Item items[MOST_ITEMS], sorted[MOST_ITEMS];
        uint32_t indices[MOST_ITEMS], rank = 0;
        for (uint32_t i = 0; i < count; i++) {
            seed = seed * 1664525 + 1013904223;
            sorted[i] = items[i] = (Item){(seed >> 16) % KEYS, i};
            indices[i] = i;
        }
        sort_items(sorted, count, sizeof *sorted, order_items);
        sort_indices(indices, count, order_indices, items);
        for (uint32_t key = 0; key < KEYS; key++) {
            for (uint32_t i = 0; i < count; i++) {
                if (items[i].key != key)
                    continue;
                assert_int_equal(sorted[rank].place, i);
                assert_int_equal(indices[rank++], i);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(items_that_tie_keep_their_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
