#include "studio/files/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "core/os/folders.h"

#define DRAFT_PREFIX ".shipdiff-draft-"

char *path_resolve(const char *path, Error *error)
{
    char *real = realpath(path, NULL);
    if (real)
        return real;
    if (errno != ENOENT || !*path) {
        error_system(error, errno, "%s", path);
        return NULL;
    }
    char *parent = string_copy(path), *leaf = string_copy(path);
    char *real_parent = realpath(dirname(parent), NULL);
    if (real_parent)
        real = string_format("%s/%s", real_parent[1] ? real_parent : "", basename(leaf));
    else
        error_system(error, errno, "%s: cannot use its folder", path);
    free(real_parent);
    free(leaf);
    free(parent);
    return real;
}

char *path_leading_file(const char *path)
{
    char *start = string_copy(path);
    for (char *slash = strchr(start, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct stat status;
        *slash = '\0';
        if (stat(start, &status) == 0 && S_ISREG(status.st_mode))
            break;
        *slash = '/';
    }
    return start;
}

char *path_tidy(const char *path)
{
    char *tidy = memory_alloc(strlen(path) + 1), *end = tidy;
    while (*path) {
        const size_t size = strcspn(path, "/");
        if (size > 1 || (size == 1 && *path != '.')) {
            if (end > tidy)
                *end++ = '/';
            end = mempcpy(end, path, size);
        }
        path += size + (path[size] == '/');
    }
    *end = '\0';
    return tidy;
}

char *path_draft_beside(const char *path)
{
    uint64_t nonce = 0;
    if (getentropy(&nonce, sizeof nonce) != 0)
        abort();
    return string_format("%.*s" DRAFT_PREFIX "%016" PRIx64, (int)(path_leaf(path) - path), path,
                         nonce);
}

bool path_is_draft(const char *path)
{
    return strncmp(path_leaf(path), DRAFT_PREFIX, strlen(DRAFT_PREFIX)) == 0;
}

bool path_sync_parent(const char *path, Error *error)
{
    char *parent = string_copy_bytes(path, (size_t)(path_leaf(path) - path));
    const int folder = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool ok =
        (folder >= 0 && os_sync(folder)) || error_system(error, errno, "%s: cannot sync", parent);
    if (folder >= 0)
        close(folder);
    free(parent);
    return ok;
}

const struct dirent *path_next_item(DIR *listing)
{
    const struct dirent *item;
    errno = 0;
    do
        item = readdir(listing);
    while (item && (strcmp(item->d_name, ".") == 0 || strcmp(item->d_name, "..") == 0));
    return item;
}

bool path_remove_all(const char *path, Error *error)
{
    char *parent = string_format("%.*s.", (int)(path_leaf(path) - path), path);
    const Handle folder = os_enter_folder(CURRENT_FOLDER, parent);
    const bool ok = folder == NO_HANDLE
                        ? errno == ENOENT || error_system(error, errno, "%s: cannot remove", path)
                        : path_remove_tree(folder, path_leaf(path), error);
    os_close(folder);
    free(parent);
    return ok;
}

bool path_open_with_status(Handle folder, const char *path, const char *name, Source **source,
                           struct stat *status, Error *error)
{
    const Handle file = os_open_file(folder, path, OS_STOP_AT_LINK);
    if (file == NO_HANDLE)
        return error_system(error, errno, "%s: cannot read", name);
    if (fstat(file, status) != 0 || !S_ISREG(status->st_mode)) {
        os_close(file);
        return error_set(error, "%s: not a regular file", name);
    }
    *source = source_from_handle(file, (uint64_t)status->st_size, name);
    return true;
}
