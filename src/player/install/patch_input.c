#include "player/install/patch_input.h"

#include "core/base/memory.h"
#include "core/patch/compact.h"

typedef struct {
    const Patch *patch;
    const Install *install;
    Work *work;
    bool *absent_members, *absent_bases; /* as in Decoding */
    Notes *mismatches;
} PatchSupply;

static void list_compact_bases(void *context, const bool *wanted, NeededBases *bases)
{
    const PatchSupply *supply = context;
    KnownFiles needed = compact_needed_bases(supply->patch, wanted);
    for (size_t i = 0; i < needed.count; i++)
        array_push(bases, (NeededBase){needed.items[i].path, needed.items[i].hash, NULL});
    array_free(&needed);
    const Actions *actions = &supply->patch->script.actions;
    const bool may_lack = compact_may_lack_bases(supply->patch, wanted);
    for (size_t i = 0; may_lack && i < actions->count; i++)
        if (supply->patch->compact->origins[i].is_base)
            array_push(bases, (NeededBase){actions->items[i].path, actions->items[i].old_hash,
                                           &supply->absent_bases[i]});
}

static bool has_all_covered_files(const Actions *actions, JointSide side, const Digest *found)
{
    for (size_t i = 0; i < actions->count; i++) {
        const Digest *hash = compact_covered_hash(&actions->items[i], side);
        if (hash && !digest_matches(&found[i], hash))
            return false;
    }
    return true;
}

/* A compact patch has only short hashes for its files, and one full hash over all of them. */
static bool verify_joint_hash(void *context, FilesAt when, const Digest *found, Error *error)
{
    const PatchSupply *supply = context;
    const Patch *patch = supply->patch;
    const JointSide side = when == FILES_BEFORE ? JOINT_OLD : JOINT_NEW;
    bool holds = side == JOINT_OLD; /* an install that is partly updated cannot be held to it */
    if (has_all_covered_files(&patch->script.actions, side, found)) {
        const Digest digest = compact_joint_hash(&patch->script, side, found);
        holds = digest_equal(&digest, &patch->compact->joint_hashes[side]);
    }
    return holds || error_raise(error, ERROR_MISMATCH,
                                "%s: the %s files do not have the hash that %s has for them "
                                "together; nothing was changed",
                                supply->install->path, side == JOINT_OLD ? "old" : "new",
                                patch->script_path);
}

static bool open_base(void *staging, const char *path, unsigned thread, Source **base, Error *error)
{
    return staging_open_base(staging, path, thread, base, error);
}

static bool store(void *staging, size_t action, const Output *output, Error *error)
{
    return staging_write(staging, action, output, error);
}

/* The patch has passed its checksum, so if old files are gone, a wrong output is their fault. */
static bool blame_absent_bases(const PatchSupply *supply, Error *error)
{
    const Actions *actions = &supply->patch->script.actions;
    const size_t before = supply->mismatches->count;
    for (size_t i = 0; error->kind == ERROR_FORMAT && i < actions->count; i++)
        if (supply->absent_bases[i])
            notes_add(supply->mismatches,
                      "%s: is missing or already new, and other files may be made from the old one",
                      actions->items[i].path);
    return supply->mismatches->count > before &&
           error_raise(error, ERROR_MISMATCH,
                       "%s: is partly updated, and the rest needs old files that are gone; nothing "
                       "was changed. Put the old files back, or install the new version whole",
                       supply->install->path);
}

static bool decode(void *context, const bool *wanted, Staging *staging, Error *error)
{
    const PatchSupply *supply = context;
    const Decoding decoding = {.wanted = wanted,
                               .open_base = open_base,
                               .store = store,
                               .context = staging,
                               .absent_members = supply->absent_members,
                               .absent_bases = supply->absent_bases};
    return patch_decode(supply->patch, &decoding, supply->work, error) ||
           blame_absent_bases(supply, error);
}

bool patch_input_run(const Patch *patch, const Install *install, const ApplyOptions *options,
                     ApplyReport *report, Work *work, Error *error)
{
    const Script *script = &patch->script;
    PatchSupply supply = {.patch = patch,
                          .install = install,
                          .work = work,
                          .absent_members = memory_zeroed(script->members.count, sizeof(bool)),
                          .absent_bases = memory_zeroed(script->actions.count, sizeof(bool)),
                          .mismatches = &report->notes};
    const UpdateInput input = {.actions = &script->actions,
                               .required = &script->required,
                               .outputs = {.context = &supply,
                                           .list_bases = patch->compact ? list_compact_bases : NULL,
                                           .verify = patch->compact ? verify_joint_hash : NULL,
                                           .yield = decode},
                               .old_version = script->old_version,
                               .new_version = script->new_version,
                               .is_typed_by_hand = script->format == 0};
    apply_report_versions(report, script->old_version, script->new_version);
    const bool ok = update_run(install, &input, options, report, work, error);
    if (ok)
        script_note_absent_members(script, supply.absent_members, &report->notes);
    memory_free(supply.absent_members);
    memory_free(supply.absent_bases);
    return ok;
}
