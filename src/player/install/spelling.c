/*
 * A disk may take several spellings for one name. The update therefore works on paths as the disk
 * lists them, so that no entry has two steps, and gives them their new spelling last.
 */
#include <errno.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/io/path.h"
#include "player/install/probe.h"
#include "player/install/update.h"

/* A folder of the install, and the run of the index that lies beneath it. */
typedef struct {
    PathActions *items;
    size_t count;
    size_t prefix; /* the length of the folder's path, with its slash */
    Notes listed;  /* sorted */
} Folder;

/* What is no folder, or may be entered but not read, lists nothing. */
static bool list_folder(const Update *update, Folder *folder, Error *error)
{
    char *path = string_format("%.*s.", (int)folder->prefix, folder->items[0].path);
    Place place;
    const bool ok = (beneath_find(update->beneath, path, &place) &&
                     os_list(place.folder, ".", &folder->listed)) ||
                    errno == ENOENT || errno == ENOTDIR || errno == EACCES ||
                    error_system(error, errno, "%s/%s: cannot read", update->install->path, path);
    memory_free(path);
    array_sort(&folder->listed, order_texts);
    return ok;
}

static bool is_same_entry(Handle folder, const char *name, const OsStatus *entry)
{
    OsStatus other;
    return (entry->kind == OS_FOLDER || entry->names == 1) &&
           os_status(folder, name, OS_STOP_AT_LINK, &other) && other.identity == entry->identity;
}

/* FUSE may give each spelling an inode number of its own, and then only a trial tells. */
static bool find_among(Update *update, Place place, const OsStatus *entry, const Notes *names,
                       const char **found, Error *error)
{
    size_t at = 0;
    while (at < names->count && !is_same_entry(place.folder, names->items[at], entry))
        at++;
    if (at == names->count && at > 0 &&
        !probe_find_same(&update->scratch, place.leaf, (const char *const *)names->items,
                         names->count, &at, error))
        return false;
    *found = at < names->count ? names->items[at] : NULL;
    return true;
}

/* For a path whose last part is not listed: the name that it leads to, or NULL. */
static bool find_other_spelling(Update *update, const Folder *folder, const char *path,
                                const char **found, Error *error)
{
    Place place;
    OsStatus entry;
    *found = NULL;
    if (!beneath_find(update->beneath, path, &place) ||
        !os_status(place.folder, place.leaf, OS_STOP_AT_LINK, &entry))
        return true;
    Notes likeliest = {0};
    for (size_t i = 0; i < folder->listed.count; i++)
        if (text_starts_with(folder->listed.items[i], place.leaf) &&
            strlen(folder->listed.items[i]) == strlen(place.leaf))
            array_push(&likeliest, folder->listed.items[i]);
    const bool ok = find_among(update, place, &entry, &likeliest, found, error) &&
                    (*found || find_among(update, place, &entry, &folder->listed, found, error));
    array_free(&likeliest);
    return ok && (*found || error_set(error,
                                      "%s/%s: the disk finds it, but does not list it under any "
                                      "name; nothing was changed",
                                      update->install->path, path));
}

static bool spell_folder(Update *update, Folder folder, Error *error);

/* The `count` items all go on from the folder with one name, which ends at `end`. */
static bool spell_name(Update *update, const Folder *folder, PathActions *items, size_t count,
                       size_t end, Error *error)
{
    char *path = string_copy_bytes(items[0].path, end);
    const char *name = path + folder->prefix, *other = NULL;
    const bool is_listed =
        bsearch(&name, folder->listed.items, folder->listed.count, sizeof name, order_texts);
    const bool ok = is_listed || find_other_spelling(update, folder, path, &other, error);
    for (size_t i = 0; other && i < count; i++) {
        char *spelled =
            string_format("%.*s%s%s", (int)folder->prefix, path, other, items[i].path + end);
        items[i].path = arena_copy(&update->spellings, spelled);
        update->has_other_spellings = true;
        memory_free(spelled);
    }
    memory_free(path);
    if (other)
        end = folder->prefix + strlen(other);
    if (!ok || (!is_listed && !other) || items[0].path[end] != '/')
        return ok;
    return spell_folder(update, (Folder){.items = items, .count = count, .prefix = end + 1}, error);
}

static bool spell_folder(Update *update, Folder folder, Error *error)
{
    bool ok = list_folder(update, &folder, error) && work_advance(update->work, 0, 0, error);
    for (size_t first = 0, next; ok && folder.listed.count > 0 && first < folder.count;
         first = next) {
        const char *path = folder.items[first].path;
        const size_t end = folder.prefix + strcspn(path + folder.prefix, "/");
        next = first + 1;
        while (next < folder.count && strncmp(folder.items[next].path, path, end + 1) == 0)
            next++;
        ok = spell_name(update, &folder, folder.items + first, next - first, end, error);
    }
    notes_free(&folder.listed);
    return ok;
}

bool update_spell_paths(Update *update, Error *error)
{
    const Folder root = {.items = update->index.items, .count = update->index.count};
    return root.count == 0 || spell_folder(update, root, error);
}
