#include "studio/show/contents.h"

#include "core/io/scratch.h"
#include "core/patch/folder.h"

/* One file that exists only once it is decoded against its base. */
typedef struct {
    const Tree *base;
    Supply supply;
    const Output *output;
    Source *result;
} Decoded;

static bool is_stored_whole(const Action *action)
{
    return action && action->payload && action->kind != ACTION_PACKAGE;
}

static size_t index_of(const PatchContents *contents, const Action *action)
{
    return (size_t)(action - contents->patch->script.actions.items);
}

bool contents_can_open(const PatchContents *contents, Supply supply)
{
    if (contents->patch->compact && supply.action)
        return contents->outputs.present &&
               contents->outputs.present[index_of(contents, supply.action)];
    return is_stored_whole(supply.action) ||
           (supply.base != NO_NODE && tree_has_bytes(contents->base, supply.base));
}

static bool open_base(void *context, const char *path, unsigned thread, Source **base, Error *error)
{
    (void)path, (void)thread;
    const Decoded *decoded = context;
    return tree_open_content(decoded->base, decoded->supply.base, base, error);
}

static bool produce_output(void *context, Sink sink, Error *error)
{
    Digest digest;
    return output_write(((const Decoded *)context)->output, sink, &digest, error);
}

static bool spool_output(void *context, size_t action, const Output *output, Error *error)
{
    (void)action;
    Decoded *decoded = context;
    decoded->output = output;
    return scratch_spool(output->action->path, produce_output, decoded, &decoded->result, NULL,
                         error);
}

static bool open_decoded(const PatchContents *contents, Supply supply, Source **content,
                         Error *error)
{
    bool *wanted = memory_zeroed(contents->patch->script.actions.count, sizeof *wanted);
    wanted[index_of(contents, supply.action)] = true;
    Decoded decoded = {.base = contents->base, .supply = supply};
    const Decoding decoding = {
        .wanted = wanted, .open_base = open_base, .store = spool_output, .context = &decoded};
    const bool ok = patch_decode(contents->patch, &decoding, NULL, error);
    free(wanted);
    if (ok)
        *content = decoded.result;
    else
        source_release(decoded.result);
    return ok;
}

/* patch_measure has hashed it; doing so at every look would make large files slow to open. */
static bool open_checked_payload(const Patch *patch, const Action *action, Source **content,
                                 Error *error)
{
    Action unhashed = *action;
    unhashed.new_hash = (Digest){0};
    return folder_open_payload(patch, &unhashed, content, NULL, error);
}

bool contents_open(void *side, NodeId node, Source **content, Error *error)
{
    const SideContents *self = side;
    const Supply supply = self->supplies.items[tree_node(self->tree, node)->listed];
    const CompactOutputs *outputs = &self->contents->outputs;
    if (outputs->all && supply.action) {
        *content =
            source_slice(outputs->all, outputs->offsets[index_of(self->contents, supply.action)],
                         supply.action->new_size, supply.action->path);
        return true;
    }
    if (is_stored_whole(supply.action))
        return open_checked_payload(self->contents->patch, supply.action, content, error);
    if (supply.action)
        return open_decoded(self->contents, supply, content, error);
    return tree_open_content(self->contents->base, supply.base, content, error);
}

void contents_free(void *contents)
{
    PatchContents *self = contents;
    if (!self)
        return;
    for (Side side = 0; side < SIDE_COUNT; side++)
        array_free(&self->side[side].supplies);
    compact_outputs_free(&self->outputs);
    tree_free(self->base);
    patch_free(self->patch);
    free(self);
}
