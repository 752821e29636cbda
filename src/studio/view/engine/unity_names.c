#include "studio/view/engine/unity_names.h"

#include <inttypes.h>

#include "core/base/arithmetic.h"

enum {
    CLASS_MONO_SCRIPT = 115,
    BEHAVIOUR_START_BYTES = 28
};

static UnityAsset take_reference(UnityAsset from, Scanner *scanner, int32_t class_id)
{
    const int64_t file_id = scanner_take_signed(scanner, 4);
    const int64_t path_id = scanner_take_signed(scanner, from.file->objects.version >= 14 ? 8 : 4);
    const UnityAsset to = unity_asset_follow(from, file_id, path_id);
    const bool found = !scanner->cursor.overrun && to.object && to.object->class_id == class_id;
    return found ? to : (UnityAsset){0};
}

/* Every component starts with its GameObject. A MonoBehaviour has m_Enabled and its script next. */
UnityKin unity_find_kin(UnityAsset asset)
{
    const UnityObject *object = asset.object;
    uint8_t start[BEHAVIOUR_START_BYTES];
    Scanner scanner = {{.bytes = start, .size = MIN(object->size, sizeof start)},
                       asset.file->objects.big_endian};
    UnityKin kin = {0};
    Error error;
    if (object->name_first || object->class_id == UNITY_CLASS_GAME_OBJECT ||
        !source_read(asset.assets->stream, object->offset, start, scanner.cursor.size, &error))
        return kin;
    kin.owner = take_reference(asset, &scanner, UNITY_CLASS_GAME_OBJECT);
    scanner_take(&scanner, 4);
    if (object->class_id == UNITY_CLASS_MONO_BEHAVIOUR)
        kin.script = take_reference(asset, &scanner, CLASS_MONO_SCRIPT);
    return kin;
}

static bool has_namesake(UnityAsset asset)
{
    return asset.file->has_namesake[asset.object - asset.file->objects.list.items];
}

void unity_append_name(UnityAsset asset, Buffer *out)
{
    const UnityObject *object = asset.object;
    const UnityKin kin = unity_find_kin(asset);
    if (kin.script.object)
        buffer_append_text(out, kin.script.object->name);
    else if (object->class_name)
        buffer_append_text(out, object->class_name);
    else
        buffer_printf(out, "Class%" PRId32, object->class_id);
    if (kin.owner.object)
        buffer_printf(out, " of \"%s\"", kin.owner.object->name);
    else if (*object->name)
        buffer_printf(out, " \"%s\"", object->name);
    if (has_namesake(kin.owner.object ? kin.owner : asset))
        buffer_printf(out, " #%" PRId64, object->path_id);
}

void unity_append_reference(UnityAsset from, int64_t file_id, int64_t path_id, Buffer *out)
{
    const UnityAsset to = unity_asset_follow(from, file_id, path_id);
    if (file_id == 0 && path_id == 0)
        buffer_append_text(out, "none");
    else if (to.object)
        unity_append_name(to, out);
    else if (file_id == 0)
        buffer_printf(out, "#%" PRId64 ", which is missing", path_id);
    else if (file_id > 0 && (uint64_t)file_id <= from.file->externals.count)
        buffer_printf(out, "#%" PRId64 " in %.200s", path_id,
                      from.file->externals.items[file_id - 1]);
    else
        buffer_printf(out, "#%" PRId64 " in file %" PRId64, path_id, file_id);
}
