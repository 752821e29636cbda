#include "core/expand/lz4_sequences.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"

static void write_count(int32_t count, Buffer *block)
{
    if (count < LZ4_NIBBLE_MOST)
        return;
    for (count -= LZ4_NIBBLE_MOST; count >= UINT8_MAX; count -= UINT8_MAX)
        buffer_append_byte(block, UINT8_MAX);
    buffer_append_byte(block, (uint8_t)count);
}

static void write_literals(const char *literals, int32_t count, int32_t extra_length, Buffer *block)
{
    buffer_append_byte(
        block, (uint8_t)(MIN(count, LZ4_NIBBLE_MOST) << 4 | MIN(extra_length, LZ4_NIBBLE_MOST)));
    write_count(count, block);
    buffer_append(block, literals, (size_t)count);
}

void lz4_sequences_write(const Buffer *plain, const Lz4Matches *matches, Buffer *block)
{
    const char *bytes = buffer_text(plain);
    int32_t at = 0;
    for (size_t i = 0; i < matches->count; i++) {
        const Lz4Match match = matches->items[i];
        const uint8_t distance[] = {(uint8_t)match.distance, (uint8_t)(match.distance >> 8)};
        write_literals(bytes + at, match.start - at, match.length - LZ4_SHORTEST, block);
        buffer_append(block, distance, sizeof distance);
        write_count(match.length - LZ4_SHORTEST, block);
        at = lz4_match_end(match);
    }
    write_literals(bytes + at, (int32_t)plain->size - at, 0, block);
}

static size_t read_count(Cursor *in, unsigned nibble)
{
    size_t count = nibble;
    for (bool more = nibble == LZ4_NIBBLE_MOST; more && in->at < in->size; in->at++) {
        count += in->bytes[in->at];
        more = in->bytes[in->at] == UINT8_MAX && count <= LZ4_LARGEST_BLOCK;
    }
    return count;
}

static bool read_matches(const Buffer *plain, Cursor in, Lz4Matches *matches)
{
    for (size_t at = 0; in.at < in.size;) {
        const unsigned token = in.bytes[in.at++];
        const size_t literals = read_count(&in, token >> 4);
        if (literals + 2 > in.size - in.at)
            return true;
        in.at += literals + 2;
        at += literals;
        const size_t distance = (size_t)binary_load_le(in.bytes + in.at - 2, 2);
        const size_t length = read_count(&in, token & LZ4_NIBBLE_MOST) + LZ4_SHORTEST;
        if (distance == 0 || distance > at || at + length > plain->size ||
            memcmp(plain->bytes + at, plain->bytes + at - distance, length) != 0)
            return false;
        array_push(matches, (Lz4Match){(int32_t)at, (int32_t)length, (int32_t)distance});
        at += length;
    }
    return false;
}

bool lz4_sequences_read(const Buffer *plain, const Buffer *block, Lz4Matches *matches)
{
    if (!read_matches(plain, (Cursor){.bytes = block->bytes, .size = block->size}, matches))
        return false;
    Buffer again = {0};
    lz4_sequences_write(plain, matches, &again);
    const bool same =
        again.size == block->size && memcmp(again.bytes, block->bytes, again.size) == 0;
    buffer_free(&again);
    return same;
}
