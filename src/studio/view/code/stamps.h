/* The fields that a format sets aside for time, build id, checksum or signature. */
#ifndef SHIPDIFF_STUDIO_VIEW_CODE_STAMPS_H
#define SHIPDIFF_STUDIO_VIEW_CODE_STAMPS_H

#include "studio/formats/span.h"
#include "studio/view/viewer.h"

typedef enum {
    STAMP_BYTES,
    STAMP_TIME,         /* seconds since 1970, unless the linker put a hash there */
    STAMP_DECIMAL_TIME, /* the same, in digits */
    STAMP_TRAILER       /* it ends the file, and may have any size or be absent */
} StampForm;

typedef struct {
    const char *name; /* a constant, such as "build id"; NULL for one that is not shown */
    Span field;
    StampForm form;
} Stamp;

typedef ARRAY(Stamp) Stamps;

/* Leaves any failure in the file's image. */
typedef void StampFinder(Span file, Stamps *stamps);

/* Passes over an empty field. */
void stamps_add(Stamps *stamps, const char *name, Span field, StampForm form);
void stamps_sort(Stamps *stamps);
/* Appends its value, or a digest of a long one. */
void stamp_describe(const Stamp *stamp, Buffer *out);

/* For a Viewer's prove_cosmetic: both have the same fields, and all other bytes are equal. */
MUST_CHECK bool stamps_prove(const Subject sides[SIDE_COUNT], StampFinder *find, Cosmetic *cosmetic,
                             Work *work, Error *error);

#endif
