/* What listings and retired paths share: a magic, a format and a zstd frame, with sorted paths. */
#ifndef SHIPDIFF_CORE_FEED_TABLE_H
#define SHIPDIFF_CORE_FEED_TABLE_H

#include "core/base/binary.h"
#include "core/io/source.h"

enum {
    TABLE_MOST_MIB = 256 /* both packed and unpacked */
};

/* Unpacks the object into the empty `body`. */
MUST_CHECK bool table_unpack(Source *object, const char *magic, unsigned format, Buffer *body,
                             Error *error);

/* Reads a number of items, each of which takes at least one byte of what follows. */
MUST_CHECK bool table_read_count(Cursor *cursor, size_t most, const char *items, size_t *count,
                                 Error *error);
/* Reads a safe path that sorts after `previous`. It points into the cursor's bytes. */
MUST_CHECK bool table_read_path(Cursor *cursor, const char *previous, const char **path,
                                Error *error);
MUST_CHECK bool table_check_end(const Cursor *cursor, Error *error);

#endif
