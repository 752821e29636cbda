#include "studio/view/engine/unity_types.h"

#include <string.h>

#define BUILT_IN_NAME 0x80000000U

enum {
    ALIGN_FLAG = 0x4000,
    ARRAY_FLAG = 1,
    FLAT_FIELD_BYTES = 24,
    FLAT_FIELD_HASH_BYTES = 8,
    MOST_NAME_BYTES = 1000
};

/* The engine's own table of names, which a flat tree refers to by offset. */
static const char built_in_names[] =
    "AABB\0AnimationClip\0AnimationCurve\0AnimationState\0Array\0Base\0BitField\0bitset\0bool\0"
    "char\0ColorRGBA\0Component\0data\0deque\0double\0dynamic_array\0FastPropertyName\0first\0"
    "float\0Font\0GameObject\0Generic Mono\0GradientNEW\0GUID\0GUIStyle\0int\0list\0long long\0"
    "map\0Matrix4x4f\0MdFour\0MonoBehaviour\0MonoScript\0m_ByteSize\0m_Curve\0"
    "m_EditorClassIdentifier\0m_EditorHideFlags\0m_Enabled\0m_ExtensionPtr\0m_GameObject\0"
    "m_Index\0m_IsArray\0m_IsStatic\0m_MetaFlag\0m_Name\0m_ObjectHideFlags\0m_PrefabInternal\0"
    "m_PrefabParentObject\0m_Script\0m_StaticEditorFlags\0m_Type\0m_Version\0Object\0pair\0"
    "PPtr<Component>\0PPtr<GameObject>\0PPtr<Material>\0PPtr<MonoBehaviour>\0PPtr<MonoScript>\0"
    "PPtr<Object>\0PPtr<Prefab>\0PPtr<Sprite>\0PPtr<TextAsset>\0PPtr<Texture>\0PPtr<Texture2D>\0"
    "PPtr<Transform>\0Prefab\0Quaternionf\0Rectf\0RectInt\0RectOffset\0second\0set\0short\0size\0"
    "SInt16\0SInt32\0SInt64\0SInt8\0staticvector\0string\0TextAsset\0TextMesh\0Texture\0"
    "Texture2D\0Transform\0TypelessData\0UInt16\0UInt32\0UInt64\0UInt8\0unsigned int\0"
    "unsigned long long\0unsigned short\0vector\0Vector2f\0Vector3f\0Vector4f\0"
    "m_ScriptingClassIdentifier\0Gradient\0Type*\0int2_storage\0int3_storage\0BoundsInt\0"
    "m_CorrespondingSourceObject\0m_PrefabInstance\0m_PrefabAsset\0FileSize\0Hash128\0"
    "RenderingLayerMask";

static const char *name_at(Cursor names, uint64_t offset)
{
    if (offset & BUILT_IN_NAME) {
        offset &= ~BUILT_IN_NAME;
        return offset < sizeof built_in_names ? built_in_names + offset : "unknown";
    }
    if (offset >= names.size)
        return NULL;
    const char *name = (const char *)names.bytes + offset;
    const size_t room = names.size - (size_t)offset;
    return memchr(name, 0, room < MOST_NAME_BYTES ? room : MOST_NAME_BYTES) ? name : NULL;
}

static bool take_flat(Scanner *metadata, uint32_t version, UnityType *type)
{
    const size_t hash_size = version >= 19 ? FLAT_FIELD_HASH_BYTES : 0;
    const uint64_t count = scanner_take(metadata, 4);
    Cursor names = {.size = scanner_take(metadata, 4)};
    Scanner fields = *metadata;
    cursor_bytes(&metadata->cursor, count * (FLAT_FIELD_BYTES + hash_size));
    names.bytes = cursor_bytes(&metadata->cursor, names.size);
    for (uint64_t i = 0; i < count && !metadata->cursor.overrun; i++) {
        UnityField field = {0};
        scanner_take(&fields, 2); /* its version */
        field.level = (uint8_t)scanner_take(&fields, 1);
        field.kind = scanner_take(&fields, 1) & ARRAY_FLAG ? FIELD_ARRAY : FIELD_RECORD;
        field.type = name_at(names, scanner_take(&fields, 4));
        field.name = name_at(names, scanner_take(&fields, 4));
        field.size = (int32_t)scanner_take_signed(&fields, 4);
        scanner_take(&fields, 4); /* its index */
        field.aligns = scanner_take(&fields, 4) & ALIGN_FLAG;
        cursor_bytes(&fields.cursor, hash_size);
        if (!field.type || !field.name)
            return false;
        array_push(type, field);
    }
    return !metadata->cursor.overrun;
}

static bool take_nested(Scanner *metadata, uint8_t level, UnityType *type)
{
    UnityField field = {.level = level};
    field.type = cursor_text(&metadata->cursor);
    field.name = cursor_text(&metadata->cursor);
    field.size = (int32_t)scanner_take_signed(metadata, 4);
    scanner_take(metadata, 4); /* its index */
    field.kind = scanner_take(metadata, 4) & ARRAY_FLAG ? FIELD_ARRAY : FIELD_RECORD;
    scanner_take(metadata, 4); /* its version */
    field.aligns = scanner_take(metadata, 4) & ALIGN_FLAG;
    array_push(type, field);
    const uint64_t children = scanner_take(metadata, 4);
    bool ok = !metadata->cursor.overrun && level < MOST_NESTING &&
              strlen(field.type) < MOST_NAME_BYTES && strlen(field.name) < MOST_NAME_BYTES;
    for (uint64_t i = 0; ok && i < children; i++)
        ok = take_nested(metadata, level + 1, type);
    return ok;
}

static FieldKind kind_of_leaf(const UnityField *field)
{
    static const char *const signed_types[] = {"int",    "short",  "long long", "SInt8",
                                               "SInt16", "SInt32", "SInt64"};
    if (field->size != 1 && field->size != 2 && field->size != 4 && field->size != 8)
        return FIELD_RECORD;
    if (field->size >= 4 &&
        (strcmp(field->type, "float") == 0 || strcmp(field->type, "double") == 0))
        return FIELD_REAL;
    for (size_t i = 0; i < COUNT_OF(signed_types); i++)
        if (strcmp(field->type, signed_types[i]) == 0)
            return FIELD_SIGNED;
    return strcmp(field->type, "bool") == 0 ? FIELD_BOOL : FIELD_UNSIGNED;
}

/* From the last field back, so that each finds its children done. */
void unity_type_link(UnityType *type)
{
    for (size_t i = type->count; i-- > 0;) {
        UnityField *field = &type->items[i];
        field->span = 1;
        while (i + field->span < type->count && field[field->span].level > field->level)
            field->span += field[field->span].span;
        if (field->kind == FIELD_ARRAY && (field->span < 3 || field[1].span != 1)) {
            array_free(type);
            return;
        }
        if (field->span == 1)
            field->kind = kind_of_leaf(field);
    }
}

void unity_type_take(Scanner *metadata, uint32_t version, UnityType *type)
{
    const bool ok = version >= 12 || version == 10 ? take_flat(metadata, version, type)
                                                   : take_nested(metadata, 0, type);
    if (ok)
        unity_type_link(type);
    else
        array_free(type);
}
