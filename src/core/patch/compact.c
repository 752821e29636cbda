/* What follows from a compact patch's manifest: its joint hashes, and what each delta needs and
 * gives. */
#include "core/patch/compact.h"

#include <string.h>

void compact_clear(Compact *compact)
{
    if (!compact)
        return;
    for (size_t i = 0; i < COMPACT_DELTAS; i++)
        buffer_free(&compact->deltas[i].steering);
    source_release(compact->file);
    free(compact->recipes);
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

static int order_by_path(const void *left, const void *right, void *context)
{
    const Action *actions = context;
    return strcmp(actions[*(const uint32_t *)left].path, actions[*(const uint32_t *)right].path);
}

static ActionIds sorted_by_path(const Script *script, ActionIds ids)
{
    if (ids.count > 1)
        qsort_r(ids.items, ids.count, sizeof *ids.items, order_by_path, script->actions.items);
    return ids;
}

ActionIds compact_delta_outputs(const Script *script, const Compact *compact, Provenance delta)
{
    ActionIds ids = {0};
    for (uint32_t i = 0; i < script->actions.count; i++)
        if (compact->recipes[i].from == delta)
            array_push(&ids, i);
    return sorted_by_path(script, ids);
}

ActionIds compact_delta_bases(const Script *script, const Compact *compact)
{
    ActionIds ids = {0};
    for (uint32_t i = 0; i < script->actions.count; i++)
        if (compact->recipes[i].is_base)
            array_push(&ids, i);
    return sorted_by_path(script, ids);
}

Provenance compact_provenance(const Compact *compact, size_t action)
{
    const CompactRecipe *recipe = &compact->recipes[action];
    return recipe->from == FROM_TWIN ? compact->recipes[recipe->action].from : recipe->from;
}

static int order_bases(const void *left, const void *right)
{
    return strcmp(((const CompactBase *)left)->path, ((const CompactBase *)right)->path);
}

CompactBases compact_needed_bases(const Patch *patch, const bool *wanted)
{
    const Actions *actions = &patch->script.actions;
    const CompactRecipe *recipes = patch->compact->recipes;
    CompactBases bases = {0};
    bool needs_main = false;
    for (size_t i = 0; i < actions->count; i++) {
        if (wanted && !wanted[i])
            continue;
        needs_main |= compact_provenance(patch->compact, i) == FROM_MAIN_DELTA;
        if (recipes[i].path)
            array_push(&bases, (CompactBase){recipes[i].path, actions->items[i].new_hash});
    }
    for (size_t i = 0; needs_main && i < actions->count; i++)
        if (recipes[i].is_base)
            array_push(&bases, (CompactBase){actions->items[i].path, actions->items[i].old_hash});
    array_sort(&bases, order_bases);
    size_t distinct = 0;
    for (size_t i = 0; i < bases.count; i++)
        if (distinct == 0 || order_bases(&bases.items[distinct - 1], &bases.items[i]) != 0)
            bases.items[distinct++] = bases.items[i];
    bases.count = distinct;
    return bases;
}
