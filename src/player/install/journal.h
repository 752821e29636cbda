/* The journal: every rename of an update, written down before the first. See shipdiff-script(5). */
#ifndef SHIPDIFF_PLAYER_INSTALL_JOURNAL_H
#define SHIPDIFF_PLAYER_INSTALL_JOURNAL_H

#include "player/install/install.h"

enum {
    JOURNAL_FORMAT_WITHOUT_RENAMES = 1,
    JOURNAL_FORMAT = 2
};

/* What happens at one path. The staged and the saved file are both named by `slot`. */
typedef struct {
    const char *path;
    uint32_t slot;
    bool out;     /* what is there goes to the backup */
    bool in;      /* the staged file or link takes its place */
    bool is_link; /* of the staged one, as is `digest` */
    bool kept;    /* the player owns it */
    Digest digest;
} Swap;

/* A folder that goes if it ends up empty, with what it takes to make it again. */
typedef struct {
    const char *path;
    OsAccess access;
} PrunedFolder;

/* An entry that gets another spelling of its name, by way of `slot` among the staged files. */
typedef struct {
    const char *path, *name;
    uint32_t slot;
} Rename;

typedef ARRAY(Rename) Renames;
typedef ARRAY(const char *) FolderPaths;

/* Starts zeroed. Each list is sorted by path, so a folder comes before what it holds. */
typedef struct {
    const char *old_version, *new_version;
    bool keep_backup;
    ARRAY(Swap) swaps;
    ARRAY(PrunedFolder) pruned;
    FolderPaths made;
    Renames renames; /* they come last, so every path here has its old spelling */
    Arena strings;
} Journal;

MUST_CHECK bool journal_write(const Journal *journal, Sink sink, Error *error);
MUST_CHECK bool journal_read(Source *source, Journal *journal, Error *error);
void journal_free(Journal *journal);

/* The swap for the first `size` bytes of `path`, or NULL. */
const Swap *journal_find(const Journal *journal, const char *path, size_t size);

#endif
