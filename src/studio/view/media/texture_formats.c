#include "studio/view/media/texture_formats.h"

#include "core/base/arithmetic.h"

/* clang-format off */
static const TextureLayout layouts[TEXTURE_FORMAT_COUNT] = {
    [TEXTURE_UNKNOWN] = {"unknown", .block_width = 1, .block_height = 1},
    [TEXTURE_A8] = {"A8", CODING_INTEGER, 1, 1, 1, {0x803C, 0, 65}, {0},
        {{0, 0}, {0, 0}, {0, 0}, {0, 8}}},
    [TEXTURE_L8] = {"L8", CODING_INTEGER, 1, 1, 1, {0x8040, 0, 0}, {0},
        {{0, 8}, {0, 8}, {0, 8}}},
    [TEXTURE_LA16] = {"LA16", CODING_INTEGER, 1, 1, 2, {0x8045, 0, 0}, {0},
        {{0, 8}, {0, 8}, {0, 8}, {8, 8}}},
    [TEXTURE_R8] = {"R8", CODING_INTEGER, 1, 1, 1, {0x8229, 9, 61}, {0x8FBD, 15, 0},
        {{0, 8}}},
    [TEXTURE_RG16] = {"RG16", CODING_INTEGER, 1, 1, 2, {0x822B, 16, 49}, {0x8FBE, 22, 0},
        {{0, 8}, {8, 8}}},
    [TEXTURE_RGB24] = {"RGB24", CODING_INTEGER, 1, 1, 3, {0x8051, 23, 0}, {0x8C41, 29, 0},
        {{0, 8}, {8, 8}, {16, 8}}},
    [TEXTURE_BGR24] = {"BGR24", CODING_INTEGER, 1, 1, 3, {0, 30, 0}, {0, 36, 0},
        {{16, 8}, {8, 8}, {0, 8}}},
    [TEXTURE_RGBA32] = {"RGBA32", CODING_INTEGER, 1, 1, 4, {0x8058, 37, 28}, {0x8C43, 43, 29},
        {{0, 8}, {8, 8}, {16, 8}, {24, 8}}},
    [TEXTURE_ARGB32] = {"ARGB32", CODING_INTEGER, 1, 1, 4, {0}, {0},
        {{8, 8}, {16, 8}, {24, 8}, {0, 8}}},
    [TEXTURE_BGRA32] = {"BGRA32", CODING_INTEGER, 1, 1, 4, {0x93A1, 44, 87}, {0, 50, 91},
        {{16, 8}, {8, 8}, {0, 8}, {24, 8}}},
    [TEXTURE_RGBX32] = {"RGBX32", CODING_INTEGER, 1, 1, 4, {0}, {0},
        {{0, 8}, {8, 8}, {16, 8}}},
    [TEXTURE_BGRX32] = {"BGRX32", CODING_INTEGER, 1, 1, 4, {0, 0, 88}, {0, 0, 93},
        {{16, 8}, {8, 8}, {0, 8}}},
    [TEXTURE_R16] = {"R16", CODING_INTEGER, 1, 1, 2, {0x822A, 70, 56}, {0},
        {{0, 16}}},
    [TEXTURE_RG32] = {"RG32", CODING_INTEGER, 1, 1, 4, {0x822C, 77, 35}, {0},
        {{0, 16}, {16, 16}}},
    [TEXTURE_RGB48] = {"RGB48", CODING_INTEGER, 1, 1, 6, {0x8054, 84, 0}, {0},
        {{0, 16}, {16, 16}, {32, 16}}},
    [TEXTURE_RGBA64] = {"RGBA64", CODING_INTEGER, 1, 1, 8, {0x805B, 91, 11}, {0},
        {{0, 16}, {16, 16}, {32, 16}, {48, 16}}},
    [TEXTURE_RGB565] = {"RGB565", CODING_INTEGER, 1, 1, 2, {0x8D62, 4, 85}, {0},
        {{11, 5}, {5, 6}, {0, 5}}},
    [TEXTURE_RGBA4444] = {"RGBA4444", CODING_INTEGER, 1, 1, 2, {0x8056, 2, 0}, {0},
        {{12, 4}, {8, 4}, {4, 4}, {0, 4}}},
    [TEXTURE_ARGB4444] = {"ARGB4444", CODING_INTEGER, 1, 1, 2, {0, 0, 115}, {0},
        {{8, 4}, {4, 4}, {0, 4}, {12, 4}}},
    [TEXTURE_RGBA5551] = {"RGBA5551", CODING_INTEGER, 1, 1, 2, {0x8057, 6, 0}, {0},
        {{11, 5}, {6, 5}, {1, 5}, {0, 1}}},
    [TEXTURE_ARGB1555] = {"ARGB1555", CODING_INTEGER, 1, 1, 2, {0, 8, 86}, {0},
        {{10, 5}, {5, 5}, {0, 5}, {15, 1}}},
    [TEXTURE_ABGR2101010] = {"ABGR2101010", CODING_INTEGER, 1, 1, 4, {0x8059, 64, 24}, {0},
        {{0, 10}, {10, 10}, {20, 10}, {30, 2}}},
    [TEXTURE_R_HALF] = {"R half", CODING_FLOAT, 1, 1, 2, {0x822D, 76, 54}, {0},
        {{0, 16}}},
    [TEXTURE_RG_HALF] = {"RG half", CODING_FLOAT, 1, 1, 4, {0x822F, 83, 34}, {0},
        {{0, 16}, {16, 16}}},
    [TEXTURE_RGB_HALF] = {"RGB half", CODING_FLOAT, 1, 1, 6, {0x881B, 90, 0}, {0},
        {{0, 16}, {16, 16}, {32, 16}}},
    [TEXTURE_RGBA_HALF] = {"RGBA half", CODING_FLOAT, 1, 1, 8, {0x881A, 97, 10}, {0},
        {{0, 16}, {16, 16}, {32, 16}, {48, 16}}},
    [TEXTURE_R_FLOAT] = {"R float", CODING_FLOAT, 1, 1, 4, {0x822E, 100, 41}, {0},
        {{0, 32}}},
    [TEXTURE_RG_FLOAT] = {"RG float", CODING_FLOAT, 1, 1, 8, {0x8230, 103, 16}, {0},
        {{0, 32}, {32, 32}}},
    [TEXTURE_RGB_FLOAT] = {"RGB float", CODING_FLOAT, 1, 1, 12, {0x8815, 106, 6}, {0},
        {{0, 32}, {32, 32}, {64, 32}}},
    [TEXTURE_RGBA_FLOAT] = {"RGBA float", CODING_FLOAT, 1, 1, 16, {0x8814, 109, 2}, {0},
        {{0, 32}, {32, 32}, {64, 32}, {96, 32}}},
    [TEXTURE_RGB9E5] = {"RGB9E5", CODING_SHARED_EXPONENT, 1, 1, 4, {0x8C3D, 123, 67}, {0},
        {{0, 9}, {9, 9}, {18, 9}, {27, 5}}},
    [TEXTURE_DXT1] = {"DXT1", CODING_BLOCKS, 4, 4, 8, {0x83F1, 133, 71},
        .srgb_numbers = {0x8C4D, 134, 72}},
    [TEXTURE_DXT3] = {"DXT3", CODING_BLOCKS, 4, 4, 16, {0x83F2, 135, 74},
        .srgb_numbers = {0x8C4E, 136, 75}},
    [TEXTURE_DXT5] = {"DXT5", CODING_BLOCKS, 4, 4, 16, {0x83F3, 137, 77},
        .srgb_numbers = {0x8C4F, 138, 78}},
    [TEXTURE_BC4] = {"BC4", CODING_BLOCKS, 4, 4, 8, .numbers = {0x8DBB, 139, 80}},
    [TEXTURE_BC4_SIGNED] = {"BC4 signed", CODING_SIGNED_BLOCKS, 4, 4, 8,
        .numbers = {0x8DBC, 140, 81}},
    [TEXTURE_BC5] = {"BC5", CODING_BLOCKS, 4, 4, 16, .numbers = {0x8DBD, 141, 83}},
    [TEXTURE_BC5_SIGNED] = {"BC5 signed", CODING_SIGNED_BLOCKS, 4, 4, 16,
        .numbers = {0x8DBE, 142, 84}},
    [TEXTURE_BC6H] = {"BC6H", CODING_BLOCKS, 4, 4, 16, .numbers = {0x8E8F, 143, 95}},
    [TEXTURE_BC6H_SIGNED] = {"BC6H signed", CODING_BLOCKS, 4, 4, 16, .numbers = {0x8E8E, 144, 96}},
    [TEXTURE_BC7] = {"BC7", CODING_BLOCKS, 4, 4, 16, {0x8E8C, 145, 98},
        .srgb_numbers = {0x8E8D, 146, 99}},
    [TEXTURE_DXT1_RGB] = {"DXT1 RGB", CODING_BLOCKS, 4, 4, 8, {0x83F0, 131, 0},
        .srgb_numbers = {0x8C4C, 132, 0}},
    [TEXTURE_ETC1] = {"ETC1", CODING_BLOCKS, 4, 4, 8, .numbers = {0x8D64, 0, 0}},
    [TEXTURE_ETC2_RGB] = {"ETC2 RGB", CODING_BLOCKS, 4, 4, 8, {0x9274, 147, 0},
        .srgb_numbers = {0x9275, 148, 0}},
    [TEXTURE_ETC2_RGBA1] = {"ETC2 RGBA1", CODING_BLOCKS, 4, 4, 8, {0x9276, 149, 0},
        .srgb_numbers = {0x9277, 150, 0}},
    [TEXTURE_ETC2_RGBA8] = {"ETC2 RGBA8", CODING_BLOCKS, 4, 4, 16, {0x9278, 151, 0},
        .srgb_numbers = {0x9279, 152, 0}},
    [TEXTURE_EAC_R] = {"EAC R", CODING_BLOCKS, 4, 4, 8, .numbers = {0x9270, 153, 0}},
    [TEXTURE_EAC_R_SIGNED] = {"EAC R signed", CODING_SIGNED_BLOCKS, 4, 4, 8,
        .numbers = {0x9271, 154, 0}},
    [TEXTURE_EAC_RG] = {"EAC RG", CODING_BLOCKS, 4, 4, 16, .numbers = {0x9272, 155, 0}},
    [TEXTURE_EAC_RG_SIGNED] = {"EAC RG signed", CODING_SIGNED_BLOCKS, 4, 4, 16,
        .numbers = {0x9273, 156, 0}},
    [TEXTURE_ASTC_4X4] = {"ASTC 4x4", CODING_BLOCKS, 4, 4, 16, {0x93B0, 157, 0},
        .srgb_numbers = {0x93D0, 158, 0}},
    [TEXTURE_ASTC_5X4] = {"ASTC 5x4", CODING_BLOCKS, 5, 4, 16, {0x93B1, 159, 0},
        .srgb_numbers = {0x93D1, 160, 0}},
    [TEXTURE_ASTC_5X5] = {"ASTC 5x5", CODING_BLOCKS, 5, 5, 16, {0x93B2, 161, 0},
        .srgb_numbers = {0x93D2, 162, 0}},
    [TEXTURE_ASTC_6X5] = {"ASTC 6x5", CODING_BLOCKS, 6, 5, 16, {0x93B3, 163, 0},
        .srgb_numbers = {0x93D3, 164, 0}},
    [TEXTURE_ASTC_6X6] = {"ASTC 6x6", CODING_BLOCKS, 6, 6, 16, {0x93B4, 165, 0},
        .srgb_numbers = {0x93D4, 166, 0}},
    [TEXTURE_ASTC_8X5] = {"ASTC 8x5", CODING_BLOCKS, 8, 5, 16, {0x93B5, 167, 0},
        .srgb_numbers = {0x93D5, 168, 0}},
    [TEXTURE_ASTC_8X6] = {"ASTC 8x6", CODING_BLOCKS, 8, 6, 16, {0x93B6, 169, 0},
        .srgb_numbers = {0x93D6, 170, 0}},
    [TEXTURE_ASTC_8X8] = {"ASTC 8x8", CODING_BLOCKS, 8, 8, 16, {0x93B7, 171, 0},
        .srgb_numbers = {0x93D7, 172, 0}},
    [TEXTURE_ASTC_10X5] = {"ASTC 10x5", CODING_BLOCKS, 10, 5, 16, {0x93B8, 173, 0},
        .srgb_numbers = {0x93D8, 174, 0}},
    [TEXTURE_ASTC_10X6] = {"ASTC 10x6", CODING_BLOCKS, 10, 6, 16, {0x93B9, 175, 0},
        .srgb_numbers = {0x93D9, 176, 0}},
    [TEXTURE_ASTC_10X8] = {"ASTC 10x8", CODING_BLOCKS, 10, 8, 16, {0x93BA, 177, 0},
        .srgb_numbers = {0x93DA, 178, 0}},
    [TEXTURE_ASTC_10X10] = {"ASTC 10x10", CODING_BLOCKS, 10, 10, 16, {0x93BB, 179, 0},
        .srgb_numbers = {0x93DB, 180, 0}},
    [TEXTURE_ASTC_12X10] = {"ASTC 12x10", CODING_BLOCKS, 12, 10, 16, {0x93BC, 181, 0},
        .srgb_numbers = {0x93DC, 182, 0}},
    [TEXTURE_ASTC_12X12] = {"ASTC 12x12", CODING_BLOCKS, 12, 12, 16, {0x93BD, 183, 0},
        .srgb_numbers = {0x93DD, 184, 0}},
};
/* clang-format on */

const TextureLayout *texture_layout(TextureFormat format)
{
    return &layouts[format];
}

const char *texture_format_name(TextureFormat format)
{
    return layouts[format].name;
}

uint64_t texture_size(Texture texture)
{
    const TextureLayout *layout = &layouts[texture.format];
    const uint64_t blocks = DIVIDE_UP((uint64_t)texture.width, layout->block_width) *
                            DIVIDE_UP((uint64_t)texture.height, layout->block_height);
    uint64_t size;
    return __builtin_mul_overflow(blocks, layout->block_bytes, &size) ? UINT64_MAX : size;
}

TextureFormat texture_format_numbered(Numbering numbering, uint32_t number, bool *srgb)
{
    for (TextureFormat format = 0; number != 0 && format < TEXTURE_FORMAT_COUNT; format++) {
        *srgb = layouts[format].srgb_numbers[numbering] == number;
        if (*srgb || layouts[format].numbers[numbering] == number)
            return format;
    }
    *srgb = false;
    return TEXTURE_UNKNOWN;
}

TextureFormat texture_format_masked(uint32_t pixel_bits, const uint32_t masks[TEXTURE_CHANNELS])
{
    for (TextureFormat format = TEXTURE_UNKNOWN + 1; format < TEXTURE_FORMAT_COUNT; format++) {
        const TextureLayout *layout = &layouts[format];
        bool fits = layout->coding == CODING_INTEGER && 8U * layout->block_bytes == pixel_bits;
        for (size_t i = 0; fits && i < TEXTURE_CHANNELS; i++) {
            const ChannelField field = layout->channels[i];
            fits = masks[i] == ((UINT64_C(1) << field.bits) - 1) << field.first_bit;
        }
        if (fits)
            return format;
    }
    return TEXTURE_UNKNOWN;
}
