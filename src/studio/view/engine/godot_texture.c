/* Godot's imported textures: .ctex, and Godot 3's .stex. */
#include <inttypes.h>
#include <string.h>

#include "studio/view/engine/scalars.h"
#include "studio/view/media/texture.h"

enum {
    SIGNATURE_BYTES = 4,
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

/* The first mipmap is a whole picture file, perhaps after four letters that name its kind. */
static bool decode_file(Cursor *file, Picture *picture, Work *work, Error *error)
{
    const size_t size = cursor_le(file, 4);
    const uint8_t *bytes = cursor_bytes(file, size);
    if (!bytes || size <= SIGNATURE_BYTES)
        return error_format(error, "it is cut short");
    const bool is_named =
        memcmp(bytes, "PNG ", SIGNATURE_BYTES) == 0 || memcmp(bytes, "WEBP", SIGNATURE_BYTES) == 0;
    const size_t start = is_named ? SIGNATURE_BYTES : 0;
    Source *source = source_from_copy(bytes + start, size - start, "texture");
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
    return texture_decode(header.texture, file->bytes + file->at, file->size - file->at,
                          &rendering->picture, work, error);
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    Buffer bytes = {0};
    bool ok = subject_read(subject, &bytes, work, error);
    Cursor file = {.bytes = bytes.bytes, .size = bytes.size};
    cursor_bytes(&file, SIGNATURE_BYTES);
    const Header header =
        is_old(subject) ? take_old_header(&file, rendering) : take_header(&file, rendering);
    ok = ok && draw(header, &file, rendering, work, error);
    buffer_free(&bytes);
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
                                     .summarise = summarise};
