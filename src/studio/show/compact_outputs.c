#include "studio/show/compact_outputs.h"

#include "core/io/scratch.h"
#include "core/patch/compact.h"
#include "studio/show/base_tree.h"

typedef struct {
    const Patch *patch;
    Tree *old;
    CompactOutputs *outputs;
    Work *work;
    Sink sink;
    uint64_t size;
} Unpacking;

static bool find_old_file(const Unpacking *unpacking, KnownFile base, const char **fault,
                          bool *usable, Error *error)
{
    Action action = action_new(ACTION_REPLACE, base.path);
    action.old_hash = base.hash;
    BaseFile found;
    if (!base_tree_find(unpacking->old, ROOT_NODE, &action, &found, unpacking->work, error))
        return false;
    *fault = found.fault;
    *usable = found.node != NO_NODE && tree_has_bytes(unpacking->old, found.node);
    return true;
}

static bool choose_outputs(const Unpacking *unpacking, Notes *mismatches, Error *error)
{
    const Actions *actions = &unpacking->patch->script.actions;
    const Compact *compact = unpacking->patch->compact;
    const char *fault = NULL;
    bool ok = true, has_bases = true;
    for (size_t i = 0; ok && i < compact->unchanged_bases.count; i++) {
        bool usable = false;
        ok = find_old_file(unpacking, compact->unchanged_bases.items[i], &fault, &usable, error);
        has_bases &= usable;
        if (ok && fault)
            notes_add(mismatches, "%s does not match the patch's base: in %s it %s",
                      compact->unchanged_bases.items[i].path, unpacking->old->path, fault);
    }
    for (size_t i = 0; ok && has_bases && i < actions->count; i++) {
        const KnownFile base = {actions->items[i].path, actions->items[i].old_hash};
        ok = !compact->origins[i].is_base ||
             find_old_file(unpacking, base, &fault, &has_bases, error);
    }
    for (size_t i = 0; ok && i < actions->count; i++) {
        const Provenance from = compact_provenance(compact, i);
        const KnownFile copied = {compact->origins[i].path, actions->items[i].new_hash};
        bool *present = &unpacking->outputs->present[i];
        *present = from == FROM_BASELESS_DELTA || (from == FROM_MAIN_DELTA && has_bases);
        ok = !copied.path || find_old_file(unpacking, copied, &fault, present, error);
        if (ok && from == FROM_UNCHANGED_FILE && fault)
            notes_add(mismatches, "%s does not match the patch's base: in %s it %s", copied.path,
                      unpacking->old->path, fault);
    }
    return ok;
}

static bool open_base(void *context, const char *path, unsigned thread, Source **base, Error *error)
{
    (void)thread;
    const Tree *old = ((const Unpacking *)context)->old;
    return tree_open_content(old, tree_find(old, path), base, error);
}

static bool append_output(void *context, size_t action, const Output *output, Error *error)
{
    Unpacking *unpacking = context;
    Digest digest;
    unpacking->outputs->offsets[action] = unpacking->size;
    unpacking->size += output->action->new_size;
    return output_write(output, unpacking->sink, &digest, error);
}

static bool produce_all(void *context, Sink sink, Error *error)
{
    Unpacking *unpacking = context;
    const Decoding decoding = {.wanted = unpacking->outputs->present,
                               .open_base = open_base,
                               .store = append_output,
                               .context = unpacking};
    unpacking->sink = sink;
    return compact_decode(unpacking->patch, &decoding, unpacking->work, error);
}

bool compact_outputs_decode(const Patch *patch, Tree *old, CompactOutputs *outputs,
                            Notes *mismatches, Work *work, Error *error)
{
    Unpacking unpacking = {.patch = patch, .old = old, .outputs = outputs, .work = work};
    outputs->offsets = memory_zeroed(patch->script.actions.count, sizeof *outputs->offsets);
    outputs->present = memory_zeroed(patch->script.actions.count, sizeof *outputs->present);
    work_begin(work, "decoding the patch", 0, 0);
    return choose_outputs(&unpacking, mismatches, error) &&
           scratch_spool(patch->script_path, produce_all, &unpacking, &outputs->all, work, error);
}

void compact_outputs_free(CompactOutputs *outputs)
{
    source_release(outputs->all);
    free(outputs->offsets);
    free(outputs->present);
}
