#include "core/base/array.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"

void *array_storage(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (items && needed <= *capacity)
        return items;
    *capacity = MAX(needed, *capacity + *capacity / 2 + 8);
    return memory_resize(items, *capacity, item_size);
}
