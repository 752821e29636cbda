#include "studio/view/engine/unity_links.h"

#include <strings.h>

#include "core/base/text.h"
#include "studio/view/engine/unity_values.h"

static const char *copy_text(UnityLinks *links, const UnityValues *values, const UnityValue *value)
{
    const Cursor text = unity_value_scan(values, value).cursor;
    return arena_copy_bytes(&links->names, text.bytes, text.size);
}

static void note_fields(const UnityValues *values, UnityLinks *links)
{
    const UnityValue *name = unity_value_child(values->list.items, "m_AssetBundleName");
    const UnityValue *needed = unity_value_child(values->list.items, "m_Dependencies");
    if (name && name->size > 0)
        links->name = copy_text(links, values, name);
    if (!needed)
        return;
    for (const UnityValue *item = needed + 1; item < needed + needed->span; item += item->span)
        array_push(&links->needed_bundles, copy_text(links, values, item));
}

static bool read_index(UnityAsset index, UnityLinks *links, Work *work, Error *error)
{
    UnityValues values = {0};
    links->name = arena_copy(&links->names, index.object->name);
    const bool ok = unity_values_read(index, &values, work, error);
    if (ok)
        note_fields(&values, links);
    unity_values_free(&values);
    return ok || error->kind == ERROR_FORMAT;
}

/* The others, such as "unity default resources", are the player's own. */
static bool is_of_a_bundle(const char *file)
{
    return text_starts_with(file, "CAB-") || text_starts_with(file, "BuildPlayer-");
}

static bool read_file(const UnityAssets *assets, const UnityFile *file, UnityLinks *links,
                      Work *work, Error *error)
{
    if (file->node.serialized && *file->node.name)
        array_push(&links->files, arena_copy(&links->names, file->node.name));
    for (size_t i = 0; i < file->externals.count; i++) {
        const char *name = file->externals.items[i];
        if (is_of_a_bundle(name) && !unity_assets_find_file(assets, name))
            array_push(&links->needed_files, arena_copy(&links->names, name));
    }
    for (size_t i = 0; i < file->objects.list.count; i++) {
        const UnityObject *object = &file->objects.list.items[i];
        if (object->class_id == UNITY_CLASS_ASSET_BUNDLE)
            return read_index((UnityAsset){assets, file, object}, links, work, error);
    }
    return true;
}

static int order_names(const void *left, const void *right)
{
    return strcasecmp(*(const char *const *)left, *(const char *const *)right);
}

static void drop_repeats(UnityNames *names)
{
    size_t kept = 0;
    array_sort(names, order_names);
    for (size_t i = 0; i < names->count; i++)
        if (kept == 0 || strcasecmp(names->items[kept - 1], names->items[i]) != 0)
            names->items[kept++] = names->items[i];
    names->count = kept;
}

bool unity_links_read(Source *bundle, UnityLinks *links, Work *work, Error *error)
{
    UnityAssets assets;
    links->name = "";
    bool ok = unity_assets_open(bundle, NULL, &assets, work, error);
    for (size_t i = 0; ok && i < assets.files.count; i++)
        ok = read_file(&assets, &assets.files.items[i], links, work, error);
    drop_repeats(&links->needed_files);
    unity_assets_free(&assets);
    return ok;
}

void unity_links_free(UnityLinks *links)
{
    array_free(&links->files);
    array_free(&links->needed_files);
    array_free(&links->needed_bundles);
    arena_free(&links->names);
}
