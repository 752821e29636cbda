/* Staging: every new file is written under .shipdiff, from the patch and the untouched install. */
#include <errno.h>
#include <string.h>

#include "core/io/path.h"
#include "core/os/access.h"
#include "player/install/swap.h"
#include "player/install/update.h"

typedef struct {
    Update *update;
    Handle staged;
    uint32_t *item_of; /* by action */
} Staging;

typedef struct {
    Source *content;
    Work *work;
} Copy;

static uint64_t staged_size(const Update *update, size_t item)
{
    const PathStep *step = &update->steps[item];
    if (step->need != NEED_OUTPUT && step->need != NEED_COPY)
        return 0;
    const uint64_t size = update->index.items[item].creation->new_size;
    return step->need == NEED_COPY || size == UNKNOWN_SIZE ? step->seen.size : size;
}

static uint64_t add_or_saturate(uint64_t left, uint64_t right)
{
    return left > UINT64_MAX - right ? UINT64_MAX : left + right;
}

/* What is left after this claim is the room for scratch files. */
static bool claim_space(Update *update, Error *error)
{
    const uint32_t block = update->install->disk.block_bytes;
    uint64_t files = 0, bytes = 0, slack = 0;
    for (size_t item = 0; item < update->index.count; item++) {
        const uint64_t size = staged_size(update, item);
        files += update->steps[item].need == NEED_OUTPUT;
        bytes = add_or_saturate(bytes, size);
        slack += (block - size % block) % block;
    }
    work_begin(update->work, "staging", files, bytes);
    return scratch_claim(&update->scratch, add_or_saturate(bytes, slack), error);
}

/* A replaced file keeps what it carried, and a new one gets what its folder hands down. */
static bool finish_file(const Update *update, uint32_t item, const FileWriter *file, Error *error)
{
    const Install *install = update->install;
    const PathStep *step = &update->steps[item];
    const char *path = update->index.items[item].path;
    Beneath beneath = beneath_start(install->root);
    const Handle folder = beneath_nearest_folder(&beneath, path);
    const bool ok =
        (step->seen.kind == SEEN_FILE
             ? os_take_over_access(file->handle, step->executable, folder, path_leaf(path),
                                   step->seen.access)
             : os_inherit_access(file->handle, step->executable, folder, install->access)) ||
        error_system(error, errno, "%s: cannot set its owner, permissions and attributes",
                     file->name);
    beneath_close(&beneath);
    return ok && install_sync_file(install, file, error);
}

static bool write_staged(const Staging *staging, uint32_t item, const Output *output,
                         Digest *digest, Error *error)
{
    const Install *install = staging->update->install;
    const PathStep *step = &staging->update->steps[item];
    if (staging->staged == NO_HANDLE)
        return output_write(output, sink_to_nowhere(), digest, error);
    char *name = string_format("%s/%s", install->path, output->action->path);
    FileWriter writer;
    const bool ok = file_create(&writer, staging->staged, slot_name(item).text,
                                step->executable ? 0777 : 0666, name, error) &&
                    file_close(&writer,
                               output_write(output, file_sink(&writer), digest, error) &&
                                   finish_file(staging->update, item, &writer, error),
                               error);
    free(name);
    return ok;
}

static bool stage_file(const Staging *staging, uint32_t item, const Output *output, Error *error)
{
    PathStep *step = &staging->update->steps[item];
    Digest digest;
    if (!write_staged(staging, item, output, &digest, error))
        return false;
    if (step->seen.kind == SEEN_FILE && digest_equal(&digest, &step->digest) &&
        step->executable == seen_is_executable(&step->seen)) {
        step->need = NEED_NOTHING;
        step->out = false;
    }
    step->digest = digest;
    return true;
}

static bool store_output(void *context, size_t action, const Output *output, Error *error)
{
    const Staging *staging = context;
    return stage_file(staging, staging->item_of[action], output, error);
}

static bool open_base(void *context, const char *path, unsigned thread, Source **base, Error *error)
{
    const Update *update = ((const Staging *)context)->update;
    return beneath_open(&update->beneath[thread], update->install->path, path, base, error);
}

static bool produce_copy(void *context, Sink sink, Error *error)
{
    const Copy *copy = context;
    return source_copy(copy->content, sink, copy->work, error);
}

bool update_stage_copy(Update *update, Handle staged, uint32_t item, Source *content, Error *error)
{
    Copy copy = {content, update->work};
    const Output output = {update->index.items[item].creation, content->name, produce_copy, &copy};
    return stage_file(&(Staging){.update = update, .staged = staged}, item, &output, error);
}

static bool stage_link(const Staging *staging, uint32_t item, Error *error)
{
    const Install *install = staging->update->install;
    const Action *action = staging->update->index.items[item].creation;
    PathStep *step = &staging->update->steps[item];
    const SlotName slot = slot_name(item);
    step->digest = digest_of_bytes(DIGEST_SHA256, action->target, strlen(action->target));
    if (staging->staged == NO_HANDLE)
        return true;
    if (!os_make_link(staging->staged, slot.text, action->target))
        return error_system(error, errno, "%s/%s: cannot make the symlink", install->path,
                            action->path);
    Beneath beneath = beneath_start(install->root);
    const bool ok =
        os_inherit_owner(staging->staged, slot.text, beneath_nearest_folder(&beneath, action->path),
                         install->access) ||
        error_system(error, errno, "%s/%s: cannot set its owner", install->path, action->path);
    beneath_close(&beneath);
    return ok;
}

static bool stage_without_payload(void *context, size_t item, unsigned thread, Error *error)
{
    const Staging *staging = context;
    Update *update = staging->update;
    if (update->steps[item].need == NEED_LINK)
        return stage_link(staging, (uint32_t)item, error);
    if (update->steps[item].need != NEED_COPY)
        return true;
    Source *installed = NULL;
    const bool ok = open_base(context, update->index.items[item].path, thread, &installed, error) &&
                    update_stage_copy(update, staging->staged, (uint32_t)item, installed, error);
    source_release(installed);
    return ok;
}

bool update_stage(Update *update, Handle staged, Error *error)
{
    const Actions *actions = &update->patch->script.actions;
    Staging staging = {.update = update,
                       .staged = staged,
                       .item_of = memory_zeroed(actions->count, sizeof(uint32_t))};
    bool *wanted = memory_zeroed(actions->count, sizeof(bool));
    for (uint32_t item = 0; item < update->index.count; item++) {
        if (update->steps[item].need != NEED_OUTPUT)
            continue;
        const ptrdiff_t action = update->index.items[item].creation - actions->items;
        staging.item_of[action] = item;
        wanted[action] = true;
    }
    const Decoding decoding = {.wanted = wanted,
                               .open_base = open_base,
                               .store = store_output,
                               .context = &staging,
                               .absent_members = update->absent_members};
    const bool ok =
        claim_space(update, error) && patch_decode(update->patch, &decoding, update->work, error) &&
        work_each(update->work, update->index.count, stage_without_payload, &staging, error) &&
        update_check_staged(update, error);
    free(wanted);
    free(staging.item_of);
    return ok;
}

bool update_stage_move(Update *update, Handle staged, uint32_t item, Handle folder,
                       const char *name, const Digest *sha256, Error *error)
{
    PathStep *step = &update->steps[item];
    char *path = string_format("%s/%s", update->install->path, update->index.items[item].path);
    FileWriter file = {os_open_file(folder, name, OS_STOP_AT_LINK), path};
    const bool ok =
        file.handle != NO_HANDLE && os_rename(folder, name, staged, slot_name(item).text)
            ? finish_file(update, item, &file, error)
            : error_system(error, errno, "%s: cannot stage", path);
    os_close(file.handle);
    step->digest = *sha256;
    free(path);
    return ok;
}
