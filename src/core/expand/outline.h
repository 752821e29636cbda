/*
 * What lies open in a list of files. It grows a level at a time, so that the spans of two lists can
 * be compared before any of them is decoded.
 */
#ifndef SHIPDIFF_CORE_EXPAND_OUTLINE_H
#define SHIPDIFF_CORE_EXPAND_OUTLINE_H

#include "core/expand/region_store.h"
#include "core/expand/split.h"

/* A file, or a span of a container. */
typedef struct {
    Region bytes;  /* its content once it is open; until then, its stored bytes */
    Region detail; /* for its SpanCoder */
    Region frame;  /* as frame_write made it, if it has spans */
    Sums sums;     /* until it is open, `crc` is that of the stored bytes, if it is known */
    uint32_t first_span, span_count;
    uint32_t file;
    PackedSettings settings;
    uint8_t tag; /* of its SpanCoder; TAG_PLAIN for a file */
    bool open;   /* the caller sets it to ask, and outline_descend clears it if it cannot be */
} Part;

typedef struct {
    CompactFormat format;
    RegionStore *store;
    ARRAY(Part) parts; /* the files, then each level of spans */
    size_t file_count;
    size_t level_start;     /* of the parts that outline_descend has yet to see */
    unsigned depth;         /* of those */
    PackageBudget *budgets; /* for each file */
    bool is_target;         /* a span opens only if it can be compressed again */
} Outline;

void outline_start(Outline *outline, CompactFormat format, FileList files, bool is_target,
                   const Work *work);
void outline_free(Outline *outline);

static inline bool outline_has_new_level(const Outline *outline)
{
    return outline->level_start < outline->parts.count;
}

/* Finds the CRC of the stored bytes of each span in the newest level. */
MUST_CHECK bool outline_fingerprint(Outline *outline, Work *work, Error *error);
/* Opens what was asked for in the newest level. The spans found there become the next level. */
MUST_CHECK bool outline_descend(Outline *outline, Work *work, Error *error);

/* The stream of a finished outline. It takes over the store. */
MUST_CHECK bool outline_to_stream(Outline *outline, Source **source, Work *work, Error *error);

#endif
