#include "studio/view/text/outline.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/text.h"

enum {
    INDENT_COLUMNS = 2,
    MOST_INDENTS = 24,
    STEP_MOST_BYTES = 100
};

static void begin_line(Outline *outline, uint32_t offset, size_t indents)
{
    Rendering *rendering = outline->rendering;
    const Text *source = outline->source;
    while (rendering->origin + 1 < text_line_count(source) &&
           source->starts.items[rendering->origin + 1] <= offset)
        rendering->origin++;
    /* One byte more than a place keeps, so that it shows as cut. */
    const size_t kept = MIN(outline->path.size, (size_t)PLACE_MOST_BYTES + 1);
    if (kept > 0 || rendering->place > 0)
        rendering_set_place(rendering, "%s",
                            buffer_text(&outline->path) + outline->path.size - kept);
    const size_t columns = INDENT_COLUMNS * MIN(indents, (size_t)MOST_INDENTS);
    memset(buffer_extend(&outline->line, columns), ' ', columns);
}

void outline_say(Outline *outline, uint32_t offset, const char *words)
{
    if (outline->line.size == 0)
        begin_line(outline, offset, outline->depth);
    buffer_append_text(&outline->line, words);
}

static void add_line(Outline *outline)
{
    rendering_add_line(outline->rendering, buffer_text(&outline->line), outline->line.size);
    buffer_truncate(&outline->line, 0);
}

void outline_copy(Outline *outline, Stretch stretch)
{
    const char *bytes = buffer_text(&outline->source->bytes);
    const uint32_t end = stretch.start + stretch.size;
    uint32_t start = stretch.start;
    if (outline->line.size == 0)
        begin_line(outline, start, outline->depth);
    for (uint32_t at = start; at < end; at++) {
        if (bytes[at] != '\n' && bytes[at] != '\r')
            continue;
        buffer_append(&outline->line, bytes + start, at - start);
        add_line(outline);
        at += bytes[at] == '\r' && at + 1 < end && bytes[at + 1] == '\n';
        start = at + 1;
        begin_line(outline, start, 0);
    }
    buffer_append(&outline->line, bytes + start, end - start);
}

void outline_end_line(Outline *outline)
{
    if (outline->line.size > 0)
        add_line(outline);
}

void outline_extend_path(Outline *outline, Stretch stretch)
{
    const char *bytes = stretch_bytes(outline->source, stretch);
    size_t size = MIN(stretch.size, (uint32_t)STEP_MOST_BYTES);
    while (size > 0 && size < stretch.size && ((uint8_t)bytes[size] & 0xc0) == 0x80)
        size--;
    buffer_append(&outline->path, bytes, size);
    buffer_append_text(&outline->path, size < stretch.size ? "..." : "");
}

void outline_finish(Outline *outline)
{
    outline_end_line(outline);
    buffer_free(&outline->path);
    buffer_free(&outline->line);
}

void outline_summarise(const ViewDiff *diff, Buffer *out)
{
    if (text_line_count(&diff->sides[SIDE_OLD].text) > 0 &&
        text_line_count(&diff->sides[SIDE_NEW].text) > 0)
        view_diff_name_places(diff, out);
}

bool stretch_is(const Text *text, Stretch stretch, const char *word)
{
    return stretch.size == strlen(word) &&
           memcmp(stretch_bytes(text, stretch), word, stretch.size) == 0;
}

bool stretches_equal(const Text *left_text, Stretch left, const Text *right_text, Stretch right)
{
    return left.size == right.size &&
           memcmp(stretch_bytes(left_text, left), stretch_bytes(right_text, right), left.size) == 0;
}

bool stretch_has_line_end(const Text *text, Stretch stretch)
{
    const char *bytes = stretch_bytes(text, stretch);
    return memchr(bytes, '\n', stretch.size) || memchr(bytes, '\r', stretch.size);
}

bool syntax_error(const Text *text, uint32_t offset, const char *cause, Error *error)
{
    uint32_t line = 1;
    while (line < text_line_count(text) && text->starts.items[line] <= offset)
        line++;
    return error_format(error, "line %" PRIu32 ": %s", line, cause);
}

bool subject_is_text_named(const Subject *subject, const char *const *endings)
{
    for (; subject->text && *endings; endings++)
        if (text_ends_with(subject->name, *endings))
            return true;
    return false;
}

bool subjects_are_encoded_alike(const Subject sides[SIDE_COUNT])
{
    /* A stated encoding may have two spellings of one character. */
    const TextEncoding encoding = sides[SIDE_OLD].text->encoding;
    return encoding == sides[SIDE_NEW].text->encoding && encoding != ENCODING_STATED;
}
