/* The ways in which a span of a container is compressed, and the tags that name them. */
#ifndef SHIPDIFF_CORE_EXPAND_SPAN_CODER_H
#define SHIPDIFF_CORE_EXPAND_SPAN_CODER_H

#include "core/delta/delta.h"
#include "core/io/source.h"

/* What starts each part of a stream. The numbers are part of the format. */
typedef enum {
    TAG_PLAIN,
    TAG_FRAME,
    TAG_CHECKED,
    TAG_STORED, /* from here on, each has a SpanCoder */
    TAG_DEFLATE,
    TAG_IDAT,
    TAG_LZ4,
    TAG_PREDICTED_DEFLATE,
    TAG_PREDICTED_IDAT,
    TAG_PREDICTED_LZ4,
    TAG_LZMA,
    TAG_LINE_ENDS,
    TAG_COUNT,
    TAG_FRAMELESS = 0x40, /* these two are format 2's */
    TAG_DETAILS,
    TAG_NEW_SETTINGS = 0x80 /* added to a SpanCoder's tag */
} Tag;

enum {
    CHECK_BYTES = 2,                         /* after TAG_CHECKED */
    DETAIL_LIMIT_BYTES = 1 << 20,            /* of a span in format 1, and of what `decode` gives */
    CORRECTED_DETAIL_LIMIT_BYTES = 24 << 20, /* of a span in format 2, with what `describe` adds */
};

/* A compressor's settings as they are stored. As a guess, zeros are none. */
typedef struct {
    uint8_t bytes[2];
} PackedSettings;

typedef struct {
    /* Writes the `size` bytes of content, and what else `encode` needs to `detail`. */
    bool (*decode)(Source *stored, uint64_t size, Sink sink, Buffer *detail, Work *work,
                   Error *error);
    /* Finds the settings with which `encode` gives `stored`. `*settings` come in as a guess. */
    bool (*find_settings)(Source *content, Source *stored, PackedSettings *settings, bool *found,
                          Work *work, Error *error);
    /* In place of find_settings, for a coder that adds to `detail` where its prediction fails. */
    bool (*describe)(Source *content, Source *stored, PackedSettings *settings, Buffer *detail,
                     bool *found, Work *work, Error *error);
    /* Reads `content` forwards. Damaged settings or detail are an ERROR_FORMAT. */
    bool (*encode)(Source *content, PackedSettings settings, const Buffer *detail, Sink sink,
                   Work *work, Error *error);
    bool has_detail;
    bool holds_files; /* its content may be a container */
} SpanCoder;

extern const SpanCoder deflate_coder, idat_coder, lz4_coder;
extern const SpanCoder predicted_lz4_coder;
extern const SpanCoder lzma_coder, line_ends_coder;
extern const SpanCoder predicted_deflate_coder, predicted_idat_coder;

/* NULL for a tag that has none. That of TAG_STORED only encodes. */
const SpanCoder *span_coder_for(uint8_t tag);
/* The tag that a format writes for the compression that a Splitter names by `tag`. */
uint8_t span_tag_in(CompactFormat format, uint8_t tag);

/* As a SpanCoder's find_settings, for raw deflate in a zlib stream that starts with `header`, or
 * NULL. */
MUST_CHECK bool deflate_search(Source *content, Source *stored, const uint8_t *header,
                               PackedSettings *settings, bool *found, Work *work, Error *error);
/* The same as a SpanCoder's describe. */
MUST_CHECK bool deflate_describe(Source *content, Source *stored, const uint8_t *header,
                                 PackedSettings *settings, Buffer *detail, bool *found, Work *work,
                                 Error *error);

#define expansion_damaged(error) error_format(error, "damaged: a file's expansion is malformed")

#endif
