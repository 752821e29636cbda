/*
 * From the hunks that are shown, which are of decoded text, to the bytes of the two files.
 * A "part" is the least that can be chosen: a line of a hunk that has as many on each side, or else
 * a whole hunk. In a choice, neighbouring parts that are decided alike count as one hunk again.
 */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_HUNK_MAP_H
#define SHIPDIFF_STUDIO_EXPLAIN_HUNK_MAP_H

#include "studio/explain/fragments.h"

/* The same parts and line ends, counted in one sort of bytes. */
typedef struct {
    Splices splices; /* by part */
    EndChange ends;
} HunkBytes;

/* Starts zeroed. */
typedef struct {
    const Explanation *explanation; /* borrowed */
    const char *encoding;           /* as --encoding states it, or NULL */
    Buffer files[SIDE_COUNT];
    ARRAY(uint32_t) first_rows; /* by part */
    ARRAY(bool) continues;      /* by part: it is in the hunk of the one before */
    HunkBytes stored, decoded;
} HunkMap;

/* Maps the hunks of `fragments` or, for NULL, of the own lines. Free it even after a failure. */
MUST_CHECK bool hunk_map_make(const Plan *plan, EntryId entry, const Explanation *explanation,
                              const Fragments *fragments, HunkMap *map, Error *error);
void hunk_map_free(HunkMap *map);

/* Whether a hunk has several parts. */
bool hunk_map_can_split(const HunkMap *map);
/* Which of the choice's hunks has this part, from 1. */
size_t hunk_map_number(const HunkMap *map, const bool *ships, size_t part);

/* Sets `ships` by part. False if the choice has a range that is not made of these parts. */
bool hunk_map_recognise(const HunkMap *map, const HunkChoice *choice, bool *ships);

typedef struct {
    HunkChoice choice;
    bool is_new_file;   /* nothing of the change is left out */
    bool breaks_syntax; /* the file's viewer reads both sides, but not this */
} HunkOutcome;

/* Composes the parts that `ships` names. It fails unless the result reads as they are shown. */
MUST_CHECK bool hunk_map_choose(const HunkMap *map, const bool *ships, Arena *strings,
                                HunkOutcome *outcome, Error *error);

#endif
