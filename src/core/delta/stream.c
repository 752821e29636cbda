#include "core/delta/stream.h"

#include <lzma.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/base/scope.h"

/* The values are part of the format. */
typedef enum {
    PACKING_STORED,
    PACKING_LZMA,
    PACKING_ZSTD,
} Packing;

/* Past this, LZMA would unpack more slowly than a disk writes. */
#define LZMA_MOST_BYTES MIB(6)
/* A stream is halved from this size on. The second half sees so much of the first. */
#define HALVED_LEAST_BYTES MIB(2)
#define HALF_HISTORY_BYTES KIB(256)

enum {
    PACKING_BITS = 2, /* the low ones of a stream's first number; the rest is its plain size */
    LZMA_LEVEL = 6,
    ZSTD_PROBE_LEVEL = 1,
    ZSTD_LARGE_LEVEL = 12,
};

static void set_filters(lzma_filter filters[2], lzma_options_lzma *options, size_t plain_size)
{
    lzma_lzma_preset(options, LZMA_LEVEL);
    options->dict_size = (uint32_t)MIN(MAX(plain_size, LZMA_DICT_SIZE_MIN), LZMA_MOST_BYTES);
    options->pb = 0;
    filters[0] = (lzma_filter){LZMA_FILTER_LZMA2, options};
    filters[1] = (lzma_filter){LZMA_VLI_UNKNOWN, NULL};
}

/* Lack of memory is no damage, and may not change a patch. */
static bool lzma_succeeded(lzma_ret status)
{
    if (status == LZMA_MEM_ERROR)
        scope_out_of_memory();
    return status == LZMA_OK;
}

static bool zstd_succeeded(size_t result)
{
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        scope_out_of_memory();
    return !ZSTD_isError(result);
}

/* Both give the packed size, or SIZE_MAX if that would not be less than the plain one. */
static size_t pack_lzma(const Buffer *plain, uint8_t *packed)
{
    lzma_filter filters[2];
    lzma_options_lzma options;
    size_t size = 0;
    set_filters(filters, &options, plain->size);
    const lzma_ret status = lzma_raw_buffer_encode(filters, NULL, plain->bytes, plain->size, packed,
                                                   &size, plain->size - 1);
    return lzma_succeeded(status) ? size : SIZE_MAX;
}

static size_t pack_zstd(const Buffer *plain, int level, uint8_t *packed)
{
    const size_t size = ZSTD_compress(packed, plain->size - 1, plain->bytes, plain->size, level);
    return zstd_succeeded(size) ? size : SIZE_MAX;
}

size_t stream_estimate(const Buffer *plain)
{
    uint8_t *packed = memory_alloc(plain->size);
    const size_t size = plain->size > 1 ? pack_zstd(plain, ZSTD_PROBE_LEVEL, packed) : SIZE_MAX;
    memory_free(packed);
    return MIN(size, plain->size);
}

/* `size` is SIZE_MAX if packing saved nothing. */
static void append_stream(const Buffer *plain, Packing packing, const uint8_t *packed, size_t size,
                          Buffer *out)
{
    binary_append_varint(out, plain->size << PACKING_BITS |
                                  (size == SIZE_MAX ? PACKING_STORED : packing));
    if (size == SIZE_MAX) {
        buffer_append(out, plain->bytes, plain->size);
    } else {
        binary_append_varint(out, size);
        buffer_append(out, packed, size);
    }
}

void stream_pack(const Buffer *plain, Buffer *out)
{
    uint8_t *packed = memory_alloc(plain->size);
    const Packing packing = plain->size > LZMA_MOST_BYTES ? PACKING_ZSTD : PACKING_LZMA;
    size_t size = SIZE_MAX;
    if (packing == PACKING_LZMA && plain->size > 1)
        size = pack_lzma(plain, packed);
    else if (packing == PACKING_ZSTD && pack_zstd(plain, ZSTD_PROBE_LEVEL, packed) != SIZE_MAX)
        size = pack_zstd(plain, ZSTD_LARGE_LEVEL, packed);
    append_stream(plain, packing, packed, size, out);
    memory_free(packed);
}

typedef struct {
    const Buffer *plain;
    uint8_t *packed[2]; /* each has room for its half */
    size_t sizes[2];
} Halves;

/* Given a history, LZMA2 does not reset its dictionary, so the two halves read as one stream. */
static bool pack_half(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread, (void)error;
    Halves *halves = context;
    const size_t middle = halves->plain->size / 2;
    const uint8_t *start = halves->plain->bytes + index * middle;
    const size_t size = index == 0 ? middle : halves->plain->size - middle;
    lzma_filter filters[2];
    lzma_options_lzma options;
    set_filters(filters, &options, size);
    options.preset_dict = index == 0 ? NULL : start - HALF_HISTORY_BYTES;
    options.preset_dict_size = index == 0 ? 0 : HALF_HISTORY_BYTES;
    const lzma_ret status =
        lzma_raw_buffer_encode(filters, NULL, start, size, halves->packed[index],
                               &halves->sizes[index], lzma_block_buffer_bound(size));
    if (!lzma_succeeded(status))
        halves->sizes[index] = halves->plain->size;
    return true;
}

bool stream_is_worth_halving(const Buffer *plain)
{
    return plain->size >= HALVED_LEAST_BYTES && plain->size <= LZMA_MOST_BYTES;
}

bool stream_pack_in_halves(const Buffer *plain, Buffer *out, Work *work, Error *error)
{
    const size_t room = lzma_block_buffer_bound(plain->size / 2 + 1);
    uint8_t *packed = memory_alloc(2 * room);
    Halves halves = {.plain = plain, .packed = {packed, packed + room}};
    const bool ok = work_each(work, 2, pack_half, &halves, error);
    const size_t first = halves.sizes[0] - 1; /* without the byte that ends a stream */
    const bool is_smaller = ok && first + halves.sizes[1] < plain->size;
    if (is_smaller)
        memmove(packed + first, halves.packed[1], halves.sizes[1]);
    append_stream(plain, PACKING_LZMA, packed, is_smaller ? first + halves.sizes[1] : SIZE_MAX,
                  out);
    memory_free(packed);
    return ok;
}

bool stream_unpack(Cursor *cursor, size_t limit, Buffer *plain)
{
    const uint64_t header = cursor_varint(cursor), size = header >> PACKING_BITS;
    const uint64_t packing = header % (1 << PACKING_BITS);
    const uint64_t packed_size = packing == PACKING_STORED ? size : cursor_varint(cursor);
    const uint8_t *packed = cursor_bytes(cursor, packed_size);
    if (!packed || size > limit)
        return false;
    uint8_t *bytes = buffer_extend(plain, size);
    if (packing == PACKING_STORED) {
        memcpy(bytes, packed, size);
        return true;
    }
    if (packing == PACKING_ZSTD) {
        const size_t made = ZSTD_decompress(bytes, size, packed, packed_size);
        return zstd_succeeded(made) && made == size;
    }
    lzma_filter filters[2];
    lzma_options_lzma options;
    size_t used = 0, made = 0;
    set_filters(filters, &options, size);
    return packing == PACKING_LZMA &&
           lzma_succeeded(lzma_raw_buffer_decode(filters, NULL, packed, &used, packed_size, bytes,
                                                 &made, size)) &&
           used == packed_size && made == size;
}
