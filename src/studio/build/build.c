#include "studio/build/build.h"

#include <fcntl.h>

#include "core/base/text.h"
#include "core/patch/patch.h"
#include "studio/build/compact_form.h"
#include "studio/build/destination.h"
#include "studio/build/folder_form.h"
#include "studio/build/places.h"
#include "studio/build/target.h"
#include "studio/tree/disk.h"

const char *build_default_version(const Plan *plan, Side side)
{
    return tree_label(plan->tree[side]);
}

bool build_check_options(const BuildOptions *options, Error *error)
{
    if (options->format && options->form == FORM_FOLDER)
        return error_set(error, "--format chooses the format of a compact patch; add --compact, or "
                                "leave it out to write a folder");
    if (options->format == COMPACT_FORMAT_1 && options->required.count > 0)
        return error_set(
            error,
            "--require needs compact format 2 or the folder form: format 1 has no place for it");
    for (size_t i = 0; i < options->required.count; i++) {
        Pattern pattern = {0};
        if (!pattern_parse(options->required.items[i], &pattern, error))
            return error_prefix(error, "--require %s", options->required.items[i]);
        pattern_free(&pattern);
    }
    return true;
}

static bool open_old_file(void *context, const char *path, unsigned thread, Source **base,
                          Error *error)
{
    (void)thread;
    const Tree *old = ((const PatchBuilder *)context)->plan->tree[SIDE_OLD];
    const NodeId node = tree_find(old, path);
    if (node == NO_NODE || tree_node(old, node)->kind != NODE_FILE)
        return error_set(error, "%s: has no file %s", old->path, path);
    return tree_open_content(old, node, base, error);
}

/* A compact patch lists short hashes, so its outputs must also have the builder's full ones. */
static bool check_output(void *context, size_t action, const Output *output, Error *error)
{
    const Action *meant = &((const PatchBuilder *)context)->script.actions.items[action];
    Output in_full = *output;
    if (output->action->new_hash.kind == DIGEST_SHORT)
        in_full.action = meant;
    Digest digest;
    return output_write(&in_full, sink_to_nowhere(), &digest, error) &&
           (digest_matches(&digest, &output->action->new_hash) ||
            error_format(error, "it lists a wrong hash for %s", output->action->path));
}

/* Reads the patch back as an updater would, and decodes all of it against the old tree. */
static bool prove(PatchBuilder *builder, const char *path, Work *work, Error *error)
{
    const Decoding decoding = {
        .open_base = open_old_file, .store = check_output, .context = builder};
    const Signer *signer = builder->options->signer;
    const PublicKey key = signer ? secret_key_public_half(&signer->key) : (PublicKey){0};
    Patch *patch = NULL;
    bool ok = patch_open(path, signer ? &key : NULL, &patch, work, error);
    work_begin(work, "proving the patch", builder->script.actions.count, 0);
    ok = ok && patch_decode(patch, &decoding, work, error);
    patch_free(patch);
    return ok || (error->kind != ERROR_CANCELLED &&
                  error_prefix(error, "%s: failed its proof, and was not written",
                               builder->options->output));
}

/* Checks the members that the patch uses or, with `all`, every one. */
static bool verify_members(const Plan *plan, bool all, Work *work, Error *error)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (EntryId id = 0; plan->tree[side]->package && id < plan->entries.count; id++) {
            const Entry *entry = plan_entry(plan, id);
            const bool used = all || entry->change != CHANGE_NONE ||
                              entry->decision == DECISION_FORCE || entry->decision == DECISION_KEEP;
            if (used && entry->node[side] != NO_NODE &&
                !tree_verify_member(plan->tree[side], entry->node[side], work, error))
                return false;
        }
    return true;
}

/* A file that changed meanwhile is the cause of whatever else went wrong, so it is named first. */
static bool check_trees_unchanged(const Plan *plan, bool ok, Work *work, Error *error)
{
    if (!ok && error->kind != ERROR_FORMAT)
        return false;
    work_begin(work, "checking the trees", 0, 0);
    return disk_check_unchanged(plan->tree[SIDE_OLD], work, error) &&
           disk_check_unchanged(plan->tree[SIDE_NEW], work, error) && ok;
}

static void note_forced_members(const PatchBuilder *builder, Notes *notes)
{
    for (size_t i = 0; i < builder->script.actions.count; i++) {
        const Action *action = &builder->script.actions.items[i];
        const EntryId id = builder->entry_of[i];
        if (!action->forced && plan_entry(builder->plan, id)->package == PACKAGE_OPEN &&
            plan_tally(builder->plan, id).forced > 0)
            notes_add(notes,
                      "%s has a forced member, but the package is still checked; to repair a "
                      "damaged one, force the package",
                      action->path);
    }
}

static void note_held_changes(const PatchBuilder *builder, Notes *notes)
{
    const uint32_t held = plan_tally(builder->plan, ROOT_ENTRY).held;
    if (held > 0 && !builder->options->shipped && !builder->options->for_feed)
        notes_add(notes,
                  "with %u change%s held, players will not have %s: start the next patch from the "
                  "shipped tree, which --shipped PATH writes, as does applying this patch to a "
                  "copy of %s",
                  held, text_plural(held), builder->plan->tree[SIDE_NEW]->path,
                  builder->plan->tree[SIDE_OLD]->path);
}

static void note_modes_of_shipped(const PatchBuilder *builder, Notes *notes)
{
    const Plan *plan = builder->plan;
    if (!builder->options->shipped || tree_is_listed(plan->tree[SIDE_OLD]))
        return;
    for (EntryId id = 0; id < plan->entries.count; id++)
        if (!plan_entry(plan, id)->compared.member && plan_lacks_mode(plan, id, SIDE_NEW)) {
            notes_add(notes,
                      "%s states no modes, but the folder %s does, so a patch from it clears an "
                      "executable bit that a player has set; with a snapshot as OLD, --shipped "
                      "writes a snapshot, which states none",
                      plan->tree[SIDE_NEW]->path, builder->options->shipped);
            return;
        }
}

static bool check_conflicts(const Plan *plan, Notes *notes, Error *error)
{
    const size_t before = notes->count;
    plan_find_conflicts(plan, notes);
    const size_t count = notes->count - before;
    return count == 0 || error_set(error, "%zu decision%s cannot be honoured; nothing was written",
                                   count, text_plural(count));
}

bool build_check_target(const Plan *plan, Notes *notes, Work *work, Error *error)
{
    return place_check_has_bytes(plan->tree[SIDE_NEW]->path, error) &&
           check_conflicts(plan, notes, error) && verify_members(plan, true, work, error);
}

/* Signs a compact patch, or the script in a folder, into a file beside it. */
static bool write_signature(const PatchBuilder *builder, const Destination *patch,
                            BuildReport *report, Work *work, Error *error)
{
    char *path =
        string_format("%s%s", patch->draft, patch->folder >= 0 ? "/" PATCH_SCRIPT_NAME : "");
    char *signature_path = string_format("%s" SIGNATURE_SUFFIX, path);
    Source *content = NULL;
    Buffer text = {0};
    FileWriter writer;
    const bool ok =
        source_open(path, &content, error) &&
        signature_make(builder->options->signer, content, builder->script.old_version,
                       builder->script.new_version, &text, work, error) &&
        file_create(&writer, AT_FDCWD, signature_path, 0666, patch->name, error) &&
        file_close(&writer, sink_write(file_sink(&writer), text.bytes, text.size, error), error);
    report->patch_bytes += text.size;
    buffer_free(&text);
    source_release(content);
    free(signature_path);
    free(path);
    return ok;
}

static bool write_patch(PatchBuilder *builder, Destination *patch, BuildReport *report, Work *work,
                        Error *error)
{
    const bool as_folder = builder->options->form == FORM_FOLDER;
    return destination_start(patch, builder->options->output, as_folder, error) &&
           builder_list_actions(builder, work, error) &&
           builder_list_required(builder, work, error) &&
           (as_folder ? folder_form_write(builder, patch->folder, report, work, error)
                      : compact_form_write(builder, patch->draft, report, work, error)) &&
           (!builder->options->signer || write_signature(builder, patch, report, work, error)) &&
           prove(builder, patch->draft, work, error);
}

static bool write_shipped(const PatchBuilder *builder, Destination *shipped, Work *work,
                          Error *error)
{
    if (tree_is_listed(builder->plan->tree[SIDE_OLD]))
        return destination_start(shipped, builder->options->shipped, false, error) &&
               (target_write_snapshot(builder->plan, shipped->draft, builder->script.new_version,
                                      work, error) ||
                (error->kind != ERROR_CANCELLED && error_prefix(error, "%s", shipped->name)));
    return destination_start(shipped, builder->options->shipped, true, error) &&
           target_write_folder(builder->plan, shipped->folder, shipped->name, work, error);
}

/* A shipped tree without its patch would stand in the way of the next attempt. */
static bool publish(Destination *patch, Destination *shipped, Error *error)
{
    if (shipped && !destination_publish(shipped, error))
        return false;
    const bool ok = destination_publish_patch(patch, error);
    if (!ok && shipped)
        destination_withdraw(shipped);
    return ok;
}

static PatchBuilder start_builder(const Plan *plan, const BuildOptions *options)
{
    PatchBuilder builder = {.plan = plan, .options = options};
    builder.script.old_version =
        options->old_version ? options->old_version : build_default_version(plan, SIDE_OLD);
    builder.script.new_version =
        options->new_version ? options->new_version : build_default_version(plan, SIDE_NEW);
    return builder;
}

bool build_patch(const Plan *plan, const BuildOptions *options, BuildReport *report, Work *work,
                 Error *error)
{
    const char *old_path = plan->tree[SIDE_OLD]->path, *new_path = plan->tree[SIDE_NEW]->path;
    if (!build_check_options(options, error) || !check_conflicts(plan, &report->notes, error) ||
        !build_check_outputs(old_path, new_path, options, error))
        return false;
    PatchBuilder builder = start_builder(plan, options);
    Destination patch = {0}, shipped = {0};
    bool ok = verify_members(plan, options->shipped != NULL, work, error) &&
              write_patch(&builder, &patch, report, work, error) &&
              (!options->shipped || write_shipped(&builder, &shipped, work, error));
    /* Publishing replaces what is there, and something may have come during a long build. */
    ok = check_trees_unchanged(plan, ok, work, error) &&
         build_check_outputs(old_path, new_path, options, error) &&
         publish(&patch, options->shipped ? &shipped : NULL, error);
    if (ok) {
        plan_note_uncovered(plan, &report->notes);
        note_forced_members(&builder, &report->notes);
        note_held_changes(&builder, &report->notes);
        note_modes_of_shipped(&builder, &report->notes);
    } else {
        notes_free(&report->notes);
    }
    destination_free(&shipped);
    destination_free(&patch);
    builder_free(&builder);
    return ok;
}

bool build_measure(const Plan *plan, const BuildOptions *options, BuildReport *report, Work *work,
                   Error *error)
{
    PatchBuilder builder = start_builder(plan, options);
    const bool ok = build_check_options(options, error) &&
                    builder_list_actions(&builder, work, error) &&
                    builder_list_required(&builder, work, error) &&
                    compact_form_write(&builder, NULL, report, work, error);
    builder_free(&builder);
    return ok;
}
