/*
 * A package without its members' stored bytes. What is left is the frame: headers, directory,
 * padding. Offsets in it are made relative, so that members that only moved change nothing in it,
 * and one release's skeleton codes to little against the last one's.
 */
#ifndef SHIPDIFF_CORE_PACKAGE_SKELETON_H
#define SHIPDIFF_CORE_PACKAGE_SKELETON_H

#include "core/base/binary.h"
#include "core/package/package.h"

/* The place of one member's stored bytes. */
typedef struct {
    uint64_t gap; /* how many bytes of the frame come between it and the one before */
    uint64_t stored_size;
} Extent;

typedef struct {
    ARRAY(Extent) extents; /* in the order of Package.by_offset */
    Buffer frame;          /* as it stands in the package */
    uint64_t size;         /* of the whole package */
} Skeleton;

/* Appends the package's skeleton, in the form that shipdiff-script(5) specifies. */
MUST_CHECK bool skeleton_write(const Package *package, Buffer *out, Error *error);

/* Reads what skeleton_write wrote into a zeroed `skeleton`. False if that is damaged. */
MUST_CHECK bool skeleton_read(Cursor *cursor, Skeleton *skeleton);
void skeleton_free(Skeleton *skeleton);

/* Writes exactly the `size` stored bytes of extent `index`. */
typedef bool ExtentWriter(void *context, size_t index, uint64_t size, Sink sink, Error *error);

/* Writes the package, calling `write_extent` for each extent in order. */
MUST_CHECK bool skeleton_assemble(const Skeleton *skeleton, ExtentWriter *write_extent,
                                  void *context, Sink sink, Error *error);

#endif
