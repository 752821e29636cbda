/* Unity's SerializedFile: a header, a list of types, a table of objects, and their bytes. */
#include "core/package/unity_objects.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/package/format.h"
#include "core/package/unity_classes.h"

enum {
    OLDEST_VERSION = 9,
    NEWEST_VERSION = 22,
    HEADER_MOST_BYTES = 48,
    HASH_BYTES = 16,
    NAME_MOST_BYTES = 1000, /* an object with a longer name counts as unnamed */
};

/* Names in type trees that have the top bit come from a table in the engine. */
#define BUILT_IN_M_NAME (0x80000000U | 427)

typedef struct {
    UnityClass known;
    uint32_t tree;
} Type;

typedef struct {
    Source *stream;
    const PackageReading *reading;
    const UnityNode *node;
    UnityObjects *objects;
    uint64_t version, data_offset;
    bool big_endian;
    Cursor metadata; /* it starts at a multiple of four in the node */
    ARRAY(Type) types;
} Reader;

static uint64_t take_from(const Reader *reader, Cursor *cursor, size_t width)
{
    return reader->big_endian ? cursor_be(cursor, width) : cursor_le(cursor, width);
}

static uint64_t take(Reader *reader, size_t width)
{
    return take_from(reader, &reader->metadata, width);
}

static void skip(Reader *reader, uint64_t size)
{
    cursor_bytes(&reader->metadata, size);
}

static bool refuse(const Reader *reader, const char *fault, Error *error)
{
    return error_format(error, "damaged: \"%.200s\" %s", reader->node->name, fault);
}

static bool read_metadata(Reader *reader, Buffer *metadata, Error *error)
{
    const UnityNode *node = reader->node;
    uint8_t start[HEADER_MOST_BYTES];
    Cursor header = {.bytes = start, .size = MIN(node->size, sizeof start)};
    if (!source_read(reader->stream, node->offset, start, header.size, error))
        return false;
    uint64_t size = cursor_be(&header, 4);
    cursor_bytes(&header, 4); /* the node's size */
    reader->version = cursor_be(&header, 4);
    reader->data_offset = cursor_be(&header, 4);
    reader->big_endian = (cursor_le(&header, 4) & UINT8_MAX) != 0;
    if (reader->version < OLDEST_VERSION || reader->version > NEWEST_VERSION)
        return error_format(error, "its objects are in the unknown format %ju",
                            (uintmax_t)reader->version);
    if (reader->version >= 22) {
        size = cursor_be(&header, 4);
        cursor_bytes(&header, 8); /* the node's size */
        reader->data_offset = cursor_be(&header, 8);
        cursor_bytes(&header, 8);
    }
    if (header.overrun || size > node->size - header.at || reader->data_offset > node->size)
        return refuse(reader, "is cut short", error);
    return package_check_frame_size(reader->reading, size, error) &&
           source_append(reader->stream, node->offset + header.at, size, metadata, error);
}

/* Of a class that is not common, the tree's first two nodes tell all that is needed. */
static void learn_name(Reader *reader, UnityClass *type, const char *name)
{
    if (!type->name && *name && strlen(name) <= NAME_MOST_BYTES)
        type->name = arena_copy(&reader->objects->names, name);
}

static void take_nested_tree(Reader *reader, UnityClass *type)
{
    for (uint64_t index = 0, pending = 1; pending > 0 && !reader->metadata.overrun; index++) {
        const char *type_name = cursor_text(&reader->metadata);
        const char *field_name = cursor_text(&reader->metadata);
        skip(reader, 20); /* size, index, array flag, version and meta flags */
        pending = pending - 1 + take(reader, 4);
        if (index == 0)
            learn_name(reader, type, type_name);
        else if (index == 1)
            type->name_first = strcmp(field_name, "m_Name") == 0;
    }
}

static void take_flat_tree(Reader *reader, UnityClass *type)
{
    const size_t node_size = reader->version >= 19 ? 32 : 24;
    const uint64_t count = take(reader, 4);
    Cursor strings = {.size = take(reader, 4)}, nodes = {.size = count * node_size};
    nodes.bytes = cursor_bytes(&reader->metadata, nodes.size);
    strings.bytes = cursor_bytes(&reader->metadata, strings.size);
    if (reader->metadata.overrun)
        return;
    cursor_bytes(&nodes, 4); /* version, level and flags */
    cursor_bytes(&strings, take_from(reader, &nodes, 4));
    learn_name(reader, type, cursor_text(&strings));
    cursor_bytes(&nodes, node_size); /* on to the second node's field name */
    type->name_first = take_from(reader, &nodes, 4) == BUILT_IN_M_NAME;
}

static Type take_type(Reader *reader, bool has_tree)
{
    const uint64_t version = reader->version;
    UnityClass type = unity_class((int32_t)take(reader, 4));
    skip(reader, version >= 16 ? 1 : 0); /* whether it is stripped */
    skip(reader, version >= 17 ? 2 : 0); /* its script's index */
    const bool is_script = version < 16 ? type.id < 0 : type.id == UNITY_CLASS_MONO_BEHAVIOUR;
    if (version >= 13)
        skip(reader, is_script ? 2 * HASH_BYTES : HASH_BYTES);
    const uint32_t tree = has_tree ? (uint32_t)reader->objects->trees.count : UNITY_NO_TREE;
    if (has_tree)
        array_push(&reader->objects->trees, reader->metadata.at);
    if (has_tree && (version >= 12 || version == 10))
        take_flat_tree(reader, &type);
    else if (has_tree)
        take_nested_tree(reader, &type);
    if (has_tree && version >= 21)
        skip(reader, 4 * take(reader, 4)); /* dependencies */
    return (Type){type, tree};
}

static int order_types(const void *left, const void *right)
{
    return ORDER_OF(((const Type *)left)->known.id, ((const Type *)right)->known.id);
}

static bool read_types(Reader *reader, Error *error)
{
    reader->objects->editor = arena_copy(&reader->objects->names, cursor_text(&reader->metadata));
    reader->objects->build_target = (int32_t)take(reader, 4);
    const bool has_trees = reader->version < 13 || take(reader, 1) != 0;
    const uint64_t count = take(reader, 4);
    if (count > reader->reading->limits.members)
        return refuse(reader, "has too many types", error);
    for (uint64_t i = 0; i < count && !reader->metadata.overrun; i++) {
        const Type type = take_type(reader, has_trees);
        array_push(&reader->types, type);
    }
    if (reader->version < 16)
        array_sort(&reader->types, order_types);
    return true;
}

static Type find_type(const Reader *reader, int32_t id)
{
    const Type common = {unity_class(id), UNITY_NO_TREE};
    const Type *listed = reader->types.count == 0
                             ? NULL
                             : bsearch(&common, reader->types.items, reader->types.count,
                                       sizeof common, order_types);
    return listed ? *listed : common;
}

/* Newer files give a place in the list of types. Older ones give a type's id, then the class. */
static Type take_object_type(Reader *reader)
{
    const uint64_t index = take(reader, 4);
    if (reader->version >= 16) {
        reader->metadata.overrun |= index >= reader->types.count;
        return reader->metadata.overrun ? (Type){0} : reader->types.items[index];
    }
    return (Type){find_type(reader, (int32_t)take(reader, 2)).known,
                  find_type(reader, (int32_t)index).tree};
}

static UnityObject take_object(Reader *reader, bool wide_ids)
{
    const uint64_t version = reader->version;
    UnityObject object = {.name = ""};
    if (version >= 14)
        skip(reader, binary_aligned(reader->metadata.at, 4) - reader->metadata.at);
    object.path_id = wide_ids ? (int64_t)take(reader, 8) : (int32_t)take(reader, 4);
    object.offset = take(reader, version >= 22 ? 8 : 4);
    object.size = take(reader, 4);
    const Type type = take_object_type(reader);
    object.class_id = type.known.id;
    object.class_name = type.known.name;
    object.name_first = type.known.name_first;
    object.tree = type.tree;
    skip(reader, version < 17 ? 2 : 0);                   /* its script's index */
    skip(reader, version == 15 || version == 16 ? 1 : 0); /* whether it is stripped */
    return object;
}

static bool read_table(Reader *reader, Error *error)
{
    const bool wide_ids = reader->version >= 14 || take(reader, 4) != 0;
    const uint64_t count = take(reader, 4), room = reader->node->size - reader->data_offset;
    if (count > reader->reading->limits.members)
        return error_format(error, "more members than the limit of %u",
                            reader->reading->limits.members);
    for (uint64_t i = 0; i < count && !reader->metadata.overrun; i++) {
        UnityObject object = take_object(reader, wide_ids);
        if (object.offset > room || object.size > room - object.offset)
            return refuse(reader, "has an object that runs past its end", error);
        object.offset += reader->node->offset + reader->data_offset;
        array_push(&reader->objects->list, object);
    }
    return !reader->metadata.overrun || refuse(reader, "has no sound table of objects", error);
}

/* The count at `at` in the object; UINT32_MAX if the object ends before it does. */
static bool read_count(const Reader *reader, const UnityObject *object, uint64_t at,
                       uint64_t *count, Error *error)
{
    uint8_t bytes[4];
    *count = UINT32_MAX;
    if (at + sizeof bytes > object->size)
        return true;
    if (!source_read(reader->stream, object->offset + at, bytes, sizeof bytes, error))
        return false;
    *count = take_from(reader, &(Cursor){.bytes = bytes, .size = sizeof bytes}, sizeof bytes);
    return true;
}

/* Where m_Name starts; at the object's end if it has none. */
static bool find_name(const Reader *reader, const UnityObject *object, uint64_t *at, Error *error)
{
    const uint64_t pointer_size = reader->version >= 14 ? 12 : 8;
    *at = object->name_first ? 0 : object->size;
    if (object->class_id == UNITY_CLASS_MONO_BEHAVIOUR)
        *at = pointer_size + 4 + pointer_size; /* its GameObject, m_Enabled and its script */
    if (object->class_id != UNITY_CLASS_GAME_OBJECT)
        return true;
    uint64_t components = 0;
    const bool ok = read_count(reader, object, 0, &components, error);
    *at = 4 + components * (pointer_size + (reader->version < 17 ? 4 : 0)) + 4; /* and m_Layer */
    return ok;
}

static bool narrow_to_script(const Reader *reader, UnityObject *object, uint64_t at, Error *error)
{
    uint64_t size = 0;
    if (!read_count(reader, object, at, &size, error))
        return false;
    if (at + 4 + size > object->size)
        return refuse(reader, "has a TextAsset that is cut short", error);
    object->offset += at + 4;
    object->size = size;
    return true;
}

static bool read_object(const Reader *reader, UnityObject *object, Error *error)
{
    uint64_t at = 0, size = 0;
    if (!find_name(reader, object, &at, error) || !read_count(reader, object, at, &size, error))
        return false;
    char name[NAME_MOST_BYTES];
    if (size > 0 && size <= sizeof name && at + 4 + size <= object->size) {
        if (!source_read(reader->stream, object->offset + at + 4, name, size, error))
            return false;
        object->name = arena_copy_bytes(&reader->objects->names, name, size);
    }
    return object->class_id != UNITY_CLASS_TEXT_ASSET ||
           narrow_to_script(reader, object, binary_aligned(at + 4 + size, 4), error);
}

static int order_objects(const void *left_item, const void *right_item)
{
    const UnityObject *left = left_item, *right = right_item;
    return left->offset != right->offset ? ORDER_OF(left->offset, right->offset)
                                         : ORDER_OF(left->size, right->size);
}

bool unity_objects_read(Source *stream, const PackageReading *reading, const UnityNode *node,
                        UnityObjects *objects, Work *work, Error *error)
{
    Reader reader = {.stream = stream, .reading = reading, .node = node, .objects = objects};
    bool ok = read_metadata(&reader, &objects->metadata, error);
    reader.metadata = (Cursor){.bytes = objects->metadata.bytes, .size = objects->metadata.size};
    ok = ok && read_types(&reader, error) && read_table(&reader, error);
    objects->version = (uint32_t)reader.version;
    objects->big_endian = reader.big_endian;
    objects->table_end = reader.metadata.at;
    array_sort(&objects->list, order_objects);
    uint64_t end = 0;
    for (size_t i = 0; ok && i < objects->list.count; i++) {
        UnityObject *object = &objects->list.items[i];
        ok = object->offset >= end || refuse(&reader, "has objects that overlap", error);
        end = object->offset + object->size;
        ok = ok && read_object(&reader, object, error) && work_advance(work, 0, 0, error);
    }
    array_free(&reader.types);
    return ok;
}

void unity_objects_free(UnityObjects *objects)
{
    array_free(&objects->list);
    arena_free(&objects->names);
    buffer_free(&objects->metadata);
    array_free(&objects->trees);
}

bool unity_count_assets(Source *file, const PackageReading *reading, size_t *texts, size_t *others,
                        Work *work, Error *error)
{
    UnityArchive archive;
    Source *stream = NULL;
    const PackageBudget budget = package_budget(reading, file->size);
    bool ok = unity_archive_open(file, reading, &budget, &archive, &stream, work, error);
    *texts = *others = 0;
    for (size_t i = 0; ok && i < archive.nodes.count; i++) {
        const UnityNode *node = &archive.nodes.items[i];
        UnityObjects objects = {0};
        ok = !node->serialized || unity_objects_read(stream, reading, node, &objects, work, error);
        *others += !node->serialized;
        for (size_t j = 0; j < objects.list.count; j++) {
            const int32_t class_id = objects.list.items[j].class_id;
            *texts += class_id == UNITY_CLASS_TEXT_ASSET;
            *others += class_id != UNITY_CLASS_TEXT_ASSET && class_id != UNITY_CLASS_ASSET_BUNDLE;
        }
        unity_objects_free(&objects);
    }
    source_release(stream);
    unity_archive_free(&archive);
    return ok;
}
