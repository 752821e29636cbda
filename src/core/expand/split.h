/*
 * The kinds of container, each of which can be split into a frame and the spans that lie in it.
 * `apply` splits the bases again, so a new kind, or one more or one fewer file that a Splitter or
 * SpanCoder takes, is a new compact format.
 */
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
    uint8_t tag;                  /* of its SpanCoder */
} SplitSpan;

/* Starts zeroed, but for its format. */
typedef struct {
    CompactFormat format;
    ARRAY(SplitSpan) spans; /* in order, each after its gap */
    Frame frame;
} Split;

/* Adds the span that follows the last one. What does not fit is an ERROR_FORMAT. */
MUST_CHECK bool split_add(Split *split, Source *file, SplitSpan span, Error *error);
/* Adds the rest of the file to the frame. */
MUST_CHECK bool split_end(Split *split, Source *file, Error *error);

/*
 * Splits a file, whose first bytes are in `peek`, then zeros. It adds no span to one of another
 * kind. What is damaged or odd is an ERROR_FORMAT.
 */
typedef bool Splitter(Source *file, const uint8_t *peek, Split *split, Work *work, Error *error);
Splitter png_split, gzip_split, unity_split, package_split;
/* It takes nothing in format 1. */
Splitter text_split;

/* Tries each kind. Leaves `split` without spans for a file that is to stay plain. */
MUST_CHECK bool split_any(Source *file, Split *split, Work *work, Error *error);

#endif
