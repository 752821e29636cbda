/*
 * Downloads, whole or partial, in an install's PATH_STATE_FOLDER. Each is named by the SHA-256 that
 * it is to have, so a later run resumes only the same content. None is trusted before it is hashed.
 */
#ifndef SHIPDIFF_PLAYER_UPDATE_REMOTE_STORE_H
#define SHIPDIFF_PLAYER_UPDATE_REMOTE_STORE_H

#include "core/io/digest.h"
#include "core/io/file.h"

typedef struct {
    Handle root;   /* borrowed; NO_HANDLE if nothing may be written */
    char *name;    /* the folder's, for messages */
    Handle folder; /* NO_HANDLE until it is needed */
} DownloadStore;

#define NO_DOWNLOAD_STORE ((DownloadStore){.root = NO_HANDLE, .folder = NO_HANDLE})

DownloadStore download_store_in(Handle root, const char *root_name);
/* Makes the folder. The functions after download_store_close need it, and suit any thread. */
MUST_CHECK bool download_store_open(DownloadStore *store, Error *error);
/* Leaves no empty folder behind, and with `discard` no download. It can be opened again. */
void download_store_close(DownloadStore *store, bool discard);

/* Says how much of a download of `size` bytes is there. What cannot be its start is removed. */
MUST_CHECK bool download_store_look(const DownloadStore *store, const Digest *hash, uint64_t size,
                                    uint64_t *present, Error *error);
MUST_CHECK bool download_store_check_room(const DownloadStore *store, uint64_t bytes, Error *error);
/* Opens a download to add to its end, and creates it if need be. */
MUST_CHECK bool download_store_append(const DownloadStore *store, const Digest *hash,
                                      FileWriter *writer, Error *error);
MUST_CHECK bool download_store_read(const DownloadStore *store, const Digest *hash,
                                    const char *name, Source **source, Error *error);
MUST_CHECK bool download_store_remove(const DownloadStore *store, const Digest *hash, Error *error);

#endif
