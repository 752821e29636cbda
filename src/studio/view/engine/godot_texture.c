/* Godot's imported textures: .ctex, and Godot 3's .stex. */
#include <inttypes.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/view/engine/scalars.h"
#include "studio/view/media/anatomy.h"

enum {
    SIGNATURE_BYTES = 4,
    MOST_LEVELS = 17, /* a side has 16 bits */
    /* In Godot 3, bits above the format tell how it is stored. */
    OLD_FORMAT_BITS = 20,
    OLD_IN_FILE = 3,
    OLD_RGBA5551 = 7,
    OLD_FIRST_PVRTC = 25,
    OLD_PVRTC_COUNT = 4
};

typedef enum {
    STORAGE_RAW,
    STORAGE_PNG,
    STORAGE_WEBP
} Storage;

typedef struct {
    Texture texture;
    uint64_t format; /* Godot's number for it */
    uint64_t storage;
} Header;

/* By Godot 4's Image.Format. */
static const TextureFormat formats[] = {
    TEXTURE_L8,         TEXTURE_LA16,          TEXTURE_R8,        TEXTURE_RG16,
    TEXTURE_RGB24,      TEXTURE_RGBA32,        TEXTURE_RGBA4444,  TEXTURE_RGB565,
    TEXTURE_R_FLOAT,    TEXTURE_RG_FLOAT,      TEXTURE_RGB_FLOAT, TEXTURE_RGBA_FLOAT,
    TEXTURE_R_HALF,     TEXTURE_RG_HALF,       TEXTURE_RGB_HALF,  TEXTURE_RGBA_HALF,
    TEXTURE_RGB9E5,     TEXTURE_DXT1,          TEXTURE_DXT3,      TEXTURE_DXT5,
    TEXTURE_BC4,        TEXTURE_BC5,           TEXTURE_BC7,       TEXTURE_BC6H_SIGNED,
    TEXTURE_BC6H,       TEXTURE_ETC1,          TEXTURE_EAC_R,     TEXTURE_EAC_R_SIGNED,
    TEXTURE_EAC_RG,     TEXTURE_EAC_RG_SIGNED, TEXTURE_ETC2_RGB,  TEXTURE_ETC2_RGBA8,
    TEXTURE_ETC2_RGBA1, TEXTURE_ETC2_RGBA8,    TEXTURE_DXT5,      TEXTURE_ASTC_4X4,
    TEXTURE_UNKNOWN,    TEXTURE_ASTC_8X8,
};

static TextureFormat format_of(uint64_t number)
{
    return number < COUNT_OF(formats) ? formats[number] : TEXTURE_UNKNOWN;
}

static TextureFormat old_format_of(uint64_t number)
{
    if (number < OLD_FIRST_PVRTC)
        return number == OLD_RGBA5551 ? TEXTURE_RGBA5551 : format_of(number);
    return number < OLD_FIRST_PVRTC + OLD_PVRTC_COUNT ? TEXTURE_UNKNOWN
                                                      : format_of(number - OLD_PVRTC_COUNT);
}

static bool is_old(const Subject *subject)
{
    return memcmp(subject->head, "GDST", SIGNATURE_BYTES) == 0;
}

static bool recognise(const Subject *subject)
{
    return !subject->text &&
           (memcmp(subject->head, "GST2", SIGNATURE_BYTES) == 0 || is_old(subject));
}

static void write_field(Rendering *rendering, const char *name, uint64_t value)
{
    rendering_set_place(rendering, "%s", name);
    rendering_printf(rendering, "%s = %" PRIu64, name, value);
}

static Header take_header(Cursor *file, Rendering *rendering)
{
    Header header = {0};
    cursor_le(file, 4); /* the version */
    write_field(rendering, "width", cursor_le(file, 4));
    write_field(rendering, "height", cursor_le(file, 4));
    write_field(rendering, "flags", cursor_le(file, 4));
    cursor_bytes(file, 16); /* the limit of mipmaps, and reserved words */
    header.storage = cursor_le(file, 4);
    header.texture.width = (uint32_t)cursor_le(file, 2);
    header.texture.height = (uint32_t)cursor_le(file, 2);
    write_field(rendering, "mipmaps", cursor_le(file, 4));
    header.format = cursor_le(file, 4);
    header.texture.format = format_of(header.format);
    return header;
}

static Header take_old_header(Cursor *file, Rendering *rendering)
{
    Header header = {0};
    header.texture.width = (uint16_t)cursor_le(file, 4); /* a size to show it at follows each */
    header.texture.height = (uint16_t)cursor_le(file, 4);
    write_field(rendering, "width", header.texture.width);
    write_field(rendering, "height", header.texture.height);
    write_field(rendering, "flags", cursor_le(file, 4));
    const uint64_t word = cursor_le(file, 4);
    header.storage = word >> OLD_FORMAT_BITS & OLD_IN_FILE;
    header.format = word & ((1U << OLD_FORMAT_BITS) - 1);
    header.texture.format = old_format_of(header.format);
    if (header.storage != STORAGE_RAW)
        write_field(rendering, "mipmaps", cursor_le(file, 4));
    return header;
}

static Header take_either_header(const Subject *subject, Cursor *file, Rendering *rendering)
{
    cursor_bytes(file, SIGNATURE_BYTES);
    return is_old(subject) ? take_old_header(file, rendering) : take_header(file, rendering);
}

/* Each level is a whole picture file, perhaps after four letters that name its kind. */
static Cursor take_level(Cursor *file)
{
    const size_t size = cursor_le(file, 4);
    const uint8_t *bytes = cursor_bytes(file, size);
    file->overrun |= size <= SIGNATURE_BYTES;
    if (file->overrun)
        return (Cursor){0};
    const bool is_named =
        bytes_start_with(bytes, size, "PNG ") || bytes_start_with(bytes, size, "WEBP");
    return (Cursor){.bytes = bytes, .size = size, .at = is_named ? SIGNATURE_BYTES : 0};
}

static Source *open_level(Cursor level)
{
    return source_from_copy(level.bytes + level.at, level.size - level.at, "texture");
}

static bool decode_file(Cursor *file, Picture *picture, Work *work, Error *error)
{
    const Cursor level = take_level(file);
    if (file->overrun)
        return error_format(error, "it is cut short");
    Source *source = open_level(level);
    const bool ok = picture_decode(source, picture, work, error);
    source_release(source);
    return ok;
}

static bool draw(Header header, Cursor *file, Rendering *rendering, Work *work, Error *error)
{
    if (file->overrun)
        return error_format(error, "it is cut short");
    if (header.storage > STORAGE_WEBP)
        return error_format(error, "Basis Universal is not supported");
    rendering_set_place(rendering, "format");
    if (header.storage != STORAGE_RAW) {
        rendering_printf(rendering, "format = %s", header.storage == STORAGE_PNG ? "PNG" : "WebP");
        return decode_file(file, &rendering->picture, work, error);
    }
    if (header.texture.format == TEXTURE_UNKNOWN)
        return error_format(error, "image format %" PRIu64 " is not supported", header.format);
    rendering_printf(rendering, "format = %s", texture_format_name(header.texture.format));
    const size_t size = (size_t)MIN(texture_size(header.texture), file->size - file->at);
    return texture_decode(header.texture, cursor_bytes(file, size), size, &rendering->picture, work,
                          error);
}

static void write_later_levels(const Cursor *file, Rendering *rendering)
{
    Buffer text = {0};
    scalar_append_bytes(&text, file->bytes + file->at, file->size - file->at);
    rendering_set_place(rendering, "smaller levels");
    rendering_printf(rendering, "smaller levels = %s", buffer_text(&text));
    buffer_free(&text);
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    Buffer bytes = {0};
    bool ok = subject_read(subject, &bytes, work, error);
    Cursor file = {.bytes = bytes.bytes, .size = bytes.size};
    ok = ok && draw(take_either_header(subject, &file, rendering), &file, rendering, work, error);
    if (ok && file.at < file.size)
        write_later_levels(&file, rendering);
    buffer_free(&bytes);
    return ok;
}

/* Whether the headers are the same bytes, and say that picture files follow. */
static bool skip_equal_headers(const Subject sides[SIDE_COUNT], Cursor files[SIDE_COUNT])
{
    Rendering unused = {0};
    const Cursor *old = &files[SIDE_OLD], *new = &files[SIDE_NEW];
    const Header header = take_either_header(&sides[SIDE_OLD], &files[SIDE_OLD], &unused);
    rendering_free(&unused);
    cursor_bytes(&files[SIDE_NEW], old->at);
    return !old->overrun && !new->overrun &&memcmp(old->bytes, new->bytes, old->at) == 0 &&
           (header.storage == STORAGE_PNG || header.storage == STORAGE_WEBP);
}

static bool prove_level(Cursor files[SIDE_COUNT], Cosmetic *cosmetic, Work *work, Error *error)
{
    const Cursor old = take_level(&files[SIDE_OLD]), new = take_level(&files[SIDE_NEW]);
    *cosmetic = COSMETIC_NONE;
    if (!old.bytes || !new.bytes || old.at != new.at || memcmp(old.bytes, new.bytes, old.at) != 0)
        return true;
    const Subject levels[SIDE_COUNT] = {{.content = open_level(old)}, {.content = open_level(new)}};
    const bool ok = anatomy_prove(anatomy_picture, levels, cosmetic, work, error);
    for (Side side = 0; side < SIDE_COUNT; side++)
        source_release(levels[side].content);
    return ok;
}

static bool prove_levels(Cursor files[SIDE_COUNT], Cosmetic *cosmetic, Work *work, Error *error)
{
    const Cursor *old = &files[SIDE_OLD], *new = &files[SIDE_NEW];
    Cosmetic so_far = COSMETIC_PIXELS;
    for (size_t i = 0; i < MOST_LEVELS && so_far != COSMETIC_NONE && old->at < old->size; i++)
        if (!prove_level(files, &so_far, work, error))
            return false;
    if (old->at == old->size && new->at == new->size)
        *cosmetic = so_far;
    return true;
}

static bool prove_cosmetic(const Subject sides[SIDE_COUNT], Cosmetic *cosmetic, Work *work,
                           Error *error)
{
    Buffer bytes[SIDE_COUNT] = {{0}};
    Cursor files[SIDE_COUNT] = {{0}};
    bool ok = true;
    for (Side side = 0; ok && side < SIDE_COUNT; side++) {
        ok = subject_read(&sides[side], &bytes[side], work, error);
        files[side] = (Cursor){.bytes = bytes[side].bytes, .size = bytes[side].size};
    }
    if (ok && skip_equal_headers(sides, files))
        ok = prove_levels(files, cosmetic, work, error);
    for (Side side = 0; side < SIDE_COUNT; side++)
        buffer_free(&bytes[side]);
    return ok;
}

static void summarise(const ViewDiff *diff, Buffer *out)
{
    if (diff->picture.changed == 0)
        sheet_summarise(diff, out);
}

const Viewer godot_texture_viewer = {.name = "Godot texture",
                                     .style = LINES_LISTING,
                                     .recognise = recognise,
                                     .render = render,
                                     .summarise = summarise,
                                     .prove_cosmetic = prove_cosmetic};
