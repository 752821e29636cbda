/* What is being reviewed: the plan, and the rules with their history. */
#ifndef SHIPDIFF_UI_MODEL_SESSION_H
#define SHIPDIFF_UI_MODEL_SESSION_H

#include "studio/explain/since.h"
#include "ui/model/earlier.h"
#include "ui/model/review_file.h"

/* The rules as they were, and the entry on which they were then changed. */
typedef struct {
    RuleList list;
    const char *trailer;
    EntryId entry;
} UndoStep;

typedef ARRAY(UndoStep) UndoStack;

/* What the publish screen shows. The feed and the key are NULL until they are chosen. */
typedef struct {
    const char *feed, *version, *channel, *key_path;
} Publishing;

/* Starts zeroed, and stays in place: the plan borrows the rules. */
typedef struct {
    Plan *plan;
    Rules rules;
    UndoStack undo, redo;
    EntryList revised; /* plan_revise's tops, until the rows have followed them */
    ReviewFile file;
    size_t resumed;               /* rules that the review file held at the start */
    EarlierReview earlier;        /* on offer, until it is taken */
    bool declines_shipped;        /* the operator wants no shipped tree */
    bool unsaved;                 /* the rules differ from the last save that was begun */
    bool read_only;               /* a patch is shown: only reviewed marks and reasons can change */
    BuildOptions build;           /* with the output and both versions set */
    ARRAY(const char *) required; /* `build` borrows them, once they are edited */
    Notes written;                /* what the last write had to say */
    Publishing publishing, last_published;
    Notes published;   /* a line for each version */
    Notes mismatches;  /* of the old tree with a shown patch */
    Since *since;      /* or NULL */
    Since *next_since; /* from session_compare_again until session_adopt */
    bool is_glance;    /* see ui/views/glance.h; it has no rules and no review file */
    Arena strings;
    /* The list that the trees were picked from, or NULL. */
    const struct Picker *picker;
} Session;

/* The quick part of the start: checks the paths, and reads the review file and the flags. */
MUST_CHECK bool session_open(Session *session, const BrowserOptions *options, Error *error);
/* The slow part. */
MUST_CHECK bool session_compare(Session *session, const BrowserOptions *options, Work *work,
                                Error *error);
/* Compares the same trees again, for the same rules. The session keeps its plan. */
MUST_CHECK bool session_compare_again(Session *session, Plan **plan, Work *work, Error *error);
/* Takes that plan in place of its own, which it frees. `map` is walk_map's. */
void session_adopt(Session *session, Plan *plan, const EntryId *map);
void session_free(Session *session);

/* Adds a pattern for --require or, given "", drops them all. */
MUST_CHECK bool session_require(Session *session, const char *text, Error *error);

/* Makes whatever is next done to the rules one undo step. */
void session_begin_step(Session *session, EntryId entry);
/* Takes back the step that was last begun, leaving nothing to redo. session_decide must follow. */
void session_drop_step(Session *session);
/* Decides the plan by the rules as they are now. */
MUST_CHECK bool session_decide(Session *session, Error *error);
/* Each gives the step's entry, or NO_ENTRY if there is no step. session_decide must follow. */
EntryId session_undo(Session *session);
EntryId session_redo(Session *session);

#endif
