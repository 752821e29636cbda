#include "studio/view/media/texture.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "studio/view/media/mesa.h"
#include "studio/view/media/texture_formats.h"

enum {
    ALPHA = 3,
    HALF_BITS = 16,
    HALF_FRACTION_BITS = 10,
    HALF_EXPONENT_MASK = 31,
    EXPONENT_BIAS = 15 /* of halves, and of a shared exponent */
};

static uint32_t read_field(const uint8_t *pixel, ChannelField field)
{
    const unsigned skipped = field.first_bit % 8U;
    const uint64_t word =
        binary_load_le(pixel + field.first_bit / 8, DIVIDE_UP(skipped + field.bits, 8U));
    return (uint32_t)((word >> skipped) & ((UINT64_C(1) << field.bits) - 1));
}

/* Right from 0 to 1, which is all that is shown. */
static float float_of(uint32_t word, unsigned bits)
{
    float value = 0;
    if (bits != HALF_BITS) {
        memcpy(&value, &word, sizeof value);
    } else if (word >> (HALF_BITS - 1) == 0) {
        const int exponent = (int)(word >> HALF_FRACTION_BITS) & HALF_EXPONENT_MASK;
        const uint32_t one = 1U << HALF_FRACTION_BITS;
        value = ldexpf((float)(one + word % one), exponent - EXPONENT_BIAS - HALF_FRACTION_BITS);
    }
    return value;
}

static uint8_t byte_of(float value)
{
    return value >= 1 ? UINT8_MAX : value > 0 ? (uint8_t)lrintf(value * UINT8_MAX) : 0;
}

static uint8_t read_channel(const TextureLayout *layout, const uint8_t *pixel, size_t channel)
{
    const ChannelField field = layout->channels[channel];
    const bool shares = layout->coding == CODING_SHARED_EXPONENT;
    if (channel == ALPHA && (field.bits == 0 || shares))
        return UINT8_MAX;
    /* Alpha alone is a mask for white. */
    if (field.bits == 0)
        return layout->channels[0].bits == 0 ? UINT8_MAX : 0;
    const uint32_t value = read_field(pixel, field);
    if (layout->coding == CODING_FLOAT)
        return byte_of(float_of(value, field.bits));
    if (shares) {
        const int exponent = (int)read_field(pixel, layout->channels[ALPHA]);
        return byte_of(ldexpf((float)value, exponent - EXPONENT_BIAS - field.bits));
    }
    const uint32_t most = (1U << field.bits) - 1;
    return (uint8_t)(most == UINT8_MAX ? value : (value * UINT8_MAX + most / 2) / most);
}

static bool unpack(Texture texture, const uint8_t *bytes, Pixel *pixels, Work *work, Error *error)
{
    const TextureLayout *layout = texture_layout(texture.format);
    for (uint32_t y = 0; y < texture.height; y++) {
        for (uint32_t x = 0; x < texture.width; x++, bytes += layout->block_bytes)
            *pixels++ = (Pixel){read_channel(layout, bytes, 0), read_channel(layout, bytes, 1),
                                read_channel(layout, bytes, 2), read_channel(layout, bytes, ALPHA)};
        if (!work_advance(work, 0, 0, error))
            return false;
    }
    return true;
}

static void turn_over(Pixel *pixels, size_t width, size_t height)
{
    for (size_t y = 0; y < height / 2; y++) {
        Pixel *upper = pixels + y * width, *lower = pixels + (height - 1 - y) * width;
        for (size_t x = 0; x < width; x++) {
            const Pixel kept = upper[x];
            upper[x] = lower[x];
            lower[x] = kept;
        }
    }
}

bool texture_decode(Texture texture, const uint8_t *bytes, size_t size, Picture *picture,
                    Work *work, Error *error)
{
    const TextureLayout *layout = texture_layout(texture.format);
    if (texture.format == TEXTURE_UNKNOWN)
        return error_format(error, "its pixel format cannot be decoded");
    Pixel *pixels = NULL;
    if (!picture_make(texture.width, texture.height, picture, &pixels, error))
        return false;
    if (size < texture_size(texture))
        return error_format(error, "it has %zu of the %" PRIu64 " bytes that its pixels take", size,
                            texture_size(texture));
    const bool ok = layout->block_width > 1 ? mesa_decode(texture, bytes, pixels, work, error)
                                            : unpack(texture, bytes, pixels, work, error);
    if (ok && texture.bottom_up)
        turn_over(pixels, texture.width, texture.height);
    picture->rounded = layout->channels[0].bits == HALF_BITS;
    return ok;
}
