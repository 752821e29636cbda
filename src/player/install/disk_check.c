/* What an update asks of the disk itself: the execute bit, symlinks, and the names that it adds. */
#include <string.h>

#include "core/base/memory.h"
#include "player/install/probe.h"
#include "player/install/update.h"

enum {
    NATIVE_NAME_BYTES = 255
};

static bool changes_execute_bit(const PathStep *step)
{
    return step->need != NEED_NOTHING && step->seen.kind == SEEN_FILE &&
           step->executable != seen_is_executable(&step->seen);
}

/* Where the disk makes the bit up, it is no change. */
static bool check_execute_bits(Update *update, Error *error)
{
    bool keeps = update->install->disk.may_store_modes, asked = !keeps;
    for (size_t item = 0; item < update->index.count; item++) {
        PathStep *step = &update->steps[item];
        if (!changes_execute_bit(step))
            continue;
        if (!asked && !probe_keeps_execute_bit(&update->scratch, &keeps, error))
            return false;
        asked = true;
        if (keeps)
            break;
        step->executable = seen_is_executable(&step->seen);
        if (step->need == NEED_COPY) {
            step->need = NEED_NOTHING;
            step->out = false;
        }
    }
    return true;
}

static bool check_links(Update *update, Notes *refusals, Error *error)
{
    bool asked = false, holds = true;
    for (size_t item = 0; item < update->index.count; item++) {
        if (update->steps[item].need != NEED_LINK)
            continue;
        if (!asked && !probe_holds_links(&update->scratch, &holds, error))
            return false;
        asked = true;
        if (!holds)
            notes_add(refusals, "%s: is a symlink, and none can be made on this disk",
                      update->index.items[item].creation->path);
    }
    return true;
}

static bool has_long_name(const char *path)
{
    for (size_t size = 0; *path; path++) {
        size = *path == '/' ? 0 : size + 1;
        if (size > NATIVE_NAME_BYTES)
            return true;
    }
    return false;
}

/* A path that is there already has been tried. */
static bool needs_trial(const Update *update, size_t item)
{
    const PathStep *step = &update->steps[item];
    return step->need != NEED_NOTHING &&
           (step->seen.kind == SEEN_NOTHING || step->seen.kind == SEEN_BLOCKED) &&
           (!update->install->disk.is_native || update->has_other_spellings ||
            has_long_name(update->index.items[item].path));
}

static void note_taken(TrialTree *tree, const char *path, Notes *refusals)
{
    char *rival = trial_tree_rival(tree, path);
    notes_add(refusals, "%s: this disk takes it and %s for one name", path, rival);
    memory_free(rival);
}

static bool check_names(Update *update, Notes *refusals, Error *error)
{
    TrialTree tree = {.root = NO_HANDLE, .beneath = beneath_start(NO_HANDLE)};
    bool ok = true;
    for (size_t item = 0; ok && item < update->index.count; item++) {
        if (!needs_trial(update, item))
            continue;
        const char *path = update->index.items[item].path;
        TrialResult result = TRIAL_FITS;
        ok = (tree.scratch || trial_tree_start(&tree, &update->scratch, error)) &&
             trial_tree_add(&tree, path, update->steps[item].need == NEED_FOLDER, &result, error) &&
             work_advance(update->work, 0, 0, error);
        if (result == TRIAL_REFUSED)
            notes_add(refusals, "%s: this disk does not allow such a name, or it is too long",
                      path);
        else if (result == TRIAL_TAKEN)
            note_taken(&tree, path, refusals);
    }
    trial_tree_end(&tree);
    return ok;
}

bool update_check_disk(Update *update, Notes *refusals, Error *error)
{
    const bool is_native = update->install->disk.is_native;
    return (is_native || check_execute_bits(update, error)) &&
           (is_native || check_links(update, refusals, error)) &&
           check_names(update, refusals, error);
}
