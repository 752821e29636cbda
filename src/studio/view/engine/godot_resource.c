/* Godot's binary resources and scenes, much as the editor writes them in text. */
#include <inttypes.h>
#include <string.h>

#include "studio/view/engine/godot_compressed.h"
#include "studio/view/engine/godot_scene.h"
#include "studio/view/viewer.h"

#define LOCAL_PREFIX "local://"

enum {
    SIGNATURE_BYTES = 4,
    NEWEST_FORMAT = 6,
    RESERVED_BYTES = 44,
    FLAG_NAMED_IDS = 1,
    FLAG_UIDS = 2,
    FLAG_WIDE_REALS = 4,
    FLAG_SCRIPT_CLASS = 8
};

typedef struct {
    const char *id;
    uint64_t offset;
} Section;

typedef struct {
    GodotReader reader;
    Sheet sheet;
    uint64_t flags;
    ARRAY(Section) sections; /* the file's own resource is last */
} Resource;

static bool is_compressed(const Subject *subject)
{
    return memcmp(subject->head, "RSCC", SIGNATURE_BYTES) == 0;
}

static bool recognise(const Subject *subject)
{
    return !subject->text &&
           (memcmp(subject->head, "RSRC", SIGNATURE_BYTES) == 0 || is_compressed(subject));
}

static uint64_t take(Resource *resource, size_t width)
{
    return scanner_take(&resource->reader.scanner, width);
}

static bool goes_on(const Resource *resource)
{
    return !resource->reader.scanner.cursor.overrun && !resource->sheet.rendering->overflowed;
}

/* Adds no line for an id that is unset. */
static void write_uid(Resource *resource)
{
    const uint64_t uid = take(resource, 8);
    rendering_set_place(resource->sheet.rendering, "%s", "");
    if (resource->flags & FLAG_UIDS && uid != UINT64_MAX)
        rendering_printf(resource->sheet.rendering, "  uid = %s", godot_uid(uid).text);
}

static bool read_header(Resource *resource)
{
    GodotReader *reader = &resource->reader;
    Rendering *rendering = resource->sheet.rendering;
    reader->scanner.big_endian = take(resource, 4) != 0;
    take(resource, 4);
    const uint64_t major = take(resource, 4), minor = take(resource, 4);
    reader->format = (uint32_t)take(resource, 4);
    if (reader->format > NEWEST_FORMAT)
        return error_format(reader->error, "it is in the unknown format %" PRIu32, reader->format);
    rendering_printf(rendering, "%s, saved by Godot %" PRIu64 ".%" PRIu64 " in format %" PRIu32,
                     godot_take_string(reader), major, minor, reader->format);
    take(resource, 8); /* where old versions kept import settings */
    resource->flags = take(resource, 4);
    reader->wide_reals = resource->flags & FLAG_WIDE_REALS;
    write_uid(resource);
    rendering_set_place(rendering, "script_class");
    if (resource->flags & FLAG_SCRIPT_CLASS)
        rendering_printf(rendering, "  script_class = %s", godot_take_string(reader));
    cursor_bytes(&reader->scanner.cursor, RESERVED_BYTES);
    return godot_reader_check(reader);
}

static const char *spell_reference(GodotReader *reader, const char *kind, const char *target)
{
    char *text = string_format("%s(\"%s\")", kind, target);
    const char *kept = arena_copy(&reader->texts, text);
    free(text);
    return kept;
}

static void read_externals(Resource *resource)
{
    GodotReader *reader = &resource->reader;
    for (uint64_t left = take(resource, 4); left > 0 && goes_on(resource); left--) {
        const char *type = godot_take_string(reader), *path = godot_take_string(reader);
        rendering_set_place(resource->sheet.rendering, "dependencies");
        rendering_printf(resource->sheet.rendering, "[ext_resource %s: %s]", path, type);
        if (resource->flags & FLAG_UIDS)
            write_uid(resource);
        array_push(&reader->externals, spell_reference(reader, "ExtResource", path));
    }
}

static bool read_tables(Resource *resource)
{
    GodotReader *reader = &resource->reader;
    for (uint64_t left = take(resource, 4); left > 0 && goes_on(resource); left--)
        array_push(&reader->names, godot_take_string(reader));
    read_externals(resource);
    for (uint64_t left = take(resource, 4); left > 0 && goes_on(resource); left--) {
        const char *id = godot_take_string(reader);
        if (strncmp(id, LOCAL_PREFIX, strlen(LOCAL_PREFIX)) == 0)
            id += strlen(LOCAL_PREFIX);
        array_push(&resource->sections, (Section){id, take(resource, 8)});
        if (resource->flags & FLAG_NAMED_IDS)
            array_push(&reader->internals, spell_reference(reader, "SubResource", id));
    }
    return godot_reader_check(reader);
}

static bool write_property(Resource *resource, bool is_scene)
{
    GodotReader *reader = &resource->reader;
    const char *name = godot_take_name(reader);
    reader->values.count = 0;
    if (!godot_take_value(reader))
        return false;
    const GodotValue *value = reader->values.items;
    if (is_scene && value->form == GODOT_ENTRIES && strcmp(name, "_bundled") == 0)
        return godot_write_scene(reader, value, &resource->sheet);
    resource->sheet.depth++;
    godot_write_property(&resource->sheet, name, value);
    resource->sheet.depth--;
    return true;
}

static bool write_section(Resource *resource, const Section *section, bool is_main)
{
    GodotReader *reader = &resource->reader;
    Sheet *sheet = &resource->sheet;
    Cursor *cursor = &reader->scanner.cursor;
    if (section->offset < cursor->at || section->offset > cursor->size)
        return error_format(reader->error, "its table of resources is damaged");
    cursor->at = (size_t)section->offset;
    const char *type = godot_take_string(reader);
    buffer_truncate(&sheet->path, 0);
    if (is_main) {
        rendering_set_place(sheet->rendering, "type");
        rendering_printf(sheet->rendering, "[resource: %s]", type);
    } else {
        buffer_printf(&sheet->path, "%.*s", PLACE_MOST_BYTES, section->id);
        buffer_printf(&sheet->line, "[sub_resource %s: %s]", section->id, type);
        sheet_flush(sheet);
    }
    bool ok = true;
    for (uint64_t left = take(resource, 4); ok && left > 0 && goes_on(resource); left--)
        ok = write_property(resource, strcmp(type, "PackedScene") == 0);
    return ok && godot_reader_check(reader);
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    Buffer file = {0};
    Resource resource = {.reader = {.work = work, .error = error}, .sheet.rendering = rendering};
    bool ok = subject_read(subject, &file, work, error) &&
              (!is_compressed(subject) || godot_decompress(&file, work, error));
    Cursor *cursor = &resource.reader.scanner.cursor;
    *cursor = (Cursor){.bytes = (const uint8_t *)buffer_text(&file), .size = file.size};
    cursor_bytes(cursor, is_compressed(subject) ? 0 : SIGNATURE_BYTES);
    ok = ok && read_header(&resource) && read_tables(&resource);
    const size_t count = resource.sections.count;
    for (size_t i = 0; ok && i < count && !rendering->overflowed; i++)
        ok = write_section(&resource, &resource.sections.items[i], i + 1 == count);
    array_free(&resource.sections);
    sheet_free(&resource.sheet);
    godot_reader_free(&resource.reader);
    buffer_free(&file);
    return ok;
}

/* The version and the uids have no place: a new engine changes them in every file. */
static void summarise(const ViewDiff *diff, Buffer *out)
{
    sheet_summarise(diff, out);
    const uint32_t old = diff->lines.changed_lines[SIDE_OLD],
                   new = diff->lines.changed_lines[SIDE_NEW];
    if (out->size > 0 || diff->lines.hunks.count == 0 || diff->sides[SIDE_OLD].sites.count == 0 ||
        diff->sides[SIDE_NEW].sites.count == 0)
        return;
    if (!diff->lines.rows.items[0].changed)
        buffer_append_text(out, "uids");
    else
        buffer_append_text(out, old + new > 2 ? "Godot version, uids" : "Godot version");
}

const Viewer godot_resource_viewer = {
    .name = "Godot resource", .recognise = recognise, .render = render, .summarise = summarise};
