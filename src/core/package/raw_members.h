/* For formats that hold only files, each as it is: no compression, modes or folder records. */
#ifndef SHIPDIFF_CORE_PACKAGE_RAW_MEMBERS_H
#define SHIPDIFF_CORE_PACKAGE_RAW_MEMBERS_H

#include "core/package/format.h"

typedef struct {
    const char *name;
    size_t name_size;
    uint64_t offset, size;
    uint64_t record, offset_field; /* as in Member */
    uint8_t offset_width;
} RawMember;

/* As package_add. */
MUST_CHECK bool raw_member_add(Package *package, RawMember raw, PackageBudget *budget,
                               Error *error);

/* The arguments of a format's `compose`. */
typedef struct {
    const Pick *picks;
    size_t count;
    ContentOpener contents;
    Work *work;
} RawPicks;

/* The member whose record a pick takes, or NULL for a new one. */
const Member *raw_pick_member(const Pick *pick);

/* Opens what pick `index` is to hold. It may be opened again, so none need stay open. */
MUST_CHECK bool raw_pick_open(const RawPicks *picks, size_t index, Source **content, Error *error);

/* Writes the `size` bytes that it was found to have. */
MUST_CHECK bool raw_pick_copy(const RawPicks *picks, size_t index, uint64_t size, Sink sink,
                              Error *error);

#endif
