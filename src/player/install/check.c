/* Each named path must hold its old state or already its new one, unless it is forced or kept. */
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/io/path.h"
#include "player/install/reach.h"
#include "player/install/update.h"

/* One path being checked. */
typedef struct {
    const Update *update;
    const PathActions *named;
    PathStep *step;
    Beneath *beneath;
} Check;

/* Like every step of the check, it returns true unless the install cannot be read. */
static bool refuse(const Check *check, const char *why)
{
    const Action *action = check->named->creation ? check->named->creation : check->named->removal;
    const char *listed = check->named->path;
    check->step->mismatch =
        strcmp(action->path, listed) == 0
            ? string_format("%s: %s", listed, why)
            : string_format("%s, which this disk takes for %s: %s", action->path, listed, why);
    return true;
}

static bool refuse_kind(const Check *check)
{
    check->step->mismatch =
        string_format("%s: is %s, which the patch does not expect there", check->named->path,
                      seen_kind_name(check->step->seen.kind));
    return true;
}

/* An action typed by hand says nothing of what it finds, and overwrites. */
static bool takes_anything(const Check *check, const Action *action)
{
    if (action->forced)
        return true;
    if (action->old_hash.kind != DIGEST_NONE || action->old_target)
        return false;
    switch (action->kind) {
    case ACTION_ADD:
        return action->new_hash.kind == DIGEST_NONE;
    case ACTION_LINK:
        return check->update->input->is_typed_by_hand;
    case ACTION_FOLDER:
    case ACTION_DELETE_FOLDER:
        return false;
    default:
        return true;
    }
}

static bool needs_base_file(const Action *creation)
{
    return creation && (creation->kind == ACTION_PACKAGE || creation->kind == ACTION_MODE);
}

static bool go_ahead(const Check *check)
{
    const Action *creation = check->named->creation;
    PathStep *step = check->step;
    step->clear = step->seen.kind == SEEN_FOLDER;
    step->out = !step->clear && step->seen.kind != SEEN_NOTHING && step->seen.kind != SEEN_BLOCKED;
    if (!creation)
        step->need = NEED_NOTHING;
    else if (action_has_output(creation))
        step->need = NEED_OUTPUT;
    else
        step->need = creation->kind == ACTION_LINK ? NEED_LINK : NEED_FOLDER;
    return true;
}

static bool check_absent(const Check *check)
{
    const Action *creation = check->named->creation;
    if (!creation)
        return true;
    const bool replaces = creation->kind == ACTION_REPLACE || creation->old_target;
    if (needs_base_file(creation) || (replaces && !takes_anything(check, creation)))
        return refuse(check, "is missing");
    return go_ahead(check);
}

static char *describe_obstacle(const Update *update, const char *path, const char *obstacle)
{
    return string_format("%s: %s stands in the way%s", path, obstacle,
                         update->input->has_no_patch ? "" : ", and the patch does not remove it");
}

/* A file or link above the path is in order if the patch itself takes it away or puts it there. */
static bool check_blocked(const Check *check, Error *error)
{
    const PathActions *named = check->named;
    const size_t size = check->step->seen.stopped_at;
    const PathActions *above = index_find(&check->update->index, named->path, size);
    if (above && (!named->creation || (above->removal && above->removal->kind == ACTION_DELETE) ||
                  (above->creation && above->creation->forced)))
        return check_absent(check);
    char *obstacle = string_copy_bytes(named->path, size);
    Seen seen;
    const bool ok = install_look(check->update->install, check->beneath, obstacle, &seen, error);
    if (ok && seen.kind == SEEN_LINK)
        check->step->mismatch =
            string_format("%s: leads through the symlink %s", named->path, obstacle);
    else if (ok && named->creation)
        check->step->mismatch = describe_obstacle(check->update, named->path, obstacle);
    memory_free(obstacle);
    return ok;
}

static bool check_folder(const Check *check)
{
    const Action *creation = check->named->creation, *removal = check->named->removal;
    if (creation ? creation->kind == ACTION_FOLDER
                 : removal->kind == ACTION_DELETE_FOLDER ||
                       index_creates_beneath(&check->update->index, check->named->path))
        return true;
    if (needs_base_file(creation))
        return refuse_kind(check);
    const bool is_emptied =
        creation && ((removal && removal->kind == ACTION_DELETE_FOLDER) ||
                     index_first_beneath(&check->update->index, check->named->path));
    if (is_emptied)
        return go_ahead(check);
    if (creation && creation->kept)
        return true;
    return takes_anything(check, creation ? creation : removal) ? go_ahead(check)
                                                                : refuse_kind(check);
}

static Digest digest_of_text(const char *text)
{
    return digest_of_bytes(DIGEST_SHA256, text, strlen(text));
}

static bool holds_link_to(const PathStep *step, const char *target)
{
    if (step->seen.kind != SEEN_LINK || !target)
        return false;
    const Digest expected = digest_of_text(target);
    return digest_equal(&step->digest, &expected);
}

static bool holds_new(const Check *check)
{
    const Action *creation = check->named->creation;
    const PathStep *step = check->step;
    if (!creation || step->seen.kind != SEEN_FILE)
        return creation && holds_link_to(step, creation->target);
    return digest_matches(&step->digest, &creation->new_hash) ||
           (creation->kind == ACTION_MODE &&
            (creation->forced || creation->new_hash.kind == DIGEST_NONE));
}

static bool holds_old(const Check *check, const Action *action, bool *holds, Error *error)
{
    const PathStep *step = check->step;
    Digest digest = step->digest;
    if (step->seen.kind == SEEN_FILE && action->old_hash.kind == DIGEST_MD5 &&
        !install_digest(check->update->install, check->beneath, check->named->path, SEEN_FILE,
                        DIGEST_MD5, &digest, check->update->work, error))
        return false;
    *holds = step->seen.kind == SEEN_FILE ? digest_matches(&digest, &action->old_hash)
                                          : holds_link_to(step, action->old_target);
    return true;
}

static bool refuse_content(const Check *check, const Action *action)
{
    if (action->kind == ACTION_PACKAGE)
        return refuse(check, "is not the package that the patch expects; if another updater "
                             "rewrote it, use a patch that forces this package");
    if (action->kind == ACTION_ADD || (action->kind == ACTION_LINK && !action->old_target))
        return refuse(check, "is to be added, but something else is already there");
    const SeenKind expected = action->old_target ? SEEN_LINK : SEEN_FILE;
    if (check->step->seen.kind != expected || action->kind == ACTION_FOLDER ||
        action->kind == ACTION_DELETE_FOLDER)
        return refuse_kind(check);
    return refuse(check, expected == SEEN_LINK ? "points elsewhere than the patch expects"
                                               : "has other content than the patch expects");
}

static bool check_present(const Check *check, Error *error)
{
    const Action *creation = check->named->creation;
    const Action *first = check->named->removal ? check->named->removal : creation;
    if (!first) /* a path is in the index because an action names it */
        return true;
    PathStep *step = check->step;
    bool is_old = false;
    if (first->kept)
        return true;
    if ((step->seen.kind != SEEN_SPECIAL &&
         !install_digest(check->update->install, check->beneath, check->named->path,
                         step->seen.kind, DIGEST_SHA256, &step->digest, check->update->work,
                         error)) ||
        !holds_old(check, first, &is_old, error))
        return false;
    if (holds_new(check)) {
        step->out =
            step->seen.kind == SEEN_FILE && step->executable != seen_is_executable(&step->seen);
        step->need = step->out ? NEED_COPY : NEED_NOTHING;
        return true;
    }
    if (needs_base_file(creation) && step->seen.kind != SEEN_FILE)
        return refuse_kind(check);
    /* Members go onto the right base or not at all, so even Force does not skip that check. */
    const bool unchecked = first->kind == ACTION_PACKAGE ? first->old_hash.kind == DIGEST_NONE
                                                         : takes_anything(check, first);
    if (first->kind != ACTION_MODE && (is_old || unchecked))
        return go_ahead(check);
    return (creation && creation->kept) || refuse_content(check, first);
}

static bool check_path(void *context, size_t item, unsigned thread, Error *error)
{
    const Update *update = context;
    const Check check = {update, &update->index.items[item], &update->steps[item],
                         &update->beneath[thread]};
    const Action *creation = check.named->creation;
    PathStep *step = check.step;
    if (!install_look(update->install, check.beneath, check.named->path, &step->seen, error) ||
        !work_advance(update->work, 1, 0, error))
        return false;
    /* A script typed by hand leaves the executable bit alone unless it speaks of it. */
    const bool inherits_mode = creation && creation->kind != ACTION_MODE &&
                               (creation->keeps_mode || update->input->is_typed_by_hand);
    Seen donor = step->seen;
    if (inherits_mode && donor.kind != SEEN_FILE && creation->moved_from &&
        !install_look(update->install, check.beneath, creation->moved_from, &donor, error))
        return false;
    step->executable = (creation && creation->executable) ||
                       (inherits_mode && donor.kind == SEEN_FILE && seen_is_executable(&donor));
    switch (step->seen.kind) {
    case SEEN_NOTHING:
        return check_absent(&check);
    case SEEN_BLOCKED:
        return check_blocked(&check, error);
    case SEEN_FOLDER:
        return check_folder(&check);
    default:
        return check_present(&check, error);
    }
}

static bool check_cleared_folder(Update *update, size_t item, Error *error)
{
    const char *path = update->index.items[item].path;
    Notes contents = {0};
    notes_add(&update->cleared, "%s", path);
    const bool ok = install_list(update->install, path, &update->cleared, &contents, error);
    for (size_t i = 0; ok && i < contents.count && !update->steps[item].mismatch; i++)
        if (!index_find(&update->index, contents.items[i], strlen(contents.items[i])))
            update->steps[item].mismatch = describe_obstacle(update, path, contents.items[i]);
    notes_free(&contents);
    return ok;
}

static bool refuse_update(const Update *update, size_t wrong, Error *error)
{
    const UpdateInput *input = update->input;
    if (input->has_no_patch)
        return error_raise(error, ERROR_MISMATCH,
                           "%s: %zu path%s%s%s cannot be installed; move away what is in the way, "
                           "and try again; nothing was changed",
                           update->install->path, wrong, text_plural(wrong),
                           *input->new_version ? " of version " : "", input->new_version);
    return error_raise(error, ERROR_MISMATCH,
                       "%s: %zu %s not match%s%s, which the patch expects; nothing was changed",
                       update->install->path, wrong, wrong == 1 ? "path does" : "paths do",
                       *input->old_version ? " version " : " the build", input->old_version);
}

static bool check_states(Update *update, Notes *mismatches, Error *error)
{
    bool ok = work_each(update->work, update->index.count, check_path, update, error);
    const size_t before = mismatches->count;
    for (size_t item = 0; ok && item < update->index.count; item++) {
        ok = !update->steps[item].clear || check_cleared_folder(update, item, error);
        if (update->steps[item].mismatch)
            notes_add(mismatches, "%s", update->steps[item].mismatch);
    }
    if (ok && mismatches->count == before)
        ok = update_check_supply(update, mismatches, error);
    const size_t wrong = mismatches->count - before;
    return ok && (wrong == 0 || refuse_update(update, wrong, error));
}

static void check_paths_are_plain(const Update *update, Notes *refusals)
{
    for (size_t item = 0; item < update->index.count; item++) {
        const char *path = update->index.items[item].path, *fault = path_fault_on_disk(path);
        if (fault)
            notes_add(refusals, "the path \"%s\" %s", path, fault);
    }
}

static bool check_refusals(const Update *update, size_t count, Error *error)
{
    return count == 0 ||
           error_set(error,
                     "%s: its disk cannot hold %zu path%s of the update; nothing was changed",
                     update->install->path, count, text_plural(count));
}

static bool check_reach(Update *update, Error *error)
{
    Journal journal = {0};
    ApplyReport counts = {0};
    bool ok = update_make_journal(update, &journal, &counts, error);
    update->has_changes = counts.written + counts.removed > 0;
    ok = ok && (!update->has_changes || reach_check_forward(update->install, &journal, error));
    journal_free(&journal);
    return ok;
}

bool update_check(Update *update, Notes *mismatches, Error *error)
{
    const size_t before = mismatches->count;
    work_begin(update->work, "checking the install", update->index.count, 0);
    check_paths_are_plain(update, mismatches);
    return check_refusals(update, mismatches->count - before, error) &&
           update_spell_paths(update, error) && update_join_spellings(update, mismatches, error) &&
           check_refusals(update, mismatches->count - before, error) &&
           check_states(update, mismatches, error) &&
           update_check_disk(update, mismatches, error) &&
           check_refusals(update, mismatches->count - before, error) && check_reach(update, error);
}
