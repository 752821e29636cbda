#include "studio/encode/matches.h"

void matches_add(Matches *matches, uint64_t base, uint32_t target, uint32_t size)
{
    Match *last = matches->count > 0 ? &matches->items[matches->count - 1] : NULL;
    if (last && last->target + last->size == target && last->base + last->size == base)
        last->size += size;
    else if (size > 0)
        array_push(matches, (Match){.base = base, .target = target, .size = size});
}

void matches_join(Matches *matches, Matches *lists, size_t count)
{
    for (size_t list = 0; list < count; list++) {
        for (size_t i = 0; i < lists[list].count; i++)
            matches_add(matches, lists[list].items[i].base, lists[list].items[i].target,
                        lists[list].items[i].size);
        array_free(&lists[list]);
    }
    free(lists);
}
