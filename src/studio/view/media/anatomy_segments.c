/* JPEG and GIF, which are runs of marked segments. */
#include "studio/view/media/anatomy.h"

enum {
    JPEG_MARKER = 0xFF,
    JPEG_FIRST_RESTART = 0xD0,
    JPEG_LAST_RESTART = 0xD7,
    JPEG_END = 0xD9,
    JPEG_SCAN = 0xDA,
    JPEG_APP0 = 0xE0,
    JPEG_APP15 = 0xEF,
    JPEG_COMMENT = 0xFE,
    JFIF_UNIT_AT = 7,
    JFIF_LEAST_BYTES = 12,
    EXIF_MARK_BYTES = 6,

    GIF_MARK_BYTES = 6,
    GIF_SCREEN_BYTES = 7,
    GIF_SCREEN_FLAGS_AT = 4,
    GIF_IMAGE_BYTES = 9,
    GIF_HAS_PALETTE = 0x80,
    GIF_PALETTE_SIZE_MASK = 7,
    GIF_EXTENSION = 0x21,
    GIF_IMAGE = 0x2C,
    GIF_END = 0x3B,
    GIF_COMMENT = 0xFE
};

static void keep_jfif(const uint8_t *bytes, Anatomy *anatomy)
{
    const unsigned unit = bytes[JFIF_UNIT_AT];
    const unsigned across = (unsigned)binary_load_be(bytes + JFIF_UNIT_AT + 1, 2);
    const unsigned down = (unsigned)binary_load_be(bytes + JFIF_UNIT_AT + 3, 2);
    if (unit != 0 || across != down)
        anatomy_say(anatomy, "resolution", "%ux%u in unit %u", across, down, unit);
    /* That it is there at all tells the decoder what the channels are. */
    buffer_append_byte(&anatomy->coded, JPEG_APP0);
}

static void sort_application_segment(unsigned marker, const uint8_t *bytes, size_t size,
                                     Anatomy *anatomy)
{
    if (marker == JPEG_APP0 && size >= JFIF_LEAST_BYTES && bytes_start_with(bytes, size, "JFIF")) {
        keep_jfif(bytes, anatomy);
    } else if (marker == JPEG_APP0 + 1 && size >= EXIF_MARK_BYTES &&
               memcmp(bytes, "Exif\0", EXIF_MARK_BYTES) == 0) {
        anatomy_keep_exif(anatomy, bytes + EXIF_MARK_BYTES, size - EXIF_MARK_BYTES);
    } else if (!bytes_start_with(bytes, size, "http://ns.adobe.com/xap/")) {
        const bool is_profile = bytes_start_with(bytes, size, "ICC_PROFILE");
        buffer_append_byte(&anatomy->traits, (uint8_t)marker);
        anatomy_keep(anatomy, is_profile ? "colour profile" : "application data", bytes, size);
    }
}

static void skip_scan(Cursor *file)
{
    for (; file->at + 1 < file->size; file->at++) {
        const uint8_t next = file->bytes[file->at + 1];
        if (file->bytes[file->at] == JPEG_MARKER && next != 0 &&
            (next < JPEG_FIRST_RESTART || next > JPEG_LAST_RESTART))
            return;
    }
}

bool anatomy_jpeg(Cursor file, Anatomy *anatomy)
{
    cursor_bytes(&file, 2);
    anatomy->decodes_exactly = true;
    while (cursor_be(&file, 1) == JPEG_MARKER) {
        const size_t start = file.at;
        unsigned marker = JPEG_MARKER;
        while (marker == JPEG_MARKER)
            marker = (unsigned)cursor_be(&file, 1);
        if (marker == JPEG_END) {
            anatomy_finish(anatomy, "", &file);
            return anatomy->coded.size > 0;
        }
        const size_t size = cursor_be(&file, 2) - 2;
        const uint8_t *bytes = cursor_bytes(&file, size);
        if (file.overrun)
            return false;
        if (marker == JPEG_SCAN)
            skip_scan(&file);
        if (marker >= JPEG_APP0 && marker <= JPEG_APP15)
            sort_application_segment(marker, bytes, size, anatomy);
        else if (marker != JPEG_COMMENT)
            buffer_append(&anatomy->coded, file.bytes + start, file.at - start);
    }
    return false;
}

static void skip_palette(Cursor *file, uint8_t flags)
{
    if (flags & GIF_HAS_PALETTE)
        cursor_bytes(file, 3U << (1 + (flags & GIF_PALETTE_SIZE_MASK)));
}

static void skip_sub_blocks(Cursor *file)
{
    for (uint64_t size; (size = cursor_le(file, 1)) > 0;)
        cursor_bytes(file, size);
}

/* True if it covers the screen, whose size is its first four bytes. */
static bool skip_image(Cursor *file, const uint8_t *screen)
{
    const uint8_t *image = cursor_bytes(file, GIF_IMAGE_BYTES);
    if (!image)
        return false;
    skip_palette(file, image[GIF_IMAGE_BYTES - 1]);
    cursor_bytes(file, 1);
    skip_sub_blocks(file);
    return binary_load_le(image, 4) == 0 && memcmp(image + 4, screen, 4) == 0;
}

/* The decoder drops the colour under transparent pixels, and all that extensions say. */
bool anatomy_gif(Cursor file, Anatomy *anatomy)
{
    cursor_bytes(&file, GIF_MARK_BYTES);
    const uint8_t *screen = cursor_bytes(&file, GIF_SCREEN_BYTES);
    if (!screen)
        return false;
    skip_palette(&file, screen[GIF_SCREEN_FLAGS_AT]);
    buffer_append(&anatomy->coded, screen, file.at - GIF_MARK_BYTES);
    anatomy->decodes_exactly = screen[GIF_SCREEN_BYTES - 1] == 0; /* its pixels are square */
    size_t frames = 0;
    for (uint64_t kind; (kind = cursor_le(&file, 1)) != GIF_END;) {
        const size_t start = file.at - 1;
        Buffer *out = frames > 0 ? &anatomy->later : &anatomy->coded;
        if (kind == GIF_IMAGE) {
            anatomy->decodes_exactly &= skip_image(&file, screen);
            frames++;
        } else if (kind == GIF_EXTENSION) {
            const uint64_t label = cursor_le(&file, 1);
            skip_sub_blocks(&file);
            if (label == GIF_COMMENT)
                continue;
            anatomy->decodes_exactly = false;
        } else {
            return false;
        }
        buffer_append(out, file.bytes + start, file.at - start);
    }
    if (frames > 1)
        anatomy_say(anatomy, "animation", "%zu frames", frames);
    anatomy_finish(anatomy, "later frames", &file);
    return !file.overrun && frames > 0;
}
