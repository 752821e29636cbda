/* The comparison of one entry's contents, made in the background. */
#ifndef SHIPDIFF_UI_MODEL_PREVIEW_H
#define SHIPDIFF_UI_MODEL_PREVIEW_H

#include "studio/inspect/picture_diff.h"
#include "studio/inspect/text_diff.h"
#include "ui/model/hashes.h"
#include "ui/model/hex.h"

typedef struct {
    const Plan *plan;
    Jobs *jobs;
    EntryId loading;
    Hashes hashes; /* which are asked for on their own */
    Job job;
    bool loaded;    /* the rest is that of `loading`; until then it is the job's */
    char *failure;  /* why there is nothing to show, or NULL */
    char *remark;   /* why there is less to show than one would expect, or NULL */
    bool one_sided; /* the other side exists, but has no bytes */
    bool is_picture;
    Source *sides[SIDE_COUNT];
    TextDiff text;
    PictureDiff picture;
    Hex hex;
} Preview;

void preview_init(Preview *preview, const Plan *plan, Jobs *jobs);
void preview_free(Preview *preview);
/* Whether the comparison of this file or link is ready. If not, it is started. */
bool preview_get(Preview *preview, EntryId entry);
/* The entry whose content shows on a side: for a move, each end. NO_ENTRY if there is none. */
EntryId preview_side(const Plan *plan, EntryId entry, Side side);

/* That content. It stays NULL if there is none; a side that has only a hash is an error. */
MUST_CHECK bool preview_open_side(const Plan *plan, EntryId entry, Side side, Source **content,
                                  Error *error);
/* Stops searching and hashing. */
void preview_rest(Preview *preview);

#endif
