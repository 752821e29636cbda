/*
 * All that an update takes: a list of actions, and something that yields the file of each action
 * that has one. A patch is one such input, and a server's list of bundles another.
 */
#ifndef SHIPDIFF_PLAYER_INSTALL_INPUT_H
#define SHIPDIFF_PLAYER_INSTALL_INPUT_H

#include "core/patch/patch.h"
#include "player/install/apply.h"
#include "player/install/install.h"

/* Takes the files of one update. */
typedef struct Staging Staging;

/* A file of the install that outputs are made from, with the hash that it must have. */
typedef struct {
    const char *path;
    Digest hash;
    bool *absent; /* unless it is NULL, a wrong file only sets this, and refuses nothing */
} NeededBase;

typedef ARRAY(NeededBase) NeededBases;

typedef enum {
    FILES_BEFORE,
    FILES_AFTER
} FilesAt;

/* Only `yield` is required. `wanted` and `found` are by action. */
typedef struct {
    void *context;
    /* For bases that are not simply the old files of the wanted actions themselves. */
    void (*list_bases)(void *context, const bool *wanted, NeededBases *bases);
    /* Is given the hash of each action's file, or none, where the actions' own prove too little. */
    bool (*verify)(void *context, FilesAt when, const Digest *found, Error *error);
    /* For long work, such as downloading, that is to outlast a failed update. */
    bool (*prepare)(void *context, Error *error);
    /* Gives `staging` the file of each wanted action. */
    bool (*yield)(void *context, const bool *wanted, Staging *staging, Error *error);
} OutputSupply;

typedef struct {
    const Actions *actions;     /* they do not contradict each other: see script_check */
    const KnownFiles *required; /* or NULL */
    OutputSupply outputs;
    const char *old_version, *new_version; /* "" if there is none */
    uint64_t freed_bytes;  /* of the disk, which the supply holds now and gives up as it yields */
    bool is_typed_by_hand; /* then what an action does not state stays as it is, unchecked */
    bool has_no_patch;     /* it expects no old version, so only an obstacle can refuse it */
} UpdateInput;

/*
 * Checks, stages and commits, in an install that is settled. Cancelling `work` stops it up to the
 * commit point.
 */
MUST_CHECK bool update_run(const Install *install, const UpdateInput *input,
                           const ApplyOptions *options, ApplyReport *report, Work *work,
                           Error *error);

/* Opens a file of the install, which is still untouched. `thread` is as for work_each. */
MUST_CHECK bool staging_open_base(Staging *staging, const char *path, unsigned thread,
                                  Source **base, Error *error);

/* The ways to give an action its file. Several threads may use them at once. */
MUST_CHECK bool staging_write(Staging *staging, size_t action, const Output *output, Error *error);
MUST_CHECK bool staging_copy(Staging *staging, size_t action, Source *content, Error *error);
/* Moves a whole file that lies in the install's state folder. Not in a dry run. */
MUST_CHECK bool staging_adopt(Staging *staging, size_t action, Handle folder, const char *name,
                              const Digest *sha256, Error *error);

#endif
