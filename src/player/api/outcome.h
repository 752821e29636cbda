/* What became of a call, in the words and numbers that the library and both programs give. */
#ifndef SHIPDIFF_PLAYER_API_OUTCOME_H
#define SHIPDIFF_PLAYER_API_OUTCOME_H

#include "player/api/shipdiff.h"
#include "player/update/follow.h"

typedef enum {
    STATUS_DONE = 0,
    STATUS_DIFFERENT = 1, /* diff: a change ships */
    STATUS_REFUSED = 1,   /* apply, rollback: the install does not match; build --strict */
    STATUS_AVAILABLE = 1, /* update --check: there is one */
    STATUS_TROUBLE = 2,
    STATUS_WARNED = 3 /* diff, show: --strict, --require-review, or a rejection */
} ExitStatus;

/* Starts zeroed. Names are raw bytes in all but `text`. */
typedef struct {
    shipdiff_result result;
    Error error;   /* after a failure */
    Notes summary; /* after a success */
    Notes notes;
    char *text; /* see outcome_text */
} Outcome;

/*
 * Each of these fills an outcome, and frees `report`. `more` follows the counts of an update, which
 * with `dry_run` was not carried out.
 */
void outcome_of_update(Outcome *outcome, ApplyReport *report, const char *install, bool dry_run,
                       const char *more);
void outcome_of_following(Outcome *outcome, ApplyReport *report, const FollowReport *followed,
                          const char *install);
void outcome_of_settling(Outcome *outcome, ApplyReport *report, const char *install);
void outcome_of_error(Outcome *outcome, ApplyReport *report, const Error *error);
/* Trouble that takes no memory to tell. `why` is ASCII. */
void outcome_fail(Outcome *outcome, const char *why);

ExitStatus outcome_status(const Outcome *outcome);
/* The error or the summary, then the notes: lines of UTF-8 that are safe to show. */
const char *outcome_text(const Outcome *outcome);
void outcome_free(Outcome *outcome);

#endif
