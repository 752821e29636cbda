/*
 * Files as one stream in which what is compressed inside them lies open, so that a delta sees it.
 * shipdiff-compact(5) specifies the streams.
 */
#ifndef SHIPDIFF_CORE_EXPAND_EXPAND_H
#define SHIPDIFF_CORE_EXPAND_EXPAND_H

#include "core/delta/delta.h"
#include "core/io/source.h"

enum {
    EXPANSION_NESTING = 8 /* containers within each other; part of the format */
};

/*
 * `opener` may be called from any thread, and again for as long as a stream lives. What it gives
 * may be sequential.
 */
typedef struct {
    size_t count;
    ContentOpener opener;
    /* By file, or NULL: bases of format 2 that `opener` replaces with their expansion's worth of
     * zeros. */
    const bool *absent;
} FileList;

/* Where a file starts in a stream that was expanded here. Past the last file, that is its size. */
uint64_t expand_file_start(const Source *source, size_t file);

/*
 * Writes the file whose expansion starts at `*offset` of the target stream, and moves `*offset` to
 * the next one's. It reads forwards only. Damage is an ERROR_FORMAT. If this machine's compressor
 * makes other bytes than the builder's, the error says so and names --no-recompress.
 */
MUST_CHECK bool expand_collapse(Source *target, uint64_t *offset, Sink sink, Work *work,
                                Error *error);
/* Only moves `*offset`. */
MUST_CHECK bool expand_skip(Source *target, uint64_t *offset, Work *work, Error *error);

#endif
