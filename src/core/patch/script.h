/* The update script: what a patch does, in either form. shipdiff-script(5) specifies it. */
#ifndef SHIPDIFF_CORE_PATCH_SCRIPT_H
#define SHIPDIFF_CORE_PATCH_SCRIPT_H

#include "core/base/notes.h"
#include "core/io/digest.h"

enum {
    SCRIPT_FORMAT = 1
};

#define SCRIPT_DEFAULT_RESOURCES "Resource"
#define UNKNOWN_SIZE UINT64_MAX

/* Compact patches store these numbers. */
typedef enum {
    ACTION_ADD,
    ACTION_DELETE,
    ACTION_REPLACE,
    ACTION_KEEP,
    ACTION_LINK,
    ACTION_FOLDER,
    ACTION_DELETE_FOLDER,
    ACTION_MODE,
    ACTION_PACKAGE,
    ACTION_KIND_COUNT
} ActionKind;

/* What does not apply, or is not known, is NULL, a Digest of none, or UNKNOWN_SIZE. */
typedef struct {
    const char *path;                /* a member's is its name in the package */
    const char *payload;             /* From, or a package's Layout, within the resource folder */
    const char *target, *old_target; /* of a link that is made, and of one that goes */
    const char *moved_from;          /* see script_find_moves */
    uint64_t new_size;
    uint32_t first_member, member_count; /* a package's, in the script's `members` */
    uint32_t line;
    uint8_t kind; /* ActionKind */
    bool executable, forced;
    bool keeps_mode; /* neither build states a mode, so the install's executable bit stays */
    bool kept;       /* the player owns it: ACTION_KEEP, or a link */
    Digest old_hash, new_hash, layout_hash;
} Action;

typedef ARRAY(Action) Actions;

/* A file of the install, with the hash that it must have. */
typedef struct {
    const char *path;
    Digest hash;
} KnownFile;

typedef ARRAY(KnownFile) KnownFiles;

typedef enum {
    TREE_OLD,
    TREE_NEW,
    TREE_TARGET,
    TREE_ROLE_COUNT
} TreeRole;

/* Of the trees that a patch was built from, and of the one that it makes. Any may be none. */
typedef struct {
    Digest of[TREE_ROLE_COUNT];
} TreeDigests;

/* Starts zeroed. */
typedef struct {
    unsigned format; /* 0 for one typed by hand */
    const char *old_version, *new_version;
    const char *resources; /* the payloads' folder within the patch; "" for the patch itself */
    TreeDigests digests;   /* for people to compare: no updater checks them */
    Actions actions, members;
    KnownFiles required; /* files that stay, but without which the patch is refused */
    Arena strings;
} Script;

/* An action of this kind, with nothing known. */
Action action_new(ActionKind kind, const char *path);
bool action_removes(const Action *action);
/* Whether decoding the patch gives a file for it. */
bool action_has_output(const Action *action);

typedef struct {
    const char *element, *path_attribute;
} ActionSpelling;

ActionSpelling action_spelling(ActionKind kind);
/* The attribute of <Version>, in the extension namespace, that holds a tree's digest. */
const char *tree_digest_spelling(TreeRole role);

/* Reads update.xml whole, and checks it as script_check does. */
MUST_CHECK bool script_read(Source *source, Script *script, Error *error);
void script_free(Script *script);

/* Gives each Add that keeps its mode the path of a Delete with its content, as `moved_from`. */
void script_find_moves(Script *script);

/* Names each Delete and Replace whose member is `absent`, by member action: it may be mistyped. */
void script_note_absent_members(const Script *script, const bool *absent, Notes *notes);

/* All that a script does at one path. Only a change of type has both. */
typedef struct {
    const char *path;
    const Action *removal, *creation;
} PathActions;

typedef ARRAY(PathActions) PathIndex; /* sorted by path */

/* Refuses a script with an unsafe path, or that contradicts itself, naming the line. */
MUST_CHECK bool script_check(const Script *script, Error *error);
/* Why that check refuses an action's path, as for path_fault; or NULL. */
const char *script_path_fault(const char *path);
/* For actions that pass that check. */
PathIndex actions_index(const Actions *actions);
/* The item for the first `size` bytes of `path`, or NULL. */
const PathActions *index_find(const PathIndex *index, const char *path, size_t size);
/* The first item that lies beneath the folder, or NULL; the others follow it. */
const PathActions *index_first_beneath(const PathIndex *index, const char *folder);
bool index_creates_beneath(const PathIndex *index, const char *folder);

#endif
