#include "core/io/path.h"

#include <errno.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/base/memory.h"
#include "core/io/beneath.h"
#include "core/os/disk.h"
#include "core/os/folders.h"

_Static_assert(LIMIT_PATH_BYTES == 4095 && LIMIT_PATH_DEPTH == 1000, "path_fault spells them out");

const char *path_fault(const char *path, size_t size)
{
    if (size == 0)
        return "is empty";
    if (size > LIMIT_PATH_BYTES)
        return "is longer than the limit of 4095 bytes";
    if (memchr(path, '\0', size))
        return "holds a NUL byte";
    if (path[0] == '/')
        return "is absolute";
    size_t depth = 0;
    for (size_t start = 0; start <= size; depth++) {
        const char *slash = memchr(path + start, '/', size - start);
        const size_t length = slash ? (size_t)(slash - path) - start : size - start;
        if (length == 2 && memcmp(path + start, "..", 2) == 0)
            return "leads out through \"..\"";
        if (length == 0 || (length == 1 && path[start] == '.'))
            return "has an empty or \".\" part";
        start += length + 1;
    }
    return depth > LIMIT_PATH_DEPTH ? "is deeper than the limit of 1000 folders" : NULL;
}

const char *path_fault_on_disk(const char *path)
{
    const char *fault = path_fault(path, strlen(path));
    for (bool more = true; !fault && more;) {
        const size_t size = strcspn(path, "/");
        fault = os_name_fault(path, size);
        more = path[size] == '/';
        path += size + 1;
    }
    return fault;
}

bool path_check(const char *path, size_t size, Error *error)
{
    const char *fault = path_fault(path, size);
    return !fault || error_format(error, "the path \"%.200s\" %s", path, fault);
}

bool path_is_within(const char *path, const char *folder)
{
    const size_t size = strlen(folder);
    return strcmp(folder, "/") == 0 ||
           (strncmp(path, folder, size) == 0 && (path[size] == '\0' || path[size] == '/'));
}

const char *path_leaf(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_is_empty_folder(Handle folder, const char *name)
{
    Notes names = {0};
    const bool empty = os_list(folder, name, &names) && names.count == 0;
    notes_free(&names);
    return empty;
}

bool path_is_absent(const char *path)
{
    OsStatus status;
    return !os_status(CURRENT_FOLDER, path, OS_FOLLOW_LINK, &status) && errno == ENOENT;
}

bool path_make_folders(const char *path, Error *error)
{
    /* Dropping a last slash is a step upwards like any other. */
    const size_t above = os_path_folder_size(path);
    char *parent = above > 1 ? string_copy_bytes(path, above - 1) : NULL;
    const bool ok = (!parent || !path_is_absent(parent) || path_make_folders(parent, error)) &&
                    (os_make_folder(CURRENT_FOLDER, path, 0777) || errno == EEXIST ||
                     error_system(error, errno, "%s: cannot make the folder", path));
    memory_free(parent);
    return ok;
}

Handle path_make_and_open_folder(Handle folder, const char *name)
{
    return os_make_folder(folder, name, 0777) || errno == EEXIST
               ? os_open_folder(folder, name, OS_STOP_AT_LINK)
               : NO_HANDLE;
}

/*
 * Removes the files in the folder `path`, and appends the paths of its folders to `folders`. One
 * that is running sets `*runs` and `error`, but does not end the work.
 */
static bool remove_files(Beneath *beneath, const char *path, Notes *folders, bool *runs,
                         Error *error)
{
    char *inside = string_format("%s/", path);
    Notes names = {0};
    Place place;
    bool ok = (beneath_find(beneath, inside, &place) && os_list(place.folder, ".", &names)) ||
              error_system(error, errno, "%s: cannot remove", path);
    for (size_t i = 0; ok && i < names.count; i++) {
        if (os_remove_file(place.folder, names.items[i]))
            continue;
        *runs |= errno == ETXTBSY;
        if (errno == EISDIR)
            notes_add(folders, "%s%s", inside, names.items[i]);
        else
            ok = error_system(error, errno, "%s%s: cannot remove", inside, names.items[i]) ||
                 errno == ETXTBSY;
    }
    notes_free(&names);
    memory_free(inside);
    return ok;
}

/* Holds one folder open at a time, so that depth does not run into the limit on open files. */
static bool remove_folder(Handle root, const char *name, Error *error)
{
    Beneath beneath = beneath_start(root);
    Notes folders = {0};
    Place place;
    bool ok = true, runs = false;
    notes_add(&folders, "%s", name);
    for (size_t i = 0; ok && i < folders.count; i++)
        ok = remove_files(&beneath, folders.items[i], &folders, &runs, error);
    for (size_t i = folders.count; ok && i-- > 0;)
        ok = (beneath_find(&beneath, folders.items[i], &place) &&
              os_remove_folder(place.folder, place.leaf)) ||
             (runs && errno == ENOTEMPTY) ||
             error_system(error, errno, "%s: cannot remove", folders.items[i]);
    beneath_close(&beneath);
    notes_free(&folders);
    return ok && !runs;
}

bool path_remove_tree(Handle folder, const char *name, Error *error)
{
    if (os_remove_file(folder, name) || errno == ENOENT)
        return true;
    return errno == EISDIR ? remove_folder(folder, name, error)
                           : error_system(error, errno, "%s: cannot remove", name);
}
