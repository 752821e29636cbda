#include "studio/audit/unity_links.h"

#include "core/base/text.h"
#include "studio/view/engine/unity_values.h"

enum {
    CLASS_PRELOAD_DATA = 150 /* a scene's list of what it needs */
};

static const char *copy_text(UnityLinks *links, const UnityValues *values, const UnityValue *value)
{
    const Cursor text = unity_value_scan(values, value).cursor;
    return arena_copy_bytes(&links->names, text.bytes, text.size);
}

/* The items of an array, which may be absent. Start from NULL. */
static const UnityValue *next_item(const UnityValue *array, const UnityValue *item)
{
    if (!array)
        return NULL;
    item = item ? item + item->span : array + 1;
    return item < array + array->span ? item : NULL;
}

/* The others, such as "unity default resources", are the player's own. */
static bool is_of_another_bundle(const UnityAssets *assets, const char *file)
{
    return (text_starts_with(file, "CAB-") || text_starts_with(file, "BuildPlayer-")) &&
           !unity_assets_find_file(assets, file);
}

static void note_preloads(UnityAsset index, const UnityValues *values, const UnityValue *table,
                          UnityLinks *links)
{
    for (const UnityValue *item = NULL; (item = next_item(table, item));) {
        const int64_t file_id = unity_value_integer(values, unity_value_child(item, "m_FileID"));
        const int64_t path_id = unity_value_integer(values, unity_value_child(item, "m_PathID"));
        if (file_id <= 0 || (uint64_t)file_id > index.file->externals.count)
            continue;
        const char *file = index.file->externals.items[file_id - 1];
        if (is_of_another_bundle(index.assets, file))
            array_push(&links->needs, (UnityTarget){arena_copy(&links->names, file), path_id});
    }
}

static void note_fields(UnityAsset index, const UnityValues *values, UnityLinks *links)
{
    const UnityValue *top = values->list.items;
    const UnityValue *name = unity_value_child(top, "m_AssetBundleName");
    const UnityValue *needed = unity_value_child(top, "m_Dependencies");
    const UnityValue *container = unity_value_child(top, "m_Container");
    if (name && name->size > 0)
        array_push(&links->offers, (UnityTarget){.name = copy_text(links, values, name)});
    for (const UnityValue *item = NULL; (item = next_item(needed, item));)
        if (item->size > 0)
            array_push(&links->needs, (UnityTarget){.name = copy_text(links, values, item)});
    for (const UnityValue *item = NULL; (item = next_item(container, item));) {
        const UnityValue *path = unity_value_child(item, "first");
        if (path && path->size > 0)
            array_push(&links->asset_paths, copy_text(links, values, path));
    }
    note_preloads(index, values, unity_value_child(top, "m_PreloadTable"), links);
    note_preloads(index, values, unity_value_child(top, "m_Assets"), links);
}

static bool read_index(UnityAsset index, UnityLinks *links, Work *work, Error *error)
{
    UnityValues values = {0};
    const bool ok = unity_values_read(index, &values, work, error);
    if (ok)
        note_fields(index, &values, links);
    unity_values_free(&values);
    return ok || error->kind == ERROR_FORMAT;
}

static bool read_file(const UnityAssets *assets, const UnityFile *file, UnityLinks *links,
                      Work *work, Error *error)
{
    if (!file->node.serialized || !*file->node.name)
        return true;
    const char *own = arena_copy(&links->names, file->node.name);
    links->platform = file->objects.build_target;
    array_push(&links->offers, (UnityTarget){.name = own});
    for (size_t i = 0; i < file->externals.count; i++) {
        const char *name = file->externals.items[i];
        if (is_of_another_bundle(assets, name))
            array_push(&links->needs, (UnityTarget){.name = arena_copy(&links->names, name)});
    }
    for (size_t i = 0; i < file->objects.list.count; i++) {
        const UnityObject *object = &file->objects.list.items[i];
        array_push(&links->offers, (UnityTarget){own, object->path_id});
        if ((object->class_id == UNITY_CLASS_ASSET_BUNDLE ||
             object->class_id == CLASS_PRELOAD_DATA) &&
            !read_index((UnityAsset){assets, file, object}, links, work, error))
            return false;
    }
    return true;
}

bool unity_links_read(Source *bundle, UnityLinks *links, Work *work, Error *error)
{
    UnityAssets assets;
    bool ok = unity_assets_open(bundle, NULL, &assets, work, error);
    for (size_t i = 0; ok && i < assets.files.count; i++)
        ok = read_file(&assets, &assets.files.items[i], links, work, error);
    unity_assets_free(&assets);
    return ok;
}

void unity_links_free(UnityLinks *links)
{
    array_free(&links->offers);
    array_free(&links->needs);
    array_free(&links->asset_paths);
    arena_free(&links->names);
}
