/* A container, split into a frame and the spans that lie in it. */
#ifndef SHIPDIFF_CORE_EXPAND_SPLIT_H
#define SHIPDIFF_CORE_EXPAND_SPLIT_H

#include "core/expand/frame.h"
#include "core/expand/span_coder.h"

enum {
    SPLIT_PEEK_BYTES = 16
};

typedef struct {
    uint64_t offset, stored_size; /* in the container */
    uint64_t size;                /* of the content, as the container claims */
    uint32_t crc;                 /* of the stored bytes, if `has_crc` */
    bool has_crc;
    uint8_t tag; /* of its SpanCoder */
} SplitSpan;

/* Starts zeroed, but for its format. */
typedef struct {
    CompactFormat format;
    ARRAY(SplitSpan) spans; /* in order, each after its gap */
    Frame frame;
    bool frameless; /* the frame is empty, and the gaps stay where they are in the container */
} Split;

void split_free(Split *split);
/* Where the last span ends in the container. */
uint64_t split_spans_end(const Split *split);
/* Where a byte of the container that is in no span stands in the frame. */
uint64_t split_position_in_frame(const Split *split, uint64_t offset);

/* Adds the span that follows the last one. What does not fit is an ERROR_FORMAT. */
MUST_CHECK bool split_add(Split *split, Source *file, SplitSpan span, Error *error);
/* Adds the rest of the file to the frame. */
MUST_CHECK bool split_end(Split *split, Source *file, Error *error);

/*
 * Splits a file, whose first bytes are in `peek`, then zeros. It adds no span to one of another
 * kind. What is damaged or odd is an ERROR_FORMAT.
 */
typedef bool Splitter(Source *file, const uint8_t *peek, Split *split, Work *work, Error *error);
/* A text with CRLF is one span. Only the builder of format 2 looks for these. */
Splitter text_split;

#endif
