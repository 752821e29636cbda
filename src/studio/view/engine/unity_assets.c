#include "studio/view/engine/unity_assets.h"

#include <string.h>
#include <strings.h>

#include "core/io/scratch.h"
#include "studio/formats/formats.h"

enum {
    HASH_BYTES = 16,
    FIRST_MANAGED_VERSION = 21 /* before it, such types have no names */
};

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static void skip_scripts(Scanner *rest, uint32_t version)
{
    const uint64_t count = version >= 11 ? scanner_take(rest, 4) : 0;
    for (uint64_t i = 0; i < count && !rest->cursor.overrun; i++) {
        scanner_take(rest, 4);
        if (version >= 14)
            scanner_align(rest);
        scanner_take(rest, version >= 14 ? 8 : 4);
    }
}

static void take_externals(Scanner *rest, UnityFile *file)
{
    for (uint64_t left = scanner_take(rest, 4); left > 0; left--) {
        cursor_text(&rest->cursor);
        cursor_bytes(&rest->cursor, HASH_BYTES + 4); /* its GUID and kind */
        const char *path = cursor_text(&rest->cursor);
        if (rest->cursor.overrun)
            return;
        array_push(&file->externals, last_part(path));
    }
}

static int order_managed(const void *left_item, const void *right_item)
{
    const ManagedType *left = left_item, *right = right_item;
    int order = strcmp(left->class_name, right->class_name);
    order = order ? order : strcmp(left->space, right->space);
    return order ? order : strcmp(left->assembly, right->assembly);
}

static void take_managed_types(Scanner *rest, UnityFile *file)
{
    for (uint64_t left = scanner_take(rest, 4); left > 0 && !rest->cursor.overrun; left--) {
        ManagedType managed = {0};
        const bool is_behaviour = scanner_take(rest, 4) == UNITY_CLASS_MONO_BEHAVIOUR;
        scanner_take(rest, 1); /* whether it is stripped */
        const bool has_script = scanner_take_signed(rest, 2) >= 0 || is_behaviour;
        cursor_bytes(&rest->cursor, has_script ? 2 * HASH_BYTES : HASH_BYTES);
        unity_type_take(rest, file->objects.version, &managed.type);
        managed.class_name = cursor_text(&rest->cursor);
        managed.space = cursor_text(&rest->cursor);
        managed.assembly = cursor_text(&rest->cursor);
        array_push(&file->managed, managed);
    }
    array_sort(&file->managed, order_managed);
}

/* Damage here spoils only the objects that need what is lost. */
static void read_metadata(UnityFile *file)
{
    const UnityObjects *objects = &file->objects;
    const Scanner start = {{.bytes = objects->metadata.bytes, .size = objects->metadata.size},
                           objects->big_endian};
    for (size_t i = 0; i < objects->trees.count; i++) {
        Scanner tree = start;
        UnityType type = {0};
        tree.cursor.at = objects->trees.items[i];
        unity_type_take(&tree, objects->version, &type);
        array_push(&file->types, type);
    }
    Scanner rest = start;
    rest.cursor.at = objects->table_end;
    skip_scripts(&rest, objects->version);
    take_externals(&rest, file);
    if (objects->version >= FIRST_MANAGED_VERSION && file->types.count > 0)
        take_managed_types(&rest, file);
}

static int order_by_name(uint32_t left, uint32_t right, const void *context)
{
    const UnityObject *objects = context;
    const int order = ORDER_OF(objects[left].class_id, objects[right].class_id);
    return order ? order : strcmp(objects[left].name, objects[right].name);
}

static int order_by_id(uint32_t left, uint32_t right, const void *context)
{
    const UnityObject *objects = context;
    return ORDER_OF(objects[left].path_id, objects[right].path_id);
}

static void index_objects(UnityFile *file)
{
    const UnityObject *objects = file->objects.list.items;
    const size_t count = file->objects.list.count;
    uint32_t *order = file->by_id = memory_zeroed(count, sizeof *order);
    file->has_namesake = memory_zeroed(count, sizeof *file->has_namesake);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    sort_indices(order, count, order_by_name, objects);
    for (size_t i = 1; i < count; i++)
        if (order_by_name(order[i - 1], order[i], objects) == 0)
            file->has_namesake[order[i - 1]] = file->has_namesake[order[i]] = true;
    sort_indices(order, count, order_by_id, objects);
}

static bool add_file(UnityAssets *assets, UnityNode node, Work *work, Error *error)
{
    array_push(&assets->files, (UnityFile){.node = node});
    UnityFile *file = &assets->files.items[assets->files.count - 1];
    if (!node.serialized)
        return true;
    if (!unity_objects_read(assets->stream, &current_reading, &node, &file->objects, work, error))
        return false;
    read_metadata(file);
    index_objects(file);
    return true;
}

static int order_files(const void *left, const void *right)
{
    return strcasecmp(((const UnityFile *)left)->node.name, ((const UnityFile *)right)->node.name);
}

static bool open_bundle(Source *bundle, Source *stream, UnityAssets *assets, Work *work,
                        Error *error)
{
    UnityArchive *archive = &assets->archive;
    const PackageBudget budget = package_budget(&current_reading, bundle->size);
    bool ok = unity_archive_read(bundle, &current_reading, archive, error);
    if (ok && stream && !archive->legacy)
        assets->stream = source_retain(stream);
    else
        ok = ok &&
             package_check_content_size(&current_reading, archive->plain_size, &budget, error) &&
             unity_archive_decode(archive, &assets->stream, work, error);
    for (size_t i = 0; ok && i < archive->nodes.count; i++)
        ok = add_file(assets, archive->nodes.items[i], work, error);
    array_sort(&assets->files, order_files);
    return ok;
}

static bool is_unity(const PackageFormat *format)
{
    return format == &unity_format || format == &unity_prefixed_format ||
           format == &unity_file_format;
}

bool unity_assets_open(Source *source, Source *stream, UnityAssets *assets, Work *work,
                       Error *error)
{
    const PackageFormat *format = NULL;
    Source *file = NULL, *bundle = NULL;
    *assets = (UnityAssets){0};
    bool ok = package_recognise(source, &current_reading, &format, error) &&
              (is_unity(format) || error_format(error, "it is no Unity bundle")) &&
              scratch_make_seekable(source, &file, work, error);
    if (ok && format == &unity_file_format) {
        assets->stream = source_retain(file);
        ok = add_file(assets, (UnityNode){"", .size = file->size, .serialized = true}, work, error);
    } else if (ok && format == &unity_prefixed_format) {
        ok = unity_skip_prefix(file, &bundle, error) &&
             open_bundle(bundle, stream, assets, work, error);
    } else {
        ok = ok && open_bundle(file, stream, assets, work, error);
    }
    source_release(bundle);
    source_release(file);
    return ok;
}

static void file_free(UnityFile *file)
{
    for (size_t i = 0; i < file->types.count; i++)
        array_free(&file->types.items[i]);
    for (size_t i = 0; i < file->managed.count; i++)
        array_free(&file->managed.items[i].type);
    array_free(&file->types);
    array_free(&file->managed);
    array_free(&file->externals);
    free(file->by_id);
    free(file->has_namesake);
    unity_objects_free(&file->objects);
}

void unity_assets_free(UnityAssets *assets)
{
    for (size_t i = 0; i < assets->files.count; i++)
        file_free(&assets->files.items[i]);
    array_free(&assets->files);
    unity_archive_free(&assets->archive);
    source_release(assets->stream);
}

const UnityFile *unity_assets_find_file(const UnityAssets *assets, const char *path)
{
    const UnityFile wanted = {.node.name = last_part(path)};
    return bsearch(&wanted, assets->files.items, assets->files.count, sizeof wanted, order_files);
}

UnityAsset unity_asset_follow(UnityAsset from, int64_t file_id, int64_t path_id)
{
    UnityAsset to = {.assets = from.assets, .file = file_id == 0 ? from.file : NULL};
    if (file_id > 0 && (uint64_t)file_id <= from.file->externals.count)
        to.file = unity_assets_find_file(from.assets, from.file->externals.items[file_id - 1]);
    size_t low = 0, high = to.file ? to.file->objects.list.count : 0;
    while (low < high && !to.object) {
        const size_t middle = low + (high - low) / 2;
        const UnityObject *object = &to.file->objects.list.items[to.file->by_id[middle]];
        if (object->path_id == path_id)
            to.object = object;
        else if (object->path_id < path_id)
            low = middle + 1;
        else
            high = middle;
    }
    return to;
}

const UnityType *unity_file_managed_type(const UnityFile *file, const ManagedType *named)
{
    const ManagedType *found = file->managed.count == 0
                                   ? NULL
                                   : bsearch(named, file->managed.items, file->managed.count,
                                             sizeof *named, order_managed);
    return found && found->type.count > 0 ? &found->type : NULL;
}

static void destroy_assets(void *assets)
{
    unity_assets_free(assets);
    free(assets);
}

static bool make_assets(const Tree *tree, NodeId package, void **value, Work *work, Error *error)
{
    UnityAssets *assets = memory_zeroed(1, sizeof *assets);
    Source *file = NULL, *stream = NULL;
    const bool ok = tree_open_content(tree, package, &file, error) &&
                    streams_open(tree->streams, package, file, &stream, error) &&
                    unity_assets_open(file, stream, assets, work, error);
    source_release(stream);
    source_release(file);
    if (ok)
        *value = assets;
    else
        destroy_assets(assets);
    return ok;
}

static int order_by_place(const void *left_item, const void *right_item)
{
    const UnityObject *left = left_item, *right = right_item;
    const int order = ORDER_OF(left->offset, right->offset);
    return order ? order : ORDER_OF(left->size, right->size);
}

static bool locate(const Stored *stored, UnityAsset *asset)
{
    const UnityObject wanted = {.offset = stored->offset, .size = stored->size};
    for (size_t i = 0; i < asset->assets->files.count; i++) {
        const UnityFile *file = asset->file = &asset->assets->files.items[i];
        if (!file->node.serialized && file->node.offset == wanted.offset &&
            file->node.size == wanted.size)
            return true;
        if (file->objects.list.count > 0)
            asset->object = bsearch(&wanted, file->objects.list.items, file->objects.list.count,
                                    sizeof wanted, order_by_place);
        if (asset->object)
            return true;
    }
    return false;
}

bool unity_asset_borrow(const Subject *subject, UnityAsset *asset, Work *work, Error *error)
{
    static const CachedKind kind = {make_assets, destroy_assets};
    const Tree *tree = subject->tree;
    const void *assets = NULL;
    *asset = (UnityAsset){0};
    if (!view_cache_borrow(subject->cache, &kind, tree, tree_container(tree, subject->node),
                           &assets, work, error))
        return false;
    asset->assets = assets;
    return locate(&tree->stored.items[tree_node(tree, subject->node)->stored], asset) ||
           error_format(error, "its bundle no longer holds it");
}
