/*
 * What a patch of format 2 says of its bases: the map of each container in them, and which spans
 * lie open. shipdiff-compact(5) specifies it, and studio/encode/description_write.c writes it.
 */
#ifndef SHIPDIFF_CORE_EXPAND_DESCRIPTION_H
#define SHIPDIFF_CORE_EXPAND_DESCRIPTION_H

#include "core/expand/expand.h"
#include "core/expand/span_map.h"

typedef enum {
    DESCRIBED_CONTAINERS,
    DESCRIBED_FORMULAS,
    DESCRIBED_CHOICES,
    DESCRIBED_TAGS,
    DESCRIBED_MISSES,
    DESCRIBED_CORRECTIONS,
    DESCRIBED_COLUMNS
} DescribedColumn;

/* These bound the memory of an apply. */
enum {
    DESCRIPTION_GROUP_ROWS = 1024, /* that share their formulas */
    DESCRIPTION_LIMIT_ROWS = 500000,
};

/* Whether a description has this value for a row. TAG_PLAIN stands for a closed span. */
static inline bool description_states(RowValue which, bool framed, uint8_t tag)
{
    if (which == ROW_SIZE)
        return tag != TAG_PLAIN && tag != TAG_STORED;
    return framed || which == ROW_START || which == ROW_END;
}

/* The builder's base stream again, from the same files. A damaged description is an ERROR_FORMAT.
 */
MUST_CHECK bool description_expand(FileList bases, const Buffer *description, Source **base,
                                   Work *work, Error *error);

#endif
