/* A position in two contents, and the bytes around it. All reading happens in the background. */
#ifndef SHIPDIFF_UI_MODEL_HEX_H
#define SHIPDIFF_UI_MODEL_HEX_H

#include "studio/inspect/byte_search.h"
#include "ui/kit/job.h"

typedef enum {
    HEX_SEARCH_NONE,
    HEX_SEARCH_FIRST, /* this and the next two look for a difference */
    HEX_SEARCH_NEXT,
    HEX_SEARCH_PREVIOUS,
    HEX_SEARCH_NEXT_MATCH,
    HEX_SEARCH_PREVIOUS_MATCH,
    HEX_SEARCH_OFFSET /* `from` is an offset in the leading side, not a position */
} HexSearch;

/* What a search has found. */
typedef struct {
    uint64_t position; /* or NO_OFFSET */
    uint64_t offset;   /* in the leading side */
    HexSearch search;
} HexMark;

typedef struct {
    Jobs *jobs;
    Side leading;  /* the new side, unless there is none */
    uint64_t size; /* in positions */
    uint64_t top;  /* the first position on the screen */
    bool at_end;   /* `top` follows the end, which aligning may move */
    HexMark mark;
    bool landed; /* the view has yet to bring `mark` into sight */
    ByteWindow window;
    HexSearch search; /* wanted or under way */
    uint64_t from;
    ByteQuery query;
    const char *remark; /* on the last search, or NULL */
    char *failure;      /* or NULL */

    /* The job's own, while it is active; but anyone may read the sides' sizes. */
    ByteDiff diff;
    ByteWindow loading;
    HexSearch running;
    uint64_t found;
    Job job;
} Hex;

/* Borrows the sides, and stays in place. It will look for their first difference. */
void hex_init(Hex *hex, Jobs *jobs, Source *const sides[SIDE_COUNT]);
/* Also accepts one that is zeroed. */
void hex_free(Hex *hex);

/* Whether `window` holds `size` positions from `top`. Starts what is due: that, or the search. */
bool hex_get(Hex *hex, uint64_t size);
/* Replaces the search under way; HEX_SEARCH_NONE only stops it. */
void hex_search(Hex *hex, HexSearch search, uint64_t from);
/* Sets what a match is, as byte_query_parse reads it. */
void hex_set_query(Hex *hex, const char *typed);

#endif
