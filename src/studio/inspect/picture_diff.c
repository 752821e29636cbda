#include "studio/inspect/picture_diff.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"

enum {
    MOST_SAMPLES_ACROSS = 512
};

typedef struct {
    uint32_t left, top, right, bottom;
} Block;

typedef struct {
    uint64_t red, green, blue, alpha, count;
} Sum;

/* The part of `whole` that a pixel of `scaled` covers. It is never empty. */
static Block block_of(Extent whole, Extent scaled, uint64_t x, uint64_t y)
{
    const uint32_t left = (uint32_t)(x * whole.width / scaled.width);
    const uint32_t top = (uint32_t)(y * whole.height / scaled.height);
    return (Block){left, top, MAX((uint32_t)((x + 1) * whole.width / scaled.width), left + 1),
                   MAX((uint32_t)((y + 1) * whole.height / scaled.height), top + 1)};
}

/* A weight of UINT8_MAX leaves the colour as it is. */
static void sum_add(Sum *sum, Pixel pixel, uint64_t weight)
{
    *sum = (Sum){sum->red + pixel.red * weight, sum->green + pixel.green * weight,
                 sum->blue + pixel.blue * weight, sum->alpha + pixel.alpha, sum->count + 1};
}

static Pixel sum_average(Sum sum)
{
    const uint64_t count = MAX(sum.count, 1), weight = count * UINT8_MAX;
    return (Pixel){(uint8_t)(sum.red / weight), (uint8_t)(sum.green / weight),
                   (uint8_t)(sum.blue / weight), (uint8_t)(sum.alpha / count)};
}

static const Pixel *pixel_at(const Picture *picture, uint32_t x, uint32_t y)
{
    return x < picture->width && y < picture->height ? &picture->pixels[y * picture->width + x]
                                                     : NULL;
}

static bool pixels_differ(const Pixel *old, const Pixel *new)
{
    if (!old || !new)
        return old || new;
    return (old->alpha > 0 || new->alpha > 0) && memcmp(old, new, sizeof *old) != 0;
}

static Sample compare_block(const Picture pictures[SIDE_COUNT], Block block, PictureDiff *diff)
{
    Sum sums[SIDE_COUNT] = {{0}};
    uint64_t changed = 0;
    for (uint32_t y = block.top; y < block.bottom; y++)
        for (uint32_t x = block.left; x < block.right; x++) {
            const Pixel *pixels[SIDE_COUNT];
            for (Side side = 0; side < SIDE_COUNT; side++) {
                pixels[side] = pixel_at(&pictures[side], x, y);
                const Pixel pixel = pixels[side] ? *pixels[side] : (Pixel){0};
                sum_add(&sums[side], pixel, pixel.alpha);
            }
            changed += pixels_differ(pixels[SIDE_OLD], pixels[SIDE_NEW]);
            diff->total += pixels[SIDE_OLD] || pixels[SIDE_NEW];
        }
    diff->changed += changed;
    return (Sample){{sum_average(sums[SIDE_OLD]), sum_average(sums[SIDE_NEW])}, changed > 0};
}

bool picture_diff_compare(const Picture *old, const Picture *new, PictureDiff *diff, Work *work,
                          Error *error)
{
    const Picture pictures[SIDE_COUNT] = {*old, *new};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        diff->sides[side] = (Extent){pictures[side].width, pictures[side].height};
        diff->first_frame |= pictures[side].first_frame;
        diff->rounded |= pictures[side].rounded;
        if (pictures[side].caption[0])
            memcpy(diff->caption, pictures[side].caption, sizeof diff->caption);
        diff->frame.width = MAX(diff->frame.width, pictures[side].width);
        diff->frame.height = MAX(diff->frame.height, pictures[side].height);
    }
    /* A very wide picture against a very tall one. */
    if ((uint64_t)diff->frame.width * diff->frame.height > 4 * (uint64_t)PICTURE_LIMIT_PIXELS)
        return error_format(error, "Not shown as pictures: their shapes are too unlike");
    const Extent size = {MIN(diff->frame.width, MOST_SAMPLES_ACROSS),
                         MIN(diff->frame.height, MOST_SAMPLES_ACROSS)};
    diff->reduced = size;
    diff->samples = memory_zeroed((size_t)size.width * size.height, sizeof *diff->samples);
    for (uint32_t y = 0; y < size.height; y++) {
        for (uint32_t x = 0; x < size.width; x++)
            diff->samples[y * size.width + x] =
                compare_block(pictures, block_of(diff->frame, size, x, y), diff);
        if (!work_advance(work, 0, 0, error))
            return false;
    }
    if (diff->changed == 0 && diff->total > 0) {
        diff->hidden_colours_differ =
            memcmp(old->pixels, new->pixels, diff->total * sizeof(Pixel)) != 0;
        diff->fine_bits_differ = picture_fine_bits_differ(old, new);
    }
    return true;
}

Sample picture_diff_sample(const PictureDiff *diff, Extent size, uint32_t x, uint32_t y)
{
    const Block block = block_of(diff->reduced, size, x, y);
    Sum sums[SIDE_COUNT] = {{0}};
    bool changed = false;
    for (uint32_t row = block.top; row < block.bottom; row++)
        for (uint32_t column = block.left; column < block.right; column++) {
            const Sample *sample = &diff->samples[row * diff->reduced.width + column];
            changed |= sample->changed;
            for (Side side = 0; side < SIDE_COUNT; side++)
                sum_add(&sums[side], sample->average[side], UINT8_MAX);
        }
    return (Sample){{sum_average(sums[SIDE_OLD]), sum_average(sums[SIDE_NEW])}, changed};
}

void picture_diff_qualify(const PictureDiff *diff, Buffer *out)
{
    if (diff->first_frame)
        buffer_append_text(out, " in the first frame");
    if (diff->rounded)
        buffer_append_text(out, " at 8 of 16 bits");
    if (diff->fine_bits_differ)
        buffer_append_text(out, "; the lower bits differ");
    if (diff->hidden_colours_differ)
        buffer_append_text(out, "; colours under transparent pixels differ");
}

void picture_diff_free(PictureDiff *diff)
{
    free(diff->samples);
    *diff = (PictureDiff){0};
}
