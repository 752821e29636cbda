/* From the hunks that are shown, which are of decoded text, to the bytes of the two files. */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_HUNK_MAP_H
#define SHIPDIFF_STUDIO_EXPLAIN_HUNK_MAP_H

#include "studio/explain/fragments.h"

/* The same hunks and line ends, counted in one sort of bytes. */
typedef struct {
    Splices splices; /* by hunk */
    EndChange ends;
} HunkBytes;

/* Starts zeroed. */
typedef struct {
    const Explanation *explanation; /* borrowed */
    const char *encoding;           /* as --encoding states it, or NULL */
    Buffer files[SIDE_COUNT];
    ARRAY(uint32_t) first_rows; /* by hunk */
    HunkBytes stored, decoded;
} HunkMap;

/* Maps the hunks of `fragments` or, for NULL, of the own lines. Free it even after a failure. */
MUST_CHECK bool hunk_map_make(const Plan *plan, EntryId entry, const Explanation *explanation,
                              const Fragments *fragments, HunkMap *map, Error *error);
void hunk_map_free(HunkMap *map);

/* Sets `ships` by hunk. False if the choice has a range that is none of these hunks. */
bool hunk_map_recognise(const HunkMap *map, const HunkChoice *choice, bool *ships);

typedef struct {
    HunkChoice choice;
    bool is_new_file;   /* nothing of the change is left out */
    bool breaks_syntax; /* the file's viewer reads both sides, but not this */
} HunkOutcome;

/* Composes the hunks that `ships` names. It fails unless the result reads as they are shown. */
MUST_CHECK bool hunk_map_choose(const HunkMap *map, const bool *ships, Arena *strings,
                                HunkOutcome *outcome, Error *error);

#endif
