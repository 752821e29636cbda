/* The kinds of container that can be split into spans, and the ways in which a span is coded. */
#ifndef SHIPDIFF_EXPAND_KINDS_H
#define SHIPDIFF_EXPAND_KINDS_H

#include "expand/frame.h"
#include "io/source.h"

/* What starts each part of a stream. The numbers are part of the format. */
typedef enum {
    TAG_PLAIN,
    TAG_FRAME,
    TAG_CHECKED,
    TAG_STORED, /* from here on, each has a Coder */
    TAG_DEFLATE,
    TAG_IDAT,
    TAG_LZ4,
    TAG_NEW_RECIPE = 0x80 /* added to a Coder's tag */
} Tag;

enum {
    CHECK_BYTES = 2,
    DETAIL_LIMIT_BYTES = 1 << 20,
    KIND_PEEK_BYTES = 16,
};

/* A compressor's settings as they are stored. As a guess, zeros are none. */
typedef struct {
    uint8_t bytes[2];
} Recipe;

typedef struct {
    uint64_t offset, stored_size; /* in the container */
    uint64_t size;                /* of the content, as the container claims */
    uint8_t tag;                  /* of its Coder */
} Span;

/* Starts zeroed. */
typedef struct {
    ARRAY(Span) spans; /* in order, each after its gap */
    Frame frame;
} Split;

/* Adds the span that follows the last one. What does not fit is an ERROR_FORMAT. */
MUST_CHECK bool split_add(Split *split, Source *file, Span span, Error *error);
/* Adds the rest of the file to the frame. */
MUST_CHECK bool split_end(Split *split, Source *file, Error *error);

/*
 * Splits a file, whose first bytes are in `peek`, then zeros. It adds no span to one of another
 * kind. What is damaged or odd is an ERROR_FORMAT.
 */
typedef bool Splitter(Source *file, const uint8_t *peek, Split *split, Work *work, Error *error);
Splitter png_split, gzip_split, unity_split, package_split;

/* Tries each kind. Leaves `split` without spans for a file that is to stay plain. */
MUST_CHECK bool split_any(Source *file, Split *split, Work *work, Error *error);
void split_free(Split *split);

typedef struct {
    /* Writes the `size` bytes of content, and what else `encode` needs to `detail`. */
    bool (*decode)(Source *stored, uint64_t size, Sink sink, Buffer *detail, Work *work,
                   Error *error);
    /* Finds the recipe with which `encode` gives `stored`. `*recipe` comes in as a guess. */
    bool (*find_recipe)(Source *content, Source *stored, Recipe *recipe, bool *found, Work *work,
                        Error *error);
    /* Reads `content` forwards. A damaged recipe or detail is an ERROR_FORMAT. */
    bool (*encode)(Source *content, Recipe recipe, const Buffer *detail, Sink sink, Work *work,
                   Error *error);
    bool has_detail;
    bool holds_files; /* its content may be a container */
} Coder;

extern const Coder deflate_coder, idat_coder, lz4_coder;

/* NULL for a tag that has none. That of TAG_STORED only encodes. */
const Coder *coder_for(uint8_t tag);

/* As a Coder's find_recipe, for raw deflate in a zlib stream that starts with `header`, or NULL. */
MUST_CHECK bool deflate_search(Source *content, Source *stored, const uint8_t *header,
                               Recipe *recipe, bool *found, Work *work, Error *error);

#define expansion_damaged(error) error_format(error, "damaged: a file's expansion is malformed")

#endif
