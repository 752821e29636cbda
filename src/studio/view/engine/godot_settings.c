/* Godot's project.binary: the project's settings. */
#include <string.h>

#include "studio/view/engine/godot_values.h"

#define SIGNATURE "ECFG"

static bool recognise(const Subject *subject)
{
    return !subject->text && memcmp(subject->head, SIGNATURE, strlen(SIGNATURE)) == 0;
}

static Cursor take_sized(Cursor *file)
{
    Cursor part = {.size = cursor_le(file, 4)};
    part.bytes = cursor_bytes(file, part.size);
    return file->overrun ? (Cursor){.overrun = true} : part;
}

static bool write_setting(Cursor *file, GodotReader *reader, Sheet *sheet)
{
    const Cursor key = take_sized(file);
    reader->scanner.cursor = take_sized(file);
    reader->values.count = 0;
    if (!godot_reader_check(reader) || !godot_take_value(reader))
        return false;
    if (reader->scanner.cursor.at < reader->scanner.cursor.size)
        return error_format(reader->error, "a value is longer than its type");
    godot_write_property(sheet, arena_copy_bytes(&reader->texts, key.bytes, key.size),
                         reader->values.items);
    return true;
}

static bool write_settings(const Buffer *bytes, GodotCoding coding, Rendering *rendering,
                           Work *work, Error *error)
{
    GodotReader reader = {.coding = coding, .work = work, .error = error};
    Sheet sheet = {.rendering = rendering};
    Cursor file = {.bytes = bytes->bytes, .size = bytes->size};
    cursor_bytes(&file, strlen(SIGNATURE));
    const uint64_t count = cursor_le(&file, 4);
    bool ok = !file.overrun || error_format(error, "it is cut short");
    for (uint64_t i = 0; ok && i < count; i++)
        ok = write_setting(&file, &reader, &sheet);
    sheet_free(&sheet);
    godot_reader_free(&reader);
    return ok;
}

/* Godot 3 numbers its types otherwise, and the file has no version: the one that fits is right. */
static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    Buffer file = {0};
    bool ok = subject_read(subject, &file, work, error);
    if (ok && !write_settings(&file, CODING_SETTINGS_4, rendering, work, error)) {
        rendering_free(rendering);
        ok = error->kind == ERROR_FORMAT &&
             write_settings(&file, CODING_SETTINGS_3, rendering, work, error);
    }
    buffer_free(&file);
    return ok;
}

const Viewer godot_settings_viewer = {.name = "list of Godot settings",
                                      .recognise = recognise,
                                      .render = render,
                                      .summarise = sheet_summarise};
