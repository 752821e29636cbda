#include "player/install/reach.h"

#include <errno.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/io/path.h"

#define IN_USE "another program has it open; close that, and try again"
#define UNCHANGED "; nothing was changed"

typedef struct {
    const Install *install;
    const Journal *journal;
    Beneath beneath;
    OsVolume volume;    /* of the folder through which every rename goes */
    char *passed;       /* the last folder that was found in order */
    unsigned waited_ms; /* for other programs to let go */
    Error *error;
} Reach;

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
    const Handle folder = beneath_nearest_folder(&reach->beneath, path);
    const char *name = buffer_text(&reach->beneath.path);
    if (reach->passed && strcmp(reach->passed, name) == 0)
        return true;
    memory_free(reach->passed);
    reach->passed = NULL;
    OsVolume volume;
    if (!os_volume_of(folder, ".", &volume) || !os_may_write_in(folder, "."))
        return refuse_folder(reach->install, name, reach->error);
    if (volume.device != reach->volume.device || volume.mount != reach->volume.mount)
        return refuse(reach, name,
                      "is on another mount than " PATH_STATE_FOLDER
                      ", so its files cannot be swapped in one step");
    reach->passed = string_copy(name);
    return true;
}

static OsObstacle find_obstacle(Reach *reach, const char *path)
{
    Place place;
    return beneath_find(&reach->beneath, path, &place)
               ? os_obstacle_to_moving(place.folder, place.leaf, &reach->waited_ms)
               : OBSTACLE_NONE;
}

/* Whatever is at the path must be able to leave it, and something else to come. */
static bool check_path(Reach *reach, const char *path)
{
    static const char *const causes[] = {
        [OBSTACLE_MOUNT_POINT] = "is a mount point, which cannot be replaced or removed",
        [OBSTACLE_IMMUTABLE] = "is marked immutable or append-only",
        [OBSTACLE_STICKY_BIT] = "belongs to another user, in a folder with the sticky bit",
        [OBSTACLE_NO_RIGHT] = "this user has no right to replace or remove it",
        [OBSTACLE_IN_USE] = IN_USE,
    };
    if (!check_folder(reach, path))
        return false;
    const OsObstacle obstacle = find_obstacle(reach, path);
    return obstacle == OBSTACLE_NONE || refuse(reach, path, causes[obstacle]);
}

static bool check_none_in_use(Reach *reach, const Notes *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        if (find_obstacle(reach, paths->items[i]) == OBSTACLE_IN_USE)
            return refuse(reach, paths->items[i], IN_USE);
    return true;
}

/* Windows renames no folder while something in it is open. */
static bool check_inside(Reach *reach, const char *folder)
{
    Notes folders = {0}, others = {0};
    Error unreadable;
    (void)!install_list(reach->install, folder, &folders, &others, &unreadable);
    const bool ok = check_none_in_use(reach, &others) && check_none_in_use(reach, &folders);
    notes_free(&folders);
    notes_free(&others);
    return ok;
}

/* A folder that moves has its ".." rewritten. */
static bool check_rename(Reach *reach, const char *path)
{
    Place place;
    OsStatus entry;
    if (!check_path(reach, path))
        return false;
    if (!beneath_find(&reach->beneath, path, &place) ||
        !os_status(place.folder, place.leaf, OS_STOP_AT_LINK, &entry) || entry.kind != OS_FOLDER)
        return true;
    return os_may_write_in(place.folder, place.leaf)
               ? check_inside(reach, path)
               : refuse_folder(reach->install, path, reach->error);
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

static bool check_state(const Install *install, OsVolume *volume, Error *error)
{
    const bool exists = os_volume_of(install->root, PATH_STATE_FOLDER, volume);
    return ((exists || os_volume_of(install->root, ".", volume)) &&
            os_may_write_in(install->root, exists ? PATH_STATE_FOLDER : ".")) ||
           refuse_folder(install, exists ? PATH_STATE_FOLDER : "", error);
}

static bool check_journal(const Install *install, const Journal *journal, bool is_undo,
                          Error *error)
{
    Reach reach = {.install = install,
                   .journal = journal,
                   .beneath = beneath_start(install->root),
                   .error = error};
    bool ok = check_state(install, &reach.volume, error);
    for (size_t i = 0; ok && i < journal->swaps.count; i++)
        ok = check_path(&reach, journal->swaps.items[i].path);
    for (size_t i = 0; ok && i < journal->made.count; i++)
        ok = check_folder(&reach, journal->made.items[i]);
    for (size_t i = 0; ok && i < journal->pruned.count; i++)
        ok = check_pruned(&reach, journal->pruned.items[i].path, is_undo);
    for (size_t i = 0; ok && i < journal->renames.count; i++)
        ok = check_rename(&reach, journal->renames.items[i].path);
    memory_free(reach.passed);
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
