#include "studio/view/engine/unity_lines.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/text.h"
#include "studio/view/engine/unity_names.h"

enum {
    MOST_INLINE_FIELDS = 4, /* as a vector or a colour has */
    NUMBERS_PER_LINE = 8
};

typedef struct {
    UnityAsset asset;
    const UnityValues *values;
    Sheet sheet;
    Rendering *ids;
    Work *work;
    Error *error;
} Writer;

static void append_number(Buffer *out, const UnityField *field, Scanner *scanner)
{
    const size_t width = (size_t)field->size;
    if (field->kind == FIELD_SIGNED) {
        buffer_printf(out, "%" PRId64, scanner_take_signed(scanner, width));
        return;
    }
    const uint64_t bits = scanner_take(scanner, width);
    if (field->kind == FIELD_REAL)
        scalar_append_real(out, bits, width);
    else if (field->kind == FIELD_BOOL && bits <= 1)
        buffer_append_text(out, bits ? "true" : "false");
    else
        buffer_printf(out, "%" PRIu64, bits);
}

static bool is_string(const UnityValue *value)
{
    return strcmp(value->field->type, "string") == 0;
}

static void append_numbers(Writer *writer, const UnityValue *array)
{
    Sheet *sheet = &writer->sheet;
    Scanner scanner = unity_value_scan(writer->values, array);
    const size_t count = array->size / (size_t)array->element->size;
    if (is_string(array)) {
        buffer_append_byte(&sheet->line, '"');
        sheet_append(sheet, scanner.cursor.bytes, array->size);
        buffer_append_byte(&sheet->line, '"');
    } else if (count > MOST_LISTED_NUMBERS ||
               (array->element->size == 1 && array->element->kind != FIELD_BOOL)) {
        scalar_append_bytes(&sheet->line, scanner.cursor.bytes, array->size);
    } else {
        buffer_append_byte(&sheet->line, '[');
        for (size_t i = 0; i < count; i++) {
            buffer_append_text(&sheet->line, i > 0 ? "," : "");
            if (i > 0 && i % NUMBERS_PER_LINE == 0)
                sheet_flush(sheet);
            buffer_append_text(&sheet->line, i > 0 ? " " : "");
            append_number(&sheet->line, array->element, &scanner);
        }
        buffer_append_byte(&sheet->line, ']');
    }
}

static bool is_reference(const UnityValue *value)
{
    return value->span == 3 && text_starts_with(value->field->type, "PPtr<") &&
           unity_field_is_number(value[1].field) && unity_field_is_number(value[2].field);
}

static void append_reference(Writer *writer, const UnityValue *value)
{
    const int64_t file_id = unity_value_integer(writer->values, value + 1),
                  path_id = unity_value_integer(writer->values, value + 2);
    const char *path = buffer_text(&writer->sheet.path);
    unity_append_reference(writer->asset, file_id, path_id, &writer->sheet.line);
    rendering_set_place(writer->ids, "%s", path);
    rendering_printf(writer->ids, "%s: #%" PRId64 " in file %" PRId64, path, path_id, file_id);
}

static bool is_small_record(const UnityValue *value)
{
    if (value->element || value->span > 1 + MOST_INLINE_FIELDS)
        return false;
    for (const UnityValue *child = value + 1; child < value + value->span; child += child->span)
        if (!unity_field_is_number(child->field))
            return false;
    return true;
}

static void append_small_record(Writer *writer, const UnityValue *record)
{
    Buffer *line = &writer->sheet.line;
    buffer_append_byte(line, '{');
    for (const UnityValue *child = record + 1; child < record + record->span;
         child += child->span) {
        Scanner scanner = unity_value_scan(writer->values, child);
        buffer_printf(line, "%s%s: ", child > record + 1 ? ", " : "", child->field->name);
        append_number(line, child->field, &scanner);
    }
    buffer_append_byte(line, '}');
}

/* False if the value needs lines of its own. */
static bool append_inline(Writer *writer, const UnityValue *value)
{
    Buffer *line = &writer->sheet.line;
    Scanner scanner = unity_value_scan(writer->values, value);
    if (unity_field_is_number(value->field))
        append_number(line, value->field, &scanner);
    else if (value->element && unity_field_is_number(value->element))
        append_numbers(writer, value);
    else if (value->element && value->span == 1)
        buffer_append_text(line, "[]");
    else if (value->span == 1 && value->size > 0)
        scalar_append_bytes(line, scanner.cursor.bytes, value->size);
    else if (is_reference(value))
        append_reference(writer, value);
    else if (is_small_record(value))
        append_small_record(writer, value);
    else
        return false;
    return true;
}

/* The key of a map's entry, if that is a short string; old materials wrap theirs in a record. */
static const UnityValue *key_of(const UnityValue *entry)
{
    if (strcmp(entry->field->type, "pair") != 0 || entry->span < 3)
        return NULL;
    const UnityValue *first = entry + 1, *key = first->span == 2 ? first + 1 : first;
    const UnityValue *second = first + first->span, *end = entry + entry->span;
    const bool is_pair = second < end && second + second->span == end;
    return is_pair && key->element && key->span == 1 && key->size <= PLACE_MOST_BYTES &&
                   is_string(key)
               ? key
               : NULL;
}

static bool write_value(Writer *writer, const UnityValue *value);

/* An item's line has no index, so that an insertion leaves the later ones as they were. */
static bool write_child(Writer *writer, const UnityValue *parent, const UnityValue *child,
                        size_t index)
{
    Sheet *sheet = &writer->sheet;
    const UnityValue *key = parent->element ? key_of(child) : NULL;
    if (key) {
        char *name = unity_value_text(writer->values, key);
        buffer_printf(&sheet->path, "[%s]", name);
        buffer_printf(&sheet->line, "\"%s\": ", name);
        free(name);
        return write_value(writer, key + 1);
    }
    if (parent->element) {
        if (!is_reference(child) && !is_string(child)) /* their lines tell which they are */
            buffer_printf(&sheet->path, "[%zu]", index);
        buffer_append_text(&sheet->line, "- ");
        /* As in m_Component, whose items each hold one reference. */
        return write_value(writer,
                           child->span > 1 && !child->element && child[1].span == child->span - 1
                               ? child + 1
                               : child);
    }
    buffer_printf(&sheet->path, "%s%s", sheet->path.size > 0 ? "." : "", child->field->name);
    buffer_printf(&sheet->line, "%s: ", child->field->name);
    return write_value(writer, child);
}

static bool write_children(Writer *writer, const UnityValue *parent)
{
    Sheet *sheet = &writer->sheet;
    const size_t path_size = sheet->path.size;
    size_t index = 0;
    bool ok = true;
    sheet->depth++;
    for (const UnityValue *child = parent + 1; child < parent + parent->span;
         child += child->span) {
        ok = work_advance(writer->work, 0, 0, writer->error) &&
             write_child(writer, parent, child, index++);
        buffer_truncate(&sheet->path, path_size);
        if (!ok || sheet->rendering->overflowed)
            break;
    }
    sheet->depth--;
    return ok;
}

static bool write_value(Writer *writer, const UnityValue *value)
{
    Buffer *line = &writer->sheet.line;
    const bool is_done = append_inline(writer, value);
    if (!is_done)
        buffer_truncate(line, line->size - 1);
    sheet_flush(&writer->sheet);
    return is_done || write_children(writer, value);
}

bool unity_write_fields(UnityAsset asset, const UnityValues *values, Rendering *rendering,
                        Rendering *ids, Work *work, Error *error)
{
    Writer writer = {asset, values, {.rendering = rendering}, ids, work, error};
    unity_append_name(asset, &writer.sheet.line);
    sheet_flush(&writer.sheet);
    const bool ok = write_children(&writer, values->list.items);
    sheet_free(&writer.sheet);
    return ok;
}
