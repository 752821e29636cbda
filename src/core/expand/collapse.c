/*
 * Turns an expansion back into its file. Nothing here decompresses, so the output is at most a
 * small multiple of the input. The nesting limit bounds the recursion.
 */
#include "core/expand/expand.h"

#include "core/expand/frame.h"
#include "core/expand/span_coder.h"
#include "core/expand/tee.h"
#include "core/io/buffered.h"
#include "core/io/codec.h"
#include "core/io/scratch.h"

// NOLINTBEGIN(misc-no-recursion)

enum {
    LONGEST_VARINT = 10
};

typedef struct {
    Source *stream;
    uint64_t at;
    PackedSettings settings; /* the last stated */
    unsigned depth;
    bool checked;    /* the file starts with TAG_CHECKED */
    Source *details; /* those after TAG_DETAILS, or NULL if each stands with its span */
    uint64_t details_at;
    Work *work;
} Reader;

/* Content or a span whose tag has been read. */
typedef struct {
    Reader *reader;
    uint8_t tag;
    Sums sums;
} Pending;

static bool take_region(Reader *reader, uint64_t size, uint64_t *start, Error *error)
{
    if (reader->at > reader->stream->size || size > reader->stream->size - reader->at)
        return expansion_damaged(error);
    *start = reader->at;
    reader->at += size;
    return true;
}

static bool take(Reader *reader, void *bytes, size_t size, Error *error)
{
    uint64_t start = 0;
    return take_region(reader, size, &start, error) &&
           source_read(reader->stream, start, bytes, size, error);
}

static bool take_varint(Reader *reader, uint64_t *value, Error *error)
{
    uint8_t bytes[LONGEST_VARINT];
    Cursor cursor = {.bytes = bytes};
    do {
        if (!take(reader, &bytes[cursor.size], 1, error))
            return false;
    } while (bytes[cursor.size++] & 0x80 && cursor.size < sizeof bytes);
    *value = cursor_varint(&cursor);
    return !cursor.overrun || expansion_damaged(error);
}

/* Takes a size and that many bytes, which go to `out` unless that is NULL. */
static bool take_sized(Reader *reader, uint64_t limit, Buffer *out, Error *error)
{
    uint64_t size = 0, start = 0;
    return take_varint(reader, &size, error) && (size <= limit || expansion_damaged(error)) &&
           take_region(reader, size, &start, error) &&
           (!out || source_append(reader->stream, start, size, out, error));
}

static const SpanCoder *coder_of(uint8_t tag)
{
    return span_coder_for(tag & (uint8_t)~TAG_NEW_SETTINGS);
}

static bool take_detail(Reader *reader, Buffer *detail, Error *error)
{
    if (!reader->details)
        return take_sized(reader, DETAIL_LIMIT_BYTES, detail, error);
    Reader apart = {.stream = reader->details, .at = reader->details_at};
    const bool ok = take_sized(&apart, CORRECTED_DETAIL_LIMIT_BYTES, detail, error);
    reader->details_at = apart.at;
    return ok;
}

/* Takes what follows the tag of an open span, up to and including its content's tag. */
static bool take_coding(Reader *reader, uint8_t *tag, Buffer *detail, Error *error)
{
    const SpanCoder *coder = coder_of(*tag);
    return (coder || expansion_damaged(error)) &&
           (!(*tag & TAG_NEW_SETTINGS) ||
            take(reader, &reader->settings, sizeof(PackedSettings), error)) &&
           (!coder->has_detail || take_detail(reader, detail, error)) &&
           take(reader, tag, 1, error);
}

static bool copy_sized(Reader *reader, Sink sink, Error *error)
{
    uint64_t size = 0, start = 0;
    return take_varint(reader, &size, error) && take_region(reader, size, &start, error) &&
           source_copy_range(reader->stream, start, size, sink, reader->work, error);
}

static bool write_details(void *context, Sink sink, Error *error)
{
    Reader *reader = context;
    uint64_t count = 0, size = 0, start = 0;
    Buffer written = {0};
    bool ok = take_varint(reader, &count, error);
    for (uint64_t i = 0; ok && i < count; i++) {
        ok = take_varint(reader, &size, error) && take_region(reader, size, &start, error);
        buffer_truncate(&written, 0);
        binary_append_varint(&written, size);
        ok = ok && sink_write(sink, written.bytes, written.size, error) &&
             source_copy_range(reader->stream, start, size, sink, NULL, error);
    }
    buffer_free(&written);
    return ok;
}

/* The caller releases the reader's details. */
static bool take_file_start(Reader *reader, uint8_t *tag, uint8_t *check, Error *error)
{
    if (!take(reader, tag, 1, error))
        return false;
    reader->checked = *tag == TAG_CHECKED;
    if (reader->checked &&
        !(take(reader, check, CHECK_BYTES, error) && take(reader, tag, 1, error)))
        return false;
    return *tag != TAG_DETAILS || (scratch_spool(reader->stream->name, write_details, reader,
                                                 &reader->details, reader->work, error) &&
                                   take(reader, tag, 1, error));
}

static bool take_span_count(Reader *reader, uint8_t tag, uint64_t *count, Error *error)
{
    if ((tag != TAG_FRAME && tag != TAG_FRAMELESS) || reader->depth == EXPANSION_NESTING)
        return expansion_damaged(error);
    return take_varint(reader, count, error) &&
           (tag == TAG_FRAMELESS || *count <= FRAME_LIMIT_SPANS >> reader->depth ||
            expansion_damaged(error));
}

static bool write_content(void *context, Sink sink, Error *error);

static bool take_plain(Reader *reader, Source **content, Error *error)
{
    uint64_t size = 0, start = 0;
    if (!take_varint(reader, &size, error) || !take_region(reader, size, &start, error))
        return false;
    *content = source_slice(reader->stream, start, size, reader->stream->name);
    return true;
}

static bool write_compressed(Pending *inner, const SpanCoder *coder, const Buffer *detail,
                             Sink content_copy, Sink sink, Error *error)
{
    Reader *reader = inner->reader;
    const PackedSettings settings = reader->settings;
    Source *content = NULL;
    if (inner->tag == TAG_PLAIN ? !take_plain(reader, &content, error)
                                : !scratch_spool(reader->stream->name, write_content, inner,
                                                 &content, reader->work, error))
        return false;
    Source *copied = tee_open(content, content_copy);
    const bool ok = coder->encode(copied, settings, detail, sink, reader->work, error);
    source_release(copied);
    source_release(content);
    return ok;
}

/* Writes an open span's stored bytes, and finds its sums. */
static bool write_open_span(void *context, Sink sink, Error *error)
{
    Pending *span = context;
    Pending inner = {.reader = span->reader, .tag = span->tag};
    Buffer detail = {0};
    CrcCounter stored, decoded;
    const Sink out = crc_start(&stored, sink),
               content_copy = crc_start(&decoded, sink_to_nowhere());
    const bool is_stored = span->tag == TAG_STORED;
    const bool ok = take_coding(span->reader, &inner.tag, &detail, error) &&
                    (is_stored ? write_content(&inner, out, error)
                               : write_compressed(&inner, coder_of(span->tag), &detail,
                                                  content_copy, out, error));
    const CrcCounter *content = is_stored ? &stored : &decoded;
    span->sums = (Sums){.crc = content->crc, .stored_size = stored.size, .size = content->size};
    buffer_free(&detail);
    return ok;
}

static bool write_gap(const Frame *frame, const Gap *gap, Sink sink, Error *error)
{
    return sink_write(sink, buffer_text(&frame->bytes) + gap->start, gap->end - gap->start, error);
}

static bool write_gap_and_span(Reader *reader, Frame *frame, const Gap *gap, Sink sink,
                               Error *error)
{
    Pending span = {.reader = reader};
    if (!take(reader, &span.tag, 1, error))
        return false;
    if (span.tag == TAG_PLAIN)
        return write_gap(frame, gap, sink, error) && write_content(&span, sink, error);
    Source *held = NULL;
    bool ok = frame_sums_come_first(gap)
                  ? scratch_spool(reader->stream->name, write_open_span, &span, &held, reader->work,
                                  error)
                  : write_gap(frame, gap, sink, error) && write_open_span(&span, sink, error);
    if (ok)
        frame_toggle_sums(frame, gap, span.sums);
    if (ok && held)
        ok = write_gap(frame, gap, sink, error) && source_copy(held, sink, NULL, error);
    source_release(held);
    return ok;
}

static bool fill_frame(Reader *reader, Frame *frame, Sink sink, Error *error)
{
    Gatherer gatherer = {.next = sink};
    const Sink out = gatherer_sink(&gatherer);
    if (frame->sized)
        frame_shift_offsets(frame, true);
    Gap rest = {.end = (uint32_t)frame->bytes.size};
    bool ok = true;
    for (size_t i = 0; ok && i < frame->gaps.count; i++) {
        const Gap *gap = &frame->gaps.items[i];
        if (!frame->sized)
            frame_add_offset(frame, gap, gatherer.size);
        ok = write_gap_and_span(reader, frame, gap, out, error);
        rest.start = gap->end;
    }
    return gatherer_finish(&gatherer, ok && write_gap(frame, &rest, out, error), error);
}

static bool write_framed(Reader *reader, uint64_t count, Sink sink, Error *error)
{
    Buffer bytes = {0};
    Frame frame = {0};
    bool ok = take_sized(reader, FRAME_LIMIT_BYTES >> reader->depth, &bytes, error) &&
              (frame_read(&bytes, count, &frame) || expansion_damaged(error));
    buffer_free(&bytes);
    reader->depth++;
    ok = ok && fill_frame(reader, &frame, sink, error);
    reader->depth--;
    frame_free(&frame);
    return ok;
}

static bool write_frameless(Reader *reader, uint64_t count, Sink sink, Error *error)
{
    Gatherer gatherer = {.next = sink};
    const Sink out = gatherer_sink(&gatherer);
    bool ok = true;
    reader->depth++;
    for (uint64_t i = 0; ok && i < count; i++) {
        Pending span = {.reader = reader};
        ok = copy_sized(reader, out, error) && take(reader, &span.tag, 1, error) &&
             write_open_span(&span, out, error);
    }
    reader->depth--;
    return gatherer_finish(&gatherer, ok && copy_sized(reader, out, error), error);
}

static bool write_content(void *context, Sink sink, Error *error)
{
    const Pending *content = context;
    Reader *reader = content->reader;
    uint64_t count = 0;
    if (content->tag == TAG_PLAIN)
        return copy_sized(reader, sink, error);
    return take_span_count(reader, content->tag, &count, error) &&
           (content->tag == TAG_FRAME ? write_framed(reader, count, sink, error)
                                      : write_frameless(reader, count, sink, error));
}

bool expand_collapse(Source *target, uint64_t *offset, Sink sink, Work *work, Error *error)
{
    Reader reader = {.stream = target, .at = *offset, .work = work};
    Pending file = {.reader = &reader};
    uint8_t check[CHECK_BYTES] = {0};
    CrcCounter counter;
    const Sink counted = crc_start(&counter, sink);
    const bool ok = take_file_start(&reader, &file.tag, check, error) &&
                    write_content(&file, reader.checked ? counted : sink, error);
    source_release(reader.details);
    if (!ok)
        return false;
    if (reader.checked && (uint16_t)counter.crc != binary_load_le(check, CHECK_BYTES))
        return error_format(error, "this machine compresses differently from the one that built "
                                   "the patch; it needs a patch built with --no-recompress");
    *offset = reader.at;
    return true;
}

static bool skip_content(Reader *reader, uint8_t tag, Error *error)
{
    if (tag == TAG_PLAIN)
        return take_sized(reader, UINT64_MAX, NULL, error);
    const bool framed = tag == TAG_FRAME;
    uint64_t count = 0;
    bool ok =
        take_span_count(reader, tag, &count, error) &&
        take_sized(reader, framed ? FRAME_LIMIT_BYTES >> reader->depth : UINT64_MAX, NULL, error);
    reader->depth++;
    for (uint64_t i = 0; ok && i < count; i++)
        ok = take(reader, &tag, 1, error) &&
             ((framed && tag == TAG_PLAIN) || take_coding(reader, &tag, NULL, error)) &&
             skip_content(reader, tag, error) &&
             (framed || take_sized(reader, UINT64_MAX, NULL, error));
    reader->depth--;
    return ok;
}

// NOLINTEND(misc-no-recursion)

bool expand_skip(Source *target, uint64_t *offset, Work *work, Error *error)
{
    Reader reader = {.stream = target, .at = *offset, .work = work};
    uint8_t tag = 0, check[CHECK_BYTES];
    const bool ok =
        take_file_start(&reader, &tag, check, error) && skip_content(&reader, tag, error);
    source_release(reader.details);
    if (ok)
        *offset = reader.at;
    return ok;
}
