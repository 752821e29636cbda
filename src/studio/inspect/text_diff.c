#include "studio/inspect/text_diff.h"

#include <iconv.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/inspect/gnu_diff.h"

#define PEEK_BYTES KIB(8)
#define STEP_BYTES KIB(256)

static const struct {
    const char *mark, *name;
} encodings[ENCODING_COUNT] = {
    [ENCODING_UNMARKED] = {"", "no BOM"},
    [ENCODING_UTF8_BOM] = {"\xef\xbb\xbf", "UTF-8 with BOM"},
    [ENCODING_UTF16_LE] = {"\xff\xfe", "UTF-16LE"},
    [ENCODING_UTF16_BE] = {"\xfe\xff", "UTF-16BE"},
};

const char *text_encoding_name(TextEncoding encoding)
{
    return encodings[encoding].name;
}

static TextEncoding marked_encoding(const Buffer *bytes)
{
    TextEncoding encoding = ENCODING_COUNT - 1;
    while (strncmp(buffer_text(bytes), encodings[encoding].mark,
                   strlen(encodings[encoding].mark)) != 0)
        encoding--;
    return encoding;
}

/* False for malformed UTF-16, and for any that holds a NUL. */
static bool convert_utf16(Text *text)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    Buffer converted = {0};
    size_t left = text->bytes.size, room = 2 * left;
    char *in = (char *)text->bytes.bytes, *out = (char *)buffer_extend(&converted, room);
    const bool ok = iconv(converter, &in, &left, &out, &room) != (size_t)-1;
    iconv_close(converter);
    buffer_truncate(&converted, converted.size - room);
    buffer_free(&text->bytes);
    text->bytes = converted;
    return ok && strlen(buffer_text(&converted)) == converted.size;
}

/* False if it proves not to be text after all. */
static bool decode(Text *text)
{
    if (text->encoding == ENCODING_UTF8_BOM) {
        const size_t mark = strlen(encodings[text->encoding].mark);
        memmove(text->bytes.bytes, text->bytes.bytes + mark, text->bytes.size - mark);
        buffer_truncate(&text->bytes, text->bytes.size - mark);
    }
    return text->encoding < ENCODING_UTF16_LE || convert_utf16(text);
}

/* Reads until the content proves not to be text, which sets `kind`. */
static bool read_text(Source *source, Text *text, ContentKind *kind, Work *work, Error *error)
{
    Buffer *bytes = &text->bytes;
    while (source && *kind == CONTENT_TEXT && bytes->size < source->size) {
        const size_t start = bytes->size, step = start > 0 ? STEP_BYTES : PEEK_BYTES;
        const size_t size = (size_t)MIN(source->size - start, step);
        if (!source_append(source, start, size, bytes, error) ||
            !work_advance(work, 0, size, error))
            return false;
        text->encoding = marked_encoding(bytes);
        if (text->encoding < ENCODING_UTF16_LE && memchr(bytes->bytes + start, '\0', size))
            *kind = CONTENT_BINARY;
        else if (source->size > MIB(TEXT_DIFF_LIMIT_MIB))
            *kind = CONTENT_TOO_LARGE;
    }
    if (*kind == CONTENT_TEXT && !decode(text))
        *kind = CONTENT_BINARY;
    return true;
}

static void split_lines(Text *text)
{
    const char *bytes = buffer_text(&text->bytes);
    for (size_t at = 0; at < text->bytes.size;
         at = (size_t)(strchrnul(bytes + at, '\n') - bytes) + 1)
        array_push(&text->starts, (uint32_t)at);
    array_push(&text->starts, (uint32_t)text->bytes.size);
}

static uint32_t line_count(const TextDiff *diff, Side side)
{
    return (uint32_t)diff->text[side].starts.count - 1;
}

static void add_equal_rows(TextDiff *diff, uint32_t next[SIDE_COUNT], uint32_t old_end)
{
    while (next[SIDE_OLD] < old_end) {
        array_push(&diff->unified, (UnifiedLine){(uint32_t)diff->rows.count, SIDE_NEW});
        array_push(&diff->rows, (TextRow){{next[SIDE_OLD]++, next[SIDE_NEW]++}, false});
    }
}

static void add_changed_rows(TextDiff *diff, uint32_t next[SIDE_COUNT], const Hunk *hunk)
{
    const uint32_t first_row = (uint32_t)diff->rows.count;
    for (uint32_t i = 0; i < MAX(hunk->count[SIDE_OLD], hunk->count[SIDE_NEW]); i++) {
        TextRow row = {.changed = true};
        for (Side side = 0; side < SIDE_COUNT; side++) {
            row.line[side] = i < hunk->count[side] ? next[side]++ : NO_LINE;
            diff->changed_lines[side] += i < hunk->count[side];
        }
        array_push(&diff->rows, row);
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < hunk->count[side]; i++)
            array_push(&diff->unified, (UnifiedLine){first_row + i, side});
}

static bool lay_out(TextDiff *diff, const Hunks *hunks, Error *error)
{
    uint32_t next[SIDE_COUNT] = {0, 0};
    for (size_t i = 0; i < hunks->count; i++) {
        add_equal_rows(diff, next, hunks->items[i].old_start);
        add_changed_rows(diff, next, &hunks->items[i]);
    }
    add_equal_rows(diff, next, line_count(diff, SIDE_OLD));
    return (next[SIDE_OLD] == line_count(diff, SIDE_OLD) &&
            next[SIDE_NEW] == line_count(diff, SIDE_NEW)) ||
           error_set(error, "the program diff gave lines that the texts do not have");
}

static bool same_but_for_ends(const TextDiff *diff)
{
    if (line_count(diff, SIDE_OLD) != line_count(diff, SIDE_NEW))
        return false;
    for (uint32_t line = 0; line < line_count(diff, SIDE_OLD); line++) {
        const TextLine old = text_diff_line(diff, SIDE_OLD, line);
        const TextLine new = text_diff_line(diff, SIDE_NEW, line);
        if (old.size != new.size || memcmp(old.bytes, new.bytes, old.size) != 0)
            return false;
    }
    return true;
}

static bool find_hunks(const TextDiff *diff, Hunks *hunks, Work *work, Error *error)
{
    const Buffer *old = &diff->text[SIDE_OLD].bytes, *new = &diff->text[SIDE_NEW].bytes;
    if (strcmp(buffer_text(old), buffer_text(new)) == 0)
        return true;
    if (old->size > 0 && new->size > 0)
        return gnu_diff_run(old, new, hunks, work, error);
    array_push(hunks, (Hunk){.count = {line_count(diff, SIDE_OLD), line_count(diff, SIDE_NEW)}});
    return true;
}

bool text_diff_compare(Source *const sides[SIDE_COUNT], TextDiff *diff, Work *work, Error *error)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (!read_text(sides[side], &diff->text[side], &diff->kind, work, error))
            return false;
    if (diff->kind != CONTENT_TEXT)
        return true;
    for (Side side = 0; side < SIDE_COUNT; side++)
        split_lines(&diff->text[side]);
    Hunks hunks = {0};
    const bool ok = find_hunks(diff, &hunks, work, error) && lay_out(diff, &hunks, error);
    diff->hunk_count = hunks.count;
    diff->only_line_ends = hunks.count > 0 && same_but_for_ends(diff);
    diff->recoded = sides[SIDE_OLD] && sides[SIDE_NEW] &&
                    diff->text[SIDE_OLD].encoding != diff->text[SIDE_NEW].encoding;
    array_free(&hunks);
    return ok;
}

TextLine text_diff_line(const TextDiff *diff, Side side, uint32_t line)
{
    const uint32_t *start = &diff->text[side].starts.items[line];
    TextLine found = {buffer_text(&diff->text[side].bytes) + start[0], start[1] - start[0],
                      LINE_END_NONE};
    if (found.bytes[found.size - 1] == '\n') {
        const bool crlf = found.size > 1 && found.bytes[found.size - 2] == '\r';
        found.end = crlf ? LINE_END_CRLF : LINE_END_LF;
        found.size -= crlf ? 2 : 1;
    }
    return found;
}

void text_diff_free(TextDiff *diff)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        buffer_free(&diff->text[side].bytes);
        array_free(&diff->text[side].starts);
    }
    array_free(&diff->rows);
    array_free(&diff->unified);
    *diff = (TextDiff){0};
}
