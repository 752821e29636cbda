/* Staging: every new file is written under .shipdiff, from the supply or the untouched install. */
#include <errno.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/io/path.h"
#include "core/os/access.h"
#include "player/install/swap.h"
#include "player/install/update.h"

struct Staging {
    Update *update;
    Handle staged;
    uint32_t *item_of; /* by action */
};

static uint64_t staged_size(const Update *update, size_t item)
{
    const PathStep *step = &update->steps[item];
    const Action *creation = update->index.items[item].creation;
    if (!creation || (step->need != NEED_OUTPUT && step->need != NEED_COPY))
        return 0;
    const uint64_t size = creation->new_size;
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
    memory_free(name);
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

bool staging_write(Staging *staging, size_t action, const Output *output, Error *error)
{
    return stage_file(staging, staging->item_of[action], output, error);
}

bool staging_open_base(Staging *staging, const char *path, unsigned thread, Source **base,
                       Error *error)
{
    const Update *update = staging->update;
    return beneath_open(&update->beneath[thread], update->install->path, path, base, error);
}

bool staging_copy(Staging *staging, size_t action, Source *content, Error *error)
{
    FileCopy copy = {content, staging->update->work};
    const Output output = {&staging->update->input->actions->items[action], content->name,
                           file_produce_copy, &copy};
    return staging_write(staging, action, &output, error);
}

bool staging_adopt(Staging *staging, size_t action, Handle folder, const char *name,
                   const Digest *sha256, Error *error)
{
    const Update *update = staging->update;
    const uint32_t item = staging->item_of[action];
    PathStep *step = &update->steps[item];
    char *path = string_format("%s/%s", update->install->path, update->index.items[item].path);
    FileWriter file = {os_open_file(folder, name, OS_STOP_AT_LINK), path};
    const bool ok =
        file.handle != NO_HANDLE && os_rename(folder, name, staging->staged, slot_name(item).text)
            ? finish_file(update, item, &file, error)
            : error_system(error, errno, "%s: cannot stage", path);
    os_close(file.handle);
    step->digest = *sha256;
    memory_free(path);
    return ok;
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
    if (!os_make_link(staging->staged, slot.text, action->target,
                      update_link_leads_to_folder(staging->update, action)))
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
    Staging *staging = context;
    const Update *update = staging->update;
    if (update->steps[item].need == NEED_LINK)
        return stage_link(staging, (uint32_t)item, error);
    if (update->steps[item].need != NEED_COPY)
        return true;
    Source *installed = NULL;
    const PathActions *named = &update->index.items[item];
    const bool ok =
        staging_open_base(staging, named->path, thread, &installed, error) &&
        staging_copy(staging, update_action_number(update, named->creation), installed, error);
    source_release(installed);
    return ok;
}

bool update_stage(Update *update, Handle staged, Error *error)
{
    const UpdateInput *input = update->input;
    Staging staging = {.update = update,
                       .staged = staged,
                       .item_of = memory_zeroed(input->actions->count, sizeof(uint32_t))};
    for (uint32_t item = 0; item < update->index.count; item++)
        if (update->index.items[item].creation)
            staging.item_of[update_action_number(update, update->index.items[item].creation)] =
                item;
    bool *wanted = update_wanted_outputs(update);
    const bool ok =
        claim_space(update, error) &&
        input->outputs.yield(input->outputs.context, wanted, &staging, error) &&
        work_each(update->work, update->index.count, stage_without_payload, &staging, error) &&
        update_verify(update, FILES_AFTER, error);
    memory_free(wanted);
    memory_free(staging.item_of);
    return ok;
}
