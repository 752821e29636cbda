#include "studio/inspect/picture.h"

#include <stb_image.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "studio/inspect/child.h"

enum {
    BMP_RESERVED_AT = 6
};

/* Shared with the decoder. Pages that it does not touch cost nothing. */
typedef struct Decoded {
    int width, height;
    int sixteen_bits;
    Pixel pixels[PICTURE_LIMIT_PIXELS];
} Decoded;

/* "BM" starts many a text, so the header's reserved field must be zero too. */
static bool is_bmp(const uint8_t head[PICTURE_PEEK_BYTES])
{
    return memcmp(head, "BM", 2) == 0 && memcmp(head + BMP_RESERVED_AT, (char[4]){0}, 4) == 0;
}

bool picture_recognise(const uint8_t head[PICTURE_PEEK_BYTES], const char *name)
{
    static const char *const marks[] = {"\x89PNG", "\xff\xd8\xff", "GIF87a", "GIF89a"};
    bool found = text_ends_with(name, ".tga") || is_bmp(head);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        found |= memcmp(head, marks[i], strlen(marks[i])) == 0;
    return found;
}

static bool is_too_large(int width, int height)
{
    return (int64_t)width * height > PICTURE_LIMIT_PIXELS;
}

static bool decode_confined(const void *context, void *shared)
{
    const Buffer *file = context;
    Decoded *out = shared;
    const int size = (int)file->size;
    if (!stbi_info_from_memory(file->bytes, size, &out->width, &out->height, NULL))
        return false;
    /* A BMP that is stored from the top has a negative height. */
    out->height = abs(out->height);
    if (is_too_large(out->width, out->height))
        return false;
    out->sixteen_bits = stbi_is_16_bit_from_memory(file->bytes, size);
    /* Xcode stores a build's PNGs as premultiplied BGRA. */
    stbi_convert_iphone_png_to_rgb(true);
    stbi_set_unpremultiply_on_load(true);
    int channels = 0;
    const stbi_uc *pixels = stbi_load_from_memory(file->bytes, size, &out->width, &out->height,
                                                  &channels, STBI_rgb_alpha);
    if (!pixels || is_too_large(out->width, out->height))
        return false;
    memcpy(out->pixels, pixels, (size_t)out->width * (size_t)out->height * sizeof(Pixel));
    return true;
}

static bool decode(const Buffer *file, Picture *picture, Work *work, Error *error)
{
    void *shared = NULL;
    if (!child_share(sizeof(Decoded), &shared, error))
        return false;
    Decoded *out = picture->memory = shared;
    const bool ok = child_run_decoder(decode_confined, file, out, work, error);
    if (is_too_large(out->width, out->height))
        return error_format(error, "%dx%d is past the limit of %d pixels", out->width, out->height,
                            PICTURE_LIMIT_PIXELS);
    if (!ok)
        return false;
    if (out->width <= 0 || out->height <= 0)
        return error_format(error, "it is damaged, or of a kind that cannot be decoded");
    *picture = (Picture){
        .width = (uint32_t)out->width,
        .height = (uint32_t)out->height,
        .pixels = out->pixels,
        .memory = out,
        .first_frame = strncmp(buffer_text(file), "GIF8", 4) == 0,
        .rounded = out->sixteen_bits,
    };
    return true;
}

bool picture_decode(Source *source, Picture *picture, Work *work, Error *error)
{
    if (source->size > MIB(PICTURE_LIMIT_MIB))
        return error_format(error, "it is past the limit of %d MiB", PICTURE_LIMIT_MIB);
    Buffer file = {0};
    const bool ok = source_copy(source, sink_to_buffer(&file), work, error) &&
                    decode(&file, picture, work, error);
    buffer_free(&file);
    return ok;
}

void picture_free(Picture *picture)
{
    child_unshare(picture->memory, sizeof *picture->memory);
    *picture = (Picture){0};
}
