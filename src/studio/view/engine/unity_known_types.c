/* For builds without type trees: the few classes whose fields have seldom changed. */
#include "core/package/unity_objects.h"
#include "studio/view/engine/unity_texture.h"

enum {
    OLDEST_VERSION = 17,
    CLASS_TRANSFORM = 4,
    CLASS_RECT_TRANSFORM = 224
};

/* clang-format off */
#define FIELD(depth, type_name, field_name, bytes) \
    {.level = (depth), .type = (type_name), .name = (field_name), .size = (bytes)}
#define RECORD(depth, type, name) FIELD(depth, type, name, -1)
#define INT(depth, name) FIELD(depth, "int", name, 4)
#define FLOAT(depth, name) FIELD(depth, "float", name, 4)
/* Its element follows, two levels down. */
#define LIST(depth, type_name, field_name) \
    RECORD(depth, type_name, field_name), \
    {.level = (depth) + 1, .type = "Array", .name = "Array", .kind = FIELD_ARRAY, .aligns = true}, \
    INT((depth) + 2, "size")
#define STRING(depth, name) LIST(depth, "string", name), FIELD((depth) + 2, "char", "data", 1)
#define POINTER(depth, name) \
    RECORD(depth, "PPtr<Object>", name), \
    INT((depth) + 1, "m_FileID"), FIELD((depth) + 1, "SInt64", "m_PathID", 8)
#define ASSET_INFO(depth, name) \
    RECORD(depth, "AssetInfo", name), \
    INT((depth) + 1, "preloadIndex"), INT((depth) + 1, "preloadSize"), POINTER((depth) + 1, "asset")
#define VECTOR2(name) RECORD(1, "Vector", name), FLOAT(2, "x"), FLOAT(2, "y")
#define VECTOR3(name) VECTOR2(name), FLOAT(2, "z")
#define TRANSFORM \
    POINTER(1, "m_GameObject"), \
    VECTOR3("m_LocalRotation"), FLOAT(2, "w"), \
    VECTOR3("m_LocalPosition"), \
    VECTOR3("m_LocalScale"), \
    LIST(1, "vector", "m_Children"), POINTER(3, "data"), \
    POINTER(1, "m_Father")
#define BYTES(name) LIST(1, "vector", name), FIELD(3, "UInt8", "data", 1)
/* Up to four booleans, which differ from release to release. */
#define FLAGS(name) FIELD(1, "UInt32", name, 4)
#define TEXTURE_NAME RECORD(0, "Texture2D", "Base"), STRING(1, "m_Name")
#define TEXTURE_FALLBACK INT(1, "m_ForcedFallbackFormat"), FLAGS("fallback flags")
#define TEXTURE_SIZE INT(1, "m_Width"), INT(1, "m_Height"), INT(1, "m_CompleteImageSize")
#define TEXTURE_FORMAT INT(1, "m_TextureFormat"), INT(1, "m_MipCount"), FLAGS("flags")
#define TEXTURE_LIMITS STRING(1, "m_MipmapLimitGroupName"), FLAGS("m_StreamingMipmaps")
#define TEXTURE_SETTINGS \
    INT(1, "m_StreamingMipmapsPriority"), INT(1, "m_ImageCount"), INT(1, "m_TextureDimension"), \
    RECORD(1, "GLTextureSettings", "m_TextureSettings"), \
    INT(2, "m_FilterMode"), INT(2, "m_Aniso"), FLOAT(2, "m_MipBias"), \
    INT(2, "m_WrapU"), INT(2, "m_WrapV"), INT(2, "m_WrapW"), \
    INT(1, "m_LightmapFormat"), INT(1, "m_ColorSpace")
#define TEXTURE_DATA(offset_bytes) \
    BYTES("image data"), RECORD(1, "StreamingInfo", "m_StreamData"), \
    FIELD(2, "unsigned", "offset", offset_bytes), FIELD(2, "unsigned", "size", 4), STRING(2, "path")

static const UnityField texture_2018_2[] = {
    TEXTURE_NAME, TEXTURE_FALLBACK, TEXTURE_SIZE, TEXTURE_FORMAT, TEXTURE_SETTINGS, TEXTURE_DATA(4),
};

static const UnityField texture_2020_2[] = {
    TEXTURE_NAME, TEXTURE_FALLBACK, TEXTURE_SIZE, INT(1, "m_MipsStripped"), TEXTURE_FORMAT,
    TEXTURE_SETTINGS, BYTES("m_PlatformBlob"), TEXTURE_DATA(8),
};

static const UnityField texture_2022_2[] = {
    TEXTURE_NAME, TEXTURE_FALLBACK, TEXTURE_SIZE, INT(1, "m_MipsStripped"), TEXTURE_FORMAT,
    TEXTURE_LIMITS, TEXTURE_SETTINGS, BYTES("m_PlatformBlob"), TEXTURE_DATA(8),
};

static const UnityField game_object[] = {
    RECORD(0, "GameObject", "Base"),
    LIST(1, "vector", "m_Component"), POINTER(3, "data"),
    FIELD(1, "unsigned int", "m_Layer", 4),
    STRING(1, "m_Name"),
    FIELD(1, "UInt16", "m_Tag", 2),
    FIELD(1, "bool", "m_IsActive", 1),
};

static const UnityField transform[] = {RECORD(0, "Transform", "Base"), TRANSFORM};

static const UnityField rect_transform[] = {
    RECORD(0, "RectTransform", "Base"),
    TRANSFORM,
    VECTOR2("m_AnchorMin"),
    VECTOR2("m_AnchorMax"),
    VECTOR2("m_AnchoredPosition"),
    VECTOR2("m_SizeDelta"),
    VECTOR2("m_Pivot"),
};

static const UnityField asset_bundle[] = {
    RECORD(0, "AssetBundle", "Base"),
    STRING(1, "m_Name"),
    LIST(1, "vector", "m_PreloadTable"), POINTER(3, "data"),
    LIST(1, "map", "m_Container"),
        RECORD(3, "pair", "data"), STRING(4, "first"), ASSET_INFO(4, "second"),
    ASSET_INFO(1, "m_MainAsset"),
    FIELD(1, "unsigned int", "m_RuntimeCompatibility", 4),
    STRING(1, "m_AssetBundleName"),
    LIST(1, "vector", "m_Dependencies"), STRING(3, "data"),
    {.level = 1, .type = "bool", .name = "m_IsStreamedSceneAssetBundle", .size = 1, .aligns = true},
    INT(1, "m_ExplicitDataLayout"),
    INT(1, "m_PathFlags"),
    LIST(1, "map", "m_SceneHashes"),
        RECORD(3, "pair", "data"), STRING(4, "first"), STRING(4, "second"),
};
/* clang-format on */

bool unity_type_assume(int32_t class_id, uint32_t version, size_t guess, UnityType *type)
{
    static const struct {
        int32_t id;
        const UnityField *fields;
        size_t count;
    } known[] = {
        {UNITY_CLASS_GAME_OBJECT, game_object, COUNT_OF(game_object)},
        {CLASS_TRANSFORM, transform, COUNT_OF(transform)},
        {CLASS_RECT_TRANSFORM, rect_transform, COUNT_OF(rect_transform)},
        {UNITY_CLASS_ASSET_BUNDLE, asset_bundle, COUNT_OF(asset_bundle)},
        {UNITY_CLASS_TEXTURE_2D, texture_2022_2, COUNT_OF(texture_2022_2)},
        {UNITY_CLASS_TEXTURE_2D, texture_2020_2, COUNT_OF(texture_2020_2)},
        {UNITY_CLASS_TEXTURE_2D, texture_2018_2, COUNT_OF(texture_2018_2)},
    };
    for (size_t i = 0; version >= OLDEST_VERSION && i < COUNT_OF(known); i++) {
        if (known[i].id != class_id || guess-- > 0)
            continue;
        for (size_t j = 0; j < known[i].count; j++)
            array_push(type, known[i].fields[j]);
        unity_type_link(type);
        return true;
    }
    return false;
}
