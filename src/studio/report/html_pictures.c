/* Two pictures and their difference, as PNGs within the page. */
#include <inttypes.h>
#include <sodium.h>
#include <stb/stb_image_write.h>

#include "core/base/arithmetic.h"
#include "studio/report/html.h"

enum {
    LONGEST_EDGE = 384,
    LONE_SHORT_EDGE = 192,  /* at most, of a picture that comes or goes */
    LEAST_SHOWN_EDGE = 128, /* a smaller one is magnified by a whole number */
    FADED_GREY = 40,
    FADING = 12 /* divides the sum of three channels */
};

static const Pixel changed_colour = {255, 40, 200, 255};

typedef struct {
    const PictureDiff *diff;
    Extent frame; /* as it is embedded */
    uint32_t zoom;
} Scale;

static uint32_t scaled(uint32_t length, uint32_t to, uint32_t from)
{
    return (uint32_t)DIVIDE_UP((uint64_t)length * to, from);
}

static uint8_t undo_alpha(uint8_t channel, uint8_t alpha)
{
    return alpha == 0 ? 0 : (uint8_t)MIN(UINT8_MAX, (channel * UINT8_MAX + alpha / 2) / alpha);
}

/* SIDE_COUNT stands for the difference. */
static Pixel colour_of(Sample sample, Side side)
{
    const Pixel pixel = sample.average[MIN(side, SIDE_NEW)];
    if (side < SIDE_COUNT)
        return (Pixel){undo_alpha(pixel.red, pixel.alpha), undo_alpha(pixel.green, pixel.alpha),
                       undo_alpha(pixel.blue, pixel.alpha), pixel.alpha};
    const uint8_t grey = (uint8_t)(FADED_GREY + (pixel.red + pixel.green + pixel.blue) / FADING);
    return sample.changed ? changed_colour : (Pixel){grey, grey, grey, UINT8_MAX};
}

static void collect(void *context, void *bytes, int size)
{
    buffer_append(context, bytes, (size_t)size);
}

static void append_base64(const Buffer *bytes, Buffer *out)
{
    const size_t size = sodium_base64_encoded_len(bytes->size, sodium_base64_VARIANT_ORIGINAL);
    sodium_bin2base64((char *)buffer_extend(out, size), size, bytes->bytes, bytes->size,
                      sodium_base64_VARIANT_ORIGINAL);
    buffer_truncate(out, out->size - 1);
}

static void append_png(const Scale *scale, Side side, Extent size, Buffer *out)
{
    Pixel *pixels = memory_zeroed((size_t)size.width * size.height, sizeof *pixels);
    for (uint32_t y = 0; y < size.height; y++)
        for (uint32_t x = 0; x < size.width; x++)
            pixels[y * size.width + x] =
                colour_of(picture_diff_sample(scale->diff, scale->frame, x, y), side);
    Buffer png = {0};
    if (stbi_write_png_to_func(collect, &png, (int)size.width, (int)size.height, sizeof *pixels,
                               pixels, 0))
        append_base64(&png, out);
    buffer_free(&png);
    free(pixels);
}

static void append_figure(const Scale *scale, Side side, Buffer *out)
{
    static const char *const captions[] = {"Old", "New", "Difference"};
    const PictureDiff *diff = scale->diff;
    const Extent whole = side < SIDE_COUNT ? diff->sides[side] : diff->frame;
    if (whole.width == 0)
        return;
    const Extent size = {scaled(whole.width, scale->frame.width, diff->frame.width),
                         scaled(whole.height, scale->frame.height, diff->frame.height)};
    buffer_printf(out,
                  "<figure><img alt=\"%s\" width=\"%" PRIu32 "\" height=\"%" PRIu32
                  "\" src=\"data:image/png;base64,",
                  captions[side], size.width * scale->zoom, size.height * scale->zoom);
    append_png(scale, side, size, out);
    buffer_printf(out, "\"><figcaption>%s", captions[side]);
    if (*diff->caption) {
        buffer_append_text(out, ": ");
        html_append_text(out, diff->caption);
    } else if (side < SIDE_COUNT) {
        buffer_printf(out, " %" PRIu32 "×%" PRIu32 "%s", whole.width, whole.height,
                      size.width < whole.width || size.height < whole.height ? ", reduced" : "");
    } else {
        buffer_printf(out, ": %" PRIu64 " of %" PRIu64 " pixels", diff->changed, diff->total);
    }
    buffer_append_text(out, "</figcaption></figure>\n");
}

void html_append_pictures(const PictureDiff *diff, Buffer *out)
{
    if (!diff->samples)
        return;
    const bool has_both = diff->sides[SIDE_OLD].width > 0 && diff->sides[SIDE_NEW].width > 0;
    const uint32_t whole = MAX(diff->frame.width, diff->frame.height);
    const uint32_t shorter = MIN(diff->frame.width, diff->frame.height);
    const uint32_t wanted =
        has_both || shorter <= LONE_SHORT_EDGE ? whole : scaled(whole, LONE_SHORT_EDGE, shorter);
    const uint32_t edge = MIN(wanted, LONGEST_EDGE);
    const Scale scale = {
        diff,
        {scaled(diff->frame.width, edge, whole), scaled(diff->frame.height, edge, whole)},
        DIVIDE_UP(LEAST_SHOWN_EDGE, edge)};
    buffer_append_text(out, "<div class=\"pictures\">\n");
    for (Side side = 0; side < SIDE_COUNT; side++)
        append_figure(&scale, side, out);
    if (has_both)
        append_figure(&scale, SIDE_COUNT, out);
    buffer_append_text(out, "</div>\n");
}
