#include "studio/inspect/picture.h"

#include <inttypes.h>
#include <stb_image.h>
#include <string.h>
#include <webp/demux.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "studio/inspect/child.h"

enum {
    BMP_RESERVED_AT = 6,
    RIFF_KIND_AT = 8
};

/* Shared with the decoder. Pages that it does not touch cost nothing. */
typedef struct Decoded {
    int width, height;
    int sixteen_bits, animated;
    Pixel pixels[PICTURE_LIMIT_PIXELS], fine[PICTURE_LIMIT_PIXELS];
} Decoded;

/* "BM" starts many a text, so the header's reserved field must be zero too. */
static bool is_bmp(const uint8_t head[PICTURE_PEEK_BYTES])
{
    return memcmp(head, "BM", 2) == 0 && memcmp(head + BMP_RESERVED_AT, (char[4]){0}, 4) == 0;
}

static bool is_webp(const uint8_t head[PICTURE_PEEK_BYTES])
{
    return memcmp(head, "RIFF", 4) == 0 && memcmp(head + RIFF_KIND_AT, "WEBP", 4) == 0;
}

bool picture_recognise(const uint8_t head[PICTURE_PEEK_BYTES], const char *name)
{
    static const char *const marks[] = {"\x89PNG", "\xff\xd8\xff", "GIF87a", "GIF89a"};
    bool found = text_ends_with(name, ".tga") || is_bmp(head) || is_webp(head);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        found |= memcmp(head, marks[i], strlen(marks[i])) == 0;
    return found;
}

static bool is_too_large(int64_t width, int64_t height)
{
    return width > PICTURE_LIMIT_PIXELS || height > PICTURE_LIMIT_PIXELS ||
           width * height > PICTURE_LIMIT_PIXELS;
}

static bool check_size(int64_t width, int64_t height, Error *error)
{
    return !is_too_large(width, height) ||
           error_format(error, "%" PRId64 "x%" PRId64 " is past the limit of %d pixels", width,
                        height, PICTURE_LIMIT_PIXELS);
}

static size_t count_bytes(const Decoded *out)
{
    return (size_t)out->width * (size_t)out->height * sizeof(Pixel);
}

/* The decoder of animations also takes a still picture. */
static bool decode_webp(const Buffer *file, Decoded *out)
{
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(file->bytes, file->size, &features) != VP8_STATUS_OK)
        return false;
    out->width = features.width;
    out->height = features.height;
    out->animated = features.has_animation;
    if (is_too_large(out->width, out->height))
        return false;
    WebPAnimDecoder *decoder = WebPAnimDecoderNew(&(WebPData){file->bytes, file->size}, NULL);
    uint8_t *pixels = NULL;
    int time = 0;
    if (!decoder || !WebPAnimDecoderGetNext(decoder, &pixels, &time))
        return false;
    memcpy(out->pixels, pixels, count_bytes(out));
    return true;
}

static void split_sixteen_bits(const uint16_t *channels, Decoded *out)
{
    uint8_t *upper = (uint8_t *)out->pixels, *fine = (uint8_t *)out->fine;
    for (size_t i = 0, count = count_bytes(out); i < count; i++) {
        upper[i] = (uint8_t)(channels[i] >> 8);
        fine[i] = (uint8_t)(channels[i] ^ upper[i]);
    }
}

static bool decode_with_stb(const Buffer *file, Decoded *out)
{
    const int size = (int)file->size;
    if (!stbi_info_from_memory(file->bytes, size, &out->width, &out->height, NULL))
        return false;
    /* A BMP that is stored from the top has a negative height. */
    out->height = abs(out->height);
    if (is_too_large(out->width, out->height))
        return false;
    out->sixteen_bits = stbi_is_16_bit_from_memory(file->bytes, size);
    out->animated = strncmp(buffer_text(file), "GIF8", 4) == 0;
    /* Xcode stores a build's PNGs as premultiplied BGRA. */
    stbi_convert_iphone_png_to_rgb(true);
    stbi_set_unpremultiply_on_load(true);
    int channels = 0;
    const void *pixels = NULL;
    if (out->sixteen_bits)
        pixels = stbi_load_16_from_memory(file->bytes, size, &out->width, &out->height, &channels,
                                          STBI_rgb_alpha);
    else
        pixels = stbi_load_from_memory(file->bytes, size, &out->width, &out->height, &channels,
                                       STBI_rgb_alpha);
    if (!pixels || is_too_large(out->width, out->height))
        return false;
    if (out->sixteen_bits)
        split_sixteen_bits(pixels, out);
    else
        memcpy(out->pixels, pixels, count_bytes(out));
    return true;
}

/* What the decoders allocate ends with the process. */
static bool decode_confined(const void *context, void *shared)
{
    const Buffer *file = context;
    return file->size >= PICTURE_PEEK_BYTES && is_webp(file->bytes) ? decode_webp(file, shared)
                                                                    : decode_with_stb(file, shared);
}

static bool make_room(Picture *picture, Error *error)
{
    void *shared = NULL;
    if (!child_share(sizeof(Decoded), &shared, error))
        return false;
    picture->memory = shared;
    return true;
}

static bool take_decoded(Picture *picture, Error *error)
{
    Decoded *out = picture->memory;
    if (out->width <= 0 || out->height <= 0)
        return error_format(error, "it is damaged, or of a kind that cannot be decoded");
    *picture = (Picture){
        .width = (uint32_t)out->width,
        .height = (uint32_t)out->height,
        .pixels = out->pixels,
        .fine = out->sixteen_bits ? out->fine : NULL,
        .memory = out,
        .first_frame = out->animated,
        .rounded = out->sixteen_bits,
    };
    return true;
}

/* A process decodes one file: stb would fill what a damaged file lacks from the one before. */
bool picture_decode_bytes(const Buffer *file, Picture *picture, Work *work, Error *error)
{
    if (!make_room(picture, error))
        return false;
    const bool ok = child_run_decoder(decode_confined, file, picture->memory, work, error);
    return check_size(picture->memory->width, picture->memory->height, error) && ok &&
           take_decoded(picture, error);
}

bool picture_read(Source *source, Buffer *file, Work *work, Error *error)
{
    if (source->size > MIB(PICTURE_LIMIT_MIB))
        return error_format(error, "it is past the limit of %d MiB", PICTURE_LIMIT_MIB);
    return source_copy(source, sink_to_buffer(file), work, error);
}

bool picture_decode(Source *source, Picture *picture, Work *work, Error *error)
{
    Buffer file = {0};
    const bool ok = picture_read(source, &file, work, error) &&
                    picture_decode_bytes(&file, picture, work, error);
    buffer_free(&file);
    return ok;
}

bool picture_make(uint32_t width, uint32_t height, Picture *picture, Pixel **pixels, Error *error)
{
    if (width == 0 || height == 0)
        return error_format(error, "it has no pixels");
    if (!check_size(width, height, error) || !make_room(picture, error))
        return false;
    picture->width = width;
    picture->height = height;
    picture->pixels = *pixels = picture->memory->pixels;
    return true;
}

bool picture_fine_bits_differ(const Picture *old, const Picture *new)
{
    if ((!old->fine && !new->fine) || old->width != new->width || old->height != new->height)
        return false;
    static const Pixel none;
    for (size_t i = 0; i < (size_t)old->width * old->height; i++)
        if (memcmp(old->fine ? &old->fine[i] : &none, new->fine ? &new->fine[i] : &none,
                   sizeof none) != 0)
            return true;
    return false;
}

void picture_free(Picture *picture)
{
    child_unshare(picture->memory, sizeof *picture->memory);
    *picture = (Picture){0};
}
