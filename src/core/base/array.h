/* Typed arrays that grow. One starts zeroed. The macros evaluate `array` more than once. */
#ifndef SHIPDIFF_CORE_BASE_ARRAY_H
#define SHIPDIFF_CORE_BASE_ARRAY_H

#include <stddef.h>
#include <stdlib.h>

#include "core/base/attributes.h"
#include "core/base/memory.h"
#include "core/base/sort.h"

#define ARRAY(Item)                                                                                \
    struct {                                                                                       \
        __typeof__(Item) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

/* Makes room for `extra` more items. This and array_push move the items. */
#define array_reserve(array, extra)                                                                \
    ((array)->items = array_storage((array)->items, &(array)->capacity, (array)->count + (extra),  \
                                    sizeof *(array)->items))

/* The item must not be read from the array's own count. */
#define array_push(array, ...)                                                                     \
    (array_reserve(array, 1), (array)->items[(array)->count++] = (__VA_ARGS__))

#define array_sort(array, compare)                                                                 \
    sort_items((array)->items, (array)->count, sizeof *(array)->items, compare)

#define array_free(array)                                                                          \
    (memory_free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* -1, 0 or 1, for comparison functions. */
#define ORDER_OF(left, right) (((left) > (right)) - ((left) < (right)))

NEVER_NULL void *array_storage(void *items, size_t *capacity, size_t needed, size_t item_size);

#endif
