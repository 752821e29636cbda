/* An install that is locked for an update, and what it holds. Nothing here writes. */
#ifndef SHIPDIFF_PLAYER_INSTALL_INSTALL_H
#define SHIPDIFF_PLAYER_INSTALL_INSTALL_H

#include "core/base/notes.h"
#include "core/io/beneath.h"
#include "core/io/digest.h"
#include "core/io/file.h"

typedef struct {
    const char *path; /* borrowed, for messages */
    int root;
    uid_t owner;
    gid_t group;
    bool is_native;       /* if not, its disk is asked what it can do, and synced file by file */
    uint32_t block_bytes; /* a file takes up a multiple of this */
} Install;

/* The lock is on the folder itself, so it leaves no file, and it ends with the process. */
MUST_CHECK bool install_lock(const char *path, Install *install, Error *error);
void install_unlock(Install *install);

/* What root makes in a player's install belongs to the player: whether it must be handed over. */
bool install_needs_chown(const Install *install);

/* The bytes that this process may still write there; UINT64_MAX if the file system cannot tell. */
MUST_CHECK bool install_free_space(const Install *install, uint64_t *available, Error *error);

/* Makes a staged file last, unless the sync of the whole file system will. */
MUST_CHECK bool install_sync_file(const Install *install, const FileWriter *file, Error *error);

/*
 * Follows no symlink, and trusts no cache: FUSE goes on finding a file for a while under the
 * spelling by which it was not removed. Sets errno on failure.
 */
MUST_CHECK bool install_stat(int folder, const char *name, struct statx *status);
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
    mode_t mode;
    uid_t owner;
    gid_t group;
} Seen;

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
