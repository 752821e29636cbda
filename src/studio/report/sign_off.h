/* What the sign-off says, apart from how Markdown or HTML lays it out. All text is raw bytes. */
#ifndef SHIPDIFF_STUDIO_REPORT_SIGN_OFF_H
#define SHIPDIFF_STUDIO_REPORT_SIGN_OFF_H

#include "core/base/notes.h"
#include "studio/report/line.h"

#define SIGN_OFF_CHANGES_HEADING "What ships"

enum {
    SECTION_PATH_COLUMN = 1,
    SECTION_MOST_COLUMNS = 6
};

typedef struct {
    char *cells[SECTION_MOST_COLUMNS];
    char *from;       /* where the path of SECTION_PATH_COLUMN was before a move; or NULL */
    const char *flag; /* a word to stress after the last cell, such as "stale"; or NULL */
} SectionRow;

typedef struct {
    const char *heading;
    /* Up to a NULL. A section without any is a list, whose rows have one cell. */
    const char *columns[SECTION_MOST_COLUMNS + 1];
    bool ends_in_number;
    ARRAY(SectionRow) rows;
} Section;

/* Starts zeroed. */
typedef struct {
    const char *labels[SIDE_COUNT]; /* the plan's */
    Notes facts;
    ARRAY(Section) sections; /* none is empty */
} SignOff;

/* It reads both trees, for their digests and to count the changes that are cosmetic. */
MUST_CHECK bool sign_off_make(const Report *report, SignOff *sign_off, Error *error);
void sign_off_free(SignOff *sign_off);

#endif
