#include "player/update/remote_store.h"

#include <errno.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/io/path.h"
#include "core/os/disk.h"
#include "core/os/folders.h"

#define DOWNLOADS "downloads"

static bool fail(const DownloadStore *store, Error *error)
{
    return error_system(error, errno, "%s", store->name);
}

DownloadStore download_store_in(Handle root, const char *root_name)
{
    return (DownloadStore){.root = root,
                           .name = string_format("%s/" PATH_STATE_FOLDER "/" DOWNLOADS, root_name),
                           .folder = NO_HANDLE};
}

bool download_store_open(DownloadStore *store, Error *error)
{
    if (store->folder != NO_HANDLE)
        return true;
    if (store->root == NO_HANDLE)
        return error_set(error, "there is no folder for downloads");
    const Handle state = path_make_and_open_folder(store->root, PATH_STATE_FOLDER);
    if (state != NO_HANDLE)
        store->folder = path_make_and_open_folder(state, DOWNLOADS);
    os_close(state);
    return store->folder != NO_HANDLE || fail(store, error);
}

void download_store_close(DownloadStore *store, bool discard)
{
    const bool was_open = store->folder != NO_HANDLE;
    os_close(store->folder);
    store->folder = NO_HANDLE;
    if (store->root == NO_HANDLE || !(was_open || discard))
        return;
    const Handle state = os_open_folder(store->root, PATH_STATE_FOLDER, OS_STOP_AT_LINK);
    if (state == NO_HANDLE)
        return;
    Error harmless; /* the next update removes what stays */
    if (discard)
        (void)!path_remove_tree(state, DOWNLOADS, &harmless);
    else
        os_remove_folder(state, DOWNLOADS);
    os_close(state);
    os_remove_folder(store->root, PATH_STATE_FOLDER);
}

/* A file with a second name is no download of ours: writing to it would change the other. */
bool download_store_look(const DownloadStore *store, const Digest *hash, uint64_t size,
                         uint64_t *present, Error *error)
{
    OsStatus status;
    *present = 0;
    if (!os_status(store->folder, digest_hex(hash).text, OS_STOP_AT_LINK, &status))
        return errno == ENOENT || fail(store, error);
    if (status.kind != OS_FILE || status.names > 1 || status.size > size)
        return download_store_remove(store, hash, error);
    *present = status.size;
    return true;
}

bool download_store_check_room(const DownloadStore *store, uint64_t bytes, Error *error)
{
    OsDisk disk;
    if (!os_disk_of(store->folder, &disk))
        return fail(store, error);
    return bytes <= disk.available ||
           error_system(error, ENOSPC, "%s: the download needs %s, and %s are free", store->name,
                        text_size(bytes).text, text_size(disk.available).text);
}

bool download_store_append(const DownloadStore *store, const Digest *hash, FileWriter *writer,
                           Error *error)
{
    const DigestText name = digest_hex(hash);
    *writer = (FileWriter){os_create_file(store->folder, name.text, 0666), store->name};
    if (writer->handle == NO_HANDLE && errno == EEXIST)
        writer->handle = os_open_to_append(store->folder, name.text);
    return writer->handle != NO_HANDLE || fail(store, error);
}

bool download_store_read(const DownloadStore *store, const Digest *hash, const char *name,
                         Source **source, Error *error)
{
    return source_open_at(store->folder, digest_hex(hash).text, name, source, error);
}

bool download_store_remove(const DownloadStore *store, const Digest *hash, Error *error)
{
    return path_remove_tree(store->folder, digest_hex(hash).text, error);
}
