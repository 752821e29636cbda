/* GDScript as Godot 4.3 and later export it, in tokens, turned back into source. */
#include <inttypes.h>
#include <string.h>
#include <utf8proc.h>

#include "core/base/arithmetic.h"
#include "studio/view/engine/godot_compressed.h"
#include "studio/view/engine/godot_values.h"

#define SIGNATURE "GDSC"
#define LETTER_MASK 0xb6b6b6b6U

enum {
    VERSION_4_3 = 100,
    VERSION_4_5 = 101, /* it has TOKEN_ELLIPSIS, and the later tokens are one further on */
    WIDE_TOKEN = 0x80, /* three more bytes follow, with the index of its name or constant */
    MOST_COLUMN = 256,
    MOST_LINE_BYTES = 4096
};

/* The constants whose text alone would pass for another type's. */
enum {
    TYPE_FLOAT = 3,
    TYPE_STRING_NAME = 21,
    TYPE_NODE_PATH = 22
};

enum {
    TOKEN_ANNOTATION = 1,
    TOKEN_IDENTIFIER = 2,
    TOKEN_LITERAL = 3,
    TOKEN_FIRST_WORD = 4,
    TOKEN_ELLIPSIS = 83
};

/* By the numbers of VERSION_4_5, from TOKEN_FIRST_WORD on. */
/* clang-format off */
static const char *const words[] = {
    "<", "<=", ">", ">=", "==", "!=", "and", "or", "not", "&&", "||", "!", "&", "|", "~", "^",
    "<<", ">>", "+", "-", "*", "**", "/", "%", "=", "+=", "-=", "*=", "**=", "/=", "%=", "<<=",
    ">>=", "&=", "|=", "^=", "if", "elif", "else", "for", "while", "break", "continue", "pass",
    "return", "match", "when", "as", "assert", "await", "breakpoint", "class", "class_name",
    "const", "enum", "extends", "func", "in", "is", "namespace", "preload", "self", "signal",
    "static", "super", "trait", "var", "void", "yield", "[", "]", "{", "}", "(", ")", ",", ";",
    ".", "..", "...", ":", "$", "->", "_", "", "", "", "PI", "TAU", "INF", "NAN",
};
/* clang-format on */

typedef struct {
    GodotReader reader;
    Sheet sheet;
    uint64_t version;
    GodotNames identifiers, constants;
    Cursor line_starts; /* pairs of a token's index and its column, in order */
    const char *last;   /* the token before, on this line; else "" */
    bool is_indented;
    bool after_value; /* that token ends an operand */
    bool after_sign;  /* it is an operator with nothing to its left */
} Script;

static bool recognise(const Subject *subject)
{
    return !subject->text && memcmp(subject->head, SIGNATURE, strlen(SIGNATURE)) == 0;
}

static uint64_t take(Script *script, size_t width)
{
    return scanner_take(&script->reader.scanner, width);
}

static bool take_identifier(Script *script)
{
    Cursor *cursor = &script->reader.scanner.cursor;
    Buffer name = {0};
    for (uint64_t left = take(script, 4); left > 0 && !cursor->overrun; left--) {
        const int32_t letter = (int32_t)(take(script, 4) ^ LETTER_MASK);
        uint8_t bytes[4];
        cursor->overrun |= letter == 0 || !utf8proc_codepoint_valid(letter);
        if (!cursor->overrun)
            buffer_append(&name, bytes, (size_t)utf8proc_encode_char(letter, bytes));
    }
    array_push(&script->identifiers, arena_copy(&script->reader.texts, buffer_text(&name)));
    buffer_free(&name);
    return godot_reader_check(&script->reader);
}

static bool take_constant(Script *script)
{
    GodotReader *reader = &script->reader;
    Cursor start = reader->scanner.cursor;
    const uint64_t type = cursor_le(&start, 2);
    reader->values.count = 0;
    if (!godot_take_value(reader))
        return false;
    const GodotValue *value = reader->values.items;
    const char *mark = type == TYPE_STRING_NAME ? "&" : type == TYPE_NODE_PATH ? "^" : "";
    const bool looks_whole = type == TYPE_FLOAT && !strpbrk(value->text, ".ein");
    char *text = value->form == GODOT_STRING
                     ? string_format("%s\"%s\"", mark, value->text)
                     : string_format("%s%s", value->text, looks_whole ? ".0" : "");
    array_push(&script->constants, arena_copy(&reader->texts, text));
    free(text);
    return true;
}

/* NULL if it is not known. */
static const char *spell_token(const Script *script, uint64_t kind, uint64_t index)
{
    if (kind == TOKEN_ANNOTATION || kind == TOKEN_IDENTIFIER)
        return index < script->identifiers.count ? script->identifiers.items[index] : NULL;
    if (kind == TOKEN_LITERAL)
        return index < script->constants.count ? script->constants.items[index] : NULL;
    kind += script->version == VERSION_4_3 && kind >= TOKEN_ELLIPSIS;
    return kind - TOKEN_FIRST_WORD < COUNT_OF(words) ? words[kind - TOKEN_FIRST_WORD] : NULL;
}

static bool is_one_of(const char *token, const char *marks)
{
    return token[0] && !token[1] && strchr(marks, token[0]);
}

static bool needs_space(const Script *script, const char *token)
{
    if (!*script->last || script->after_sign || is_one_of(script->last, "([{.$") ||
        is_one_of(token, ")]},;:"))
        return false;
    return !script->after_value || !is_one_of(token, "([.");
}

static bool ends_value(uint64_t kind, const char *token)
{
    static const char *const operands[] = {")",       "]",  "}",   "self", "super", "assert",
                                           "preload", "PI", "TAU", "INF",  "NAN"};
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        if (strcmp(token, operands[i]) == 0)
            return true;
    return kind < TOKEN_FIRST_WORD;
}

/* A function or another member is the place of its lines. */
static void note_place(Script *script, const char *token)
{
    static const char *const openers[] = {"var", "const", "signal", "enum", "class", "class_name"};
    bool is_named = strcmp(script->last, "func") == 0 && !is_one_of(token, "(");
    for (size_t i = 0; i < COUNT_OF(openers); i++)
        is_named |= !script->is_indented && strcmp(script->last, openers[i]) == 0;
    if (!is_named)
        return;
    buffer_truncate(&script->sheet.path, 0);
    buffer_printf(&script->sheet.path, "%.*s", PLACE_MOST_BYTES, token);
}

static void write_token(Script *script, uint64_t kind, const char *token)
{
    Sheet *sheet = &script->sheet;
    if (sheet->line.size > MOST_LINE_BYTES)
        sheet_flush(sheet);
    note_place(script, token);
    if (sheet->line.size > 0 && is_one_of(script->last, ":") && is_one_of(token, "=")) {
        buffer_truncate(&sheet->line, sheet->line.size - 1);
        buffer_append_text(&sheet->line, " :");
    } else if (needs_space(script, token)) {
        buffer_append_byte(&sheet->line, ' ');
    }
    sheet_append(sheet, token, strlen(token));
    script->after_sign = !script->after_value && is_one_of(token, "-+!~%");
    script->after_value = ends_value(kind, token);
    script->last = token;
}

static void start_line_if_due(Script *script, uint64_t token_index)
{
    Cursor next = script->line_starts;
    if (cursor_le(&next, 4) != token_index || next.overrun)
        return;
    const uint64_t column = cursor_le(&next, 4);
    script->line_starts = next;
    if (token_index > 0)
        sheet_flush(&script->sheet);
    script->is_indented = column > 1;
    if (script->is_indented)
        buffer_printf(&script->sheet.line, "%*s", (int)MIN(column, MOST_COLUMN) - 1, "");
    else
        buffer_truncate(&script->sheet.path, 0);
    script->last = "";
    script->after_value = false;
}

static bool write_tokens(Script *script, uint64_t count)
{
    for (uint64_t i = 0; i < count && !script->sheet.rendering->overflowed; i++) {
        const uint64_t first = take(script, 1), index = first & WIDE_TOKEN ? take(script, 3) : 0;
        const uint64_t kind = first & (WIDE_TOKEN - 1);
        const char *token = spell_token(script, kind, index);
        take(script, 4); /* its line */
        if (!godot_reader_check(&script->reader))
            return false;
        if (!token)
            return error_format(script->reader.error, "it has an unknown token");
        start_line_if_due(script, i);
        write_token(script, kind, token);
    }
    sheet_flush(&script->sheet);
    return godot_reader_check(&script->reader);
}

static bool write_script(Script *script)
{
    Cursor *cursor = &script->reader.scanner.cursor;
    const uint64_t identifiers = take(script, 4), constants = take(script, 4),
                   lines = take(script, 4);
    cursor_bytes(cursor, script->version == VERSION_4_3 ? 4 : 0);
    const uint64_t tokens = take(script, 4);
    bool ok = true;
    for (uint64_t i = 0; ok && i < identifiers; i++)
        ok = take_identifier(script);
    for (uint64_t i = 0; ok && i < constants; i++)
        ok = take_constant(script);
    cursor_bytes(cursor, 8 * lines); /* their numbers, which a new comment would change */
    script->line_starts = (Cursor){.bytes = cursor_bytes(cursor, 8 * lines), .size = 8 * lines};
    return ok && godot_reader_check(&script->reader) && write_tokens(script, tokens);
}

static bool open_script(const Buffer *file, Buffer *content, Script *script, Error *error)
{
    Cursor head = {.bytes = file->bytes, .size = file->size};
    cursor_bytes(&head, strlen(SIGNATURE));
    script->version = cursor_le(&head, 4);
    const uint64_t size = cursor_le(&head, 4);
    if (head.overrun)
        return error_format(error, "it is cut short");
    if (script->version != VERSION_4_3 && script->version != VERSION_4_5)
        return error_format(error, "version %" PRIu64 " is not supported", script->version);
    const Cursor rest = {.bytes = head.bytes + head.at, .size = head.size - head.at};
    if (size > 0 && !godot_decompress_whole(rest, size, content, error))
        return false;
    script->reader.scanner.cursor =
        size > 0 ? (Cursor){.bytes = content->bytes, .size = content->size} : rest;
    return true;
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    Buffer file = {0}, content = {0};
    Script script = {.reader = {.coding = CODING_SETTINGS_4, .work = work, .error = error},
                     .sheet.rendering = rendering,
                     .last = ""};
    bool ok =
        subject_read(subject, &file, work, error) && open_script(&file, &content, &script, error);
    rendering_set_place(rendering, "token version");
    rendering_printf(rendering, "# GDScript tokens of version %" PRIu64, script.version);
    ok = ok && write_script(&script);
    array_free(&script.identifiers);
    array_free(&script.constants);
    sheet_free(&script.sheet);
    godot_reader_free(&script.reader);
    buffer_free(&content);
    buffer_free(&file);
    return ok;
}

const Viewer godot_script_viewer = {
    .name = "GDScript", .recognise = recognise, .render = render, .summarise = sheet_summarise};
