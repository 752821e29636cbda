/* What an export keeps of Godot's imports: the .import files, and the list of uids. */
#include <string.h>

#include "core/base/text.h"
#include "studio/view/engine/godot_values.h"

#define REMAP_HEADING "[remap]"

/* It would be text, but for the NUL that the exporter ends it with. */
static bool recognise_import(const Subject *subject)
{
    return !subject->text && text_ends_with(subject->name, ".import") &&
           memcmp(subject->head, REMAP_HEADING, strlen(REMAP_HEADING)) == 0;
}

static bool render_import(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    Buffer file = {0};
    const bool ok = subject_read(subject, &file, work, error) &&
                    (strlen(buffer_text(&file)) + 1 >= file.size ||
                     error_format(error, "it has a NUL before its end"));
    for (const char *line = buffer_text(&file); ok && *line && !rendering->overflowed;) {
        const size_t size = strcspn(line, "\n"), key_size = strcspn(line, "=\n");
        rendering_set_place(rendering, "%.*s", key_size < size ? (int)key_size : 0, line);
        rendering_add_line(rendering, line, size);
        line += size + (line[size] != 0);
    }
    buffer_free(&file);
    return ok;
}

static bool recognise_uids(const Subject *subject)
{
    return !subject->text && strcmp(subject->name, "uid_cache.bin") == 0;
}

static bool write_uids(GodotReader *reader, Rendering *rendering)
{
    Scanner *scanner = &reader->scanner;
    for (uint64_t left = scanner_take(scanner, 4); left > 0 && !rendering->overflowed; left--) {
        const GodotUid uid = godot_uid(scanner_take(scanner, 8));
        const char *path = godot_take_string(reader);
        if (!godot_reader_check(reader))
            return false;
        rendering_printf(rendering, "%s = %s", path, uid.text);
    }
    return godot_reader_check(reader);
}

static bool render_uids(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    Buffer file = {0};
    GodotReader reader = {.work = work, .error = error};
    bool ok = subject_read(subject, &file, work, error);
    reader.scanner.cursor = (Cursor){.bytes = file.bytes, .size = file.size};
    ok = ok && write_uids(&reader, rendering);
    godot_reader_free(&reader);
    buffer_free(&file);
    return ok;
}

const Viewer godot_import_viewer = {.name = "Godot import file",
                                    .style = LINES_LISTING,
                                    .recognise = recognise_import,
                                    .render = render_import,
                                    .summarise = sheet_summarise};

const Viewer godot_uids_viewer = {.name = "list of Godot uids",
                                  .style = LINES_LISTING,
                                  .recognise = recognise_uids,
                                  .render = render_uids};
