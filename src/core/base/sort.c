#include "core/base/sort.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"

typedef struct {
    IndexOrder *order;
    const void *context;
    uint32_t *spare;
} Sorter;

/* Both parts of `run`, before `middle` and from it on, are sorted. */
static void merge(const Sorter *sorter, uint32_t *run, size_t middle, size_t count)
{
    if (sorter->order(run[middle - 1], run[middle], sorter->context) <= 0)
        return;
    const uint32_t *first = memcpy(sorter->spare, run, middle * sizeof *run);
    for (size_t left = 0, right = middle; left < middle;) {
        const size_t place = left + right - middle;
        if (right < count && sorter->order(first[left], run[right], sorter->context) > 0)
            run[place] = run[right++];
        else
            run[place] = first[left++];
    }
}

void sort_indices(uint32_t *indices, size_t count, IndexOrder *order, const void *context)
{
    const Sorter sorter = {order, context, memory_zeroed(count, sizeof *indices)};
    for (size_t width = 1; width < count; width *= 2)
        for (size_t start = 0; start + width < count; start += 2 * width)
            merge(&sorter, indices + start, width, MIN(2 * width, count - start));
    free(sorter.spare);
}
