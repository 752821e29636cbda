#include "studio/bundles/type_trees.h"

#include <string.h>

#include "core/base/binary.h"
#include "core/base/memory.h"

#define BUILT_IN_NAME 0x80000000U

enum {
    VARIES = -1,
    TYPE_HASH_BYTES = 16,
    NO_SCRIPT = 0xffff,
    FILE_VERSION_WITH_NODE_HASHES = 19,
    FILE_VERSION_WITH_DEPENDENCIES = 21
};

/* A field's flags. The last three are named for where the editor sets them. */
enum {
    FLAG_HIDDEN = 0x1,
    FLAG_ALIGNED = 0x4000,
    FLAG_HOLDS_ALIGNED = 0x8000,
    FLAG_NAME = 0x80000,
    FLAG_POINTER_PART = 0x800000,
    FLAG_SCRIPT = 0x4000000
};

/* A tree is its fields in order, each before those inside it. */
typedef struct {
    uint8_t level;
    const char *type, *name;
    int32_t size; /* or VARIES */
    uint32_t flags;
} Field;

/* clang-format off */
#define INT(level, name, flags) {level, "int", name, 4, flags}

/* Its item, called "data", follows at the level of "size". */
#define LIST(level, type, name, array_flags) \
    {level, type, name, VARIES, FLAG_HOLDS_ALIGNED}, \
    {(level) + 1, "Array", "Array", VARIES, array_flags}, \
    INT((level) + 2, "size", 0)

#define STRING(level, name, flags) \
    {level, "string", name, VARIES, FLAG_HOLDS_ALIGNED | (flags)}, \
    {(level) + 1, "Array", "Array", VARIES, FLAG_HIDDEN | FLAG_ALIGNED | (flags)}, \
    INT((level) + 2, "size", FLAG_HIDDEN | (flags)), \
    {(level) + 2, "char", "data", 1, FLAG_HIDDEN | (flags)}

/* Its value, called "second", follows at the level of "first". */
#define STRING_MAP(level, name) \
    LIST(level, "map", name, FLAG_HOLDS_ALIGNED), \
    {(level) + 2, "pair", "data", VARIES, FLAG_HOLDS_ALIGNED}, \
    STRING((level) + 3, "first", 0)

#define POINTER(level, name) \
    {level, "PPtr<Object>", name, 12, 0}, \
    INT((level) + 1, "m_FileID", FLAG_HIDDEN | FLAG_POINTER_PART), \
    {(level) + 1, "SInt64", "m_PathID", 8, FLAG_HIDDEN | FLAG_POINTER_PART}

#define ASSET_INFO(level, name) \
    {level, "AssetInfo", name, 20, 0}, \
    INT((level) + 1, "preloadIndex", 0), \
    INT((level) + 1, "preloadSize", 0), \
    POINTER((level) + 1, "asset")

static const Field asset_bundle_fields[] = {
    {0, "AssetBundle", "Base", VARIES, FLAG_HOLDS_ALIGNED},
    STRING(1, "m_Name", FLAG_HIDDEN | FLAG_NAME),
    LIST(1, "vector", "m_PreloadTable", FLAG_ALIGNED), POINTER(3, "data"),
    STRING_MAP(1, "m_Container"), ASSET_INFO(4, "second"),
    ASSET_INFO(1, "m_MainAsset"),
    {1, "unsigned int", "m_RuntimeCompatibility", 4, 0},
    STRING(1, "m_AssetBundleName", 0),
    LIST(1, "vector", "m_Dependencies", FLAG_ALIGNED | FLAG_HOLDS_ALIGNED), STRING(3, "data", 0),
    {1, "bool", "m_IsStreamedSceneAssetBundle", 1, FLAG_ALIGNED},
    INT(1, "m_ExplicitDataLayout", 0),
    INT(1, "m_PathFlags", 0),
    STRING_MAP(1, "m_SceneHashes"), STRING(4, "second", 0),
};

static const Field text_asset_fields[] = {
    {0, "TextAsset", "Base", VARIES, FLAG_HOLDS_ALIGNED},
    STRING(1, "m_Name", FLAG_HIDDEN | FLAG_NAME),
    STRING(1, "m_Script", FLAG_HIDDEN | FLAG_SCRIPT),
};
/* clang-format on */

typedef struct {
    uint32_t class_id;
    uint16_t version;
    const char *hash;
    const Field *fields;
    size_t field_count;
} Type;

static const Type types[] = {
    [TYPE_ASSET_BUNDLE] = {.class_id = 142,
                           .version = 3,
                           .hash =
                               "\x97\xda\x5f\x46\x88\xe4\x5a\x57\xc8\xb4\x2d\x4f\x42\x49\x72\x97",
                           .fields = asset_bundle_fields,
                           .field_count = COUNT_OF(asset_bundle_fields)},
    [TYPE_TEXT_ASSET] = {.class_id = 49,
                         .version = 1,
                         .hash = "\x48\x6b\xa4\xe1\x5d\xbd\x6a\xea\x8a\xc1\xa0\x64\x30\x58\x89\xc8",
                         .fields = text_asset_fields,
                         .field_count = COUNT_OF(text_asset_fields)},
};

/* Where these names stand in the table of strings that is built into Unity. */
static const struct {
    const char *name;
    uint32_t offset;
} built_in_names[] = {
    {"Array", 49},      {"Base", 55},          {"bool", 76},    {"char", 81},
    {"data", 106},      {"first", 155},        {"int", 222},    {"map", 241},
    {"m_Name", 427},    {"m_Script", 490},     {"pair", 543},   {"PPtr<Object>", 633},
    {"second", 778},    {"size", 795},         {"SInt64", 814}, {"string", 840},
    {"TextAsset", 847}, {"unsigned int", 934}, {"vector", 981},
};

static uint32_t name_offset(Buffer *names, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(built_in_names); i++)
        if (strcmp(built_in_names[i].name, name) == 0)
            return BUILT_IN_NAME | built_in_names[i].offset;
    size_t at = 0;
    while (at < names->size && strcmp(buffer_text(names) + at, name) != 0)
        at += strlen(buffer_text(names) + at) + 1;
    if (at == names->size)
        buffer_append(names, name, strlen(name) + 1);
    return (uint32_t)at;
}

static void append_tree(Buffer *out, const Type *type, const UnityLayout *layout)
{
    const uint32_t flag_mask = layout->plain_name_flags ? ~(uint32_t)FLAG_NAME : UINT32_MAX;
    Buffer nodes = {0}, names = {0};
    for (size_t i = 0; i < type->field_count; i++) {
        const Field *field = &type->fields[i];
        binary_append_le(&nodes, 2, field->level == 0 ? type->version : 1);
        buffer_append_byte(&nodes, field->level);
        buffer_append_byte(&nodes, strcmp(field->type, "Array") == 0);
        binary_append_le(&nodes, 4, name_offset(&names, field->type));
        binary_append_le(&nodes, 4, name_offset(&names, field->name));
        binary_append_le(&nodes, 4, (uint32_t)field->size);
        binary_append_le(&nodes, 4, i);
        binary_append_le(&nodes, 4, field->flags & flag_mask);
        if (layout->file_version >= FILE_VERSION_WITH_NODE_HASHES)
            binary_append_le(&nodes, 8, 0);
    }
    binary_append_le(out, 4, type->field_count);
    binary_append_le(out, 4, names.size);
    buffer_append(out, buffer_text(&nodes), nodes.size);
    buffer_append(out, buffer_text(&names), names.size);
    buffer_free(&nodes);
    buffer_free(&names);
}

void type_tree_append(Buffer *out, WrittenType type, const UnityLayout *layout)
{
    binary_append_le(out, 4, types[type].class_id);
    buffer_append_byte(out, 0); /* not stripped */
    binary_append_le(out, 2, NO_SCRIPT);
    buffer_append(out, types[type].hash, TYPE_HASH_BYTES);
    append_tree(out, &types[type], layout);
    if (layout->file_version >= FILE_VERSION_WITH_DEPENDENCIES)
        binary_append_le(out, 4, 0);
}
