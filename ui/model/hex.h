/* A place in two contents, and the bytes around it. All reading happens in the background. */
#ifndef SHIPDIFF_UI_MODEL_HEX_H
#define SHIPDIFF_UI_MODEL_HEX_H

#include "studio/inspect/byte_diff.h"
#include "ui/kit/job.h"

typedef struct {
    uint64_t start, end;
    Buffer bytes[SIDE_COUNT];
} HexWindow;

typedef enum {
    HEX_SEARCH_NONE,
    HEX_SEARCH_FIRST,
    HEX_SEARCH_NEXT,
    HEX_SEARCH_PREVIOUS
} HexSearch;

typedef struct {
    Jobs *jobs;
    uint64_t size;
    uint64_t top;  /* the first offset on the screen */
    uint64_t mark; /* the differing range that was found last, or NO_OFFSET */
    bool landed;   /* the view has yet to bring `mark` into sight */
    HexWindow window;
    HexSearch search; /* wanted or under way */
    uint64_t from;
    const char *remark; /* on the last search, or NULL */
    char *failure;      /* or NULL */

    /* The job's own, while it is active. */
    ByteDiff diff;
    HexWindow loading;
    HexSearch running;
    uint64_t found;
    Job job;
} Hex;

/* Borrows the sides, and stays in place. It will look for their first difference. */
void hex_init(Hex *hex, Jobs *jobs, Source *const sides[SIDE_COUNT]);
/* Also accepts one that is zeroed. */
void hex_free(Hex *hex);

/* Whether `window` holds `size` bytes from `top`. Starts what is due: that read, or the search. */
bool hex_get(Hex *hex, uint64_t size);
/* Replaces the search under way; HEX_SEARCH_NONE only stops it. */
void hex_search(Hex *hex, HexSearch search, uint64_t from);

#endif
