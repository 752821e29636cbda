/*
 * Godot's PCK. Formats 1 (Godot 3) and 2 (4.0 to 4.4) are a header, the directory, then the
 * members. A record is a path's length, the path, an offset, a size and an MD5. Format 2 adds flags
 * to the header and to each record, and counts offsets from a base. In 3 and 4 the header says
 * where the directory is: after the members. Numbers are little-endian.
 */
#ifndef SHIPDIFF_CORE_PACKAGE_PCK_RECORDS_H
#define SHIPDIFF_CORE_PACKAGE_PCK_RECORDS_H

#include "core/package/pck.h"

#define SCHEME "res://"

enum {
    WORD_BYTES = 4,
    OFFSET_BYTES = 8, /* sizes too */
    SCHEME_BYTES = sizeof SCHEME - 1,

    HEADER_FORMAT = 4,
    HEADER_FLAGS = 20,
    HEADER_BASE = 24,
    HEADER_DIRECTORY = 32,
    HEADER_1_BYTES = 84,
    HEADER_2_BYTES = 96,
    HEADER_3_BYTES = 40, /* without the reserved bytes, whose number it does not depend on */
    RESERVED_BYTES = 64,

    FLAG_ENCRYPTED = 1,     /* in the header and in a record */
    FLAG_RELATIVE_BASE = 2, /* in the header */
    FLAG_REMOVAL = 2,       /* in a record: it hides the file of a pack that was loaded earlier */
};

typedef struct {
    uint8_t bytes[HEADER_2_BYTES];
    size_t size;
    PckPlace place;
    bool has_flags, directory_is_last;
    uint64_t origin; /* from which the stored base counts, or in format 1 each offset */
    uint64_t base, directory, count;
} PckHeader;

typedef struct {
    Buffer path; /* as it is stored: with its scheme, and the NULs that pad it */
    uint64_t offset, size;
    uint8_t md5[DIGEST_MD5_BYTES];
    bool is_removal;
} PckRecord;

/* It knows formats 1 and 2 alone, without removals or repeated names. */
static inline bool pck_is_frozen(const PackageReading *reading)
{
    return reading == &format_1_reading;
}

MUST_CHECK bool pck_read_header(Source *source, PckPlace place, const PackageReading *reading,
                                PckHeader *header, Error *error);
/* Reads the part that all formats have, and moves `*position` past it. */
MUST_CHECK bool pck_read_record(Source *source, const PackageReading *reading, uint64_t *position,
                                PckRecord *record, Error *error);
bool pck_has_scheme(const PckRecord *record);
const char *pck_record_name(const PckRecord *record);
/* As pck_read_record, with the flags that follow. */
MUST_CHECK bool pck_read_whole_record(Source *source, const PackageReading *reading,
                                      const PckHeader *header, uint64_t *position,
                                      PckRecord *record, Error *error);
/*
 * Without the flag that says otherwise, the exporter counts from the file's start. A pack that was
 * appended as it is counts from its own, and tells by members that would precede its directory's
 * end.
 */
MUST_CHECK bool pck_settle_origin(Source *source, const PackageReading *reading, PckHeader *header,
                                  Error *error);

#endif
