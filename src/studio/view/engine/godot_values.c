#include "studio/view/engine/godot_values.h"

#include <inttypes.h>
#include <string.h>

#include "studio/view/engine/godot_types.h"

#define HIGH_BIT 0x80000000U

enum {
    MOST_VALUES = 4000000,
    MOST_PATH_BYTES = 4096,
    NUMBERS_PER_LINE = 12,
    FLAGS_SHIFT = 16, /* in settings, a value's tag has flags above it */
    FLAG_WIDE = 1,
    ABSOLUTE_PATH = 0x8000
};

enum {
    OBJECT_EMPTY,
    OBJECT_EXTERNAL,
    OBJECT_INTERNAL,
    OBJECT_EXTERNAL_INDEX
};

static bool take_value(GodotReader *reader, unsigned depth);

static uint64_t take(GodotReader *reader, size_t width)
{
    return scanner_take(&reader->scanner, width);
}

static const char *take_text(GodotReader *reader, uint64_t size)
{
    const uint8_t *bytes = cursor_bytes(&reader->scanner.cursor, size);
    if (reader->coding != CODING_RESOURCE)
        scanner_align(&reader->scanner);
    return bytes ? arena_copy_bytes(&reader->texts, bytes, size) : "";
}

const char *godot_take_string(GodotReader *reader)
{
    return take_text(reader, take(reader, 4));
}

static const char *pick(GodotReader *reader, const GodotNames *names, uint64_t index)
{
    reader->scanner.cursor.overrun |= index >= names->count;
    return index < names->count ? names->items[index] : "";
}

const char *godot_take_name(GodotReader *reader)
{
    const uint64_t number = take(reader, 4);
    return reader->coding != CODING_RESOURCE || number & HIGH_BIT
               ? take_text(reader, number & ~HIGH_BIT)
               : pick(reader, &reader->names, number);
}

bool godot_reader_check(const GodotReader *reader)
{
    if (reader->scanner.cursor.overrun)
        return error_format(reader->error, "it is damaged or cut short");
    if (reader->values.count > MOST_VALUES)
        return error_format(reader->error, "it has more than %d values", MOST_VALUES);
    return work_advance(reader->work, 0, 0, reader->error);
}

static size_t width_of(GodotNumber number, bool wide)
{
    if (number == NUMBER_BYTE)
        return 1;
    return number == NUMBER_INT64 || number == NUMBER_DOUBLE || wide ? 8 : 4;
}

static void append_numbers(Scanner numbers, GodotNumber number, size_t width, Buffer *out)
{
    for (size_t i = 0; i < numbers.cursor.size / width; i++) {
        if (i > 0)
            buffer_append_text(out, i % NUMBERS_PER_LINE == 0 ? ",\n  " : ", ");
        if (number == NUMBER_BOOL)
            buffer_append_text(out, scanner_take(&numbers, width) ? "true" : "false");
        else if (number < NUMBER_FLOAT)
            buffer_printf(out, "%" PRId64, scanner_take_signed(&numbers, width));
        else
            scalar_append_real(out, scanner_take(&numbers, width), width);
    }
}

static Cursor take_numbers(GodotReader *reader, const GodotType *type, uint64_t flags, Buffer *out)
{
    const bool wide = flags & FLAG_WIDE || (type->number == NUMBER_REAL && reader->wide_reals);
    const size_t width = width_of(type->number, wide);
    const uint64_t count = type->components * (type->shape == SHAPE_PACKED ? take(reader, 4) : 1);
    const Cursor numbers = {.bytes = cursor_bytes(&reader->scanner.cursor, count * width),
                            .size = count * width};
    cursor_bytes(&reader->scanner.cursor, binary_aligned(numbers.size, 4) - numbers.size);
    if (reader->scanner.cursor.overrun)
        return (Cursor){0};
    buffer_printf(out, "%s%s", type->name, *type->name ? "(" : "");
    if (type->number == NUMBER_BYTE || count > MOST_LISTED_NUMBERS)
        scalar_append_bytes(out, numbers.bytes, numbers.size);
    else
        append_numbers((Scanner){numbers, reader->scanner.big_endian}, type->number, width, out);
    buffer_append_text(out, *type->name ? ")" : "");
    return numbers;
}

static void take_node_path(GodotReader *reader, Buffer *out)
{
    const bool in_resource = reader->coding == CODING_RESOURCE;
    const uint64_t names = take(reader, in_resource ? 2 : 4) & ~HIGH_BIT;
    uint64_t subnames = take(reader, in_resource ? 2 : 4);
    const bool is_absolute = in_resource ? subnames & ABSOLUTE_PATH : take(reader, 4) & 1;
    if (in_resource) /* older formats add a property */
        subnames = (subnames & (ABSOLUTE_PATH - 1)) + (reader->format < 3);
    buffer_append_text(out, is_absolute ? "/" : "");
    for (uint64_t i = 0; i < names + subnames && !reader->scanner.cursor.overrun; i++) {
        buffer_append_text(out, i >= names ? ":" : i > 0 ? "/" : "");
        buffer_printf(out, "%.*s", MOST_PATH_BYTES, godot_take_name(reader));
        reader->scanner.cursor.overrun |= out->size > MOST_PATH_BYTES;
    }
}

/* Gives a text that the reader already has, or else appends to `out`. */
static const char *take_reference(GodotReader *reader, Buffer *out)
{
    const uint64_t kind = take(reader, 4);
    if (kind == OBJECT_EXTERNAL_INDEX)
        return pick(reader, &reader->externals, take(reader, 4));
    if (kind == OBJECT_INTERNAL && reader->internals.count > 0)
        return pick(reader, &reader->internals, take(reader, 4));
    if (kind == OBJECT_INTERNAL) {
        buffer_printf(out, "SubResource(\"%" PRIu64 "\")", take(reader, 4));
    } else if (kind == OBJECT_EXTERNAL) {
        (void)godot_take_string(reader); /* its type */
        buffer_printf(out, "ExtResource(\"%s\")", godot_take_string(reader));
    } else {
        reader->scanner.cursor.overrun |= kind != OBJECT_EMPTY;
        buffer_append_text(out, "null");
    }
    return NULL;
}

static void push_string(GodotReader *reader)
{
    const GodotValue string = {.text = godot_take_string(reader), .span = 1, .form = GODOT_STRING};
    array_push(&reader->values, string);
}

/* In settings, a container may state the types of what it holds. */
static void skip_content_types(GodotReader *reader, uint64_t flags)
{
    for (; flags != 0; flags >>= 2)
        if ((flags & 3) == 1)
            take(reader, 4);
        else if ((flags & 3) != 0)
            (void)godot_take_string(reader);
}

static bool take_children(GodotReader *reader, GodotShape shape, unsigned depth)
{
    const uint64_t count = take(reader, 4) & ~HIGH_BIT;
    bool ok = true;
    for (uint64_t i = 0; ok && i < count; i++) {
        if (shape == SHAPE_STRINGS || shape == SHAPE_OBJECT)
            push_string(reader);
        else if (shape == SHAPE_DICTIONARY)
            ok = take_value(reader, depth + 1);
        ok = ok &&
             (shape == SHAPE_STRINGS ? godot_reader_check(reader) : take_value(reader, depth + 1));
    }
    return ok;
}

/* Settings hold whole objects, such as input events, and resources only refer to them. */
static void take_object(GodotReader *reader, uint64_t flags, GodotValue *value, Buffer *text)
{
    if (reader->coding == CODING_RESOURCE) {
        value->text = take_reference(reader, text);
    } else if (flags & FLAG_WIDE) {
        buffer_printf(text, "Object(%" PRIu64 ")", take(reader, 8));
    } else {
        const char *class_name = godot_take_string(reader);
        value->text = *class_name ? class_name : "null";
        value->form = *class_name ? GODOT_ENTRIES : GODOT_PLAIN;
    }
}

/* All but its children. */
static GodotValue take_head(GodotReader *reader, const GodotType *type, uint64_t flags)
{
    GodotValue value = {0};
    Buffer text = {0};
    switch (type->shape) {
    case SHAPE_NOTHING:
        value.text = type->name;
        break;
    case SHAPE_NUMBERS:
    case SHAPE_PACKED:
        value.numbers = take_numbers(reader, type, flags, &text);
        break;
    case SHAPE_STRING:
        value = (GodotValue){.text = godot_take_string(reader), .form = GODOT_STRING};
        break;
    case SHAPE_NODE_PATH:
        value.form = GODOT_STRING;
        take_node_path(reader, &text);
        break;
    case SHAPE_OBJECT:
        take_object(reader, flags, &value, &text);
        break;
    case SHAPE_STRINGS:
    case SHAPE_DICTIONARY:
    case SHAPE_ARRAY:
        skip_content_types(reader, flags);
        value.text = "";
        value.form = type->shape == SHAPE_DICTIONARY ? GODOT_ENTRIES : GODOT_LIST;
        break;
    }
    if (!value.text)
        value.text = arena_copy(&reader->texts, buffer_text(&text));
    buffer_free(&text);
    return value;
}

static bool take_value(GodotReader *reader, unsigned depth)
{
    const uint64_t word = take(reader, 4);
    const uint64_t flags = reader->coding == CODING_RESOURCE ? 0 : word >> FLAGS_SHIFT;
    const GodotType *type = godot_type(reader->coding, word - (flags << FLAGS_SHIFT));
    if (!godot_reader_check(reader))
        return false;
    if (!type)
        return error_format(reader->error, "it has a value of the unknown type %" PRIu64, word);
    if (depth > MOST_NESTING)
        return error_format(reader->error, "it nests past the limit of %d", MOST_NESTING);
    const size_t index = reader->values.count;
    const GodotValue head = take_head(reader, type, flags);
    array_push(&reader->values, head);
    const bool ok = head.form < GODOT_LIST || take_children(reader, type->shape, depth);
    reader->values.items[index].span = (uint32_t)(reader->values.count - index);
    return ok && godot_reader_check(reader);
}

bool godot_take_value(GodotReader *reader)
{
    return take_value(reader, 0);
}

void godot_reader_free(GodotReader *reader)
{
    array_free(&reader->values);
    array_free(&reader->names);
    array_free(&reader->externals);
    array_free(&reader->internals);
    arena_free(&reader->texts);
}

GodotUid godot_uid(uint64_t uid)
{
    static const char digits[] = "abcdefghijklmnopqrstuvwxy012345678";
    const uint64_t base = sizeof digits - 1;
    GodotUid spelled = {"uid://"};
    size_t last = strlen(spelled.text);
    for (uint64_t rest = uid; rest >= base; rest /= base)
        last++;
    do
        spelled.text[last--] = digits[uid % base];
    while ((uid /= base) > 0);
    return spelled;
}

static void write_children(Sheet *sheet, const GodotValue *parent)
{
    const GodotValue *child = parent + 1;
    for (size_t i = 0; child < parent + parent->span && !sheet->rendering->overflowed; i++) {
        const size_t path_size = sheet->path.size;
        if (parent->form == GODOT_ENTRIES && child->span == 1) {
            godot_write_property(sheet, child->text, child + 1);
            child++;
        } else {
            if (child->span > 1) /* a single line tells which it is */
                buffer_printf(&sheet->path, "[%zu]", i);
            buffer_append_text(&sheet->line, "- ");
            godot_write_value(sheet, child);
            buffer_truncate(&sheet->path, path_size);
            if (parent->form == GODOT_ENTRIES) {
                child += child->span;
                godot_write_property(sheet, "value", child);
            }
        }
        child += child->span;
    }
}

void godot_write_value(Sheet *sheet, const GodotValue *value)
{
    const char *quote = value->form == GODOT_STRING ? "\"" : "";
    const char *brackets = value->form == GODOT_LIST ? "[]" : "{}";
    buffer_append_text(&sheet->line, quote);
    sheet_append(sheet, value->text, sheet->rendering->overflowed ? 0 : strlen(value->text));
    buffer_append_text(&sheet->line, quote);
    if (value->form >= GODOT_LIST)
        buffer_printf(&sheet->line, "%s%.*s", *value->text ? " " : "", value->span > 1 ? 1 : 2,
                      brackets);
    sheet_flush(sheet);
    if (value->span == 1)
        return;
    sheet->depth++;
    write_children(sheet, value);
    sheet->depth--;
    buffer_append_text(&sheet->line, brackets + 1);
    sheet_flush(sheet);
}

void godot_write_property(Sheet *sheet, const char *name, const GodotValue *value)
{
    const size_t path_size = sheet->path.size;
    buffer_printf(&sheet->path, "%s%.*s", path_size > 0 ? "." : "", PLACE_MOST_BYTES, name);
    buffer_printf(&sheet->line, "%s = ", name);
    godot_write_value(sheet, value);
    buffer_truncate(&sheet->path, path_size);
}
