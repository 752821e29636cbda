/* An object in a Unity bundle or file, field by field. */
#include <string.h>

#include "studio/view/engine/unity_lines.h"
#include "studio/view/engine/unity_names.h"
#include "studio/view/engine/unity_texture.h"

typedef struct {
    Buffer owner; /* the name of a component's GameObject */
    Rendering ids;
} Extra;

static void free_extra(void *value)
{
    Extra *extra = value;
    buffer_free(&extra->owner);
    rendering_free(&extra->ids);
    free(extra);
}

/* An object lies in the folder of its class. A TextAsset's member is only its text. */
static bool recognise(const Subject *subject)
{
    if (!subject->is_object)
        return false;
    const NodeId parent = tree_node(subject->tree, subject->node)->parent;
    return parent != tree_container(subject->tree, subject->node) &&
           strcmp(tree_name(subject->tree, parent), "TextAsset") != 0;
}

static bool borrow_object(const Subject *subject, UnityAsset *asset, Work *work, Error *error)
{
    return unity_asset_borrow(subject, asset, work, error) &&
           (asset->object || error_format(error, "it is raw data"));
}

static bool add_data(UnityAsset asset, const UnityValues *values, Rendering *rendering, Work *work,
                     Error *error)
{
    const UnityData data = unity_data_find(asset, values);
    Buffer description = {0};
    const bool ok = !data.node || unity_data_describe(&data, &description, work, error);
    if (description.size > 0) {
        rendering_set_place(rendering, "streamed data");
        rendering_printf(rendering, "Streamed data: %s", buffer_text(&description));
    }
    const bool drawn = ok && unity_data_draw(&data, rendering, work, error);
    buffer_free(&description);
    source_release(data.bytes);
    return drawn;
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    Extra *extra = rendering->extra = memory_zeroed(1, sizeof *extra);
    rendering->free_extra = free_extra;
    UnityAsset asset;
    UnityValues values = {0};
    const bool ok = borrow_object(subject, &asset, work, error) &&
                    unity_values_read(asset, &values, work, error) &&
                    unity_write_fields(asset, &values, rendering, &extra->ids, work, error) &&
                    add_data(asset, &values, rendering, work, error);
    const UnityObject *owner = ok ? unity_find_kin(asset).owner.object : NULL;
    if (owner)
        buffer_append_text(&extra->owner, owner->name);
    unity_values_free(&values);
    view_cache_return(subject->cache, asset.assets);
    return ok;
}

static void append_ids(Rendering *rendering)
{
    const Rendering *ids = &((const Extra *)rendering->extra)->ids;
    rendering_set_place(rendering, "%s", "");
    rendering_printf(rendering, "References by number:");
    for (uint32_t i = 0; i < text_line_count(&ids->text); i++) {
        const TextLine line = text_line(&ids->text, i);
        rendering_set_place(rendering, "id of %s", rendering_place_of(ids, i));
        rendering_printf(rendering, "  %.*s", (int)line.size, (const char *)line.bytes);
    }
}

/* Where the names of what is referred to are all the same, the numbers are what changed. */
static bool relate(Rendering sides[SIDE_COUNT], Work *work, Error *error)
{
    if (sides[SIDE_OLD].extra && sides[SIDE_NEW].extra &&
        text_equal_but_for_ends(&sides[SIDE_OLD].text, &sides[SIDE_NEW].text))
        for (Side side = 0; side < SIDE_COUNT; side++)
            append_ids(&sides[side]);
    return work_advance(work, 0, 0, error);
}

static void summarise(const ViewDiff *diff, Buffer *out)
{
    const Rendering *old = &diff->sides[SIDE_OLD], *new = &diff->sides[SIDE_NEW];
    const Rendering *shown = new->extra ? new : old;
    const Extra *extra = shown->extra;
    if (diff->picture.samples && diff->picture.changed > 0)
        return;
    if (!old->extra || !new->extra) {
        const TextLine heading = text_line(&shown->text, 0);
        buffer_append(out, heading.bytes, heading.size);
        return;
    }
    Buffer places = {0};
    view_diff_name_places(diff, &places);
    if (places.size > 0 && extra->owner.size > 0)
        buffer_printf(out, "%s: ", buffer_text(&extra->owner));
    buffer_append_text(out, buffer_text(&places));
    buffer_free(&places);
}

static bool label(const Subject *subject, Buffer *out, Work *work, Error *error)
{
    UnityAsset asset;
    const bool ok = borrow_object(subject, &asset, work, error);
    const UnityKin kin = ok ? unity_find_kin(asset) : (UnityKin){0};
    if (kin.owner.object)
        buffer_append_text(out, kin.owner.object->name);
    if (kin.script.object)
        buffer_printf(out, kin.owner.object ? " (%s)" : "%s", kin.script.object->name);
    view_cache_return(subject->cache, asset.assets);
    return ok;
}

const Viewer unity_object_viewer = {.name = "object",
                                    .recognise = recognise,
                                    .render = render,
                                    .relate = relate,
                                    .summarise = summarise,
                                    .label = label};
