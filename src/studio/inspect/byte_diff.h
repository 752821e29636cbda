/*
 * Two contents of any size, aligned so that an insertion does not make all that follows it differ.
 * They are read only as far as someone looks.
 *
 * A position is a column of the alignment: it has a byte of each side, or of one. What has not been
 * aligned yet is laid out byte against byte, so positions there may still change.
 */
#ifndef SHIPDIFF_STUDIO_INSPECT_BYTE_DIFF_H
#define SHIPDIFF_STUDIO_INSPECT_BYTE_DIFF_H

#include "studio/plan/plan.h"

#define NO_OFFSET UINT64_MAX

enum {
    BYTE_DIFF_GAP = 16, /* so many equal bytes part two differing ranges */
    NO_BYTE = -1
};

/* Bytes that differ, and the few equal ones among them. */
typedef struct {
    uint64_t position;
    uint64_t offset[SIDE_COUNT], size[SIDE_COUNT];
    uint64_t split; /* after so many bytes come those that only the longer side has */
} ByteRange;

/* What has been read of a side. */
typedef struct {
    uint64_t reached; /* the end of the last read */
    uint64_t ahead_offset;
    Buffer ahead; /* for aligning */
} ByteReader;

/* Starts zeroed but for `sides`. One thread at a time may use it, and go on after a cancel. */
typedef struct {
    Source *sides[SIDE_COUNT]; /* borrowed; NULL counts as empty */
    ByteReader readers[SIDE_COUNT];
    ARRAY(ByteRange) ranges;
    uint64_t position, offset[SIDE_COUNT]; /* how far it is aligned */
    uint64_t changed;                      /* positions so far with two bytes that differ */
    bool gave_up; /* there were too many ranges, so the last is all the rest, and not counted */
} ByteDiff;

/* The bytes at a run of positions. Starts zeroed. */
typedef struct {
    uint64_t start, end;
    uint64_t offset[SIDE_COUNT];      /* of each side's first byte at or after `start` */
    ARRAY(int16_t) bytes[SIDE_COUNT]; /* one for each position that exists; it may be NO_BYTE */
    bool is_aligned;                  /* else aligning further may change it */
} ByteWindow;

void byte_diff_free(ByteDiff *diff);
void byte_window_free(ByteWindow *window);

static inline uint64_t byte_diff_side_size(const ByteDiff *diff, Side side)
{
    return diff->sides[side] ? diff->sides[side]->size : 0;
}

/* How many positions there are. Aligning may add to them. */
uint64_t byte_diff_size(const ByteDiff *diff);
bool byte_diff_is_aligned(const ByteDiff *diff);
/* Whether a range starts a difference, rather than going on with that of the one before. */
bool byte_diff_starts_place(const ByteDiff *diff, size_t range);

/* Aligns at least the positions before `end`. The time is linear in the bytes that it passes. */
MUST_CHECK bool byte_diff_align(ByteDiff *diff, uint64_t end, Work *work, Error *error);

/* Appends a part of one side, which it has. */
MUST_CHECK bool byte_diff_read_side(ByteDiff *diff, Side side, uint64_t offset, size_t size,
                                    Buffer *out, Work *work, Error *error);
/* Fills a window whose `start` and `end` are set. It aligns up to there, unless that is far. */
MUST_CHECK bool byte_diff_read(ByteDiff *diff, ByteWindow *window, Work *work, Error *error);

/* The offset of a side's first byte at or after a position; its size if there is none. */
uint64_t byte_diff_offset(const ByteDiff *diff, Side side, uint64_t position);
/* The position of a side's byte. It aligns up to there, unless that is far. */
MUST_CHECK bool byte_diff_locate(ByteDiff *diff, Side side, uint64_t offset, uint64_t *position,
                                 Work *work, Error *error);

/* The position of the first difference at or after `from`, or the last before it; or NO_OFFSET. */
MUST_CHECK bool byte_diff_find(ByteDiff *diff, uint64_t from, bool forwards, uint64_t *found,
                               Work *work, Error *error);

#endif
