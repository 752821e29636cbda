/* Decoding the compact form: copies of old files, then each delta from its start. */
#include <string.h>

#include "core/base/memory.h"
#include "core/base/scope.h"
#include "core/delta/delta.h"
#include "core/expand/description.h"
#include "core/io/scratch.h"
#include "core/patch/compact.h"
#include "core/split/span_choices.h"

#define NO_ACTION UINT32_MAX

typedef struct {
    const Patch *patch;
    const Decoding *decoding;
    Work *work;
    KnownFiles bases;
    ActionIds base_actions; /* of the first of them */
    bool *absent;           /* by base */
    uint32_t *next_twin;    /* by action: chains an output to the wanted ones that equal it */
    Lock opening;           /* the expansion opens bases from any thread */
    Source *stream;         /* the expanded target of the delta in hand */
    uint64_t offset;
} Decoder;

/* One output being made: a copy of `content`, or if that is NULL the next file of the stream. */
typedef struct {
    Decoder *decoder;
    const Action *action;
    Source *content;
    Sink sink;
    uint64_t made;
} Job;

static bool is_wanted(const Decoder *decoder, size_t action)
{
    return !decoder->decoding->wanted || decoder->decoding->wanted[action];
}

static bool is_needed(const Decoder *decoder, size_t action)
{
    return is_wanted(decoder, action) || decoder->next_twin[action] != NO_ACTION;
}

static bool open_old_file(Decoder *decoder, const char *path, Source **content, Error *error)
{
    const Decoding *decoding = decoder->decoding;
    lock_take(&decoder->opening);
    const bool ok = decoding->open_base(decoding->context, path, 0, content, error);
    lock_release(&decoder->opening);
    return ok;
}

static bool read_zeros(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    (void)source, (void)offset, (void)error;
    memset(bytes, 0, size);
    return true;
}

static void leave_zeros(void *state)
{
    (void)state;
}

static bool open_delta_base(void *context, size_t index, Source **content, Error *error)
{
    Decoder *decoder = context;
    static const SourceType zeros = {read_zeros, leave_zeros};
    const char *path = decoder->bases.items[index].path;
    if (!decoder->absent[index])
        return open_old_file(decoder, path, content, error);
    const CompactOrigin *origin =
        &decoder->patch->compact->origins[decoder->base_actions.items[index]];
    *content = source_new(&zeros, NULL, origin->base_extent, path);
    return true;
}

/* Says where damage was met. Other failures name their own files. */
static bool locate_damage(const Decoder *decoder, const Action *action, Error *error)
{
    return error->kind == ERROR_FORMAT &&
           error_prefix(error, "%s: %s", decoder->patch->script_path, action->path);
}

static bool refuse_size(Error *error)
{
    return error_format(error, "damaged: it does not have the size that the patch lists");
}

/*
 * The check for free space went by the listed size, so no more than that is written. The excess is
 * refused only at the end, since the collapse may find its cause: a compressor that differs.
 */
static bool write_within_size(void *state, const void *bytes, size_t size, Error *error)
{
    Job *job = state;
    job->made += size;
    return job->made > job->action->new_size || sink_write(job->sink, bytes, size, error);
}

static bool produce(void *context, Sink sink, Error *error)
{
    Job *job = context;
    Decoder *decoder = job->decoder;
    const Sink bounded = {write_within_size, job};
    job->sink = sink;
    job->made = 0;
    const bool ok = (job->content ? source_copy(job->content, bounded, decoder->work, error)
                                  : expand_collapse(decoder->stream, &decoder->offset, bounded,
                                                    decoder->work, error)) &&
                    (job->made == job->action->new_size || refuse_size(error));
    return ok || locate_damage(decoder, job->action, error);
}

static bool store(Decoder *decoder, size_t action, Source *content, Error *error)
{
    Job job = {.decoder = decoder,
               .action = &decoder->patch->script.actions.items[action],
               .content = content};
    const Output output = {.action = job.action,
                           .origin = decoder->patch->script_path,
                           .produce = produce,
                           .context = &job};
    return decoder->decoding->store(decoder->decoding->context, action, &output, error) &&
           work_advance(decoder->work, 1, 0, error);
}

static bool store_copy(Decoder *decoder, size_t action, Error *error)
{
    Source *old = NULL;
    const bool ok =
        open_old_file(decoder, decoder->patch->compact->origins[action].path, &old, error) &&
        store(decoder, action, old, error);
    source_release(old);
    return ok;
}

static bool store_twins(Decoder *decoder, uint32_t first, Error *error)
{
    Job job = {.decoder = decoder, .action = &decoder->patch->script.actions.items[first]};
    Source *content = NULL;
    bool ok = scratch_spool(job.action->path, produce, &job, &content, decoder->work, error);
    for (uint32_t action = first; ok && action != NO_ACTION; action = decoder->next_twin[action])
        ok = !is_wanted(decoder, action) || store(decoder, action, content, error);
    source_release(content);
    return ok;
}

static bool decode_next(Decoder *decoder, uint32_t action, Error *error)
{
    if (decoder->next_twin[action] != NO_ACTION)
        return store_twins(decoder, action, error);
    if (is_wanted(decoder, action))
        return store(decoder, action, NULL, error);
    /* If its own base is absent, not even its length can be read from the stream. */
    const uint64_t extent = decoder->patch->compact->origins[action].output_extent;
    decoder->offset += extent;
    return (extent > 0 || expand_skip(decoder->stream, &decoder->offset, decoder->work, error) ||
            locate_damage(decoder, &decoder->patch->script.actions.items[action], error)) &&
           work_advance(decoder->work, 0, 0, error);
}

static bool open_stream(Decoder *decoder, Provenance which, Error *error)
{
    const Compact *compact = decoder->patch->compact;
    const CompactDelta *delta = &compact->deltas[which];
    const bool is_main = which == FROM_MAIN_DELTA;
    const FileList bases = {
        is_main ? decoder->bases.count : 0, {open_delta_base, decoder}, decoder->absent};
    Source *base = NULL;
    const bool ok =
        compact->format == COMPACT_FORMAT_1
            ? span_choices_expand(bases, &delta->span_choices, &base, decoder->work, error)
            : description_expand(bases, &delta->span_choices, &base, decoder->work, error);
    if (!ok)
        return error->kind == ERROR_FORMAT && error_prefix(error, "%s", compact->file->name);
    const uint64_t before = is_main ? 0 : compact->deltas[FROM_MAIN_DELTA].stored_size;
    Source *stored = source_slice(compact->file, COMPACT_HEADER_BYTES + before, delta->stored_size,
                                  compact->file->name);
    decoder->stream = delta_open(compact->format, base, stored, delta->target_size, decoder->work);
    decoder->offset = 0;
    source_release(stored);
    source_release(base);
    return true;
}

static bool decode_delta(Decoder *decoder, Provenance which, Error *error)
{
    ActionIds outputs =
        compact_delta_outputs(&decoder->patch->script, decoder->patch->compact, which);
    while (outputs.count > 0 && !is_needed(decoder, outputs.items[outputs.count - 1]))
        outputs.count--;
    bool ok = outputs.count == 0 || open_stream(decoder, which, error);
    for (size_t i = 0; ok && i < outputs.count; i++)
        ok = decode_next(decoder, outputs.items[i], error);
    source_release(decoder->stream);
    decoder->stream = NULL;
    array_free(&outputs);
    return ok;
}

static void chain_twins(Decoder *decoder)
{
    const size_t count = decoder->patch->script.actions.count;
    const CompactOrigin *origins = decoder->patch->compact->origins;
    uint32_t *next = decoder->next_twin = memory_zeroed(count, sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[i] = NO_ACTION;
    for (uint32_t i = 0; i < count; i++) {
        if (origins[i].from == FROM_TWIN && is_wanted(decoder, i)) {
            next[i] = next[origins[i].action];
            next[origins[i].action] = i;
        }
    }
}

static void find_absent_bases(Decoder *decoder)
{
    const bool *by_action = decoder->decoding->absent_bases;
    decoder->base_actions = compact_delta_bases(&decoder->patch->script, decoder->patch->compact);
    decoder->absent = memory_zeroed(decoder->bases.count, sizeof *decoder->absent);
    for (size_t i = 0; by_action && i < decoder->base_actions.count; i++)
        decoder->absent[i] = by_action[decoder->base_actions.items[i]];
}

bool compact_decode(const Patch *patch, const Decoding *decoding, Work *work, Error *error)
{
    Decoder decoder = {.patch = patch,
                       .decoding = decoding,
                       .work = work,
                       .bases = compact_base_files(&patch->script, patch->compact),
                       .opening.mutex = PTHREAD_MUTEX_INITIALIZER};
    chain_twins(&decoder);
    find_absent_bases(&decoder);
    bool ok = true;
    for (size_t i = 0; ok && i < patch->script.actions.count; i++)
        if (patch->compact->origins[i].path && is_wanted(&decoder, i))
            ok = store_copy(&decoder, i, error);
    ok = ok && decode_delta(&decoder, FROM_MAIN_DELTA, error) &&
         decode_delta(&decoder, FROM_BASELESS_DELTA, error);
    lock_destroy(&decoder.opening);
    memory_free(decoder.next_twin);
    array_free(&decoder.bases);
    array_free(&decoder.base_actions);
    memory_free(decoder.absent);
    return ok;
}
