/* What changed inside one file. The inspector, the preview and the reports all show this. */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_EXPLANATION_H
#define SHIPDIFF_STUDIO_EXPLAIN_EXPLANATION_H

#include "studio/explain/change.h"
#include "studio/inspect/byte_sketch.h"

/* Starts zeroed, and stays in place. */
typedef struct {
    OpenChange change;
    const Viewer *viewer; /* NULL if none knows the file, or could read it */
    ViewDiff view;        /* the viewer's; of its pictures only `picture` is kept */
    TextDiff own_lines;   /* of a file that is text */
    /* What to show: the view's lines or the file's own. With neither these nor a picture, bytes. */
    const TextDiff *lines;
    ByteSketch bytes; /* where it differs, and only the bytes can show how */
    bool differs;     /* it has two sides, and their contents are not the same */
    Cosmetic cosmetic;
    Cosmetic likeness; /* of the contents of a pair, which itself is never cosmetic */
    char *summary;     /* one line, as raw bytes */
    char *remark;      /* why there is less to show than one would expect, or NULL */
    char *label;       /* what to call an object that is named by a number, or NULL */
} Explanation;

/*
 * Explains an entry against its other side, or against the other end of its move or pair. A folder,
 * an open package and what cannot be read get only words. Free it even after a failure.
 */
MUST_CHECK bool explanation_make(const Explainer *explainer, EntryId entry,
                                 Explanation *explanation, Work *work, Error *error);
void explanation_free(Explanation *explanation);

static inline bool explanation_has_picture(const Explanation *explanation)
{
    return explanation->view.picture.samples != NULL;
}

static inline bool explanation_shows_own_lines(const Explanation *explanation)
{
    return explanation->lines == &explanation->own_lines;
}

/* Whether only the bytes can show what differs. */
bool explanation_needs_bytes(const Explanation *explanation);

/* Where a row of `lines` lies, such as its path in a JSON file; "" if that is not known. */
const char *explanation_place(const Explanation *explanation, const TextRow *row);
/* How many unchanged lines are worth showing on each side of a change. */
uint32_t explanation_context(const Explanation *explanation);

#endif
