/*
 * A Layout of format 2 is one of format 1 behind a map of the old package's members. Its reader
 * then needs no parser, so it serves every package format, also those of later releases.
 */
#ifndef SHIPDIFF_CORE_PACKAGE_MEMBER_MAP_H
#define SHIPDIFF_CORE_PACKAGE_MEMBER_MAP_H

#include "core/package/layout.h"

enum {
    MAPPED_LAYOUT_VERSION = 2,
    MAP_SIZE_BYTES = 4
};

/* These numbers are stored. */
typedef enum {
    MAPPED_AS_IT_IS,
    MAPPED_DEFLATED
} MappedCoding;

/* Gives the Layout of format 1 that `file` is, or holds. The caller releases it. */
MUST_CHECK bool member_map_skip(Source *file, Source **layout, Error *error);

/* Opens `base` as the Layout `file` takes it: by its map, whose members have no names, if any. */
MUST_CHECK bool member_map_open_base(Source *file, Source *base, Package **old, Work *work,
                                     Error *error);

#endif
