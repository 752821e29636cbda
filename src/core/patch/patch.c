/* What is the same in both forms of a patch, and the choice between them. */
#include "core/patch/patch.h"

#include "core/base/memory.h"
#include "core/os/folders.h"
#include "core/patch/compact.h"
#include "core/patch/folder.h"

bool patch_open(const char *path, const PublicKey *key, Patch **patch, Work *work, Error *error)
{
    Patch *opened = memory_zeroed(1, sizeof *opened);
    opened->resources = NO_HANDLE;
    work_begin(work, key ? "verifying the patch" : "reading the patch", 0, 0);
    const bool ok = compact_recognise(path) ? compact_open(path, key, opened, work, error)
                                            : folder_open(path, key, opened, work, error);
    if (ok)
        *patch = opened;
    else
        patch_free(opened);
    return ok;
}

bool patch_open_source(Source *file, Patch **patch, Work *work, Error *error)
{
    Patch *opened = memory_zeroed(1, sizeof *opened);
    opened->resources = NO_HANDLE;
    work_begin(work, "reading the patch", 0, 0);
    const bool ok = compact_open_source(file, NULL, opened, work, error);
    if (ok)
        *patch = opened;
    else
        patch_free(opened);
    return ok;
}

void patch_free(Patch *patch)
{
    if (!patch)
        return;
    os_close(patch->resources);
    compact_clear(patch->compact);
    memory_free(patch->compact);
    script_free(&patch->script);
    memory_free(patch->script_path);
    memory_free(patch->resources_path);
    memory_free(patch);
}

static uint64_t size_if_present(const char *path, const char *suffix)
{
    OsStatus status;
    char *whole = string_format("%s%s", path, suffix);
    const bool present = os_status(CURRENT_FOLDER, whole, OS_FOLLOW_LINK, &status);
    memory_free(whole);
    return present ? status.size : 0;
}

bool patch_measure(const Patch *patch, uint64_t *bytes, Work *work, Error *error)
{
    *bytes = size_if_present(patch->script_path, "") +
             size_if_present(patch->script_path, SIGNATURE_SUFFIX);
    return patch->compact || folder_check_payloads(patch, bytes, work, error);
}

bool patch_decode(const Patch *patch, const Decoding *decoding, Work *work, Error *error)
{
    return patch->compact ? compact_decode(patch, decoding, work, error)
                          : folder_decode(patch, decoding, work, error);
}

bool patch_refuse_hash(const char *origin, const Action *action, Error *error)
{
    return error_format(error, "%s: damaged: it does not give the hash that the script has for %s",
                        origin, action->path);
}

bool output_write(const Output *output, Sink sink, Digest *digest, Error *error)
{
    const Action *action = output->action;
    Hasher hasher;
    const bool ok =
        output->produce(output->context, hasher_start(&hasher, DIGEST_SHA256, sink), error);
    *digest = hasher_finish(&hasher);
    return ok &&
           (action->new_hash.kind == DIGEST_NONE || digest_matches(digest, &action->new_hash) ||
            patch_refuse_hash(output->origin, action, error));
}
