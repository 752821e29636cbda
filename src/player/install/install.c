#include "player/install/install.h"

#include <errno.h>

#include "core/base/memory.h"
#include "core/io/path.h"

bool install_lock(const char *path, Install *install, Error *error)
{
    OsStatus status;
    *install = INSTALL_UNLOCKED;
    install->path = path;
    install->root = os_open_folder(CURRENT_FOLDER, path, OS_FOLLOW_LINK);
    if (install->root != NO_HANDLE && os_status_of(install->root, &status) &&
        os_disk_of(install->root, &install->disk) &&
        (install->lock = os_lock_folder(install->root)) != NO_HANDLE) {
        install->access = status.access;
        return true;
    }
    if (errno == EWOULDBLOCK)
        error_set(error, "%s: locked by another update; try again when that has ended", path);
    else
        error_system(error, errno, "%s", path);
    install_unlock(install);
    return false;
}

void install_unlock(Install *install)
{
    os_close(install->lock);
    os_close(install->root);
    install->root = install->lock = NO_HANDLE;
}

bool install_free_space(const Install *install, uint64_t *available, Error *error)
{
    OsDisk disk;
    if (!os_disk_of(install->root, &disk))
        return error_system(error, errno, "%s", install->path);
    *available = disk.available;
    return true;
}

bool install_sync_file(const Install *install, const FileWriter *file, Error *error)
{
    return install->disk.is_native || os_sync(file->handle) ||
           error_system(error, errno, "%s: cannot sync", file->name);
}

bool install_is_impossible_name(int code)
{
    return code == ENAMETOOLONG || code == EILSEQ || code == EINVAL;
}

bool install_look(const Install *install, Beneath *beneath, const char *path, Seen *seen,
                  Error *error)
{
    static const SeenKind kinds[] = {[OS_FILE] = SEEN_FILE,
                                     [OS_FOLDER] = SEEN_FOLDER,
                                     [OS_LINK] = SEEN_LINK,
                                     [OS_SPECIAL] = SEEN_SPECIAL};
    Place place;
    OsStatus status;
    *seen = (Seen){.kind = SEEN_NOTHING};
    if (!beneath_find(beneath, path, &place)) {
        seen->stopped_at = place.stopped_at;
        seen->kind = errno == ENOTDIR ? SEEN_BLOCKED : SEEN_NOTHING;
    } else if (os_status(place.folder, place.leaf, OS_STOP_AT_LINK, &status)) {
        *seen = (Seen){.kind = kinds[status.kind], .size = status.size, .access = status.access};
        return true;
    }
    return errno == ENOENT || errno == ENOTDIR || install_is_impossible_name(errno) ||
           error_system(error, errno, "%s/%s: cannot read", install->path, path);
}

bool install_digest(const Install *install, Beneath *beneath, const char *path, SeenKind kind,
                    DigestKind digest_kind, Digest *digest, Work *work, Error *error)
{
    if (kind == SEEN_LINK) {
        Buffer target = {0};
        Place place;
        const bool ok = (beneath_find(beneath, path, &place) &&
                         os_read_link(place.folder, place.leaf, &target)) ||
                        error_system(error, errno, "%s/%s: cannot read", install->path, path);
        *digest = digest_of_bytes(digest_kind, buffer_text(&target), target.size);
        buffer_free(&target);
        return ok;
    }
    Source *content = NULL;
    const bool ok = beneath_open(beneath, install->path, path, &content, error) &&
                    digest_of_source(digest_kind, content, digest, work, error);
    source_release(content);
    return ok;
}

static bool list_children(const Install *install, Beneath *beneath, const char *folder,
                          Notes *folders, Notes *others, Error *error)
{
    char *inside = string_format("%s/", folder);
    Notes names = {0};
    Place place;
    const bool ok = (beneath_find(beneath, inside, &place) && os_list(place.folder, ".", &names)) ||
                    error_system(error, errno, "%s/%s: cannot read", install->path, folder);
    for (size_t i = 0; ok && i < names.count; i++) {
        OsStatus status;
        const bool is_folder = os_status(place.folder, names.items[i], OS_STOP_AT_LINK, &status) &&
                               status.kind == OS_FOLDER;
        Notes *list = is_folder ? folders : others;
        notes_add(list, "%s%s", inside, names.items[i]);
    }
    notes_free(&names);
    memory_free(inside);
    return ok;
}

bool install_list(const Install *install, const char *folder, Notes *folders, Notes *others,
                  Error *error)
{
    Beneath beneath = beneath_start(install->root);
    size_t next = folders->count;
    bool ok = list_children(install, &beneath, folder, folders, others, error);
    for (; ok && next < folders->count; next++)
        ok = list_children(install, &beneath, folders->items[next], folders, others, error);
    beneath_close(&beneath);
    return ok;
}

const char *seen_kind_name(SeenKind kind)
{
    static const char *const names[] = {
        [SEEN_NOTHING] = "nothing",        [SEEN_FILE] = "a file",
        [SEEN_LINK] = "a symlink",         [SEEN_FOLDER] = "a folder",
        [SEEN_SPECIAL] = "a special file", [SEEN_BLOCKED] = "nothing",
    };
    return names[kind];
}
