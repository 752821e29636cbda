/*
 * Electron's asar: four 32-bit little-endian numbers that frame a JSON text, then the files' bytes.
 * The text is a tree of records. A folder's has "files", a link's has "link", and a file's has
 * "size" and either "offset" or, if it lies beside the archive, "unpacked".
 */
#ifndef SHIPDIFF_STUDIO_FORMATS_ASAR_H
#define SHIPDIFF_STUDIO_FORMATS_ASAR_H

#include <jansson.h>

#include "core/package/format.h"

enum {
    ASAR_WORD_BYTES = 4,
    ASAR_PREFIX_BYTES = 16,
};

typedef struct {
    Buffer text;
    json_t *root;
    uint64_t base; /* from which offsets count */
} AsarHeader;

/* Fills in a zeroed header, which is to be freed after a failure too. */
MUST_CHECK bool asar_header_read(Source *source, const PackageReading *reading, AsarHeader *header,
                                 Error *error);
void asar_header_free(AsarHeader *header);

/* Whether the record is that of a file whose bytes are in the archive. */
bool asar_is_packed(const json_t *record);

MUST_CHECK bool asar_compose(const Package *model, const Pick *picks, size_t count,
                             ContentOpener contents, Sink sink, Work *work, Error *error);

#endif
