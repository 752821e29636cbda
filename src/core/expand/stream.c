/* Lays an outline out as a stream: a list of pieces, which are read where they lie. */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/expand/outline.h"

/* Some glue, then a region. The next piece tells where each ends, which keeps this small. */
typedef struct {
    uint64_t start;  /* in the stream */
    uint64_t offset; /* of the region */
    uint32_t file;   /* likewise */
    uint32_t glue_start;
} Piece;

typedef struct {
    RegionStore *store;
    ARRAY(Piece) pieces; /* only the last is empty */
    Buffer glue;         /* tags and sizes, which are kept in memory */
    ARRAY(uint64_t) file_starts;
    size_t glue_placed; /* how much of it is in pieces */
    uint64_t size;
} Stream;

typedef ARRAY(Region) Regions;

typedef struct {
    const Outline *outline;
    Stream *stream;
    PackedSettings settings; /* the last stated in this file */
} Placing;

/* Adds the glue that was written since the last call, and then `region`. */
static void place(Stream *stream, Region region)
{
    array_push(&stream->pieces,
               (Piece){stream->size, region.offset, region.file, (uint32_t)stream->glue_placed});
    stream->size += stream->glue.size - stream->glue_placed + region.size;
    stream->glue_placed = stream->glue.size;
}

static void place_with_size(Stream *stream, Region region)
{
    binary_append_varint(&stream->glue, region.size);
    place(stream, region);
}

static const Part *span_of(const Outline *outline, const Part *part, size_t index)
{
    return &outline->parts.items[part->first_span + index];
}

/* Rewrites a stored frame without the sums of its open spans. */
static bool take_out_sums(const Outline *outline, const Part *part, Error *error)
{
    Buffer bytes = {0};
    Frame frame = {0};
    buffer_extend(&bytes, part->frame.size);
    bool ok = region_store_read(outline->store, part->frame, bytes.bytes, error) &&
              (frame_read(&bytes, part->span_count, &frame) || expansion_damaged(error));
    buffer_free(&bytes);
    for (size_t i = 0; ok && i < part->span_count; i++)
        if (span_of(outline, part, i)->open)
            frame_toggle_sums(&frame, &frame.gaps.items[i], span_of(outline, part, i)->sums);
    const size_t table_size = part->frame.size - frame.bytes.size;
    const Region after_table = {
        .offset = part->frame.offset + table_size, .size = frame.bytes.size, .file = IN_SCRATCH};
    RegionWriter writer = {outline->store, after_table};
    ok = ok && sink_write(region_sink(&writer), frame.bytes.bytes, frame.bytes.size, error);
    frame_free(&frame);
    return ok;
}

static void place_coding(Placing *placing, const Part *span)
{
    Buffer *glue = &placing->stream->glue;
    const bool is_new =
        span->tag != TAG_STORED &&
        memcmp(span->settings.bytes, placing->settings.bytes, sizeof(PackedSettings)) != 0;
    buffer_append_byte(glue, (uint8_t)(span->tag | (is_new ? TAG_NEW_SETTINGS : 0)));
    if (is_new) {
        buffer_append(glue, span->settings.bytes, sizeof(PackedSettings));
        placing->settings = span->settings;
    }
    if (span_coder_for(span->tag)->has_detail && placing->outline->format == COMPACT_FORMAT_1)
        place_with_size(placing->stream, span->detail);
}

/* The recursion is as deep as the outline, which the nesting limit bounds. */
// NOLINTBEGIN(misc-no-recursion)

static bool place_content(Placing *placing, const Part *part, Error *error);

static Region part_of(Region whole, uint64_t start, uint64_t end)
{
    return (Region){.offset = whole.offset + start, .size = end - start, .file = whole.file};
}

static bool place_frameless(Placing *placing, const Part *part, Error *error)
{
    size_t count = 0;
    for (size_t i = 0; i < part->span_count; i++)
        count += span_of(placing->outline, part, i)->open;
    buffer_append_byte(&placing->stream->glue, TAG_FRAMELESS);
    binary_append_varint(&placing->stream->glue, count);
    uint64_t gap = 0;
    for (size_t i = 0; i < part->span_count; i++) {
        const Part *span = span_of(placing->outline, part, i);
        if (!span->open)
            continue;
        place_with_size(placing->stream, part_of(part->bytes, gap, span->offset));
        place_coding(placing, span);
        if (!place_content(placing, span, error))
            return false;
        gap = span->offset + span->sums.stored_size;
    }
    place_with_size(placing->stream, part_of(part->bytes, gap, part->bytes.size));
    return true;
}

static bool place_content(Placing *placing, const Part *part, Error *error)
{
    const Outline *outline = placing->outline;
    Stream *stream = placing->stream;
    if (part->span_count == 0 || (part->span_count == 1 && !span_of(outline, part, 0)->open)) {
        buffer_append_byte(&stream->glue, TAG_PLAIN);
        place_with_size(stream, part->bytes);
        return true;
    }
    if (part->frameless)
        return place_frameless(placing, part, error);
    buffer_append_byte(&stream->glue, TAG_FRAME);
    binary_append_varint(&stream->glue, part->span_count);
    place_with_size(stream, part->frame);
    bool ok = take_out_sums(outline, part, error);
    for (size_t i = 0; ok && i < part->span_count; i++) {
        const Part *span = span_of(outline, part, i);
        if (span->open)
            place_coding(placing, span);
        ok = place_content(placing, span, error);
    }
    return ok;
}

static void list_details(const Outline *outline, const Part *part, Regions *details)
{
    for (size_t i = 0; i < part->span_count; i++) {
        const Part *span = span_of(outline, part, i);
        if (span->open && span_coder_for(span->tag)->has_detail)
            array_push(details, span->detail);
        list_details(outline, span, details);
    }
}

// NOLINTEND(misc-no-recursion)

/* Side by side, details compress well, and break no match in the content. */
static void place_details(const Placing *placing, const Part *file)
{
    Regions details = {0};
    list_details(placing->outline, file, &details);
    if (details.count > 0) {
        buffer_append_byte(&placing->stream->glue, TAG_DETAILS);
        binary_append_varint(&placing->stream->glue, details.count);
    }
    for (size_t i = 0; i < details.count; i++)
        place_with_size(placing->stream, details.items[i]);
    array_free(&details);
}

/* What a library compresses may differ from one machine to the next. */
static bool needs_check(const Part *span)
{
    return span->open &&
           (span->tag == TAG_DEFLATE || span->tag == TAG_IDAT || span->tag == TAG_LZ4);
}

static bool place_check(const Placing *placing, const Part *file, Work *work, Error *error)
{
    uint32_t crc = 0;
    const bool ok = region_store_crc(placing->outline->store, file->bytes, &crc, work, error);
    buffer_append_byte(&placing->stream->glue, TAG_CHECKED);
    binary_append_le(&placing->stream->glue, CHECK_BYTES, crc);
    return ok;
}

static bool place_files(const Outline *outline, Stream *stream, Work *work, Error *error)
{
    bool *recompressed = memory_zeroed(outline->file_count, sizeof *recompressed);
    for (size_t i = outline->file_count; outline->is_target && i < outline->parts.count; i++) {
        const Part *span = &outline->parts.items[i];
        recompressed[span->file] |= needs_check(span);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < outline->file_count; i++) {
        array_push(&stream->file_starts, stream->size);
        Placing placing = {.outline = outline, .stream = stream};
        const Part *file = &outline->parts.items[i];
        if (file->absent) {
            place(stream, file->bytes);
            continue;
        }
        ok = !recompressed[i] || place_check(&placing, file, work, error);
        if (outline->format != COMPACT_FORMAT_1)
            place_details(&placing, file);
        ok = ok && place_content(&placing, file, error);
    }
    memory_free(recompressed);
    return ok;
}

static const Piece *piece_at(const Stream *stream, uint64_t offset)
{
    size_t low = 0, high = stream->pieces.count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (stream->pieces.items[middle].start <= offset)
            low = middle;
        else
            high = middle;
    }
    return &stream->pieces.items[low];
}

static bool read_stream(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    const Stream *stream = source->state;
    uint8_t *out = bytes;
    for (const Piece *piece = piece_at(stream, offset); size > 0;
         piece += offset == piece[1].start) {
        const uint64_t within = offset - piece->start,
                       glue_size = piece[1].glue_start - piece->glue_start;
        const uint64_t end = within < glue_size ? piece->start + glue_size : piece[1].start;
        const Region part = {.offset = piece->offset + within - glue_size,
                             .size = MIN(size, end - offset),
                             .file = piece->file};
        if (within < glue_size)
            memcpy(out, stream->glue.bytes + piece->glue_start + within, part.size);
        else if (!region_store_read(stream->store, part, out, error))
            return false;
        out += part.size;
        offset += part.size;
        size -= part.size;
    }
    return true;
}

static void free_stream(void *state)
{
    Stream *stream = state;
    region_store_free(stream->store);
    array_free(&stream->pieces);
    array_free(&stream->file_starts);
    buffer_free(&stream->glue);
    memory_free(stream);
}

bool outline_to_stream(Outline *outline, Source **source, Work *work, Error *error)
{
    static const SourceType type = {read_stream, free_stream};
    Stream *stream = memory_zeroed(1, sizeof *stream);
    if (!place_files(outline, stream, work, error)) {
        free_stream(stream);
        return false;
    }
    place(stream, (Region){0});
    stream->store = outline->store;
    outline->store = NULL;
    *source =
        source_new(&type, stream, stream->size, outline->is_target ? "new files" : "old files");
    return true;
}

uint64_t expand_file_start(const Source *source, size_t file)
{
    const Stream *stream = source->state;
    return file < stream->file_starts.count ? stream->file_starts.items[file] : stream->size;
}
