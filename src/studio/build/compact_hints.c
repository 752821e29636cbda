#include "studio/build/compact_hints.h"

#include "studio/pair/pairs.h"

static BaseRange range_of(const uint64_t *ends, size_t file)
{
    return (BaseRange){file > 0 ? ends[file - 1] : 0, ends[file]};
}

bool compact_hints_find(const PatchBuilder *builder, const Expansion *expansion,
                        const ActionIds *bases, const ActionIds *outputs, DeltaHints *hints,
                        Work *work, Error *error)
{
    if (bases->count == 0)
        return true;
    const size_t entry_count = builder->plan->entries.count;
    EntryId *deleted = memory_resize(NULL, entry_count, sizeof *deleted);
    uint32_t *base_number = memory_zeroed(entry_count, sizeof *base_number); /* from 1 */
    const bool ok = pairs_find_for_files(builder->plan, deleted, work, error);
    for (uint32_t i = 0; i < bases->count; i++)
        base_number[builder->entry_of[bases->items[i]]] = i + 1;
    for (size_t i = 0; ok && i < outputs->count; i++) {
        const EntryId entry = builder->entry_of[outputs->items[i]];
        const uint32_t number = base_number[deleted[entry] == NO_ENTRY ? entry : deleted[entry]];
        if (number > 0 && !expansion->spare[number - 1])
            array_push(hints, (DeltaHint){range_of(expansion->target_ends, i),
                                          range_of(expansion->base_ends, number - 1)});
    }
    free(base_number);
    free(deleted);
    return ok;
}
