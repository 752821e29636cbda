/* A PNG's one span is its run of IDAT chunks. */
#include <string.h>

#include "core/io/buffered.h"
#include "core/split/splitters.h"

enum {
    SIGNATURE_BYTES = 8,
    CHUNK_HEAD_BYTES = 8, /* length and type */
    CHUNK_EXTRA_BYTES = 12,
    IHDR_BYTES = 13,
    LARGEST_SIDE = 1 << 24,
};

static uint64_t rows_size(uint64_t width, uint64_t height, uint64_t pixel_bits)
{
    return width > 0 ? height * (1 + (width * pixel_bits + 7) / 8) : 0;
}

/* 0 if the header makes no sense. */
static uint64_t content_size(const uint8_t header[IHDR_BYTES])
{
    static const uint8_t channels[] = {1, 0, 3, 1, 2, 0, 4}; /* by colour type */
    static const struct {
        uint8_t left, top, across, down;
    } passes[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                  {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    const uint64_t width = binary_load_be(header, 4), height = binary_load_be(header + 4, 4);
    const uint8_t depth = header[8], colour = header[9], interlaced = header[12];
    if (width > LARGEST_SIDE || height > LARGEST_SIDE || colour >= COUNT_OF(channels))
        return 0;
    const uint64_t bits = (uint64_t)depth * channels[colour];
    if (!interlaced)
        return rows_size(width, height, bits);
    uint64_t size = 0;
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        size += rows_size((width + passes[i].across - 1 - passes[i].left) / passes[i].across,
                          (height + passes[i].down - 1 - passes[i].top) / passes[i].down, bits);
    return size;
}

static bool find_idat_run(Source *file, SplitSpan *span, Error *error)
{
    for (uint64_t at = SIGNATURE_BYTES;;) {
        uint8_t head[CHUNK_HEAD_BYTES];
        if (!source_read(file, at, head, sizeof head, error))
            return false;
        const uint64_t size = binary_load_be(head, 4) + CHUNK_EXTRA_BYTES;
        if (memcmp(head + 4, "IDAT", 4) == 0)
            span->stored_size += size;
        else if (span->stored_size > 0)
            return true;
        at += size;
        span->offset = at - span->stored_size;
    }
}

bool png_split(Source *file, const uint8_t *peek, Split *split, Work *work, Error *error)
{
    (void)work;
    if (memcmp(peek, PNG_SIGNATURE "\0\0\0\rIHDR", SPLIT_PEEK_BYTES) != 0)
        return true;
    Source *window = window_open(file);
    uint8_t header[IHDR_BYTES];
    SplitSpan span = {.tag = TAG_IDAT};
    bool ok = source_read(window, SPLIT_PEEK_BYTES, header, sizeof header, error) &&
              find_idat_run(window, &span, error);
    if (ok)
        span.size = content_size(header);
    ok = ok && split_add(split, window, span, error) && split_end(split, window, error);
    source_release(window);
    return ok;
}
