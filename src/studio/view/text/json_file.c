/* JSON, a value to a line. Commas are left out, so that a new last element is one new line. */
#include <inttypes.h>

#include "studio/view/text/json_reader.h"

static const char *const line_endings[] = {".jsonl", ".ndjson", NULL};
static const char *const endings[] = {".json", ".jsonc", ".geojson", ".gltf", NULL};

typedef struct {
    size_t path_size; /* of the object or array itself */
    uint32_t elements;
} Level;

typedef struct {
    Outline outline;
    bool has_records; /* several values lie outside all brackets */
    JsonKind previous;
    Level levels[NESTING_LIMIT + 1];
} Printer;

static bool count_roots(const Text *text, uint32_t *roots, Error *error)
{
    JsonReader reader = {.text = text};
    JsonToken token;
    do {
        if (!json_read(&reader, &token, error))
            return false;
    } while (token.kind != JSON_END);
    *roots = reader.roots;
    return true;
}

static bool has_json_content(const Text *text)
{
    JsonReader reader = {.text = text};
    JsonToken token;
    Error ignored;
    uint32_t roots;
    do {
        if (!json_read(&reader, &token, &ignored))
            return false;
    } while (token.kind == JSON_COMMENT);
    return token.kind == JSON_OPEN && count_roots(text, &roots, &ignored);
}

static bool recognise(const Subject *subject)
{
    return subject_is_text_named(subject, endings) ||
           subject_is_text_named(subject, line_endings) ||
           (subject->text && has_json_content(subject->text));
}

static bool is_plain_key(const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] == '.' || bytes[i] == '[' || bytes[i] == ',' || bytes[i] == ' ')
            return false;
    return size > 0;
}

static void name_key(Outline *outline, Stretch quoted)
{
    const Stretch key = {quoted.start + 1, quoted.size - 2};
    if (is_plain_key(stretch_bytes(outline->source, key), key.size)) {
        buffer_append_text(&outline->path, outline->path.size > 0 ? "." : "");
        outline_extend_path(outline, key);
        return;
    }
    buffer_append_byte(&outline->path, '[');
    outline_extend_path(outline, quoted);
    buffer_append_byte(&outline->path, ']');
}

static void begin_element(Printer *printer, const JsonToken *token)
{
    Outline *outline = &printer->outline;
    Level *level = &printer->levels[outline->depth];
    outline_end_line(outline);
    buffer_truncate(&outline->path, level->path_size);
    if (token->kind == JSON_KEY)
        name_key(outline, token->stretch);
    else if (outline->depth > 0 || printer->has_records)
        buffer_printf(&outline->path, "[%" PRIu32 "]", level->elements++);
}

static void print_close(Printer *printer, const JsonToken *token)
{
    Outline *outline = &printer->outline;
    outline_end_line(outline);
    buffer_truncate(&outline->path, printer->levels[outline->depth--].path_size);
    /* A trailing comma is shown, since a strict reader refuses it. */
    outline_say(outline, token->stretch.start, printer->previous == JSON_COMMA ? "," : "");
    outline_copy(outline, token->stretch);
}

static void print(Printer *printer, const JsonToken *token)
{
    Outline *outline = &printer->outline;
    if (token->kind == JSON_COMMENT) {
        outline_end_line(outline);
        if (token->begins_line)
            buffer_truncate(&outline->path, printer->levels[outline->depth].path_size);
        outline_copy(outline, token->stretch);
        outline_end_line(outline);
        return;
    }
    if (token->kind == JSON_CLOSE) {
        print_close(printer, token);
    } else if (token->kind == JSON_COLON) {
        outline_say(outline, token->stretch.start, ": ");
    } else if (token->kind != JSON_COMMA) {
        if (printer->previous != JSON_COLON)
            begin_element(printer, token);
        outline_copy(outline, token->stretch);
    }
    if (token->kind == JSON_OPEN)
        printer->levels[++outline->depth] = (Level){.path_size = outline->path.size};
    printer->previous = token->kind;
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    uint32_t roots;
    if (!count_roots(subject->text, &roots, error))
        return false;
    Printer printer = {.outline = {.source = subject->text, .rendering = rendering},
                       .has_records = roots > 1 || subject_is_text_named(subject, line_endings)};
    JsonReader reader = {.text = subject->text};
    JsonToken token;
    bool ok;
    while ((ok = work_advance(work, 0, 0, error) && json_read(&reader, &token, error)) &&
           token.kind != JSON_END && !rendering->overflowed)
        print(&printer, &token);
    outline_finish(&printer.outline);
    return ok;
}

static bool prove_cosmetic(const Subject sides[SIDE_COUNT], Cosmetic *cosmetic, Work *work,
                           Error *error)
{
    if (!subjects_are_encoded_alike(sides))
        return true;
    JsonReader old = {.text = sides[SIDE_OLD].text}, new = {.text = sides[SIDE_NEW].text};
    JsonToken left, right;
    bool same_lines = true;
    do {
        if (!work_advance(work, 0, 0, error) || !json_read(&old, &left, error) ||
            !json_read(&new, &right, error))
            return false;
        if (!stretches_equal(old.text, left.stretch, new.text, right.stretch))
            return true;
        same_lines &= left.begins_line == right.begins_line || left.kind == JSON_END;
    } while (left.kind != JSON_END);
    /* In JSON lines, a line end is what ends a record. */
    if (same_lines || (old.roots == 1 && !subject_is_text_named(&sides[SIDE_NEW], line_endings)))
        *cosmetic = COSMETIC_FORMATTING;
    return true;
}

const Viewer json_viewer = {.name = "JSON file",
                            .style = LINES_REFORMATTED,
                            .recognise = recognise,
                            .render = render,
                            .summarise = outline_summarise,
                            .prove_cosmetic = prove_cosmetic};
