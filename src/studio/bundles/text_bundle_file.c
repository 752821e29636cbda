/* The inner layer of a bundle: a SerializedFile, which is a header, tables and objects. */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/array.h"
#include "core/base/binary.h"
#include "core/base/limits.h"
#include "core/base/memory.h"
#include "studio/bundles/text_bundle.h"
#include "studio/bundles/type_trees.h"

enum {
    FILE_VERSION_WITH_REFERENCE_TYPES = 20,
    FILE_VERSION_WIDE = 22, /* offsets have 64 bits */
    NARROW_HEADER_BYTES = 20,
    WIDE_HEADER_BYTES = 48,
    FIELD_ALIGNMENT = 4,
    DATA_ALIGNMENT = 16
};

typedef struct {
    int64_t id;
    WrittenType type;
    Buffer fields;
    Source *content; /* follows the fields; NULL in the AssetBundle */
    uint64_t offset, size;
} Object;

typedef ARRAY(Object) Objects;

/* The file is its parts, with zeros between them. */
typedef struct {
    uint64_t offset;
    Source *bytes;
} Part;

typedef ARRAY(Part) Parts;

static bool read_parts(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    const Parts *parts = source->state;
    memset(bytes, 0, size);
    for (size_t i = 0; i < parts->count; i++) {
        const Part *part = &parts->items[i];
        const uint64_t start = MAX(offset, part->offset);
        const uint64_t end = MIN(offset + size, part->offset + part->bytes->size);
        if (start < end && !source_read(part->bytes, start - part->offset,
                                        (uint8_t *)bytes + (start - offset), end - start, error))
            return false;
    }
    return true;
}

static void destroy_parts(void *state)
{
    Parts *parts = state;
    for (size_t i = 0; i < parts->count; i++)
        source_release(parts->items[i].bytes);
    array_free(parts);
    free(parts);
}

static const SourceType parts_type = {read_parts, destroy_parts};

static void append_string(Buffer *out, const char *text)
{
    binary_append_le(out, 4, strlen(text));
    buffer_append_text(out, text);
    buffer_align(out, FIELD_ALIGNMENT);
}

static void append_pointer(Buffer *out, int64_t id)
{
    binary_append_le(out, 4, 0); /* in this file */
    binary_append_le(out, 8, (uint64_t)id);
}

/* An asset, after the range of the preload table that it needs. An id of 0 stands for none. */
static void append_asset_info(Buffer *out, size_t preload_index, int64_t id)
{
    binary_append_le(out, 4, preload_index);
    binary_append_le(out, 4, id != 0);
    append_pointer(out, id);
}

static Object make_bundle_object(const TextBundle *bundle)
{
    Object object = {.id = BUNDLE_OBJECT_ID, .type = TYPE_ASSET_BUNDLE};
    Buffer *out = &object.fields;
    append_string(out, bundle->object_name ? bundle->object_name : bundle->name);
    binary_append_le(out, 4, bundle->asset_count); /* m_PreloadTable */
    for (size_t place = 0; place < bundle->asset_count; place++)
        for (size_t i = 0; i < bundle->asset_count; i++)
            if (bundle->assets[i].preload_index == place)
                append_pointer(out, bundle->assets[i].id);
    binary_append_le(out, 4, bundle->asset_count); /* m_Container */
    for (size_t i = 0; i < bundle->asset_count; i++) {
        append_string(out, bundle->assets[i].path);
        append_asset_info(out, bundle->assets[i].preload_index, bundle->assets[i].id);
    }
    append_asset_info(out, 0, bundle->has_main_asset ? bundle->assets[0].id : 0);
    binary_append_le(out, 4, 1); /* m_RuntimeCompatibility */
    append_string(out, bundle->name);
    binary_append_le(out, 4, 0); /* m_Dependencies */
    binary_append_le(out, 4, 0); /* m_IsStreamedSceneAssetBundle */
    binary_append_le(out, 4, bundle->explicit_layout);
    binary_append_le(out, 4, bundle->profile->layout.path_flags);
    binary_append_le(out, 4, 0); /* m_SceneHashes */
    object.size = out->size;
    return object;
}

static Object make_text_object(const TextAsset *asset)
{
    Object object = {.id = asset->id, .type = TYPE_TEXT_ASSET, .content = asset->content};
    append_string(&object.fields, asset->name);
    binary_append_le(&object.fields, 4, asset->content->size);
    object.size = object.fields.size + binary_aligned(asset->content->size, FIELD_ALIGNMENT);
    return object;
}

static int order_by_id(const void *left, const void *right)
{
    return ORDER_OF(((const Object *)left)->id, ((const Object *)right)->id);
}

/* Returns the size of all of them. */
static uint64_t lay_out_objects(const TextBundle *bundle, Objects *objects)
{
    array_push(objects, make_bundle_object(bundle));
    for (size_t i = 0; i < bundle->asset_count; i++)
        array_push(objects, make_text_object(&bundle->assets[i]));
    array_sort(objects, order_by_id);
    const uint64_t alignment = bundle->profile->layout.object_alignment;
    uint64_t end = 0;
    for (size_t i = 0; i < objects->count; i++) {
        objects->items[i].offset = binary_aligned(end, alignment);
        end = objects->items[i].offset + objects->items[i].size;
    }
    return end;
}

static void append_tables(Buffer *out, const TextBundle *bundle, const Objects *objects)
{
    const UnityLayout *layout = &bundle->profile->layout;
    buffer_append(out, bundle->profile->version, strlen(bundle->profile->version) + 1);
    binary_append_le(out, 4, (uint32_t)bundle->build_target);
    buffer_append_byte(out, 1); /* it has type trees */

    const WrittenType first = objects->items[0].type;
    binary_append_le(out, 4, 2);
    type_tree_append(out, first, layout);
    type_tree_append(out, first == TYPE_TEXT_ASSET ? TYPE_ASSET_BUNDLE : TYPE_TEXT_ASSET, layout);

    binary_append_le(out, 4, objects->count);
    for (size_t i = 0; i < objects->count; i++) {
        const Object *object = &objects->items[i];
        buffer_align(out, FIELD_ALIGNMENT);
        binary_append_le(out, 8, (uint64_t)object->id);
        binary_append_le(out, layout->file_version >= FILE_VERSION_WIDE ? 8 : 4, object->offset);
        binary_append_le(out, 4, object->size);
        binary_append_le(out, 4, object->type == first ? 0 : 1);
    }
    binary_append_le(out, 4, 0); /* scripts */
    binary_append_le(out, 4, 0); /* external files */
    if (layout->file_version >= FILE_VERSION_WITH_REFERENCE_TYPES)
        binary_append_le(out, 4, 0);
    buffer_append_byte(out, 0); /* an empty note */
}

/* Appends the header and the tables, and returns the offset at which the objects start. */
static uint64_t append_front(Buffer *out, const TextBundle *bundle, const Objects *objects,
                             uint64_t data_size)
{
    const UnityLayout *layout = &bundle->profile->layout;
    const bool wide = layout->file_version >= FILE_VERSION_WIDE;
    Buffer tables = {0};
    append_tables(&tables, bundle, objects);
    const size_t end = tables.size + (wide ? WIDE_HEADER_BYTES : NARROW_HEADER_BYTES);
    const uint64_t data_offset =
        MAX(binary_aligned(end, DATA_ALIGNMENT), layout->least_data_offset);
    binary_append_be(out, 4, wide ? 0 : tables.size);
    binary_append_be(out, 4, wide ? 0 : data_offset + data_size);
    binary_append_be(out, 4, layout->file_version);
    binary_append_be(out, 4, wide ? 0 : data_offset);
    binary_append_be(out, 4, 0); /* the rest is little-endian */
    if (wide) {
        binary_append_be(out, 4, tables.size);
        binary_append_be(out, 8, data_offset + data_size);
        binary_append_be(out, 8, data_offset);
        binary_append_be(out, 8, 0);
    }
    buffer_append(out, tables.bytes, tables.size);
    buffer_free(&tables);
    return data_offset;
}

bool text_bundle_check_size(const char *name, uint64_t size, Error *error)
{
    return size <= MIB(LIMIT_TEXT_ASSET_MIB) ||
           error_set(error, "%s: larger than the %d MiB that a bundle's TextAsset can hold", name,
                     LIMIT_TEXT_ASSET_MIB);
}

bool text_bundle_serialize(const TextBundle *bundle, Source **file, Error *error)
{
    uint64_t content_size = 0;
    for (size_t i = 0; i < bundle->asset_count; i++) {
        content_size += bundle->assets[i].content->size;
        if (!text_bundle_check_size(bundle->assets[i].content->name, content_size, error))
            return false;
    }
    Objects objects = {0};
    Buffer front = {0};
    const uint64_t data_size = lay_out_objects(bundle, &objects);
    const uint64_t data_offset = append_front(&front, bundle, &objects, data_size);
    Parts *parts = memory_zeroed(1, sizeof *parts);
    array_push(parts, (Part){0, source_from_buffer(&front, bundle->name)});
    for (size_t i = 0; i < objects.count; i++) {
        Object *object = &objects.items[i];
        const uint64_t offset = data_offset + object->offset;
        if (object->content)
            array_push(parts, (Part){offset + object->fields.size, source_retain(object->content)});
        array_push(parts, (Part){offset, source_from_buffer(&object->fields, bundle->name)});
    }
    array_free(&objects);
    *file = source_new(&parts_type, parts, data_offset + data_size, bundle->name);
    return true;
}
