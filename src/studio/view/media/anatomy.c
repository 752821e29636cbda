#include "studio/view/media/anatomy.h"

#include <ctype.h>
#include <zlib.h>

enum {
    MOST_HEX_BYTES = 12,
    MOST_TEXT_BYTES = 60,
    EXIF_ENTRY_BYTES = 12,
    EXIF_VALUE_AT = 8,
    EXIF_ORIENTATION = 0x0112,
    EXIF_CAMERA_TABLE = 0x8769,
    EXIF_COLOUR_SPACE = 0xA001,
    EXIF_USUAL = 1 /* upright, and sRGB */
};

static void add_trait(Anatomy *anatomy, const char *name, const void *bytes, size_t size,
                      const Buffer *words)
{
    buffer_append(&anatomy->traits, name, strlen(name) + 1);
    binary_append_varint(&anatomy->traits, size);
    buffer_append(&anatomy->traits, bytes, size);
    if (!anatomy->lines)
        return;
    rendering_set_place(anatomy->lines, "%s", name);
    rendering_printf(anatomy->lines, "%s: %s", name, buffer_text(words));
}

void anatomy_say(Anatomy *anatomy, const char *name, const char *format, ...)
{
    Buffer words = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&words, format, arguments);
    va_end(arguments);
    add_trait(anatomy, name, buffer_text(&words), words.size, &words);
    buffer_free(&words);
}

static bool is_short_text(const uint8_t *bytes, size_t size)
{
    bool is_text = size > 1 && size <= MOST_TEXT_BYTES;
    for (size_t i = 0; is_text && i < size; i++)
        is_text = (isascii(bytes[i]) && isprint(bytes[i])) || (i == size - 1 && bytes[i] == 0);
    return is_text;
}

static void describe(const uint8_t *bytes, size_t size, Buffer *words)
{
    if (is_short_text(bytes, size))
        buffer_printf(words, "%.*s", (int)size, (const char *)bytes);
    else if (size > MOST_HEX_BYTES)
        buffer_printf(words, "%zu bytes, CRC %08lx", size, crc32_z(0, bytes, size));
    else
        for (size_t i = 0; i < size; i++)
            buffer_printf(words, "%s%02x", i > 0 ? " " : "", bytes[i]);
}

void anatomy_keep(Anatomy *anatomy, const char *name, const uint8_t *bytes, size_t size)
{
    Buffer words = {0};
    if (anatomy->lines)
        describe(bytes, size, &words);
    add_trait(anatomy, name, bytes, size, &words);
    buffer_free(&words);
}

void anatomy_keep_chunk(Anatomy *anatomy, const uint8_t type[4], const uint8_t *bytes, size_t size)
{
    static const char *const names[][2] = {
        {"iCCP", "colour profile"},   {"ICCP", "colour profile"},  {"cHRM", "primary colours"},
        {"sRGB", "sRGB intent"},      {"cICP", "colour space"},    {"bKGD", "background colour"},
        {"sBIT", "significant bits"}, {"oFFs", "position"},        {"ANIM", "background and loops"},
        {"zTXt", "profile in text"},  {"tEXt", "profile in text"},
    };
    char name[] = "chunk ????";
    const char *known = NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (memcmp(type, names[i][0], 4) == 0)
            known = names[i][1];
    memcpy(strchr(name, '?'), type, 4);
    buffer_append(&anatomy->traits, type, 4);
    anatomy_keep(anatomy, known ? known : name, bytes, size);
}

/* The entry's first `width` bytes of value, or `absent`. */
static uint64_t find_in_exif(Cursor *exif, uint64_t table, unsigned tag, size_t width,
                             uint64_t absent)
{
    uint64_t (*load)(const uint8_t *, size_t) =
        exif->bytes[0] == 'M' ? binary_load_be : binary_load_le;
    exif->at = 0;
    cursor_bytes(exif, table);
    const uint8_t *count = cursor_bytes(exif, 2);
    for (uint64_t left = count ? load(count, 2) : 0; left > 0 && !exif->overrun; left--) {
        const uint8_t *entry = cursor_bytes(exif, EXIF_ENTRY_BYTES);
        if (entry && load(entry, 2) == tag)
            return load(entry + EXIF_VALUE_AT, width);
    }
    return absent;
}

void anatomy_keep_exif(Anatomy *anatomy, const uint8_t *bytes, size_t size)
{
    Cursor exif = {.bytes = bytes, .size = size};
    const uint8_t *mark = cursor_bytes(&exif, 4);
    const bool big_endian = mark && memcmp(mark, "MM\0*", 4) == 0;
    if (!big_endian && (!mark || memcmp(mark, "II*\0", 4) != 0)) {
        anatomy_keep(anatomy, "EXIF", bytes, size);
        return;
    }
    const uint64_t first = big_endian ? cursor_be(&exif, 4) : cursor_le(&exif, 4);
    const uint64_t orientation = find_in_exif(&exif, first, EXIF_ORIENTATION, 2, EXIF_USUAL);
    const uint64_t camera = find_in_exif(&exif, first, EXIF_CAMERA_TABLE, 4, first);
    const uint64_t space = find_in_exif(&exif, camera, EXIF_COLOUR_SPACE, 2, EXIF_USUAL);
    if (exif.overrun)
        anatomy_keep(anatomy, "EXIF", bytes, size);
    if (orientation != EXIF_USUAL)
        anatomy_say(anatomy, "EXIF orientation", "%u", (unsigned)orientation);
    if (space != EXIF_USUAL)
        anatomy_say(anatomy, "EXIF colour space", "%u", (unsigned)space);
}

void anatomy_finish(Anatomy *anatomy, const char *later_name, Cursor *file)
{
    if (anatomy->later.size > 0) {
        anatomy_keep(anatomy, later_name, anatomy->later.bytes, anatomy->later.size);
        anatomy->decodes_exactly = false;
    }
    if (!file->overrun && file->at < file->size)
        anatomy_keep(anatomy, "bytes after the end", file->bytes + file->at, file->size - file->at);
}

void anatomy_free(Anatomy *anatomy)
{
    buffer_free(&anatomy->traits);
    buffer_free(&anatomy->coded);
    buffer_free(&anatomy->later);
    buffer_free(&anatomy->image);
}

static bool same_bytes(const Buffer *old, const Buffer *new)
{
    return old->size == new->size &&memcmp(buffer_text(old), buffer_text(new), old->size) == 0;
}

static bool same_pixels(const Picture *old, const Picture *new)
{
    return old->width == new->width &&
           old->height ==
               new->height &&memcmp(old->pixels, new->pixels,
                                    sizeof(Pixel) * old->width * old->height) == 0 &&
           !picture_fine_bits_differ(old, new);
}

static bool compare_anatomies(const Buffer files[SIDE_COUNT], const Anatomy anatomies[SIDE_COUNT],
                              bool *same, Work *work, Error *error)
{
    const Anatomy *old = &anatomies[SIDE_OLD], *new = &anatomies[SIDE_NEW];
    if (!same_bytes(&old->traits, &new->traits))
        return true;
    *same = same_bytes(&old->coded, &new->coded);
    if (*same || !old->decodes_exactly || !new->decodes_exactly)
        return true;
    Picture pictures[SIDE_COUNT] = {{0}};
    bool ok = true;
    for (Side side = 0; ok && side < SIDE_COUNT; side++)
        ok = picture_decode_bytes(&files[side], &pictures[side], work, error);
    *same = ok && same_pixels(&pictures[SIDE_OLD], &pictures[SIDE_NEW]);
    for (Side side = 0; side < SIDE_COUNT; side++)
        picture_free(&pictures[side]);
    return ok;
}

bool anatomy_prove(AnatomyReader *read, const Subject sides[SIDE_COUNT], Cosmetic *cosmetic,
                   Work *work, Error *error)
{
    Buffer files[SIDE_COUNT] = {{0}};
    Anatomy anatomies[SIDE_COUNT] = {{0}};
    bool ok = true, sound = true, same = false;
    for (Side side = 0; sound && side < SIDE_COUNT; side++) {
        ok = picture_read(sides[side].content, &files[side], work, error);
        sound = ok && read((Cursor){.bytes = files[side].bytes, .size = files[side].size},
                           &anatomies[side]);
    }
    if (sound)
        ok = compare_anatomies(files, anatomies, &same, work, error);
    if (same)
        *cosmetic = COSMETIC_PIXELS;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        buffer_free(&files[side]);
        anatomy_free(&anatomies[side]);
    }
    return ok;
}
