/*
 * Unreal's pak, versions 8 to 11: the members, each behind its record, then an index and a footer.
 * The index is hashed and may be signed, so a pak is only read.
 */
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/base/text.h"
#include "core/io/buffered.h"
#include "studio/formats/formats.h"
#include "studio/formats/unreal_index.h"

enum {
    ZLIB_HEADER_BYTES = 2,
    ZLIB_TRAILER_BYTES = 4,
    RECORD_END_BYTES = 5, /* after the blocks' ranges: the flags, and a block's size */
};

typedef struct {
    Package *package;
    PackageBudget *budget;
    const UnrealFooter *footer;
    Source *window;
    Work *work;
} Listing;

static const char *start_blocks(void *stream, const Stored *stored)
{
    (void)stored;
    return inflateInit(stream) == Z_OK ? NULL : "cannot start zlib";
}

/* Each block is a zlib stream of its own. */
static const char *step_blocks(void *state, Flow *flow)
{
    z_stream *stream = state;
    if (stream->total_in == 0 && flow->in_size == 0 && flow->in_is_last) {
        flow->ended = true;
        return NULL;
    }
    stream->next_in = flow->in;
    stream->avail_in = (uInt)flow->in_size;
    stream->next_out = flow->out;
    stream->avail_out = (uInt)flow->out_size;
    const int status = inflate(stream, Z_NO_FLUSH);
    flow_advance(flow, stream->avail_in, stream->avail_out);
    return (status == Z_STREAM_END ? inflateReset(stream) : status) == Z_OK ? NULL : UNDECODABLE;
}

static void stop_blocks(void *stream)
{
    inflateEnd(stream);
}

static const Decompressor block_decoder = {sizeof(z_stream), start_blocks, step_blocks,
                                           stop_blocks};

static bool recognise(Source *source, const PackageReading *reading,
                      const uint8_t peek[FORMAT_PEEK_BYTES], bool *recognised, Error *error)
{
    (void)reading;
    UnrealFooter footer;
    /* A pak starts with a record, whose own offset is 0. That spares most files a second read. */
    *recognised = false;
    return source->sequential || binary_load_le(peek, 8) != 0 ||
           unreal_footer_find(source, &footer, recognised, error);
}

static bool damaged(const char *name, Error *error)
{
    return error_format(error, "damaged: the record of \"%s\" is not understood", name);
}

static bool check_method(const UnrealFooter *footer, uint32_t method, const char *name,
                         Error *error)
{
    if (method > footer->method_count)
        return damaged(name, error);
    const char *called = footer->methods[method - 1];
    return (text_starts_with(called, "zlib") && strlen(called) == strlen("zlib")) ||
           error_format(error, "\"%s\" is compressed with %s, which is not supported", name,
                        called);
}

/* They count from the record, and must follow it and each other without a gap. */
static bool check_blocks(const Listing *listing, const UnrealRecord *record, uint64_t start,
                         const char *name, Error *error)
{
    uint64_t next = record->size;
    for (uint32_t i = 0; i < record->block_count; i++) {
        uint8_t range[UNREAL_BLOCK_RANGE_BYTES];
        if (!source_read(listing->window, start + record->blocks_at + (uint64_t)i * sizeof range,
                         range, sizeof range, error))
            return false;
        if (binary_load_le(range, 8) != next)
            return damaged(name, error);
        next = binary_load_le(range + 8, 8);
    }
    return next - record->size == record->stored_size || damaged(name, error);
}

static bool add_member(void *context, const char *name, uint64_t start, Error *error)
{
    const Listing *listing = context;
    UnrealRecord record;
    if (!unreal_record_read(listing->window, listing->footer, start, &record, error))
        return false;
    if (record.flags & UNREAL_ENCRYPTED)
        return error_format(error, "\"%s\" is encrypted", name);
    if (record.method != 0 && (!check_method(listing->footer, record.method, name, error) ||
                               !check_blocks(listing, &record, start, name, error)))
        return false;
    Member member = {
        .name = name,
        .stored = {.offset = start + record.size,
                   .stored_size = record.stored_size,
                   .size = record.content_size},
        .start = start,
        .kind = MEMBER_FILE,
        .mode_unknown = true,
    };
    if (record.method != 0) {
        member.stored.codec = CODEC_SUPPLIED;
        member.stored.decoder = &block_decoder;
    }
    return package_add(listing->package, member, strlen(name), listing->budget, error) &&
           work_advance(listing->work, 0, 0, error);
}

static bool read_directory(Package *package, PackageBudget *budget, Work *work, Error *error)
{
    UnrealFooter footer;
    Listing listing = {package, budget, &footer, window_open(package->source), work};
    const bool ok = unreal_footer_read(package->source, &footer, error) &&
                    unreal_index_visit(package->source, package->reading, &footer,
                                       (UnrealVisitor){add_member, &listing}, error);
    source_release(listing.window);
    return ok;
}

static bool visit_name(void *context, const char *name, uint64_t start, Error *error)
{
    (void)start;
    const NameVisitor *visitor = context;
    return visitor->visit(visitor->context, name, strlen(name), error);
}

static bool list_names(Source *source, const PackageReading *reading, NameVisitor visitor,
                       Error *error)
{
    UnrealFooter footer;
    return unreal_footer_read(source, &footer, error) &&
           unreal_index_visit(source, reading, &footer, (UnrealVisitor){visit_name, &visitor},
                              error);
}

/* check_blocks has seen the ranges, of which there is one for each block's size of content. */
static bool list_blocks(Source *pak, const Member *member, BlockVisitor visitor, Error *error)
{
    const Stored *stored = &member->stored;
    uint8_t field[4], range[UNREAL_BLOCK_RANGE_BYTES];
    if (!source_read(pak, stored->offset - sizeof field, field, sizeof field, error))
        return false;
    const uint64_t block_size = binary_load_le(field, sizeof field);
    const uint64_t count = block_size > 0 ? (stored->size + block_size - 1) / block_size : 0;
    const uint64_t ranges_end = stored->offset - RECORD_END_BYTES;
    if (count > (ranges_end - member->start) / sizeof range)
        return true;
    for (uint64_t i = 0; i < count; i++) {
        if (!source_read(pak, ranges_end - (count - i) * sizeof range, range, sizeof range, error))
            return false;
        const uint64_t start = member->start + binary_load_le(range, 8) + ZLIB_HEADER_BYTES;
        const uint64_t end = member->start + binary_load_le(range + 8, 8) - ZLIB_TRAILER_BYTES;
        if (start > stored->offset && start < end && end < stored->offset + stored->stored_size)
            visitor.visit(visitor.context,
                          &(Stored){.offset = start,
                                    .stored_size = end - start,
                                    .size = MIN(block_size, stored->size - i * block_size)});
    }
    return true;
}

const PackageFormat unreal_format = {
    .name = "Unreal pak",
    .recognise = recognise,
    .read_directory = read_directory,
    .list_names = list_names,
    .list_blocks = list_blocks,
    .linked_members = true,
};
