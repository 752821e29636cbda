/* Ends blocks where Zip 3.0 and gzip 1.12 do. infozip.h says what this is derived from. */
#include "core/io/infozip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/io/allocators.h"
#include "core/io/deflate_block.h"
#include "core/io/matcher.h"

enum {
    FIRST_EARLY_ENDING_LEVEL = 3,
    EVERY_LEVEL = 0x3fe, /* bits 1 to 9 */
    PROGRESS_BYTES = 1 << 15,
    PROBE_BYTES = 4096,
    PROBE_MIN_BYTES = 512, /* what is smaller is left to zlib, which nearly always agrees */
};

/* Whether a block that began at `start` ends with `choice`, which it already holds. */
static bool block_ends(const DeflateBlock *block, uint64_t start, const MatchChoice *choice,
                       uint8_t level)
{
    return block->count == BLOCK_MAX_TOKENS ||
           (level >= FIRST_EARLY_ENDING_LEVEL &&
            deflate_block_is_ripe(block, (uint32_t)(choice->made_at - start)));
}

static bool write_blocks(Matcher *matcher, DeflateBlock *block, uint64_t size, uint8_t level,
                         bool is_trial, Sink sink, Work *work, Error *error)
{
    uint64_t start = 0, reported = 0;
    for (bool is_last = false; !is_last;) {
        MatchChoice choice;
        if (!matcher_next(matcher, &choice, error))
            return false;
        const uint64_t stop = choice.start + choice.size;
        is_last = choice.made_at == size;
        if (is_last || stop - reported >= PROGRESS_BYTES) {
            if (!work_advance(work, 0, is_trial ? 0 : stop - reported, error))
                return false;
            reported = stop;
        }
        if (choice.size > 0)
            deflate_block_add(block, choice.token);
        if (!is_last && !block_ends(block, start, &choice, level))
            continue;
        deflate_block_end(block, matcher_recall(matcher, start), (uint32_t)(stop - start), is_last);
        if (block->out.size > 0 && !sink_write(sink, block->out.bytes, block->out.size, error))
            return false;
        buffer_truncate(&block->out, 0);
        start = stop;
    }
    return true;
}

bool infozip_write(Source *content, DeflateSettings settings, bool is_trial, Sink sink, Work *work,
                   Error *error)
{
    Matcher *matcher = matcher_new(content, settings);
    DeflateBlock block = {.tokens = memory_resize(NULL, BLOCK_MAX_TOKENS, sizeof(DeflateToken))};
    const bool ok =
        write_blocks(matcher, &block, content->size, settings.level, is_trial, sink, work, error);
    buffer_free(&block.out);
    memory_free(block.tokens);
    matcher_free(matcher);
    return ok;
}

/* The start of a deflate stream, decoded only as far as it is asked about. */
typedef struct {
    z_stream stream;
    uint8_t input[2 * PROBE_BYTES];
    uint8_t plain[PROBE_BYTES];
    bool ends_token[PROBE_BYTES];
} Probe;

/* Whether the byte at `offset` is a literal or the last of a match. */
static bool probe_ends_token(Probe *probe, uint32_t offset)
{
    z_stream *stream = &probe->stream;
    while (stream->total_out <= offset) {
        const size_t next = stream->total_out;
        stream->next_out = &probe->plain[next];
        stream->avail_out = 1;
        if (inflate(stream, Z_NO_FLUSH) != Z_OK || stream->avail_out > 0)
            return false;
        probe->ends_token[next] = (uint16_t)inflateMark(stream) == 0;
    }
    return probe->ends_token[offset];
}

static bool probe_has_token(Probe *probe, uint32_t offset, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++)
        if (probe_ends_token(probe, offset + i) != (i + 1 == size))
            return false;
    return true;
}

/* Only tokens that the end of `start` cannot have changed are compared. */
static bool probe_level(Probe *probe, Source *start, uint8_t level, unsigned *levels, Error *error)
{
    Matcher *matcher =
        matcher_new(start, (DeflateSettings){.level = level, .flavour = FLAVOUR_INFO_ZIP});
    bool ok = true, agrees = true;
    while (agrees) {
        MatchChoice choice;
        ok = matcher_next(matcher, &choice, error);
        if (!ok || choice.made_at + MATCHER_MARGIN > start->size)
            break;
        agrees = probe_has_token(probe, (uint32_t)choice.start, choice.size);
    }
    matcher_free(matcher);
    *levels |= (unsigned)agrees << level;
    return ok;
}

/* A stored block shows no tokens, but one that is not the last has a few more bytes than tokens. */
static bool is_full_stored_block(const uint8_t *block)
{
    const unsigned size = block[1] | (unsigned)block[2] << 8;
    return block[0] == 0 && size >= BLOCK_MAX_TOKENS && size < BLOCK_MAX_TOKENS + PROBE_BYTES;
}

bool infozip_likely_levels(Source *content, Source *compressed, unsigned *levels, Error *error)
{
    *levels = 0;
    if (content->size < PROBE_MIN_BYTES)
        return true;
    Probe probe = {.stream = {ZLIB_ALLOCATOR}};
    probe.stream.avail_in = (uInt)MIN(compressed->size, sizeof probe.input);
    probe.stream.next_in = probe.input;
    uint8_t start[PROBE_BYTES];
    const uint32_t size = (uint32_t)MIN(content->size, sizeof start);
    if (!source_read(compressed, 0, probe.input, probe.stream.avail_in, error) ||
        !source_read(content, 0, start, size, error))
        return false;
    if (inflateInit2(&probe.stream, -MAX_WBITS) != Z_OK)
        return error_set(error, "%s: cannot start zlib", content->name);
    bool ok = true;
    if ((probe.input[0] >> 1 & 3) != 0) {
        Source *copy = source_from_copy(start, size, content->name);
        for (uint8_t level = 1; ok && level <= 9; level++)
            ok = probe_level(&probe, copy, level, levels, error);
        source_release(copy);
    } else if (is_full_stored_block(probe.input)) {
        *levels = EVERY_LEVEL;
    }
    inflateEnd(&probe.stream);
    return ok;
}
