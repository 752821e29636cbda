/* BMP and TGA. The decoder makes up what a short file lacks, so their lengths are checked here. */
#include <limits.h>

#include "core/base/arithmetic.h"
#include "studio/view/media/anatomy.h"

enum {
    BMP_PIXELS_OFFSET_AT = 10,
    BMP_PLAIN_HEADER_BYTES = 40,
    BMP_HIGH_COLOUR_BITS = 16,
    BMP_TRUE_COLOUR_BITS = 24,
    BMP_ROW_ALIGNMENT_BITS = 32,

    TGA_COLOUR_MAP_BYTES = 5,
    TGA_TRUE_COLOUR = 2,
    TGA_GREY = 3,
    TGA_RUN_LENGTHS = 8,
    TGA_IS_RUN = 0x80,
    TGA_FROM_TOP = 0x20,
    TGA_FOOTER_BYTES = 26
};

static bool has_plain_bmp_rows(Cursor *file, Anatomy *anatomy)
{
    cursor_bytes(file, BMP_PIXELS_OFFSET_AT);
    const uint64_t offset = cursor_le(file, 4), header_size = cursor_le(file, 4);
    const uint64_t width = cursor_le(file, 4);
    const uint64_t height = (uint64_t)llabs((int32_t)cursor_le(file, 4));
    cursor_bytes(file, 2);
    const uint64_t bits = cursor_le(file, 2), compression = cursor_le(file, 4);
    cursor_bytes(file, 4);
    const unsigned across = (unsigned)cursor_le(file, 4), down = (unsigned)cursor_le(file, 4);
    if (file->overrun || header_size != BMP_PLAIN_HEADER_BYTES || compression != 0 ||
        bits > BMP_TRUE_COLOUR_BITS || bits == BMP_HIGH_COLOUR_BITS || width > PICTURE_LIMIT_PIXELS)
        return false;
    if (across != 0 || down != 0)
        anatomy_say(anatomy, "resolution", "%ux%u pixels a metre", across, down);
    file->at = 0;
    cursor_bytes(file, offset + binary_aligned(width * bits, BMP_ROW_ALIGNMENT_BITS) / 8 * height);
    return true;
}

/* Other kinds have masks, colour spaces or an alpha that the decoder guesses at. */
bool anatomy_bmp(Cursor file, Anatomy *anatomy)
{
    buffer_append(&anatomy->coded, file.bytes, file.size);
    anatomy->decodes_exactly = has_plain_bmp_rows(&file, anatomy);
    if (anatomy->decodes_exactly)
        anatomy_finish(anatomy, "", &file);
    return !file.overrun;
}

static void skip_tga_runs(Cursor *file, uint64_t pixels, uint64_t pixel_bytes)
{
    while (pixels > 0 && !file->overrun) {
        const uint64_t packet = cursor_le(file, 1), count = packet % TGA_IS_RUN + 1;
        cursor_bytes(file, packet & TGA_IS_RUN ? pixel_bytes : count * pixel_bytes);
        pixels -= MIN(count, pixels);
    }
}

static void skip_empty_tga_footer(Cursor *file)
{
    static const char footer[TGA_FOOTER_BYTES] = "\0\0\0\0\0\0\0\0TRUEVISION-XFILE.";
    if (file->size - file->at == sizeof footer &&
        memcmp(file->bytes + file->at, footer, sizeof footer) == 0)
        file->at = file->size;
}

bool anatomy_tga(Cursor file, Anatomy *anatomy)
{
    const uint64_t remark_size = cursor_le(&file, 1);
    const uint64_t has_map = cursor_le(&file, 1), kind = cursor_le(&file, 1);
    const uint8_t *map = cursor_bytes(&file, TGA_COLOUR_MAP_BYTES);
    const unsigned left = (unsigned)cursor_le(&file, 2), bottom = (unsigned)cursor_le(&file, 2);
    const uint64_t width = cursor_le(&file, 2), height = cursor_le(&file, 2);
    const uint64_t pixel_bits = cursor_le(&file, 1), pixel_bytes = DIVIDE_UP(pixel_bits, 8);
    /* The count of alpha bits, and the other orders of pixels, which the decoder ignores. */
    const uint8_t flags = (uint8_t)(cursor_le(&file, 1) & ~(unsigned)TGA_FROM_TOP);
    if (file.overrun)
        return false;
    buffer_append(&anatomy->coded, file.bytes + 1, file.at - 1);
    cursor_bytes(&file, remark_size);
    const size_t start = file.at;
    if (has_map)
        cursor_bytes(&file, binary_load_le(map + 2, 2) * DIVIDE_UP(map[4], 8U));
    if (kind & TGA_RUN_LENGTHS)
        skip_tga_runs(&file, width * height, pixel_bytes);
    else
        cursor_bytes(&file, width * height * pixel_bytes);
    buffer_append(&anatomy->coded, file.bytes + start, file.at - start);
    const uint64_t fitting_kind = pixel_bytes == 1 ? TGA_GREY : TGA_TRUE_COLOUR;
    anatomy->decodes_exactly =
        !has_map && pixel_bytes != 2 && (kind & ~(unsigned)TGA_RUN_LENGTHS) == fitting_kind;
    if (left != 0 || bottom != 0)
        anatomy_say(anatomy, "position", "%u, %u", left, bottom);
    if (flags != (pixel_bytes == sizeof(Pixel) ? CHAR_BIT : 0))
        anatomy_keep(anatomy, "alpha bits and order", &flags, 1);
    skip_empty_tga_footer(&file);
    anatomy_finish(anatomy, "", &file);
    return !file.overrun;
}
