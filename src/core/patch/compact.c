/* What follows from a manifest: joint hashes, and what each delta needs and gives. */
#include "core/patch/compact.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/sort.h"

void compact_clear(Compact *compact)
{
    if (!compact)
        return;
    for (size_t i = 0; i < COMPACT_DELTAS; i++)
        buffer_free(&compact->deltas[i].span_choices);
    array_free(&compact->unchanged_bases);
    source_release(compact->file);
    memory_free(compact->origins);
}

bool compact_stands_alone(const Action *action)
{
    return action->forced || action->kept;
}

const Digest *compact_covered_hash(const Action *action, JointSide side)
{
    const Digest *hash = side == JOINT_OLD ? &action->old_hash : &action->new_hash;
    const bool shortens = hash->kind == DIGEST_SHA256 || hash->kind == DIGEST_SHORT;
    return shortens && !compact_stands_alone(action) ? hash : NULL;
}

Digest compact_joint_hash(const Script *script, JointSide side, const Digest *found)
{
    Buffer hashes = {0};
    for (size_t i = 0; i < script->actions.count; i++) {
        const Digest *hash = compact_covered_hash(&script->actions.items[i], side);
        if (hash)
            buffer_append(&hashes, (found ? &found[i] : hash)->bytes, DIGEST_BYTES);
    }
    const Digest digest = digest_of_bytes(DIGEST_SHA256, buffer_text(&hashes), hashes.size);
    buffer_free(&hashes);
    return digest;
}

static int order_by_path(uint32_t left, uint32_t right, const void *context)
{
    const Action *actions = context;
    return strcmp(actions[left].path, actions[right].path);
}

static ActionIds sorted_by_path(const Script *script, ActionIds ids)
{
    sort_indices(ids.items, ids.count, order_by_path, script->actions.items);
    return ids;
}

ActionIds compact_delta_outputs(const Script *script, const Compact *compact, Provenance delta)
{
    ActionIds ids = {0};
    for (uint32_t i = 0; i < script->actions.count; i++)
        if (compact->origins[i].from == delta)
            array_push(&ids, i);
    return sorted_by_path(script, ids);
}

ActionIds compact_delta_bases(const Script *script, const Compact *compact)
{
    ActionIds ids = {0};
    for (uint32_t i = 0; i < script->actions.count; i++)
        if (compact->origins[i].is_base)
            array_push(&ids, i);
    return sorted_by_path(script, ids);
}

KnownFiles compact_base_files(const Script *script, const Compact *compact)
{
    ActionIds ids = compact_delta_bases(script, compact);
    KnownFiles files = {0};
    for (size_t i = 0; i < ids.count; i++) {
        const Action *action = &script->actions.items[ids.items[i]];
        array_push(&files, (KnownFile){action->path, action->old_hash});
    }
    for (size_t i = 0; i < compact->unchanged_bases.count; i++)
        array_push(&files, compact->unchanged_bases.items[i]);
    array_free(&ids);
    return files;
}

Provenance compact_provenance(const Compact *compact, size_t action)
{
    const CompactOrigin *origin = &compact->origins[action];
    return origin->from == FROM_TWIN ? compact->origins[origin->action].from : origin->from;
}

bool compact_may_lack_bases(const Patch *patch, const bool *wanted)
{
    for (size_t i = 0; wanted && i < patch->script.actions.count; i++)
        if (compact_provenance(patch->compact, i) == FROM_MAIN_DELTA && !wanted[i])
            return patch->compact->format != COMPACT_FORMAT_1;
    return false;
}

static int order_bases(const void *left, const void *right)
{
    return strcmp(((const KnownFile *)left)->path, ((const KnownFile *)right)->path);
}

KnownFiles compact_needed_bases(const Patch *patch, const bool *wanted)
{
    const Actions *actions = &patch->script.actions;
    const CompactOrigin *origins = patch->compact->origins;
    KnownFiles bases = {0};
    bool needs_main = false;
    for (size_t i = 0; i < actions->count; i++) {
        if (wanted && !wanted[i])
            continue;
        needs_main |= compact_provenance(patch->compact, i) == FROM_MAIN_DELTA;
        if (origins[i].path)
            array_push(&bases, (KnownFile){origins[i].path, actions->items[i].new_hash});
    }
    KnownFiles of_main =
        needs_main ? compact_base_files(&patch->script, patch->compact) : (KnownFiles){0};
    const size_t first = needs_main && compact_may_lack_bases(patch, wanted)
                             ? of_main.count - patch->compact->unchanged_bases.count
                             : 0;
    for (size_t i = first; i < of_main.count; i++)
        array_push(&bases, of_main.items[i]);
    array_free(&of_main);
    array_sort(&bases, order_bases);
    size_t distinct = 0;
    for (size_t i = 0; i < bases.count; i++)
        if (distinct == 0 || order_bases(&bases.items[distinct - 1], &bases.items[i]) != 0)
            bases.items[distinct++] = bases.items[i];
    bases.count = distinct;
    return bases;
}
