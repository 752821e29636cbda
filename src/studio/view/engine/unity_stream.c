/* A bundle's .resS node, as the textures and meshes whose data lies in it. */
#include <string.h>

#include "core/base/text.h"
#include "studio/view/engine/unity_names.h"
#include "studio/view/engine/unity_texture.h"

enum {
    /* Objects may share data, but not so much of it that hashing would take quadratic time. */
    MOST_SHARERS = 8
};

typedef struct {
    char *line;
    char *name;
    UnityData data; /* without its `node` */
} Part;

typedef struct {
    ARRAY(Part) list; /* sorted by line */
    uint64_t bytes;
} Parts;

static void free_parts(void *value)
{
    Parts *parts = value;
    for (size_t i = 0; i < parts->list.count; i++) {
        free(parts->list.items[i].line);
        free(parts->list.items[i].name);
        source_release(parts->list.items[i].data.bytes);
    }
    array_free(&parts->list);
    free(parts);
}

static bool recognise(const Subject *subject)
{
    return subject->is_object && text_ends_with(subject->name, ".resS") &&
           tree_node(subject->tree, subject->node)->parent ==
               tree_container(subject->tree, subject->node);
}

static bool add_part(UnityAsset user, UnityData data, Parts *parts, Work *work, Error *error)
{
    Buffer line = {0};
    parts->bytes += data.bytes->size;
    if (parts->bytes / MOST_SHARERS > data.node->node.size)
        return error_format(error, "too many objects share its bytes");
    unity_append_name(user, &line);
    char *name = string_copy(*user.object->name ? user.object->name : buffer_text(&line));
    buffer_append_text(&line, ": ");
    const bool ok = unity_data_describe(&data, &line, work, error);
    data.node = NULL;
    source_retain(data.bytes);
    array_push(&parts->list, (Part){buffer_take_text(&line), name, data});
    return ok;
}

static bool may_stream(const UnityAsset asset)
{
    if (asset.object->tree == UNITY_NO_TREE)
        return asset.object->class_id == UNITY_CLASS_TEXTURE_2D;
    const UnityType *type = &asset.file->types.items[asset.object->tree];
    for (size_t i = 1; i < type->count; i += type->items[i].span)
        if (strcmp(type->items[i].name, "m_StreamData") == 0)
            return true;
    return false;
}

static bool consider(UnityAsset user, const UnityFile *node, Parts *parts, Work *work, Error *error)
{
    UnityValues values = {0};
    bool ok = unity_values_read(user, &values, work, error);
    const UnityData data = ok ? unity_data_find(user, &values) : (UnityData){0};
    ok = ok && (data.node != node || add_part(user, data, parts, work, error));
    source_release(data.bytes);
    unity_values_free(&values);
    return ok;
}

static bool find_parts(UnityAsset raw, Parts *parts, Work *work, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < raw.assets->files.count; i++) {
        const UnityFile *file = &raw.assets->files.items[i];
        for (size_t j = 0; ok && j < file->objects.list.count; j++) {
            const UnityAsset user = {raw.assets, file, &file->objects.list.items[j]};
            ok = work_advance(work, 0, 0, error) &&
                 (!may_stream(user) || consider(user, raw.file, parts, work, error));
        }
    }
    return ok && (parts->list.count > 0 || error_format(error, "no object refers to it"));
}

static int order_parts(const void *left, const void *right)
{
    return strcmp(((const Part *)left)->line, ((const Part *)right)->line);
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    Parts *parts = rendering->extra = memory_zeroed(1, sizeof *parts);
    rendering->free_extra = free_parts;
    UnityAsset raw;
    const bool ok =
        unity_asset_borrow(subject, &raw, work, error) && find_parts(raw, parts, work, error);
    view_cache_return(subject->cache, raw.assets);
    array_sort(&parts->list, order_parts);
    for (size_t i = 0; i < parts->list.count; i++) {
        rendering_set_place(rendering, "%s", parts->list.items[i].name);
        rendering_printf(rendering, "%s", parts->list.items[i].line);
    }
    return ok;
}

/* The first texture that `others` lacks or has otherwise; of that `name`, unless it is NULL. */
static const Part *first_changed(const Parts *parts, const Parts *others, const char *name)
{
    for (size_t i = 0; parts && i < parts->list.count; i++) {
        const Part *part = &parts->list.items[i];
        if (part->data.texture.width > 0 && (!name || strcmp(part->name, name) == 0) &&
            (!others ||
             !bsearch(part, others->list.items, others->list.count, sizeof *part, order_parts)))
            return part;
    }
    return NULL;
}

static bool relate(Rendering sides[SIDE_COUNT], Work *work, Error *error)
{
    const Parts *old_parts = sides[SIDE_OLD].extra, *new_parts = sides[SIDE_NEW].extra;
    const Part *new = first_changed(new_parts, old_parts, NULL);
    const Part *old = first_changed(old_parts, new_parts, new ? new->name : NULL);
    return (!old || unity_data_draw(&old->data, &sides[SIDE_OLD], work, error)) &&
           (!new || unity_data_draw(&new->data, &sides[SIDE_NEW], work, error));
}

static void summarise(const ViewDiff *diff, Buffer *out)
{
    if (diff->lines.hunks.count == 0)
        return;
    buffer_append_text(out, "the data of ");
    view_diff_name_places(diff, out);
}

const Viewer unity_stream_viewer = {.name = "streamed data",
                                    .style = LINES_LISTING,
                                    .recognise = recognise,
                                    .render = render,
                                    .relate = relate,
                                    .summarise = summarise};
