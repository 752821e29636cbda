/* What the supply of outputs asks of an install beyond the actions: bases, and full hashes. */
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/io/path.h"
#include "player/install/update.h"

/* A base need not be among the actions' paths, which were checked. */
static bool check_base_path(const Install *install, const char *path, Error *error)
{
    const char *fault = path_fault_on_disk(path);
    if (!install->disk.is_native && strcspn(path, "/") == strlen(PATH_STATE_FOLDER) &&
        text_starts_with(path, PATH_STATE_FOLDER))
        fault = "is shipdiff's own folder";
    return !fault || error_set(error, "%s: the path \"%.200s\" %s; nothing was changed",
                               install->path, path, fault);
}

static bool check_base(const Update *update, const NeededBase *base, const char *why,
                       Notes *mismatches, Error *error)
{
    if (!check_base_path(update->install, base->path, error))
        return false;
    const PathActions *named = index_find(&update->index, base->path, strlen(base->path));
    PathStep step = named ? update->steps[named - update->index.items] : (PathStep){0};
    if (!named && !install_look(update->install, update->beneath, base->path, &step.seen, error))
        return false;
    const bool is_file = step.seen.kind == SEEN_FILE;
    if (!named && is_file &&
        !install_digest(update->install, update->beneath, base->path, SEEN_FILE,
                        base->hash.kind == DIGEST_MD5 ? DIGEST_MD5 : DIGEST_SHA256, &step.digest,
                        update->work, error))
        return false;
    const bool is_absent = !is_file || !digest_matches(&step.digest, &base->hash);
    if (base->absent)
        *base->absent = is_absent;
    else if (is_absent)
        notes_add(mismatches, "%s: %s, and the patch %s", base->path,
                  is_file ? "is not the old file" : "is missing", why);
    return true;
}

bool update_verify(const Update *update, FilesAt when, Error *error)
{
    const OutputSupply *outputs = &update->input->outputs;
    if (!outputs->verify)
        return true;
    Digest *found = memory_zeroed(update->input->actions->count, sizeof *found);
    for (size_t item = 0; item < update->index.count; item++) {
        const PathActions *named = &update->index.items[item];
        const Action *action =
            when == FILES_BEFORE && named->removal ? named->removal : named->creation;
        if (action)
            found[update_action_number(update, action)] = update->steps[item].digest;
    }
    const bool ok = outputs->verify(outputs->context, when, found, error);
    memory_free(found);
    return ok;
}

static bool stages_outputs(const Update *update)
{
    for (size_t item = 0; item < update->index.count; item++)
        if (update->steps[item].need == NEED_OUTPUT)
            return true;
    return false;
}

bool update_check_supply(const Update *update, Notes *mismatches, Error *error)
{
    const OutputSupply *outputs = &update->input->outputs;
    NeededBases bases = {0};
    if (outputs->list_bases) {
        bool *wanted = update_wanted_outputs(update);
        outputs->list_bases(outputs->context, wanted, &bases);
        memory_free(wanted);
    }
    bool ok = true;
    const KnownFiles *required = update->input->required;
    const size_t before = mismatches->count;
    for (size_t i = 0; ok && required && i < required->count; i++)
        ok = check_base(update,
                        &(NeededBase){required->items[i].path, required->items[i].hash, NULL},
                        "requires it", mismatches, error);
    /* A required file may be a base as well, and is not to be named twice. */
    const bool has_required = mismatches->count == before;
    for (size_t i = 0; ok && has_required && i < bases.count; i++)
        ok = check_base(update, &bases.items[i], "makes files from its old content", mismatches,
                        error);
    array_free(&bases);
    return ok && update_verify(update, FILES_BEFORE, error) &&
           (stages_outputs(update) || update_verify(update, FILES_AFTER, error));
}
