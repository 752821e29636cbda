/* One patch meeting one install: what each named path needs. */
#ifndef SHIPDIFF_PLAYER_INSTALL_UPDATE_H
#define SHIPDIFF_PLAYER_INSTALL_UPDATE_H

#include "core/io/scratch.h"
#include "core/patch/patch.h"
#include "player/install/apply.h"
#include "player/install/journal.h"

typedef enum {
    NEED_NOTHING,
    NEED_OUTPUT, /* the action's file, decoded from the patch */
    NEED_COPY,   /* the file that is there, with another executable bit */
    NEED_LINK,
    NEED_FOLDER,
} Need;

typedef struct {
    Seen seen;
    Digest digest; /* of what is there, if that was needed; once staged, of what is to be there */
    Need need;
    bool out;   /* the file or link that is there goes */
    bool clear; /* the folder that is there must go */
    bool executable;
    char *mismatch; /* why the install is refused, or NULL */
} PathStep;

typedef struct {
    const Install *install;
    const Patch *patch;
    Work *work;
    Scratch scratch;
    PathIndex index; /* once checked, by its paths as the disk spells them */
    bool has_other_spellings;
    Arena spellings;
    Renames renames;
    Notes remarks;        /* for the user, if the update goes through */
    bool has_changes;     /* as far as the check can tell */
    PathStep *steps;      /* by item of the index */
    Beneath *beneath;     /* by thread */
    Notes cleared;        /* the folders in and at each path that is to be cleared */
    bool *absent_members; /* as in Decoding; may be NULL */
} Update;

/* Until update_free, which must follow even a failure, `work` has the install's scratch space. */
MUST_CHECK bool update_start(Update *update, const Install *install, const Patch *patch, Work *work,
                             Error *error);
/* Indexes the patch's script, which must be complete by now, and gives each path an empty step. */
void update_index_script(Update *update);
void update_free(Update *update);

/*
 * Fills in the steps, and finds all that would stop the commit. Every wrong path gets a line in
 * `mismatches`, and ERROR_MISMATCH follows; so does each that the disk cannot hold, as trouble.
 */
MUST_CHECK bool update_check(Update *update, Notes *mismatches, Error *error);

/*
 * Parts of that check. The first gives each path the spelling that the disk has for it; the second
 * joins those that are then one, and finds the renames. A line in `refusals` is no failure yet.
 */
MUST_CHECK bool update_spell_paths(Update *update, Error *error);
MUST_CHECK bool update_join_spellings(Update *update, Notes *refusals, Error *error);
MUST_CHECK bool update_check_disk(Update *update, Notes *refusals, Error *error);

/*
 * The part of that check that only a compact patch needs. A base that is needed and wrong gets a
 * line in `mismatches`, which is no failure yet.
 */
MUST_CHECK bool update_check_compact(const Update *update, Notes *mismatches, Error *error);
/* The last part of staging: the full hashes, where the script has only short ones. */
MUST_CHECK bool update_check_staged(const Update *update, Error *error);

/*
 * Writes each step's file or link into the folder `staged`, under the step's number, or with
 * NO_HANDLE only decodes it. A step that turns out to change nothing is dropped.
 */
MUST_CHECK bool update_stage(Update *update, Handle staged, Error *error);

/* These stage a step's file without the patch: a copy, or `name` in `folder` itself. */
MUST_CHECK bool update_stage_copy(Update *update, Handle staged, uint32_t item, Source *content,
                                  Error *error);
MUST_CHECK bool update_stage_move(Update *update, Handle staged, uint32_t item, Handle folder,
                                  const char *name, const Digest *sha256, Error *error);

/* The renames and folders of the steps as they now are. Counts them into `report`. */
MUST_CHECK bool update_make_journal(const Update *update, Journal *journal, ApplyReport *report,
                                    Error *error);

#endif
