#include "studio/view/engine/godot_scene.h"

#include <inttypes.h>
#include <string.h>

enum {
    NAME_BITS = 18,          /* a node's place among its siblings lies above its name */
    INDEX_MASK = 0xffffff,   /* flags lie above an index */
    ID_IS_PATH = 0x40000000, /* the node is in another scene, and goes by a path */
    NOT_SAVED = 0x7fffffff,  /* of a parent or a type */
    FIRST_UNBINDS_VERSION = 3,
    MOST_PATH_BYTES = 400
};

typedef ARRAY(const GodotValue *) Table;

typedef struct {
    const GodotReader *reader;
    const GodotValue *bundled;
    Sheet *sheet;
    Table names, variants, foreign_paths;
    GodotNames paths; /* of the nodes so far, from the root, which is "." */
    Arena texts;
    Scanner numbers; /* of the nodes, then of the connections */
} Scene;

static const GodotValue absent = {.text = "", .span = 1};

static const GodotValue *find_entry(const GodotValue *entries, const char *name)
{
    for (const GodotValue *key = entries + 1; key < entries + entries->span;) {
        const GodotValue *value = key + key->span;
        if (strcmp(key->text, name) == 0)
            return value;
        key = value + value->span;
    }
    return &absent;
}

static Table list_items(const GodotValue *list)
{
    Table table = {0};
    for (const GodotValue *item = list + 1; item < list + list->span; item += item->span)
        array_push(&table, item);
    return table;
}

static int64_t take(Scene *scene)
{
    return scanner_take_signed(&scene->numbers, 4);
}

static bool goes_on(const Scene *scene)
{
    return !scene->numbers.cursor.overrun && !scene->sheet->rendering->overflowed;
}

static const GodotValue *pick(Scene *scene, const Table *table, int64_t flagged)
{
    const size_t index = (size_t)flagged & INDEX_MASK;
    scene->numbers.cursor.overrun |= index >= table->count;
    return index < table->count ? table->items[index] : &absent;
}

static const char *take_name(Scene *scene)
{
    return pick(scene, &scene->names, take(scene))->text;
}

static const char *path_of(Scene *scene, int64_t id)
{
    if (id >= ID_IS_PATH)
        return pick(scene, &scene->foreign_paths, id)->text;
    const bool is_known = (uint64_t)id < scene->paths.count;
    scene->numbers.cursor.overrun |= !is_known;
    return is_known ? scene->paths.items[id] : "";
}

/* Also makes it the place. A long path keeps its end. */
static void add_path(Scene *scene, int64_t parent, const char *name)
{
    Buffer *place = &scene->sheet->path;
    const bool is_root = parent < 0 || parent == NOT_SAVED;
    const char *above = is_root ? "." : path_of(scene, parent);
    buffer_truncate(place, 0);
    if (strcmp(above, ".") != 0)
        buffer_printf(place, "%s/", above + (strncmp(above, "./", 2) == 0 ? 2 : 0));
    buffer_append_text(place, name);
    const size_t start = place->size > MOST_PATH_BYTES ? place->size - MOST_PATH_BYTES : 0;
    array_push(&scene->paths,
               is_root ? "." : arena_copy(&scene->texts, buffer_text(place) + start));
}

static void write_node_heading(Scene *scene)
{
    Sheet *sheet = scene->sheet;
    const int64_t parent = take(scene);
    take(scene); /* its owner */
    const int64_t type = take(scene), name = take(scene), instance = take(scene);
    add_path(scene, parent, pick(scene, &scene->names, name & ((1 << NAME_BITS) - 1))->text);
    buffer_printf(&sheet->line, "[node %s", buffer_text(&sheet->path));
    if (type != NOT_SAVED)
        buffer_printf(&sheet->line, ": %s", pick(scene, &scene->names, type)->text);
    if (instance >= 0)
        buffer_printf(&sheet->line, ": %s", pick(scene, &scene->variants, instance)->text);
    if (name >= 1 << NAME_BITS)
        buffer_printf(&sheet->line, ", index %" PRId64, (name >> NAME_BITS) - 1);
    buffer_append_byte(&sheet->line, ']');
    sheet_flush(sheet);
}

static void write_node(Scene *scene)
{
    Sheet *sheet = scene->sheet;
    write_node_heading(scene);
    sheet->depth++;
    for (int64_t left = take(scene); left > 0 && goes_on(scene); left--) {
        const char *name = take_name(scene);
        godot_write_property(sheet, name, pick(scene, &scene->variants, take(scene)));
    }
    for (int64_t left = take(scene); left > 0 && goes_on(scene); left--)
        godot_write_property(sheet, "group", pick(scene, &scene->names, take(scene)));
    sheet->depth--;
}

static void write_connection(Scene *scene, bool has_unbinds)
{
    Sheet *sheet = scene->sheet;
    const char *from = path_of(scene, take(scene)), *to = path_of(scene, take(scene));
    const char *signal = take_name(scene), *method = take_name(scene);
    buffer_truncate(&sheet->path, 0);
    buffer_printf(&sheet->path, "signal %s", signal);
    buffer_printf(&sheet->line, "[connection %s of %s to %s of %s, flags %" PRId64 "]", signal,
                  from, method, to, take(scene));
    sheet_flush(sheet);
    sheet->depth++;
    for (int64_t left = take(scene); left > 0 && goes_on(scene); left--)
        godot_write_property(sheet, "bind", pick(scene, &scene->variants, take(scene)));
    const int64_t unbinds = has_unbinds ? take(scene) : 0;
    if (unbinds != 0) {
        buffer_printf(&sheet->line, "unbinds = %" PRId64, unbinds);
        sheet_flush(sheet);
    }
    sheet->depth--;
}

static Scanner scan_entry(const Scene *scene, const char *name)
{
    return (Scanner){find_entry(scene->bundled, name)->numbers, scene->reader->scanner.big_endian};
}

static bool write_table(Scene *scene, bool of_nodes)
{
    Scanner version = scan_entry(scene, "version");
    const bool has_unbinds = scanner_take(&version, 4) >= FIRST_UNBINDS_VERSION;
    const Cursor *cursor = &scene->numbers.cursor;
    scene->numbers = scan_entry(scene, of_nodes ? "nodes" : "conns");
    while (cursor->at < cursor->size && goes_on(scene)) {
        if (!godot_reader_check(scene->reader))
            return false;
        if (of_nodes)
            write_node(scene);
        else
            write_connection(scene, has_unbinds);
    }
    return !cursor->overrun || error_format(scene->reader->error, "its scene is damaged");
}

static void write_rest(Scene *scene)
{
    const GodotValue *editable = find_entry(scene->bundled, "editable_instances");
    Scanner base = scan_entry(scene, "base_scene");
    buffer_truncate(&scene->sheet->path, 0);
    if (base.cursor.size > 0)
        godot_write_property(scene->sheet, "base_scene",
                             pick(scene, &scene->variants, scanner_take_signed(&base, 4)));
    if (editable->span > 1)
        godot_write_property(scene->sheet, "editable_instances", editable);
}

bool godot_write_scene(const GodotReader *reader, const GodotValue *bundled, Sheet *sheet)
{
    Scene scene = {.reader = reader,
                   .bundled = bundled,
                   .sheet = sheet,
                   .names = list_items(find_entry(bundled, "names")),
                   .variants = list_items(find_entry(bundled, "variants")),
                   .foreign_paths = list_items(find_entry(bundled, "node_paths"))};
    const bool ok = write_table(&scene, true) && write_table(&scene, false);
    write_rest(&scene);
    array_free(&scene.names);
    array_free(&scene.variants);
    array_free(&scene.foreign_paths);
    array_free(&scene.paths);
    arena_free(&scene.texts);
    return ok;
}
