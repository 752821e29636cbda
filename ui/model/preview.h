/* The explanation of one entry, made in the background. */
#ifndef SHIPDIFF_UI_MODEL_PREVIEW_H
#define SHIPDIFF_UI_MODEL_PREVIEW_H

#include "studio/explain/explanation.h"
#include "studio/explain/since.h"
#include "ui/model/hashes.h"
#include "ui/model/hex.h"

typedef struct {
    const Explainer *explainer;
    const Since *since; /* while it is set, what differs from the candidate is set against that */
    Jobs *jobs;
    EntryId loading;
    Hashes hashes; /* which are asked for on their own */
    Job job;
    bool loaded;     /* the rest is that of `loading`; until then it is the job's */
    uint64_t serial; /* tells one explanation from the next */
    char *failure;   /* why there is no explanation, or NULL */
    Explanation explanation;
    Hex hex;
} Preview;

/* Where the two sides that are shown for an entry lie. */
typedef struct {
    const Explainer *explainer;
    EntryId entry; /* in its plan */
    bool is_candidate;
} ShownSides;

void preview_init(Preview *preview, const Explainer *explainer, Jobs *jobs);
void preview_free(Preview *preview);
/* Whether the explanation of this entry is ready. */
bool preview_has(const Preview *preview, EntryId entry);
/* The same, but if not, it is started. */
bool preview_get(Preview *preview, EntryId entry);
ShownSides preview_sides(const Preview *preview, EntryId entry);
/* Whether the entry's explanation has the candidate as its old side. */
bool preview_shows_candidate(const Preview *preview, EntryId entry);
/* Drops what it has, as the entry's other side may be another by now. */
void preview_forget(Preview *preview);
/* Stops searching and hashing. */
void preview_rest(Preview *preview);

#endif
