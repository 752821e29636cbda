#include "studio/view/engine/unity_texture.h"

#include <inttypes.h>

#include "core/base/arithmetic.h"

/* By Unity's TextureFormat. The gaps are Crunch, PVRTC and formats of single consoles. */
/* clang-format off */
static const TextureFormat formats[] = {
    [1] = TEXTURE_A8, [2] = TEXTURE_ARGB4444, [3] = TEXTURE_RGB24, [4] = TEXTURE_RGBA32,
    [5] = TEXTURE_ARGB32, [7] = TEXTURE_RGB565, [8] = TEXTURE_BGR24, [9] = TEXTURE_R16,
    [10] = TEXTURE_DXT1_RGB, [11] = TEXTURE_DXT3, [12] = TEXTURE_DXT5, [13] = TEXTURE_RGBA4444,
    [14] = TEXTURE_BGRA32, [15] = TEXTURE_R_HALF, [16] = TEXTURE_RG_HALF, [17] = TEXTURE_RGBA_HALF,
    [18] = TEXTURE_R_FLOAT, [19] = TEXTURE_RG_FLOAT, [20] = TEXTURE_RGBA_FLOAT,
    [22] = TEXTURE_RGB9E5, [23] = TEXTURE_RGB_FLOAT, [24] = TEXTURE_BC6H, [25] = TEXTURE_BC7,
    [26] = TEXTURE_BC4, [27] = TEXTURE_BC5, [34] = TEXTURE_ETC1, [41] = TEXTURE_EAC_R,
    [42] = TEXTURE_EAC_R_SIGNED, [43] = TEXTURE_EAC_RG, [44] = TEXTURE_EAC_RG_SIGNED,
    [45] = TEXTURE_ETC2_RGB, [46] = TEXTURE_ETC2_RGBA1, [47] = TEXTURE_ETC2_RGBA8,
    [48] = TEXTURE_ASTC_4X4, [49] = TEXTURE_ASTC_5X5, [50] = TEXTURE_ASTC_6X6,
    [51] = TEXTURE_ASTC_8X8, [52] = TEXTURE_ASTC_10X10, [53] = TEXTURE_ASTC_12X12,
    [54] = TEXTURE_ASTC_4X4, [55] = TEXTURE_ASTC_5X5, [56] = TEXTURE_ASTC_6X6,
    [57] = TEXTURE_ASTC_8X8, [58] = TEXTURE_ASTC_10X10, [59] = TEXTURE_ASTC_12X12,
    [62] = TEXTURE_RG16, [63] = TEXTURE_R8, [72] = TEXTURE_RG32, [73] = TEXTURE_RGB48,
    [74] = TEXTURE_RGBA64,
};
/* clang-format on */

static int64_t integer_field(const UnityValues *values, const UnityValue *parent, const char *name)
{
    return unity_value_integer(values, unity_value_child(parent, name));
}

static void find_streamed(UnityAsset asset, const UnityValues *values, UnityData *data)
{
    const UnityValue *stream = unity_value_child(values->list.items, "m_StreamData");
    const uint64_t offset = (uint64_t)integer_field(values, stream, "offset"),
                   size = (uint64_t)integer_field(values, stream, "size");
    char *path = unity_value_text(values, unity_value_child(stream, "path"));
    const UnityFile *file = *path ? unity_assets_find_file(asset.assets, path) : NULL;
    if (file && size > 0 && offset <= file->node.size && size <= file->node.size - offset) {
        data->node = file;
        data->bytes = source_slice(asset.assets->stream, file->node.offset + offset, size, path);
    }
    free(path);
}

UnityData unity_data_find(UnityAsset asset, const UnityValues *values)
{
    const UnityValue *root = values->list.items, *image = unity_value_child(root, "image data");
    UnityData data = {.format = integer_field(values, root, "m_TextureFormat")};
    if (image && unity_value_child(root, "m_TextureFormat"))
        data.texture = (Texture){
            .format =
                (uint64_t)data.format < COUNT_OF(formats) ? formats[data.format] : TEXTURE_UNKNOWN,
            .width = (uint32_t)integer_field(values, root, "m_Width"),
            .height = (uint32_t)integer_field(values, root, "m_Height"),
            .bottom_up = true,
        };
    if (image && image->size > 0)
        data.bytes = source_slice(asset.assets->stream, asset.object->offset + image->at,
                                  image->size, asset.object->name);
    else
        find_streamed(asset, values, &data);
    return data;
}

bool unity_data_describe(const UnityData *data, Buffer *out, Work *work, Error *error)
{
    const Texture texture = data->texture;
    Digest digest;
    if (texture.width > 0)
        buffer_printf(out, "%" PRIu32 "x%" PRIu32 "%s%s, ", texture.width, texture.height,
                      texture.format ? " " : "",
                      texture.format ? texture_format_name(texture.format) : "");
    if (!digest_of_source(DIGEST_SHA256, data->bytes, &digest, work, error))
        return false;
    scalar_append_digest(out, data->bytes->size, &digest);
    return true;
}

static bool decode(const UnityData *data, Picture *picture, Work *work, Error *error)
{
    if (!data->bytes)
        return error_format(error, "its pixels are not in this file");
    if (data->texture.format == TEXTURE_UNKNOWN)
        return error_format(error, "texture format %" PRId64 " is not supported", data->format);
    Buffer pixels = {0};
    const uint64_t size = MIN(texture_size(data->texture), data->bytes->size);
    const bool ok =
        source_append(data->bytes, 0, (size_t)MIN(size, MIB(SUBJECT_LIMIT_MIB)), &pixels, error) &&
        texture_decode(data->texture, pixels.bytes, pixels.size, picture, work, error);
    buffer_free(&pixels);
    return ok;
}

bool unity_data_draw(const UnityData *data, Rendering *rendering, Work *work, Error *error)
{
    if (data->texture.width == 0 || decode(data, &rendering->picture, work, error))
        return true;
    picture_free(&rendering->picture);
    rendering_set_place(rendering, "%s", "");
    rendering_printf(rendering, "No picture: %s", error->message);
    return error->kind == ERROR_FORMAT;
}
