/* Each patch is decoded over an overlay: the files that earlier ones made, in scratch space. */
#include "player/update/chain.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/text.h"
#include "core/io/scratch.h"
#include "core/patch/compact.h"

typedef struct {
    const char *path;
    Source *content; /* NULL where the install's own file counts */
    Digest sha256;
} OverlayFile;

typedef struct {
    const Chain *chain;
    const Actions *actions;
    const Install *install;
    Work *work;
    Staging *staging;
    ARRAY(OverlayFile) files; /* one for each path that has an output, sorted */
} Overlay;

/* One patch being decoded. Its outputs lie end to end in one file. */
typedef struct {
    Overlay *overlay;
    const Patch *patch;
    FileWriter file;
    uint64_t size;
    uint64_t *offsets; /* by action */
    Digest *found;     /* likewise */
} Step;

static int order_files(const void *left, const void *right)
{
    return strcmp(((const OverlayFile *)left)->path, ((const OverlayFile *)right)->path);
}

/* Gives the size of all outputs. */
static uint64_t list_files(Overlay *overlay)
{
    uint64_t bytes = 0;
    for (size_t step = 0; step < overlay->chain->count; step++) {
        const Actions *actions = &overlay->chain->items[step]->script.actions;
        for (size_t i = 0; i < actions->count; i++) {
            if (!action_has_output(&actions->items[i]))
                continue;
            array_push(&overlay->files, (OverlayFile){.path = actions->items[i].path});
            bytes += actions->items[i].new_size;
        }
    }
    array_sort(&overlay->files, order_files);
    OverlayFile *files = overlay->files.items;
    size_t kept = 0;
    for (size_t i = 0; i < overlay->files.count; i++)
        if (kept == 0 || order_files(&files[kept - 1], &files[i]) != 0)
            files[kept++] = files[i];
    overlay->files.count = kept;
    return bytes;
}

static OverlayFile *find_file(const Overlay *overlay, const char *path)
{
    if (overlay->files.count == 0)
        return NULL;
    return bsearch(&(OverlayFile){.path = path}, overlay->files.items, overlay->files.count,
                   sizeof(OverlayFile), order_files);
}

static bool open_base(void *context, const char *path, unsigned thread, Source **base, Error *error)
{
    const Overlay *overlay = ((const Step *)context)->overlay;
    const OverlayFile *file = find_file(overlay, path);
    if (file && file->content) {
        *base = source_retain(file->content);
        return true;
    }
    if (staging_open_base(overlay->staging, path, thread, base, error))
        return true;
    error->kind = ERROR_MISMATCH;
    return false;
}

static bool store(void *context, size_t action, const Output *output, Error *error)
{
    Step *step = context;
    step->offsets[action] = step->size;
    step->size += output->action->new_size;
    return output_write(output, file_sink(&step->file), &step->found[action], error);
}

/* The actions have only short hashes. A file whose mode changes is covered too, and is read. */
static bool check_joint_hash(Step *step, Error *error)
{
    const Script *script = &step->patch->script;
    bool ok = true;
    for (size_t i = 0; ok && i < script->actions.count; i++) {
        const Action *action = &script->actions.items[i];
        Source *file = NULL;
        if (!action_has_output(action) && compact_covered_hash(action, JOINT_NEW))
            ok = open_base(step, action->path, 0, &file, error) &&
                 digest_of_source(DIGEST_SHA256, file, &step->found[i], NULL, error);
        source_release(file);
    }
    const Digest joint = compact_joint_hash(script, JOINT_NEW, step->found);
    return ok && (digest_equal(&joint, &step->patch->compact->joint_hashes[JOINT_NEW]) ||
                  error_raise(error, ERROR_MISMATCH, "%s: its files do not give version %s",
                              step->overlay->install->path, script->new_version));
}

static void lay_over(const Step *step, Source *outputs)
{
    const Actions *actions = &step->patch->script.actions;
    for (size_t i = 0; i < actions->count; i++) {
        const Action *action = &actions->items[i];
        OverlayFile *file = find_file(step->overlay, action->path);
        if (!file || action->kind == ACTION_MODE)
            continue;
        source_release(file->content);
        file->content = action_has_output(action) ? source_slice(outputs, step->offsets[i],
                                                                 action->new_size, action->path)
                                                  : NULL;
        file->sha256 = step->found[i];
    }
}

/* A step's file is gone as soon as later steps have replaced all that is in it. */
static bool decode_step(Overlay *overlay, const Patch *patch, Error *error)
{
    Step step = {.overlay = overlay, .patch = patch};
    if (!scratch_create_file(scratch_of(overlay->work), &step.file, error))
        return false;
    step.offsets = memory_zeroed(patch->script.actions.count, sizeof *step.offsets);
    step.found = memory_zeroed(patch->script.actions.count, sizeof *step.found);
    const Decoding decoding = {.open_base = open_base, .store = store, .context = &step};
    const bool ok =
        patch_decode(patch, &decoding, overlay->work, error) && check_joint_hash(&step, error);
    Source *outputs = source_from_handle(step.file.handle, step.size, overlay->install->path);
    if (ok)
        lay_over(&step, outputs);
    source_release(outputs);
    memory_free(step.offsets);
    memory_free(step.found);
    return ok;
}

/* The most that the steps' files take at one time. It follows lay_over, without the bytes. */
static uint64_t measure_scratch(const Overlay *overlay)
{
    struct {
        uint64_t bytes;
        size_t outputs; /* that are still laid over */
    } *steps = memory_zeroed(overlay->chain->count + 1, sizeof *steps);
    size_t *made_by = memory_zeroed(overlay->files.count + 1, sizeof *made_by); /* a step plus 1 */
    uint64_t most = 0;
    for (size_t step = 1; step <= overlay->chain->count; step++) {
        uint64_t held = 0;
        for (size_t earlier = 1; earlier < step; earlier++)
            held += steps[earlier].outputs > 0 ? steps[earlier].bytes : 0;
        const Actions *actions = &overlay->chain->items[step - 1]->script.actions;
        for (size_t i = 0; i < actions->count; i++) {
            const Action *action = &actions->items[i];
            const OverlayFile *file = find_file(overlay, action->path);
            if (!file || action->kind == ACTION_MODE)
                continue;
            size_t *maker = &made_by[file - overlay->files.items];
            steps[*maker].outputs -= *maker > 0;
            *maker = action_has_output(action) ? step : 0;
            steps[step].outputs += *maker > 0;
            steps[step].bytes += *maker > 0 ? action->new_size : 0;
        }
        most = MAX(most, held + steps[step].bytes);
    }
    memory_free(made_by);
    memory_free(steps);
    return most;
}

static bool yield(void *context, const bool *wanted, Staging *staging, Error *error)
{
    Overlay *overlay = context;
    const Actions *actions = overlay->actions;
    uint64_t bytes = list_files(overlay);
    for (size_t i = 0; i < actions->count; i++)
        bytes += wanted[i] ? actions->items[i].new_size : 0;
    const uint64_t scratch_bytes = measure_scratch(overlay);
    if (!scratch_claim(scratch_of(overlay->work), scratch_bytes, error))
        return error_format(error, "the disk lacks the %s that the versions between would take",
                            text_size(scratch_bytes).text);
    work_begin(overlay->work, "staging", 0, bytes);
    overlay->staging = staging;
    bool ok = true;
    for (size_t step = 0; ok && step < overlay->chain->count; step++)
        ok = decode_step(overlay, overlay->chain->items[step], error);
    for (size_t i = 0; ok && i < actions->count; i++)
        if (wanted[i])
            ok = staging_copy(staging, i, find_file(overlay, actions->items[i].path)->content,
                              error);
    for (size_t i = 0; i < overlay->files.count; i++) {
        source_release(overlay->files.items[i].content);
        overlay->files.items[i].content = NULL;
    }
    scratch_release(scratch_of(overlay->work), scratch_bytes);
    return ok;
}

/* A file that was taken for new by its short hash must have the whole one. */
static bool verify(void *context, FilesAt when, const Digest *found, Error *error)
{
    const Overlay *overlay = context;
    for (size_t i = 0; when == FILES_AFTER && i < overlay->actions->count; i++) {
        const Action *action = &overlay->actions->items[i];
        const OverlayFile *file = find_file(overlay, action->path);
        if (file && action->kind == ACTION_ADD && !digest_equal(&file->sha256, &found[i]))
            return error_raise(error, ERROR_MISMATCH, "%s/%s: has other content than is expected",
                               overlay->install->path, action->path);
    }
    return true;
}

bool chain_run(const Chain *chain, const Install *install, const ApplyOptions *options,
               ApplyReport *report, Work *work, Error *error)
{
    Script joined = {0};
    chain_join(chain, install, &joined);
    Overlay overlay = {
        .chain = chain, .actions = &joined.actions, .install = install, .work = work};
    const UpdateInput input = {.actions = &joined.actions,
                               .outputs = {.context = &overlay, .verify = verify, .yield = yield},
                               .old_version = chain->items[0]->script.old_version,
                               .new_version = chain->items[chain->count - 1]->script.new_version};
    const bool ok =
        script_check(&joined, error) && update_run(install, &input, options, report, work, error);
    array_free(&overlay.files);
    script_free(&joined);
    return ok;
}
