#include "bundles/type_trees.h"

#include <string.h>

#include "base/binary.h"
#include "base/memory.h"

#define BUILT_IN_NAME 0x80000000U
#define NAME_FIELD_FLAG 0x80000U

enum {
    TYPE_HASH_BYTES = 16,
    NO_SCRIPT = 0xffff,
    FILE_VERSION_WITH_NODE_HASHES = 19,
    FILE_VERSION_WITH_DEPENDENCIES = 21
};

typedef struct {
    uint8_t level;
    const char *type, *name;
    int32_t size; /* -1 if it varies */
    uint32_t flags;
} Field;

static const Field asset_bundle_fields[] = {
    {0, "AssetBundle", "Base", -1, 0x8000},
    {1, "string", "m_Name", -1, 0x88001},
    {2, "Array", "Array", -1, 0x84001},
    {3, "int", "size", 4, 0x80001},
    {3, "char", "data", 1, 0x80001},
    {1, "vector", "m_PreloadTable", -1, 0x8000},
    {2, "Array", "Array", -1, 0x4000},
    {3, "int", "size", 4, 0x0},
    {3, "PPtr<Object>", "data", 12, 0x0},
    {4, "int", "m_FileID", 4, 0x800001},
    {4, "SInt64", "m_PathID", 8, 0x800001},
    {1, "map", "m_Container", -1, 0x8000},
    {2, "Array", "Array", -1, 0x8000},
    {3, "int", "size", 4, 0x0},
    {3, "pair", "data", -1, 0x8000},
    {4, "string", "first", -1, 0x8000},
    {5, "Array", "Array", -1, 0x4001},
    {6, "int", "size", 4, 0x1},
    {6, "char", "data", 1, 0x1},
    {4, "AssetInfo", "second", 20, 0x0},
    {5, "int", "preloadIndex", 4, 0x0},
    {5, "int", "preloadSize", 4, 0x0},
    {5, "PPtr<Object>", "asset", 12, 0x0},
    {6, "int", "m_FileID", 4, 0x800001},
    {6, "SInt64", "m_PathID", 8, 0x800001},
    {1, "AssetInfo", "m_MainAsset", 20, 0x0},
    {2, "int", "preloadIndex", 4, 0x0},
    {2, "int", "preloadSize", 4, 0x0},
    {2, "PPtr<Object>", "asset", 12, 0x0},
    {3, "int", "m_FileID", 4, 0x800001},
    {3, "SInt64", "m_PathID", 8, 0x800001},
    {1, "unsigned int", "m_RuntimeCompatibility", 4, 0x0},
    {1, "string", "m_AssetBundleName", -1, 0x8000},
    {2, "Array", "Array", -1, 0x4001},
    {3, "int", "size", 4, 0x1},
    {3, "char", "data", 1, 0x1},
    {1, "vector", "m_Dependencies", -1, 0x8000},
    {2, "Array", "Array", -1, 0xc000},
    {3, "int", "size", 4, 0x0},
    {3, "string", "data", -1, 0x8000},
    {4, "Array", "Array", -1, 0x4001},
    {5, "int", "size", 4, 0x1},
    {5, "char", "data", 1, 0x1},
    {1, "bool", "m_IsStreamedSceneAssetBundle", 1, 0x4000},
    {1, "int", "m_ExplicitDataLayout", 4, 0x0},
    {1, "int", "m_PathFlags", 4, 0x0},
    {1, "map", "m_SceneHashes", -1, 0x8000},
    {2, "Array", "Array", -1, 0x8000},
    {3, "int", "size", 4, 0x0},
    {3, "pair", "data", -1, 0x8000},
    {4, "string", "first", -1, 0x8000},
    {5, "Array", "Array", -1, 0x4001},
    {6, "int", "size", 4, 0x1},
    {6, "char", "data", 1, 0x1},
    {4, "string", "second", -1, 0x8000},
    {5, "Array", "Array", -1, 0x4001},
    {6, "int", "size", 4, 0x1},
    {6, "char", "data", 1, 0x1},
};

static const Field text_asset_fields[] = {
    {0, "TextAsset", "Base", -1, 0x8000}, {1, "string", "m_Name", -1, 0x88001},
    {2, "Array", "Array", -1, 0x84001},   {3, "int", "size", 4, 0x80001},
    {3, "char", "data", 1, 0x80001},      {1, "string", "m_Script", -1, 0x4008001},
    {2, "Array", "Array", -1, 0x4004001}, {3, "int", "size", 4, 0x4000001},
    {3, "char", "data", 1, 0x4000001},
};

typedef struct {
    uint32_t class_id;
    uint16_t version;
    const char *hash;
    const Field *fields;
    size_t field_count;
} Type;

static const Type types[] = {
    [TYPE_ASSET_BUNDLE] = {142, 3,
                           "\x97\xda\x5f\x46\x88\xe4\x5a\x57\xc8\xb4\x2d\x4f\x42\x49\x72\x97",
                           asset_bundle_fields, COUNT_OF(asset_bundle_fields)},
    [TYPE_TEXT_ASSET] = {49, 1, "\x48\x6b\xa4\xe1\x5d\xbd\x6a\xea\x8a\xc1\xa0\x64\x30\x58\x89\xc8",
                         text_asset_fields, COUNT_OF(text_asset_fields)},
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
    const uint32_t flag_mask = layout->plain_name_flags ? ~NAME_FIELD_FLAG : UINT32_MAX;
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
