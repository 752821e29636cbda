/* DDS, KTX and KTX 2. Their pixels are proved equal only by equal bytes. */
#include <inttypes.h>
#include <zstd.h>

#include "core/base/arithmetic.h"
#include "studio/view/media/anatomy.h"
#include "studio/view/media/texture_formats.h"

/* Each header is 32-bit words. */
enum {
    DDS_HEIGHT = 3,
    DDS_WIDTH,
    DDS_DEPTH = 6,
    DDS_LEVELS,
    DDS_FIRST_SPARE,
    DDS_GIMP_CODING = 11,
    DDS_LAST_SPARE = 18,
    DDS_FORMAT_FLAGS = 20,
    DDS_CODE,
    DDS_PIXEL_BITS,
    DDS_MASKS,
    DDS_SHAPE = 28,
    DDS_LAST_RESERVED = 31,
    DDS_WORDS,
    DX10_FORMAT = DDS_WORDS,
    DX10_FLAGS = DDS_WORDS + 2,
    DX10_LAYERS,
    DX10_WORDS = DDS_WORDS + 5
};

enum {
    KTX1_BYTE_ORDER = 3,
    KTX1_TYPE,
    KTX1_TYPE_BYTES,
    KTX1_CHANNELS,
    KTX1_FORMAT,
    KTX1_WIDTH = 9,
    KTX1_KEYS_SIZE = 15,
    KTX1_WORDS
};

enum {
    KTX2_FORMAT = 3,
    KTX2_WIDTH = 5,
    KTX2_COMPRESSION = 11,
    KTX2_DESCRIPTION,
    KTX2_KEYS = 14,
    KTX2_WORDS = 16
};

enum {
    DDS_HAS_ALPHA = 0x3,
    DDS_HAS_CODE = 0x4,
    DDS_IS_GREY = 0x20000,
    DDS_IS_CUBE = 0x200,
    DX10_IS_CUBE = 0x4,
    CUBE_FACES = 6,
    KTX1_LITTLE_ENDIAN = 0x04030201,
    GL_UNSIGNED_BYTE = 0x1401,
    KTX2_ZSTD = 2,
    MOST_LEVELS = 32
};

typedef struct {
    uint32_t width, height, depth, layers, faces, levels;
} Shape;

typedef uint64_t NumberReader(Cursor *cursor, size_t width);

static void read_words(Cursor *file, NumberReader *read, uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)read(file, 4);
}

static void say_shape(Anatomy *anatomy, const char *container, bool srgb, Shape shape)
{
    anatomy->texture.width = shape.width;
    anatomy->texture.height = MAX(shape.height, 1);
    /* No trait, since the summary of any picture tells of a new size. */
    if (anatomy->lines)
        rendering_printf(anatomy->lines, "size: %" PRIu32 "x%" PRIu32, shape.width,
                         anatomy->texture.height);
    anatomy_say(anatomy, "format", "%s%s in %s", texture_format_name(anatomy->texture.format),
                srgb ? " sRGB" : "", container);
    anatomy_say(anatomy, "mip levels", "%" PRIu32, MAX(shape.levels, 1));
    if (shape.depth > 1)
        anatomy_say(anatomy, "depth", "%" PRIu32, shape.depth);
    if (shape.faces > 1)
        anatomy_say(anatomy, "faces", "%" PRIu32, shape.faces);
    if (shape.layers > 1)
        anatomy_say(anatomy, "layers", "%" PRIu32, shape.layers);
}

/* Its first `shown` bytes are the image that is shown, or all if that is 0. */
static void add_first_level(Anatomy *anatomy, const uint8_t *bytes, size_t size, uint64_t shown)
{
    shown = shown > 0 ? MIN(shown, size) : size;
    buffer_append(&anatomy->coded, bytes, shown);
    buffer_append(&anatomy->later, bytes + shown, size - shown);
    if (anatomy->lines)
        buffer_append(&anatomy->image, bytes, shown);
}

static void finish(Anatomy *anatomy, const uint32_t *words, size_t count, Cursor *file)
{
    buffer_append(&anatomy->coded, words, count * sizeof *words);
    anatomy_finish(anatomy, "other mips or layers", file);
}

static bool spells(uint32_t word, const char code[4])
{
    return word == binary_load_le((const uint8_t *)code, 4);
}

static TextureFormat find_dds_format(const uint32_t words[DDS_WORDS])
{
    /* A single letter stands for Direct3D 9's number of the format. */
    static const struct {
        char code[sizeof "DXT1"];
        TextureFormat format;
    } codes[] = {
        {"DXT1", TEXTURE_DXT1},       {"DXT2", TEXTURE_DXT3},       {"DXT3", TEXTURE_DXT3},
        {"DXT4", TEXTURE_DXT5},       {"DXT5", TEXTURE_DXT5},       {"ATI1", TEXTURE_BC4},
        {"BC4U", TEXTURE_BC4},        {"ATI2", TEXTURE_BC5},        {"BC5U", TEXTURE_BC5},
        {"BC4S", TEXTURE_BC4_SIGNED}, {"BC5S", TEXTURE_BC5_SIGNED}, {"$", TEXTURE_RGBA64},
        {"o", TEXTURE_R_HALF},        {"p", TEXTURE_RG_HALF},       {"q", TEXTURE_RGBA_HALF},
        {"r", TEXTURE_R_FLOAT},       {"s", TEXTURE_RG_FLOAT},      {"t", TEXTURE_RGBA_FLOAT},
    };
    const uint32_t flags = words[DDS_FORMAT_FLAGS], *masks = words + DDS_MASKS;
    if (flags & DDS_HAS_CODE) {
        for (size_t i = 0; i < COUNT_OF(codes); i++)
            if (spells(words[DDS_CODE], codes[i].code))
                return codes[i].format;
        return TEXTURE_UNKNOWN;
    }
    const bool grey = flags & DDS_IS_GREY;
    return texture_format_masked(words[DDS_PIXEL_BITS],
                                 (uint32_t[]){masks[0], masks[grey ? 0 : 1], masks[grey ? 0 : 2],
                                              flags & DDS_HAS_ALPHA ? masks[3] : 0});
}

/* Tools sign their work in the spare words. GIMP and CryEngine also say how to read it there. */
static void forget_dds_writer(uint32_t words[DDS_WORDS])
{
    const bool is_gimps = spells(words[DDS_FIRST_SPARE], "GIMP");
    for (size_t i = DDS_FIRST_SPARE; words[DDS_LAST_RESERVED] == 0 && i <= DDS_LAST_SPARE; i++)
        if (!is_gimps || i != DDS_GIMP_CODING)
            words[i] = 0;
}

bool anatomy_dds(Cursor file, Anatomy *anatomy)
{
    uint32_t words[DX10_WORDS] = {0};
    read_words(&file, cursor_le, words, DDS_WORDS);
    bool srgb = false;
    anatomy->texture.format = find_dds_format(words);
    if (spells(words[DDS_CODE], "DX10")) {
        read_words(&file, cursor_le, words + DDS_WORDS, DX10_WORDS - DDS_WORDS);
        anatomy->texture.format =
            texture_format_numbered(NUMBERING_DXGI, words[DX10_FORMAT], &srgb);
    }
    if (file.overrun)
        return false;
    const bool is_cube = words[DDS_SHAPE] & DDS_IS_CUBE || words[DX10_FLAGS] & DX10_IS_CUBE;
    say_shape(anatomy, "DDS", srgb,
              (Shape){words[DDS_WIDTH], words[DDS_HEIGHT], words[DDS_DEPTH], words[DX10_LAYERS],
                      is_cube ? CUBE_FACES : 1, words[DDS_LEVELS]});
    const size_t size = file.size - file.at;
    add_first_level(anatomy, cursor_bytes(&file, size), size, texture_size(anatomy->texture));
    forget_dds_writer(words);
    finish(anatomy, words, DX10_WORDS, &file);
    return size >= texture_size(anatomy->texture);
}

/* Both versions list the same six words. */
static Shape ktx_shape(const uint32_t *words)
{
    Shape shape;
    memcpy(&shape, words, sizeof shape);
    return shape;
}

static Cursor part_of(Cursor file, uint64_t offset, uint64_t size)
{
    file.at = 0;
    cursor_bytes(&file, offset);
    const uint8_t *bytes = cursor_bytes(&file, size);
    return (Cursor){.bytes = bytes, .size = file.overrun ? 0 : size, .overrun = file.overrun};
}

static void skip_padding(Cursor *cursor)
{
    cursor->at = MIN(binary_aligned(cursor->at, 4), cursor->size);
}

static bool keep_ktx_keys(Cursor keys, NumberReader *read, Anatomy *anatomy)
{
    while (!keys.overrun && keys.at < keys.size) {
        const uint64_t size = read(&keys, 4);
        Cursor pair = part_of(keys, keys.at, size);
        cursor_bytes(&keys, size);
        skip_padding(&keys);
        const char *key = pair.size > 0 ? cursor_text(&pair) : "";
        if (pair.overrun || !*key)
            return false;
        const uint8_t *value = pair.bytes + pair.at;
        if (strcmp(key, "KTXorientation") == 0)
            anatomy->texture.bottom_up = memchr(value, 'u', pair.size - pair.at) != NULL;
        if (strcmp(key, "KTXwriter") != 0 && strcmp(key, "KTXwriterScParams") != 0)
            anatomy_keep(anatomy, key, value, pair.size - pair.at);
    }
    return !keys.overrun;
}

static TextureFormat find_ktx1_format(const uint32_t words[KTX1_WORDS], bool *srgb)
{
    /* OpenGL's names for orders of channels. */
    static const struct {
        uint32_t channels;
        TextureFormat format;
    } orders[] = {{0x1906, TEXTURE_A8},    {0x1907, TEXTURE_RGB24}, {0x1908, TEXTURE_RGBA32},
                  {0x1909, TEXTURE_L8},    {0x190A, TEXTURE_LA16},  {0x80E0, TEXTURE_BGR24},
                  {0x80E1, TEXTURE_BGRA32}};
    const TextureFormat sized = texture_format_numbered(NUMBERING_OPENGL, words[KTX1_FORMAT], srgb);
    for (size_t i = 0; words[KTX1_TYPE] == GL_UNSIGNED_BYTE && i < COUNT_OF(orders); i++)
        if (orders[i].channels == words[KTX1_CHANNELS])
            return orders[i].format;
    return sized;
}

/* Each row is padded to four bytes, which rows of blocks fill by themselves. */
static void add_first_ktx1_level(Anatomy *anatomy, const uint8_t *bytes, size_t size)
{
    const Texture texture = anatomy->texture;
    const uint64_t row = texture_size((Texture){.format = texture.format, texture.width, 1});
    const uint64_t padded = binary_aligned(row, 4);
    if (row == padded || size / padded < texture.height) {
        add_first_level(anatomy, bytes, size, texture_size(texture));
        return;
    }
    for (size_t y = 0; y < texture.height; y++)
        add_first_level(anatomy, bytes + y * padded, row, row);
    buffer_append(&anatomy->later, bytes + texture.height * padded, size - texture.height * padded);
}

bool anatomy_ktx1(Cursor file, Anatomy *anatomy)
{
    uint32_t words[KTX1_WORDS];
    read_words(&file, cursor_le, words, KTX1_TYPE);
    const bool swapped = words[KTX1_BYTE_ORDER] != KTX1_LITTLE_ENDIAN;
    NumberReader *read = swapped ? cursor_be : cursor_le;
    read_words(&file, read, words + KTX1_TYPE, KTX1_WORDS - KTX1_TYPE);
    bool srgb = false;
    if (!swapped || words[KTX1_TYPE_BYTES] == 1)
        anatomy->texture.format = find_ktx1_format(words, &srgb);
    say_shape(anatomy, "KTX", srgb, ktx_shape(words + KTX1_WIDTH));
    if (!keep_ktx_keys(part_of(file, file.at, words[KTX1_KEYS_SIZE]), read, anatomy))
        return false;
    cursor_bytes(&file, words[KTX1_KEYS_SIZE]);
    const size_t size = words[KTX1_KEYS_SIZE] = (uint32_t)read(&file, 4);
    const uint8_t *bytes = cursor_bytes(&file, size);
    if (file.overrun)
        return false;
    add_first_ktx1_level(anatomy, bytes, size);
    buffer_append(&anatomy->later, file.bytes + file.at, file.size - file.at);
    file.at = file.size;
    finish(anatomy, words, KTX1_WORDS, &file);
    return true;
}

/* Leaves as much of the first image as comes out. */
static void unzstd_image(Anatomy *anatomy)
{
    const Texture texture = anatomy->texture;
    const bool fits = (uint64_t)texture.width * texture.height <= PICTURE_LIMIT_PIXELS;
    const size_t size = fits ? texture_size(texture) : 0;
    buffer_truncate(&anatomy->image, 0);
    ZSTD_outBuffer out = {buffer_extend(&anatomy->image, size), size, 0};
    ZSTD_inBuffer in = {anatomy->coded.bytes, anatomy->coded.size, 0};
    ZSTD_DCtx *stream = memory_adopt(ZSTD_createDCtx());
    const bool failed = ZSTD_isError(ZSTD_decompressStream(stream, &out, &in));
    ZSTD_freeDCtx(stream);
    buffer_truncate(&anatomy->image, failed ? 0 : out.pos);
}

/* Leaves the cursor after the level that lies last. */
static bool add_ktx2_levels(Cursor *file, uint32_t count, uint32_t compression, Anatomy *anatomy)
{
    uint64_t total = 0, end = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t offset = cursor_le(file, sizeof offset), size = cursor_le(file, sizeof size);
        const uint64_t full_size = cursor_le(file, sizeof full_size);
        const Cursor level = part_of(*file, offset, size);
        total += level.size;
        if (level.overrun || total > file->size)
            return false;
        end = MAX(end, offset + size);
        if (i > 0)
            buffer_append(&anatomy->later, level.bytes, size);
        else
            add_first_level(anatomy, level.bytes, size,
                            compression ? 0 : texture_size(anatomy->texture));
        if (i == 0 && compression == KTX2_ZSTD && anatomy->lines)
            unzstd_image(anatomy);
        binary_append_varint(&anatomy->coded, size);
        binary_append_varint(&anatomy->coded, full_size);
    }
    file->at = end;
    return !file->overrun;
}

bool anatomy_ktx2(Cursor file, Anatomy *anatomy)
{
    uint32_t words[KTX2_WORDS];
    read_words(&file, cursor_le, words, KTX2_WORDS);
    const uint64_t tables_at = cursor_le(&file, sizeof tables_at);
    const Cursor tables = part_of(file, tables_at, cursor_le(&file, sizeof tables_at));
    const Cursor description = part_of(file, words[KTX2_DESCRIPTION], words[KTX2_DESCRIPTION + 1]);
    const Shape shape = ktx_shape(words + KTX2_WIDTH);
    const uint32_t compression = words[KTX2_COMPRESSION];
    bool srgb = false;
    if (compression == 0 || compression == KTX2_ZSTD)
        anatomy->texture.format =
            texture_format_numbered(NUMBERING_VULKAN, words[KTX2_FORMAT], &srgb);
    say_shape(anatomy, "KTX 2", srgb, shape);
    if (file.overrun || tables.overrun || description.overrun || shape.levels > MOST_LEVELS ||
        !keep_ktx_keys(part_of(file, words[KTX2_KEYS], words[KTX2_KEYS + 1]), cursor_le, anatomy) ||
        !add_ktx2_levels(&file, MAX(shape.levels, 1), compression, anatomy))
        return false;
    if (description.size > 0)
        anatomy_keep(anatomy, "colour description", description.bytes, description.size);
    buffer_append(&anatomy->coded, tables.bytes, tables.size);
    finish(anatomy, words, KTX2_DESCRIPTION, &file);
    return true;
}
