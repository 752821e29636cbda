/*
 * A viewer recognises one kind of file and renders it as lines, a picture or both. Others compare
 * the two renderings and show the result. Each viewer is a row in studio/explain/viewers.c.
 *
 * Any thread may call a viewer, several at once. What it cannot read is an ERROR_FORMAT whose
 * message gives the cause in a few words, without the file's name: the bytes are then shown.
 */
#ifndef SHIPDIFF_STUDIO_VIEW_VIEWER_H
#define SHIPDIFF_STUDIO_VIEW_VIEWER_H

#include "studio/inspect/picture_diff.h"
#include "studio/inspect/text_diff.h"
#include "studio/view/cache.h"
#include "studio/view/rendering.h"

enum {
    SUBJECT_HEAD_BYTES = 512,
    SUBJECT_LIMIT_MIB = 512 /* a larger file goes to no viewer */
};

/* One side of a change. */
typedef struct {
    Source *content;                  /* not empty; seekable once it is recognised */
    const char *name;                 /* the last part of its path */
    uint8_t head[SUBJECT_HEAD_BYTES]; /* its first bytes, and zeros after its end */
    const Text *text;                 /* NULL unless it is text */
    /* Where it lies, for a file that means nothing without its package. */
    const Tree *tree;
    NodeId node;
    bool is_object; /* it is a member of a Unity bundle or file */
    ViewCache *cache;
} Subject;

/* Why nothing that matters differs. */
typedef enum {
    COSMETIC_NONE,
    COSMETIC_LINE_ENDS,
    COSMETIC_ENCODING,
    COSMETIC_FORMATTING,
    COSMETIC_PIXELS,
    COSMETIC_REPACKED,
    COSMETIC_STAMP
} Cosmetic;

/* Both renderings, compared. */
typedef struct {
    Rendering sides[SIDE_COUNT]; /* zeroed on a side that is absent or empty */
    TextDiff lines;
    PictureDiff picture; /* its `samples` is NULL if neither side has a picture */
} ViewDiff;

/* How a viewer's lines are best shown. */
typedef enum {
    LINES_DOCUMENT, /* each change with the lines around it */
    LINES_LISTING,  /* only those that changed, under their places */
    /* As a document; but the file is text, and its own lines are shown where they tell as much. */
    LINES_REFORMATTED
} LineStyle;

typedef struct {
    const char *name; /* fits "The old ... is not shown": "picture", "ELF file" */
    LineStyle style;
    /* Quick: it looks at the name and the head, or reads a little more. */
    bool (*recognise)(const Subject *subject);
    bool (*render)(const Subject *subject, Rendering *rendering, Work *work, Error *error);

    /* The rest may be NULL. */

    /* Lets each rendering depend on the other, before they are compared. One may be zeroed. */
    bool (*relate)(Rendering sides[SIDE_COUNT], Work *work, Error *error);
    /* One short line for a tester. If it appends nothing, lines or pixels are counted. */
    void (*summarise)(const ViewDiff *diff, Buffer *out);
    /*
     * Sets `*cosmetic` if it can prove that the two, which differ, do so only in bytes that one
     * Cosmetic names. It runs on every changed file, so it gives up as early as it can.
     */
    bool (*prove_cosmetic)(const Subject sides[SIDE_COUNT], Cosmetic *cosmetic, Work *work,
                           Error *error);
    /* What to call an object whose name tells nothing. It may append nothing. */
    bool (*label)(const Subject *subject, Buffer *out, Work *work, Error *error);
} Viewer;

/* Appends all of the content. */
MUST_CHECK bool subject_read(const Subject *subject, Buffer *out, Work *work, Error *error);
/* Appends the first few places in which lines changed: "m_Sprite, m_Color.a and 3 more". */
void view_diff_name_places(const ViewDiff *diff, Buffer *out);
/* The same after "; changed: ", if there are any. */
void view_diff_name_other_places(const ViewDiff *diff, Buffer *out);
void view_diff_free(ViewDiff *diff);

/* The word of the JSON report, or NULL for COSMETIC_NONE. */
const char *cosmetic_name(Cosmetic cosmetic);

#endif
