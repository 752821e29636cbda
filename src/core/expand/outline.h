/*
 * What lies open in a list of files. It grows a level at a time, so that the spans of two lists can
 * be compared before any of them is decoded.
 */
#ifndef SHIPDIFF_CORE_EXPAND_OUTLINE_H
#define SHIPDIFF_CORE_EXPAND_OUTLINE_H

#include "core/expand/region_store.h"
#include "core/expand/split.h"

/*
 * A player holds each span of a frame in memory, even a closed one. Past this many in all,
 * a container of format 2 gets no frame.
 */
enum {
    OUTLINE_FRAMED_SPANS = 250000
};

/* A file, or a span of a container. */
typedef struct {
    Region bytes;    /* its content once it is open; until then, its stored bytes */
    Region detail;   /* for its SpanCoder */
    Region frame;    /* as frame_write made it, if it has spans */
    Sums sums;       /* until it is open, `crc` is that of the stored bytes, if it is known */
    uint64_t offset; /* of its stored bytes, in its container */
    uint32_t first_span, span_count;
    uint32_t file;
    PackedSettings settings;
    uint8_t tag;    /* of its SpanCoder; TAG_PLAIN for a file */
    bool open;      /* the caller sets it to ask, and outline_descend clears it if it cannot be */
    bool has_crc;   /* its container claims one, which will do for a fingerprint */
    bool frameless; /* its closed spans are just parts of the gaps between the open ones */
    bool absent;    /* a file whose `bytes` stand in for its whole expansion */
} Part;

/* Fills a zeroed split, or leaves it without spans for content that is to stay plain. */
typedef bool OutlineSplitter(Source *content, unsigned depth, Split *split, Work *work,
                             Error *error);

/* What the containers in one file may still claim. */
typedef struct {
    uint64_t spans, content_bytes;
} SpanBudget;

typedef struct {
    CompactFormat format;
    OutlineSplitter *splitter; /* NULL if the caller adds the spans */
    RegionStore *store;
    ARRAY(Part) parts; /* the files, then each level of spans */
    size_t file_count;
    size_t level_start;  /* of the parts that outline_descend has yet to see */
    unsigned depth;      /* of those */
    SpanBudget *budgets; /* for each file */
    size_t framed_spans;
    bool is_target; /* a span opens only if it can be compressed again */
} Outline;

void outline_start(Outline *outline, CompactFormat format, FileList files,
                   OutlineSplitter *splitter, bool is_target, const Work *work);
void outline_free(Outline *outline);

static inline bool outline_has_new_level(const Outline *outline)
{
    return outline->level_start < outline->parts.count;
}

/* Finds the CRC of the stored bytes of each span in the newest level that needs one. */
MUST_CHECK bool outline_fingerprint(Outline *outline, Work *work, Error *error);
/* Opens what was asked for in the newest level. The spans found there become the next level. */
MUST_CHECK bool outline_descend(Outline *outline, Work *work, Error *error);

/*
 * Without a splitter: adds the spans of a part that the last outline_descend opened. It gets none
 * if they are past a limit.
 */
MUST_CHECK bool outline_add_spans(Outline *outline, size_t index, Split *split, Error *error);

/* The stream of a finished outline. It takes over the store. */
MUST_CHECK bool outline_to_stream(Outline *outline, Source **source, Work *work, Error *error);

#endif
