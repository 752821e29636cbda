/* How each texture format is laid out, and the numbers by which files name it. */
#ifndef SHIPDIFF_STUDIO_VIEW_MEDIA_TEXTURE_FORMATS_H
#define SHIPDIFF_STUDIO_VIEW_MEDIA_TEXTURE_FORMATS_H

#include "studio/view/media/texture.h"

enum {
    TEXTURE_CHANNELS = 4
};

typedef enum {
    CODING_INTEGER,
    CODING_FLOAT,
    CODING_SHARED_EXPONENT, /* which lies where alpha would */
    CODING_BLOCKS,
    CODING_SIGNED_BLOCKS
} TextureCoding;

typedef enum {
    NUMBERING_OPENGL,
    NUMBERING_VULKAN,
    NUMBERING_DXGI,
    NUMBERING_COUNT
} Numbering;

typedef struct {
    uint8_t first_bit, bits; /* no bits if the format lacks the channel */
} ChannelField;

typedef struct {
    const char *name;
    TextureCoding coding;
    uint8_t block_width, block_height, block_bytes;
    uint16_t numbers[NUMBERING_COUNT], srgb_numbers[NUMBERING_COUNT]; /* 0 if it has none */
    ChannelField channels[TEXTURE_CHANNELS];                          /* red, green, blue, alpha */
} TextureLayout;

const TextureLayout *texture_layout(TextureFormat format);
/* These two may find TEXTURE_UNKNOWN. */
TextureFormat texture_format_numbered(Numbering numbering, uint32_t number, bool *srgb);
TextureFormat texture_format_masked(uint32_t pixel_bits, const uint32_t masks[TEXTURE_CHANNELS]);

#endif
