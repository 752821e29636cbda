/* One input meeting one install: what each named path needs. */
#ifndef SHIPDIFF_PLAYER_INSTALL_UPDATE_H
#define SHIPDIFF_PLAYER_INSTALL_UPDATE_H

#include "core/io/scratch.h"
#include "player/install/input.h"
#include "player/install/journal.h"

typedef enum {
    NEED_NOTHING,
    NEED_OUTPUT, /* the action's file, from the supply */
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
    const UpdateInput *input;
    Work *work;
    Scratch scratch;
    PathIndex index; /* once checked, by its paths as the disk spells them */
    bool has_other_spellings;
    Arena spellings;
    Renames renames;
    Notes remarks;    /* for the user, if the update goes through */
    bool has_changes; /* as far as the check can tell */
    PathStep *steps;  /* by item of the index */
    Beneath *beneath; /* by thread */
    Notes cleared;    /* the folders in and at each path that is to be cleared */
} Update;

/* An action's place in the input's list. */
size_t update_action_number(const Update *update, const Action *action);
/* By action: whether its step needs its output. The caller frees it. */
NEVER_NULL bool *update_wanted_outputs(const Update *update);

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

/* Another part. A base that is needed and wrong gets a line in `mismatches`: no failure yet. */
MUST_CHECK bool update_check_supply(const Update *update, Notes *mismatches, Error *error);
/* Shows the steps' hashes to the supply. */
MUST_CHECK bool update_verify(const Update *update, FilesAt when, Error *error);

/*
 * Writes each step's file or link into the folder `staged`, under the step's number, or with
 * NO_HANDLE only decodes it. A step that turns out to change nothing is dropped.
 */
MUST_CHECK bool update_stage(Update *update, Handle staged, Error *error);

/* Whether the link that the action makes will lead to a folder of the updated install. */
bool update_link_leads_to_folder(const Update *update, const Action *link);

/* The renames and folders of the steps as they now are. Counts them into `report`. */
MUST_CHECK bool update_make_journal(const Update *update, Journal *journal, ApplyReport *report,
                                    Error *error);

#endif
