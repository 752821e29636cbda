/* The hunks of the file in the inspector, and which of them ship. */
#ifndef SHIPDIFF_UI_MODEL_HUNK_STATE_H
#define SHIPDIFF_UI_MODEL_HUNK_STATE_H

#include "studio/explain/hunk_map.h"
#include "ui/model/preview.h"
#include "ui/model/session.h"

/* Starts zeroed, and stays in place. */
typedef struct {
    uint64_t serial;    /* of the preview that the rest is of */
    bool has_fragments; /* they are shown in place of a reformatted view */
    Fragments fragments;
    bool was_mapped; /* `map` has been tried: it has hunks, or there is a `failure` */
    Error failure;
    HunkMap map;
    bool *ships;     /* by part, after hunk_state_follow; NULL after a failure */
    bool by_line;    /* keys take one part at a time */
    bool recognised; /* the rule's ranges are all among these hunks */
} HunkState;

/* Forgets what it knows of an earlier explanation. */
void hunk_state_attach(HunkState *state, const Preview *preview);
void hunk_state_free(HunkState *state);

/*
 * Sets `ships` from the plan. The preview shows the file's own lines, or there are fragments. The
 * first call reads both sides. False if that gave a `failure`.
 */
MUST_CHECK bool hunk_state_follow(HunkState *state, const Plan *plan, const Preview *preview);
/*
 * Holds back the parts from `first` to before `end` or, if none ships, puts them in, as one undo
 * step. It follows hunk_state_follow.
 */
MUST_CHECK bool hunk_state_toggle(HunkState *state, Session *session, EntryId entry, size_t first,
                                  size_t end, HunkOutcome *outcome, Error *error);

#endif
