/* Some of a file's hunks, as byte ranges: they mean the same whichever program found them. */
#ifndef SHIPDIFF_STUDIO_PLAN_SPLICES_H
#define SHIPDIFF_STUDIO_PLAN_SPLICES_H

#include "core/base/array.h"
#include "core/io/digest.h"

enum {
    SPLICES_LIMIT_MIB = 16, /* of each side */
    SPLICE_END_BYTES = 8    /* CRLF in UTF-32 */
};

typedef struct {
    uint32_t start, size;
} SpliceRange;

/* These bytes of the old file give way to those of the new. */
typedef struct {
    SpliceRange old, new;
} Splice;

/* In the order of the old file, and not overlapping. */
typedef ARRAY(Splice) Splices;

typedef struct {
    uint8_t bytes[SPLICE_END_BYTES];
    uint8_t size;
} EncodedEnd;

/* Lines that are taken from the new file end as the old file's do. Zeroed where both end alike. */
typedef struct {
    EncodedEnd old, new;
} EndChange;

/* What a `hunks` rule says, besides its two hashes. */
typedef struct {
    const char *splices; /* as splices_render spells them */
    uint32_t shipped, held;
    EndChange ends;
    Digest result; /* of the composed file, or none */
} HunkChoice;

/* "START+SIZE:START+SIZE,...", with the old range first. */
void splices_render(const Splices *splices, Buffer *out);
MUST_CHECK bool splices_parse(const char *text, Splices *splices, Error *error);
/* Appends the old bytes with the splices made. It fails if one lies outside its file. */
MUST_CHECK bool splices_apply(const Splices *splices, const EndChange *ends, const Buffer *old,
                              const Buffer *new, Buffer *out, Error *error);

/* Sets `*known` if this key=value field of a review file is the choice's, and then reads it. */
MUST_CHECK bool hunk_choice_read_field(HunkChoice *choice, const char *field, Arena *strings,
                                       bool *known, Error *error);
/* Appends its fields, each after a tab. */
void hunk_choice_render(const HunkChoice *choice, Buffer *out);

#endif
