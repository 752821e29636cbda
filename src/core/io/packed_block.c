#include "core/io/packed_block.h"

#include <lzma.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/io/allocators.h"

enum {
    LZMA_PROPERTY_BYTES = 5,
    LZMA_SIZE_BYTES = 8,
    CHUNK_BYTES = 32768,
};

bool packed_block_refuse(uint64_t offset, Error *error)
{
    return error_format(error, "damaged or encrypted: the block at byte %ju does not decode",
                        (uintmax_t)offset);
}

bool packed_block_check_memory(unsigned most_mib, uint64_t size, Error *error)
{
    return size <= MIB(most_mib) ||
           error_format(error, "a block needs more memory than the limit of %u MiB", most_mib);
}

static bool start_lzma(Source *file, const LzmaBlock *block, lzma_stream *stream, Error *error)
{
    uint8_t properties[LZMA_PROPERTY_BYTES];
    lzma_filter filters[] = {{.id = LZMA_FILTER_LZMA1}, {.id = LZMA_VLI_UNKNOWN}};
    if (!source_read(file, block->offset, properties, sizeof properties, error))
        return false;
    if (lzma_properties_decode(filters, stream->allocator, properties, sizeof properties) !=
        LZMA_OK)
        return packed_block_refuse(block->offset, error);
    lzma_options_lzma *options = filters[0].options;
    options->dict_size = MIN(options->dict_size, MAX(block->plain_size, LZMA_DICT_SIZE_MIN));
    const bool ok =
        packed_block_check_memory(block->most_mib, options->dict_size, error) &&
        (lzma_raw_decoder(stream, filters) == LZMA_OK || packed_block_refuse(block->offset, error));
    memory_free(options);
    return ok;
}

/* Only some streams have an end marker, so decoding stops at the plain size. */
bool packed_block_decode_lzma(Source *file, const LzmaBlock *block, Sink sink, Work *work,
                              Error *error)
{
    uint64_t at = block->offset + LZMA_PROPERTY_BYTES + (block->states_size ? LZMA_SIZE_BYTES : 0);
    const uint64_t end = block->offset + block->stored_size;
    if (at > end)
        return packed_block_refuse(block->offset, error);
    uint8_t in[CHUNK_BYTES], out[CHUNK_BYTES];
    static const lzma_allocator allocator = {LZMA_ALLOCATOR};
    lzma_stream stream = {.allocator = &allocator};
    bool ok = start_lzma(file, block, &stream, error);
    while (ok && stream.total_out < block->plain_size) {
        if (stream.avail_in == 0 && at < end) {
            stream.next_in = in;
            stream.avail_in = MIN(end - at, sizeof in);
            ok = source_read(file, at, in, stream.avail_in, error);
            at += stream.avail_in;
        }
        stream.next_out = out;
        stream.avail_out = MIN(block->plain_size - stream.total_out, sizeof out);
        if (ok && lzma_code(&stream, LZMA_RUN) != LZMA_OK && stream.total_out < block->plain_size)
            ok = packed_block_refuse(block->offset, error);
        const size_t made = (size_t)(stream.next_out - out);
        ok = ok && sink_write(sink, out, made, error) && work_advance(work, 0, made, error);
    }
    lzma_end(&stream);
    return ok;
}
