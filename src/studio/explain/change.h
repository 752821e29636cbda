/* The two contents of a change, opened and given to the viewer that knows them. */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_CHANGE_H
#define SHIPDIFF_STUDIO_EXPLAIN_CHANGE_H

#include "studio/explain/user_viewers.h"
#include "studio/plan/plan.h"
#include "studio/view/viewer.h"

/* What all explanations of one plan share. Any number of threads may use it. */
typedef struct {
    const Plan *plan;
    UserViewers user_viewers;
    ViewCache *cache;
    bool shows_target; /* the new side of a file with held hunks is the composed one */
} Explainer;

/* Reads the user's `viewers` file. After a fault in that, the explainer works without it. */
MUST_CHECK bool explainer_open(Explainer *explainer, const Plan *plan, Error *error);
void explainer_close(Explainer *explainer);

/* The entry whose content shows on a side: for a move or a pair, each end. Else NO_ENTRY. */
EntryId change_end(const Plan *plan, EntryId entry, Side side);
/* Whether that side of the entry lies in a Unity bundle or file, which may be the side itself. */
bool change_is_object(const Plan *plan, EntryId entry, Side side);
/* That content. It stays NULL if there is none; a side that has only a hash is an error. */
MUST_CHECK bool change_open_side(const Plan *plan, EntryId entry, Side side, Source **content,
                                 Error *error);

/* Starts zeroed, and stays in place. */
typedef struct {
    Source *sides[SIDE_COUNT];    /* NULL on a side that is absent, or has no bytes */
    char *missing;                /* why a side that exists has no bytes, or NULL */
    ContentKind kind;             /* CONTENT_TEXT only if both sides are */
    Text texts[SIDE_COUNT];       /* of a side that is text */
    Subject subjects[SIDE_COUNT]; /* no `content` on a side that is empty, or a link */
    const Viewer *viewer;         /* the first that recognises either side, or NULL */
    const UserViewer *command;    /* the user's for this path, which goes before that; or NULL */
} OpenChange;

/* It is an ERROR_FORMAT if neither side has bytes. Close the change even after a failure. */
MUST_CHECK bool change_open(const Explainer *explainer, EntryId entry, OpenChange *change,
                            Work *work, Error *error);
/* Makes the subjects fit for more than recognising. Past the limit, that is an ERROR_FORMAT. */
MUST_CHECK bool change_ready_subjects(OpenChange *change, Work *work, Error *error);
void change_close(OpenChange *change);

#endif
