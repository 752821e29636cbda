#include "core/expand/span_coder.h"

static bool encode_stored(Source *content, PackedSettings settings, const Buffer *detail, Sink sink,
                          Work *work, Error *error)
{
    (void)settings;
    (void)detail;
    return source_copy(content, sink, work, error);
}

const SpanCoder *span_coder_for(uint8_t tag)
{
    static const SpanCoder stored_coder = {.encode = encode_stored, .holds_files = true};
    static const SpanCoder *const coders[TAG_COUNT] = {
        [TAG_STORED] = &stored_coder,
        [TAG_DEFLATE] = &deflate_coder,
        [TAG_IDAT] = &idat_coder,
        [TAG_LZ4] = &lz4_coder,
        [TAG_PREDICTED_DEFLATE] = &predicted_deflate_coder,
        [TAG_PREDICTED_IDAT] = &predicted_idat_coder,
        [TAG_PREDICTED_LZ4] = &predicted_lz4_coder,
        [TAG_LZMA] = &lzma_coder,
        [TAG_LINE_ENDS] = &line_ends_coder,
    };
    return tag < TAG_COUNT ? coders[tag] : NULL;
}

uint8_t span_tag_in(CompactFormat format, uint8_t tag)
{
    static const uint8_t successors[TAG_COUNT] = {
        [TAG_DEFLATE] = TAG_PREDICTED_DEFLATE,
        [TAG_IDAT] = TAG_PREDICTED_IDAT,
        [TAG_LZ4] = TAG_PREDICTED_LZ4,
    };
    return format == COMPACT_FORMAT_1 || !successors[tag] ? tag : successors[tag];
}
