#include "player/install/reach.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/io/path.h"

#define UNCHANGED "; nothing was changed"

typedef struct {
    const Install *install;
    const Journal *journal;
    Beneath beneath;
    struct statx state; /* of the folder through which every rename goes */
    char *passed;       /* the last folder that was found in order */
    struct statx folder;
    Error *error;
} Reach;

static bool is_writable(int folder, const char *name)
{
    return faccessat(folder, name, W_OK | X_OK, AT_EACCESS) == 0;
}

static bool is_pinned(const struct statx *entry)
{
    return (entry->stx_attributes & (STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND)) != 0;
}

static bool is_same_mount(const struct statx *left, const struct statx *right)
{
    return left->stx_dev_major == right->stx_dev_major &&
           left->stx_dev_minor == right->stx_dev_minor && left->stx_mnt_id == right->stx_mnt_id;
}

static bool refuse(const Reach *reach, const char *path, const char *why)
{
    return error_set(reach->error, "%s/%s: %s" UNCHANGED, reach->install->path, path, why);
}

static bool refuse_folder(const Install *install, const char *path, Error *error)
{
    return error_system(error, errno, "%s/%s: nothing was changed, since it cannot be written to",
                        install->path, path);
}

/* The folder that holds `path`, or the one in which that folder will be made. */
static bool check_folder(Reach *reach, const char *path)
{
    const int folder = beneath_nearest_folder(&reach->beneath, path);
    const char *name = buffer_text(&reach->beneath.path);
    if (reach->passed && strcmp(reach->passed, name) == 0)
        return true;
    free(reach->passed);
    reach->passed = NULL;
    if (!install_stat(folder, ".", &reach->folder) || !is_writable(folder, "."))
        return refuse_folder(reach->install, name, reach->error);
    if (!is_same_mount(&reach->folder, &reach->state))
        return refuse(reach, name,
                      "is on another mount than " PATH_STATE_FOLDER
                      ", so its files cannot be swapped in one step");
    if (is_pinned(&reach->folder))
        return refuse(reach, name, "is marked append-only");
    reach->passed = string_copy(name);
    return true;
}

static bool is_guarded_by_sticky_bit(const Reach *reach, const struct statx *entry)
{
    const uid_t user = geteuid();
    return (reach->folder.stx_mode & S_ISVTX) && user != 0 && user != entry->stx_uid &&
           user != reach->folder.stx_uid;
}

/* Whatever is at the path must be able to leave it, and something else to come. */
static bool check_path(Reach *reach, const char *path)
{
    Place place;
    struct statx entry;
    if (!check_folder(reach, path))
        return false;
    if (!beneath_find(&reach->beneath, path, &place) ||
        !install_stat(place.folder, place.leaf, &entry))
        return true;
    if (entry.stx_attributes & STATX_ATTR_MOUNT_ROOT)
        return refuse(reach, path, "is a mount point, which cannot be replaced or removed");
    if (is_pinned(&entry))
        return refuse(reach, path, "is marked immutable or append-only");
    return !is_guarded_by_sticky_bit(reach, &entry) ||
           refuse(reach, path, "belongs to another user, in a folder with the sticky bit");
}

/* A folder that moves has its ".." rewritten. */
static bool check_rename(Reach *reach, const char *path)
{
    Place place;
    struct statx entry;
    return check_path(reach, path) &&
           (!beneath_find(&reach->beneath, path, &place) ||
            !install_stat(place.folder, place.leaf, &entry) || !S_ISDIR(entry.stx_mode) ||
            is_writable(place.folder, place.leaf) ||
            refuse_folder(reach->install, path, reach->error));
}

static bool is_pruned(const Journal *journal, const char *path)
{
    for (size_t i = 0; i < journal->pruned.count; i++)
        if (strcmp(journal->pruned.items[i].path, path) == 0)
            return true;
    return false;
}

static bool will_be_empty(const Reach *reach, const char *path)
{
    Notes folders = {0}, others = {0};
    Error unreadable;
    bool empty = install_list(reach->install, path, &folders, &others, &unreadable);
    for (size_t i = 0; empty && i < others.count; i++)
        empty = journal_find(reach->journal, others.items[i], strlen(others.items[i])) != NULL;
    for (size_t i = 0; empty && i < folders.count; i++)
        empty = is_pruned(reach->journal, folders.items[i]);
    notes_free(&folders);
    notes_free(&others);
    return empty;
}

static bool check_pruned(Reach *reach, const char *path, bool is_undo)
{
    Seen seen;
    if (!is_undo)
        return check_path(reach, path) || !will_be_empty(reach, path);
    return install_look(reach->install, &reach->beneath, path, &seen, reach->error) &&
           (seen.kind == SEEN_FOLDER || check_folder(reach, path));
}

static bool check_state(const Install *install, struct statx *state, Error *error)
{
    const bool exists = install_stat(install->root, PATH_STATE_FOLDER, state);
    return ((exists || install_stat(install->root, ".", state)) &&
            is_writable(install->root, exists ? PATH_STATE_FOLDER : ".")) ||
           refuse_folder(install, exists ? PATH_STATE_FOLDER : "", error);
}

static bool check_journal(const Install *install, const Journal *journal, bool is_undo,
                          Error *error)
{
    Reach reach = {.install = install,
                   .journal = journal,
                   .beneath = beneath_start(install->root),
                   .error = error};
    bool ok = check_state(install, &reach.state, error);
    for (size_t i = 0; ok && i < journal->swaps.count; i++)
        ok = check_path(&reach, journal->swaps.items[i].path);
    for (size_t i = 0; ok && i < journal->made.count; i++)
        ok = check_folder(&reach, journal->made.items[i]);
    for (size_t i = 0; ok && i < journal->pruned.count; i++)
        ok = check_pruned(&reach, journal->pruned.items[i].path, is_undo);
    for (size_t i = 0; ok && i < journal->renames.count; i++)
        ok = check_rename(&reach, journal->renames.items[i].path);
    free(reach.passed);
    beneath_close(&reach.beneath);
    return ok;
}

bool reach_check_forward(const Install *install, const Journal *journal, Error *error)
{
    return check_journal(install, journal, false, error);
}

bool reach_check_back(const Install *install, const Journal *journal, Error *error)
{
    return check_journal(install, journal, true, error);
}
