#include "studio/inspect/byte_search.h"

#include <string.h>
#include <utf8proc.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/base/text.h"

#define CHUNK_BYTES MIB(1)

enum {
    UNIT_BYTES = 2,
    FIRST_PAIRED = 0x10000,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_BITS = 10
};

static bool parse_hex(const char *typed, Buffer *out)
{
    for (; *(typed += strspn(typed, " ")); typed += 2) {
        const int byte = text_hex_byte(typed);
        if (byte < 0)
            return false;
        buffer_append_byte(out, (uint8_t)byte);
    }
    return out->size > 0;
}

/* Leaves `out` empty if the text is not UTF-8. */
static void widen(const Buffer *text, Buffer *out)
{
    for (size_t at = 0; at < text->size;) {
        utf8proc_int32_t point = 0;
        const utf8proc_ssize_t size =
            utf8proc_iterate(text->bytes + at, (utf8proc_ssize_t)(text->size - at), &point);
        if (size <= 0) {
            buffer_free(out);
            return;
        }
        uint32_t unit = (uint32_t)point;
        if (unit >= FIRST_PAIRED) {
            binary_append_le(out, UNIT_BYTES,
                             HIGH_SURROGATE + ((unit - FIRST_PAIRED) >> SURROGATE_BITS));
            unit = LOW_SURROGATE + unit % (1U << SURROGATE_BITS);
        }
        binary_append_le(out, UNIT_BYTES, unit);
        at += (size_t)size;
    }
}

void byte_query_parse(ByteQuery *query, const char *typed)
{
    byte_query_free(query);
    if (parse_hex(typed, &query->plain))
        return;
    const size_t size = strlen(typed);
    const size_t quotes = size > 2 && typed[0] == '"' && typed[size - 1] == '"';
    buffer_truncate(&query->plain, 0);
    buffer_append(&query->plain, typed + quotes, size - 2 * quotes);
    widen(&query->plain, &query->wide);
}

void byte_query_free(ByteQuery *query)
{
    buffer_free(&query->plain);
    buffer_free(&query->wide);
}

typedef struct {
    ByteDiff *diff;
    const ByteQuery *query;
    Side side;
    bool forwards;
    uint64_t found; /* an offset */
} Search;

static uint64_t nearer(uint64_t left, uint64_t right, bool forwards)
{
    return forwards || left == NO_OFFSET || right == NO_OFFSET ? MIN(left, right)
                                                               : MAX(left, right);
}

/* Of the matches that start before `end`. `bytes` lie at `offset`. */
static void match(Search *search, const Buffer *needle, const Buffer *bytes, uint64_t offset,
                  uint64_t end)
{
    for (size_t at = 0; needle->size > 0 && at < bytes->size; at++) {
        const uint8_t *hit =
            memmem(bytes->bytes + at, bytes->size - at, needle->bytes, needle->size);
        if (!hit)
            return;
        at = (size_t)(hit - bytes->bytes);
        if (offset + at < end)
            search->found = nearer(search->found, offset + at, search->forwards);
        if (search->forwards)
            return;
    }
}

/* It reads no byte twice: the end of each chunk is kept, for a match that lies across two. */
static bool scan(Search *search, uint64_t begin, uint64_t end, Work *work, Error *error)
{
    const ByteQuery *query = search->query;
    const size_t overlap = MAX(query->plain.size, query->wide.size);
    const uint64_t stop = MIN(end + overlap, byte_diff_side_size(search->diff, search->side));
    Buffer bytes = {0};
    bool ok = true;
    for (uint64_t at = begin; ok && at < end && !(search->forwards && search->found != NO_OFFSET);
         at += CHUNK_BYTES) {
        const size_t size = (size_t)MIN(stop - at, CHUNK_BYTES + overlap);
        ok = byte_diff_read_side(search->diff, search->side, at + bytes.size, size - bytes.size,
                                 &bytes, work, error);
        match(search, &query->plain, &bytes, at, MIN(end, at + CHUNK_BYTES));
        match(search, &query->wide, &bytes, at, MIN(end, at + CHUNK_BYTES));
        if (bytes.size > CHUNK_BYTES)
            memmove(bytes.bytes, bytes.bytes + CHUNK_BYTES, bytes.size - CHUNK_BYTES);
        buffer_truncate(&bytes, bytes.size - MIN(bytes.size, CHUNK_BYTES));
    }
    buffer_free(&bytes);
    return ok;
}

static bool search_side(Search *search, uint64_t begin, uint64_t end, Work *work, Error *error)
{
    /* Each step back would start a compressed side over, so it gets a single pass. */
    if (search->forwards || search->diff->sides[search->side]->sequential)
        return scan(search, begin, end, work, error);
    for (; end > begin && search->found == NO_OFFSET; end -= MIN(end - begin, CHUNK_BYTES))
        if (!scan(search, end - MIN(end - begin, CHUNK_BYTES), end, work, error))
            return false;
    return true;
}

bool byte_search(ByteDiff *diff, const ByteQuery *query, uint64_t from, bool forwards,
                 uint64_t *found, Work *work, Error *error)
{
    *found = NO_OFFSET;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (!diff->sides[side])
            continue;
        /* The second side is searched only as far as the first one's match. */
        const uint64_t limit = *found != NO_OFFSET || forwards ? *found : 0;
        const uint64_t near = byte_diff_offset(diff, side, from);
        const uint64_t far = byte_diff_offset(diff, side, limit);
        Search search = {diff, query, side, forwards, NO_OFFSET};
        uint64_t position = NO_OFFSET;
        if (!search_side(&search, MIN(near, far), MAX(near, far), work, error) ||
            (search.found != NO_OFFSET &&
             !byte_diff_locate(diff, side, search.found, &position, work, error)))
            return false;
        *found = nearer(*found, position, forwards);
    }
    return true;
}
