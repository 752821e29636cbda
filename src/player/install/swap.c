#include "player/install/swap.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/io/path.h"
#include "core/os/access.h"

typedef struct {
    const Install *install;
    const Journal *journal;
    SlotFolders slots;
    Beneath beneath;
    Error *error;
} Run;

SlotName slot_name(uint32_t slot)
{
    SlotName name;
    snprintf(name.text, sizeof name.text, "%u", slot);
    return name;
}

bool swap_sync_slots(const Install *install, SlotFolders slots, Error *error)
{
    return ((install->disk.is_native || (os_sync(slots.staged) && os_sync(slots.saved))) &&
            os_sync_disk(install->root)) ||
           error_system(error, errno, "%s: cannot sync", install->path);
}

static bool fail(const Run *run, const char *path, const char *what)
{
    return error_system(run->error, errno, "%s/%s: cannot %s", run->install->path, path, what);
}

/* Syncs the folder that holds `path`, unless it is that of `*previous` too. */
static bool sync_parent(Run *run, const char *path, const char **previous)
{
    const size_t size = (size_t)(path_leaf(path) - path);
    const bool is_synced = *previous && path_leaf(*previous) == *previous + size &&
                           strncmp(path, *previous, size) == 0;
    *previous = path;
    if (is_synced)
        return true;
    const Handle folder =
        os_open_folder(beneath_nearest_folder(&run->beneath, path), ".", OS_STOP_AT_LINK);
    const bool ok = (folder != NO_HANDLE ? os_sync(folder) : errno == ENOENT || errno == EACCES) ||
                    fail(run, path, "sync its folder");
    os_close(folder);
    return ok;
}

static bool sync_all(Run *run)
{
    const Journal *journal = run->journal;
    const char *previous = NULL;
    bool ok = true;
    if (!run->install->disk.is_native) {
        for (size_t i = 0; ok && i < journal->swaps.count; i++)
            ok = sync_parent(run, journal->swaps.items[i].path, &previous);
        for (size_t i = 0; ok && i < journal->pruned.count; i++)
            ok = sync_parent(run, journal->pruned.items[i].path, &previous);
        for (size_t i = 0; ok && i < journal->made.count; i++)
            ok = sync_parent(run, journal->made.items[i], &previous);
        for (size_t i = 0; ok && i < journal->renames.count; i++)
            ok = sync_parent(run, journal->renames.items[i].path, &previous);
    }
    return ok && swap_sync_slots(run->install, run->slots, run->error);
}

static bool is_in_slot(const Run *run, Handle slots, const Swap *swap, bool *present)
{
    OsStatus status;
    *present = os_status(slots, slot_name(swap->slot).text, OS_STOP_AT_LINK, &status);
    return *present || errno == ENOENT || fail(run, swap->path, "find its copy in .shipdiff");
}

static bool rename_to_slot(Run *run, const Swap *swap, Handle slots)
{
    Place place;
    return (beneath_find(&run->beneath, swap->path, &place) &&
            os_rename(place.folder, place.leaf, slots, slot_name(swap->slot).text)) ||
           fail(run, swap->path, "move it away");
}

/* A folder at the path is not the file that is meant: it belongs to the other build. */
static bool move_to_slot(Run *run, const Swap *swap, Handle slots)
{
    Seen seen;
    return install_look(run->install, &run->beneath, swap->path, &seen, run->error) &&
           (seen.kind == SEEN_NOTHING || seen.kind == SEEN_BLOCKED || seen.kind == SEEN_FOLDER ||
            rename_to_slot(run, swap, slots));
}

static bool make_folder(Run *run, const char *path)
{
    Place place;
    if (!beneath_find(&run->beneath, path, &place) ||
        (!os_make_folder(place.folder, place.leaf, 0777) && errno != EEXIST))
        return fail(run, path, "make the folder");
    return os_inherit_owner(place.folder, place.leaf, place.folder, run->install->access) ||
           fail(run, path, "set its owner");
}

static bool make_missing_parents(Run *run, const char *path)
{
    Place place;
    bool ok = true;
    while (ok && !beneath_find(&run->beneath, path, &place) && errno == ENOENT) {
        char *parent = string_copy_bytes(path, place.stopped_at);
        ok = make_folder(run, parent);
        memory_free(parent);
    }
    return ok;
}

/* Never over something else: that would be a file which the player made meanwhile. */
static bool move_from_slot(Run *run, const Swap *swap, Handle slots)
{
    Seen seen;
    Place place;
    if (!make_missing_parents(run, swap->path) ||
        !install_look(run->install, &run->beneath, swap->path, &seen, run->error))
        return false;
    if (seen.kind != SEEN_NOTHING)
        return swap->kept ||
               error_set(run->error, "%s/%s: something stands in its way; move that elsewhere",
                         run->install->path, swap->path);
    return (beneath_find(&run->beneath, swap->path, &place) &&
            os_rename(slots, slot_name(swap->slot).text, place.folder, place.leaf)) ||
           fail(run, swap->path, "put it in place");
}

/* A lack of permission is reported before the folder is found to hold something. */
static bool remove_folder_if_empty(Run *run, const char *path)
{
    Place place;
    const bool found = beneath_find(&run->beneath, path, &place);
    if ((found && os_remove_folder(place.folder, place.leaf)) || errno == ENOENT ||
        errno == ENOTDIR || errno == ENOTEMPTY || errno == EBUSY)
        return true;
    const bool is_denied = errno == EACCES || errno == EPERM || errno == EROFS;
    return fail(run, path, "remove the folder") ||
           (found && is_denied && !path_is_empty_folder(place.folder, place.leaf));
}

static bool remake_folder(Run *run, const PrunedFolder *folder)
{
    Seen seen;
    Place place;
    if (!install_look(run->install, &run->beneath, folder->path, &seen, run->error))
        return false;
    if (seen.kind == SEEN_FOLDER && memcmp(&seen.access, &folder->access, sizeof seen.access) == 0)
        return true;
    if (!make_missing_parents(run, folder->path) || !make_folder(run, folder->path))
        return false;
    const Handle made = beneath_find(&run->beneath, folder->path, &place)
                            ? os_open_folder(place.folder, place.leaf, OS_STOP_AT_LINK)
                            : NO_HANDLE;
    if (made == NO_HANDLE)
        return fail(run, folder->path, "make the folder");
    const bool ok = os_set_access(made, folder->access) ||
                    fail(run, folder->path, "set its owner and permissions");
    os_close(made);
    return ok;
}

/* Once the staged file has left its slot, what is at the path is new, and must stay. */
static bool save_old(Run *run, const Swap *swap)
{
    bool saved = false, staged = true;
    if (!swap->out)
        return true;
    if (!is_in_slot(run, run->slots.saved, swap, &saved) ||
        (swap->in && !is_in_slot(run, run->slots.staged, swap, &staged)))
        return false;
    return saved || !staged || move_to_slot(run, swap, run->slots.saved);
}

static bool place_from(Run *run, const Swap *swap, Handle slots)
{
    bool present = false;
    return is_in_slot(run, slots, swap, &present) && (!present || move_from_slot(run, swap, slots));
}

bool swap_is_untouched(const Install *install, Beneath *beneath, const Swap *swap, const Seen *seen,
                       bool *untouched, Work *work, Error *error)
{
    Digest digest = {0};
    if (seen->kind == (swap->is_link ? SEEN_LINK : SEEN_FILE) &&
        !install_digest(install, beneath, swap->path, seen->kind, DIGEST_SHA256, &digest, work,
                        error))
        return false;
    *untouched = digest_equal(&digest, &swap->digest);
    return true;
}

static bool is_as_staged(Run *run, const Swap *swap, bool *same)
{
    Seen seen;
    return install_look(run->install, &run->beneath, swap->path, &seen, run->error) &&
           swap_is_untouched(run->install, &run->beneath, swap, &seen, same, NULL, run->error);
}

/* While the old file is not in its slot, what is at the path is old, and must stay. */
static bool withdraw_new(Run *run, const Swap *swap)
{
    bool staged = false, saved = true, untouched = true;
    if (!swap->in)
        return true;
    if (!is_in_slot(run, run->slots.staged, swap, &staged) ||
        (swap->out && !is_in_slot(run, run->slots.saved, swap, &saved)) ||
        (swap->kept && !is_as_staged(run, swap, &untouched)))
        return false;
    return staged || !saved || !untouched || move_to_slot(run, swap, run->slots.staged);
}

typedef enum {
    TO_OLD_NAME,
    TO_NEW_NAME
} Direction;

/* Asked to rename an entry to another spelling of its own name, many disks do nothing. */
static bool respell(Run *run, const Rename *rename, Direction direction, bool only_if_begun)
{
    char *renamed = string_format("%.*s%s", (int)(path_leaf(rename->path) - rename->path),
                                  rename->path, rename->name);
    const bool is_forward = direction == TO_NEW_NAME;
    const Swap from = {.path = is_forward ? rename->path : renamed, .slot = rename->slot};
    const Swap to = {.path = is_forward ? renamed : rename->path, .slot = rename->slot};
    Seen seen = {.kind = SEEN_NOTHING};
    const bool ok = (only_if_begun ||
                     install_look(run->install, &run->beneath, from.path, &seen, run->error)) &&
                    (seen.kind == SEEN_NOTHING || seen.kind == SEEN_BLOCKED ||
                     rename_to_slot(run, &from, run->slots.staged)) &&
                    place_from(run, &to, run->slots.staged);
    memory_free(renamed);
    return ok;
}

/* What was on its way to another spelling comes back first, for other moves lead through it. */
static bool finish_begun_renames(Run *run, Direction direction)
{
    bool ok = true;
    for (size_t i = 0; ok && i < run->journal->renames.count; i++)
        ok = respell(run, &run->journal->renames.items[i], direction, true);
    return ok;
}

static bool respell_all(Run *run, Direction direction)
{
    const Renames *renames = &run->journal->renames;
    bool ok = true;
    for (size_t i = 0; ok && i < renames->count; i++)
        ok = respell(run, &renames->items[direction == TO_NEW_NAME ? renames->count - 1 - i : i],
                     direction, false);
    return ok && (renames->count == 0 || sync_all(run));
}

/* The sync between the halves keeps a power cut from reordering a path's two renames. */
bool swap_forward(const Install *install, const Journal *journal, SlotFolders slots, Error *error)
{
    Run run = {install, journal, slots, beneath_start(install->root), error};
    bool ok = finish_begun_renames(&run, TO_NEW_NAME);
    for (size_t i = journal->swaps.count; ok && i-- > 0;)
        ok = save_old(&run, &journal->swaps.items[i]);
    for (size_t i = journal->pruned.count; ok && i-- > 0;)
        ok = remove_folder_if_empty(&run, journal->pruned.items[i].path);
    ok = ok && sync_all(&run);
    for (size_t i = 0; ok && i < journal->made.count; i++)
        ok = make_folder(&run, journal->made.items[i]);
    for (size_t i = 0; ok && i < journal->swaps.count; i++)
        ok =
            !journal->swaps.items[i].in || place_from(&run, &journal->swaps.items[i], slots.staged);
    ok = ok && sync_all(&run) && respell_all(&run, TO_NEW_NAME);
    beneath_close(&run.beneath);
    return ok;
}

bool swap_back(const Install *install, const Journal *journal, SlotFolders slots, Error *error)
{
    Run run = {install, journal, slots, beneath_start(install->root), error};
    bool ok = finish_begun_renames(&run, TO_OLD_NAME) && respell_all(&run, TO_OLD_NAME);
    for (size_t i = journal->swaps.count; ok && i-- > 0;)
        ok = withdraw_new(&run, &journal->swaps.items[i]);
    for (size_t i = journal->made.count; ok && i-- > 0;)
        ok = remove_folder_if_empty(&run, journal->made.items[i]);
    ok = ok && sync_all(&run);
    for (size_t i = 0; ok && i < journal->pruned.count; i++)
        ok = remake_folder(&run, &journal->pruned.items[i]);
    for (size_t i = 0; ok && i < journal->swaps.count; i++)
        ok =
            !journal->swaps.items[i].out || place_from(&run, &journal->swaps.items[i], slots.saved);
    ok = ok && sync_all(&run);
    beneath_close(&run.beneath);
    return ok;
}
