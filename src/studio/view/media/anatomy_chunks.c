/* PNG and WebP, which are lists of named chunks. A chunk that is not known here matters. */
#include <inttypes.h>
#include <zlib.h>

#include "studio/view/media/anatomy.h"

enum {
    PNG_MARK_BYTES = 8,
    PNG_GAMMA_UNIT = 100000,
    PNG_RESOLUTION_BYTES = 9,
    WEBP_FLAG_PROFILE = 0x20,
    WEBP_FLAG_ANIMATED = 0x02
};

typedef struct {
    const uint8_t *type, *bytes;
    size_t size;
} Chunk;

/* `types` is four letters for each, with nothing between. */
static bool is_among(Chunk chunk, const char *types)
{
    for (; *types; types += 4)
        if (memcmp(chunk.type, types, 4) == 0)
            return true;
    return false;
}

static void append_chunk(Buffer *out, Chunk chunk)
{
    buffer_append(out, chunk.type, 4);
    binary_append_varint(out, chunk.size);
    buffer_append(out, chunk.bytes, chunk.size);
}

static uint32_t png_word(Chunk chunk, size_t index)
{
    return (uint32_t)binary_load_be(chunk.bytes + 4 * index, 4);
}

/* ImageMagick keeps colour profiles and EXIF in chunks of text. */
static bool is_png_remark(Chunk chunk)
{
    return is_among(chunk, "tIMEtEXtzTXtiTXt") &&
           !bytes_start_with(chunk.bytes, chunk.size, "Raw profile type");
}

static void keep_png_trait(Chunk chunk, Anatomy *anatomy)
{
    if (is_among(chunk, "grAb") && chunk.size == 2 * sizeof(int32_t))
        anatomy_say(anatomy, "grAb offsets", "%" PRId32 ", %" PRId32, (int32_t)png_word(chunk, 0),
                    (int32_t)png_word(chunk, 1));
    else if (is_among(chunk, "gAMA") && chunk.size == 4)
        anatomy_say(anatomy, "gamma", "%.5f", (double)png_word(chunk, 0) / PNG_GAMMA_UNIT);
    else if (is_among(chunk, "pHYs") && chunk.size == PNG_RESOLUTION_BYTES &&
             chunk.bytes[PNG_RESOLUTION_BYTES - 1] == 1)
        anatomy_say(anatomy, "resolution", "%" PRIu32 "x%" PRIu32 " pixels a metre",
                    png_word(chunk, 0), png_word(chunk, 1));
    else if (is_among(chunk, "acTL") && chunk.size == 2 * sizeof(uint32_t))
        anatomy_say(anatomy, "animation", "%" PRIu32 " frames, %" PRIu32 " loops",
                    png_word(chunk, 0), png_word(chunk, 1));
    else if (is_among(chunk, "eXIf"))
        anatomy_keep_exif(anatomy, chunk.bytes, chunk.size);
    else
        anatomy_keep_chunk(anatomy, chunk.type, chunk.bytes, chunk.size);
}

/* The decoder does not look at checksums, but a game's may. */
static bool next_png_chunk(Cursor *file, Chunk *chunk)
{
    chunk->size = cursor_be(file, 4);
    chunk->type = cursor_bytes(file, 4);
    chunk->bytes = cursor_bytes(file, chunk->size);
    const uint64_t crc = cursor_be(file, 4);
    return chunk->bytes && !file->overrun && crc == crc32_z(0, chunk->type, 4 + chunk->size);
}

bool anatomy_png(Cursor file, Anatomy *anatomy)
{
    const uint8_t *mark = cursor_bytes(&file, PNG_MARK_BYTES);
    if (!mark || memcmp(mark, "\x89PNG\r\n\x1a\n", PNG_MARK_BYTES) != 0)
        return false;
    anatomy->decodes_exactly = true;
    bool after_pixels = false;
    for (Chunk chunk; next_png_chunk(&file, &chunk);) {
        if (is_among(chunk, "IEND")) {
            anatomy_finish(anatomy, "frames", &file);
            return after_pixels;
        }
        /* Xcode's premultiplied colours are rounded on the way back. */
        anatomy->decodes_exactly &= !is_among(chunk, "CgBI");
        after_pixels |= is_among(chunk, "IDAT");
        if (is_among(chunk, "IHDRPLTEtRNSIDAT")) {
            append_chunk(&anatomy->coded, chunk);
        } else if (is_among(chunk, "fcTLfdAT")) {
            append_chunk(&anatomy->later, chunk);
            buffer_append_byte(&anatomy->later, after_pixels);
        } else if (!is_png_remark(chunk)) {
            /* Readers pass over most chunks that come after the pixels. */
            if (after_pixels && !is_among(chunk, "eXIf"))
                anatomy_keep(anatomy, "after the pixels", chunk.type, 4);
            keep_png_trait(chunk, anatomy);
        }
    }
    return false;
}

static void sort_webp_chunk(Chunk chunk, bool *has_frame, Anatomy *anatomy)
{
    if (is_among(chunk, "VP8X") && chunk.size > 0) {
        /* Its other flags only announce chunks. */
        const uint8_t flags = chunk.bytes[0] & (WEBP_FLAG_PROFILE | WEBP_FLAG_ANIMATED);
        if (flags != 0)
            anatomy_keep(anatomy, "flags", &flags, 1);
        append_chunk(&anatomy->coded, chunk);
    } else if (is_among(chunk, "VP8 VP8LALPH")) {
        append_chunk(&anatomy->coded, chunk);
    } else if (is_among(chunk, "ANMF")) {
        append_chunk(*has_frame ? &anatomy->later : &anatomy->coded, chunk);
        *has_frame = true;
    } else if (is_among(chunk, "EXIF")) {
        anatomy_keep_exif(anatomy, chunk.bytes, chunk.size);
    } else if (!is_among(chunk, "XMP ")) {
        anatomy_keep_chunk(anatomy, chunk.type, chunk.bytes, chunk.size);
    }
}

bool anatomy_webp(Cursor file, Anatomy *anatomy)
{
    cursor_bytes(&file, 4);
    const uint64_t size = cursor_le(&file, 4);
    Cursor chunks = {.bytes = cursor_bytes(&file, size), .size = size};
    if (file.overrun)
        return false;
    bool has_frame = false;
    cursor_bytes(&chunks, 4);
    while (!chunks.overrun && chunks.at < chunks.size) {
        Chunk chunk = {.type = cursor_bytes(&chunks, 4)};
        chunk.size = cursor_le(&chunks, 4);
        chunk.bytes = cursor_bytes(&chunks, chunk.size + chunk.size % 2);
        if (!chunks.overrun)
            sort_webp_chunk(chunk, &has_frame, anatomy);
    }
    anatomy->decodes_exactly = !has_frame;
    anatomy_finish(anatomy, "later frames", &file);
    return !chunks.overrun && anatomy->coded.size > 0;
}
