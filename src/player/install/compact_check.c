/* What a compact patch asks of an install beyond its script: its bases, and its two joint hashes.
 */
#include <string.h>

#include "core/patch/compact.h"
#include "player/install/update.h"

static size_t action_index(const Update *update, const Action *action)
{
    return (size_t)(action - update->patch->script.actions.items);
}

static bool check_base(const Update *update, const CompactBase *base, Notes *mismatches,
                       Error *error)
{
    const PathActions *named = index_find(&update->index, base->path, strlen(base->path));
    PathStep step = named ? update->steps[named - update->index.items] : (PathStep){0};
    if (!named && !install_look(update->install, update->beneath, base->path, &step.seen, error))
        return false;
    const bool is_file = step.seen.kind == SEEN_FILE;
    if (!named && is_file &&
        !install_digest(update->install, update->beneath, base->path, SEEN_FILE, DIGEST_SHA256,
                        &step.digest, update->work, error))
        return false;
    if (!is_file || !digest_matches(&step.digest, &base->hash))
        notes_add(mismatches, "%s: %s, and the patch makes files from its old content", base->path,
                  is_file ? "is not the old file" : "is missing");
    return true;
}

/* The steps' digests of the files that the joint hash covers, by action; NULL unless all are there.
 */
static Digest *gather_digests(const Update *update, JointSide side)
{
    const Actions *actions = &update->patch->script.actions;
    Digest *found = memory_zeroed(actions->count, sizeof *found);
    for (size_t item = 0; item < update->index.count; item++) {
        const PathActions *named = &update->index.items[item];
        const Action *action =
            side == JOINT_OLD && named->removal ? named->removal : named->creation;
        if (action && compact_covered_hash(action, side))
            found[action_index(update, action)] = update->steps[item].digest;
    }
    for (size_t i = 0; i < actions->count; i++) {
        const Digest *hash = compact_covered_hash(&actions->items[i], side);
        if (hash && !digest_matches(&found[i], hash)) {
            free(found);
            return NULL;
        }
    }
    return found;
}

static bool check_joint_hash(const Update *update, JointSide side, Error *error)
{
    const Patch *patch = update->patch;
    Digest *found = gather_digests(update, side);
    bool holds = side == JOINT_OLD; /* an install that is partly updated cannot be held to it */
    if (found) {
        const Digest digest = compact_joint_hash(&patch->script, side, found);
        holds = digest_equal(&digest, &patch->compact->joint_hashes[side]);
    }
    free(found);
    return holds || error_raise(error, ERROR_MISMATCH,
                                "%s: the %s files do not have the hash that %s has for them "
                                "together; nothing was changed",
                                update->install->path, side == JOINT_OLD ? "old" : "new",
                                patch->script_path);
}

bool update_check_compact(const Update *update, Notes *mismatches, Error *error)
{
    bool *wanted = memory_zeroed(update->patch->script.actions.count, sizeof *wanted);
    bool decodes = false;
    for (size_t item = 0; item < update->index.count; item++)
        if (update->steps[item].need == NEED_OUTPUT)
            decodes = wanted[action_index(update, update->index.items[item].creation)] = true;
    CompactBases bases = compact_needed_bases(update->patch, wanted);
    bool ok = true;
    for (size_t i = 0; ok && i < bases.count; i++)
        ok = check_base(update, &bases.items[i], mismatches, error);
    array_free(&bases);
    free(wanted);
    return ok && check_joint_hash(update, JOINT_OLD, error) &&
           (decodes || check_joint_hash(update, JOINT_NEW, error));
}

bool update_check_staged(const Update *update, Error *error)
{
    return !update->patch->compact || check_joint_hash(update, JOINT_NEW, error);
}
