/* An install that is locked for an update, and what it holds. Nothing here writes. */
#ifndef SHIPDIFF_PLAYER_INSTALL_INSTALL_H
#define SHIPDIFF_PLAYER_INSTALL_INSTALL_H

#include "core/base/notes.h"
#include "core/io/beneath.h"
#include "core/io/digest.h"
#include "core/io/file.h"
#include "core/os/disk.h"
#include "core/os/folders.h"

typedef struct {
    const char *path; /* borrowed, for messages */
    Handle root, lock;
    OsAccess access;
    OsDisk disk; /* unless it is native, it is asked what it can do, and synced file by file */
} Install;

#define INSTALL_UNLOCKED ((Install){.root = NO_HANDLE, .lock = NO_HANDLE})

/* The lock is on the folder itself, so it leaves no file, and it ends with the process. */
MUST_CHECK bool install_lock(const char *path, Install *install, Error *error);
void install_unlock(Install *install);

/* The bytes that this process may still write there; UINT64_MAX if the file system cannot tell. */
MUST_CHECK bool install_free_space(const Install *install, uint64_t *available, Error *error);

/* Makes a staged file last, unless the sync of the whole file system will. */
MUST_CHECK bool install_sync_file(const Install *install, const FileWriter *file, Error *error);

/* Whether an errno value says that the disk has no such names. */
bool install_is_impossible_name(int code);

typedef enum {
    SEEN_NOTHING,
    SEEN_FILE,
    SEEN_LINK,
    SEEN_FOLDER,
    SEEN_SPECIAL, /* a FIFO, socket or device */
    SEEN_BLOCKED  /* a part above it is a file or a symlink */
} SeenKind;

typedef struct {
    SeenKind kind;
    size_t stopped_at; /* the length of the first prefix that is no folder, or 0 if all are */
    uint64_t size;
    OsAccess access;
} Seen;

static inline bool seen_is_executable(const Seen *seen)
{
    return (seen->access.mode & OS_MODE_EXECUTABLE) != 0;
}

/* Follows no symlink. */
MUST_CHECK bool install_look(const Install *install, Beneath *beneath, const char *path, Seen *seen,
                             Error *error);

/* Hashes what was seen as a file, or the target's text of what was seen as a link. */
MUST_CHECK bool install_digest(const Install *install, Beneath *beneath, const char *path,
                               SeenKind kind, DigestKind digest_kind, Digest *digest, Work *work,
                               Error *error);

/* Lists everything beneath a folder, by its path from the root. */
MUST_CHECK bool install_list(const Install *install, const char *folder, Notes *folders,
                             Notes *others, Error *error);

/* "a file", "a folder", ... */
const char *seen_kind_name(SeenKind kind);

#endif
