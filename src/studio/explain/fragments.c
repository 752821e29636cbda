#include "studio/explain/fragments.h"

#include <inttypes.h>
#include <string.h>

enum {
    WHOLE_LINE_BYTES = 160,
    MINIFIED_MOST_LINES = 2 /* an XML declaration, and the rest */
};

static const Viewer fragments_viewer = {.name = "text", .style = LINES_DOCUMENT};

/* A comma starts a fragment, so that a new last element is one new fragment. */
static bool is_cut(char before, char after)
{
    return strchr("{[;", before) || strchr(",}]<", after) || (before == '"' && after == ' ');
}

static size_t fragment_end(TextLine line, size_t start)
{
    bool quoted = false;
    for (size_t at = start; at + 1 < line.size; at++) {
        if (quoted && line.bytes[at] == '\\')
            at++;
        else if (line.bytes[at] == '"')
            quoted = !quoted;
        if (!quoted && is_cut(line.bytes[at], line.bytes[at + 1]))
            return at + 1;
    }
    return line.size;
}

/* Both sides of a row are cut alike, or an edit that lengthens a line would drown in the cuts. */
static bool is_minified(const Text texts[SIDE_COUNT])
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (text_line_count(&texts[side]) <= MINIFIED_MOST_LINES)
            return true;
        for (uint32_t i = 0; i < text_line_count(&texts[side]); i++)
            if (text_line(&texts[side], i).size > WHOLE_LINE_BYTES)
                return true;
    }
    return false;
}

/* Whether a fragment ends a line is part of it, or a hunk could join two lines unseen. */
static const char *spell_end(TextLine line, bool cuts)
{
    if (line.end == LINE_END_NONE)
        return cuts ? "" : " (no line end)";
    return cuts ? " (line end)" : "";
}

static bool cut_side(const Text *text, bool cuts, Side side, Fragments *fragments, Error *error)
{
    Rendering *rendering = &fragments->shown.view.sides[side];
    for (uint32_t i = 0; i < text_line_count(text); i++) {
        const TextLine line = text_line(text, i);
        rendering_set_place(rendering, "line %" PRIu32, i + 1);
        size_t start = 0;
        do {
            const size_t end = cuts ? fragment_end(line, start) : line.size;
            array_push(&fragments->starts[side], text->starts.items[i] + (uint32_t)start);
            rendering_printf(rendering, "%.*s%s", (int)(end - start), line.bytes + start,
                             end < line.size ? "" : spell_end(line, cuts));
            start = end;
        } while (start < line.size);
    }
    return !rendering->overflowed ||
           error_format(error, "its fragments are past the limit of %d MiB", RENDERING_LIMIT_MIB);
}

bool fragments_make(const Text texts[SIDE_COUNT], Fragments *fragments, Work *work, Error *error)
{
    ViewDiff *view = &fragments->shown.view;
    const bool cuts = is_minified(texts);
    fragments->shown.viewer = &fragments_viewer;
    fragments->shown.lines = &view->lines;
    return cut_side(&texts[SIDE_OLD], cuts, SIDE_OLD, fragments, error) &&
           cut_side(&texts[SIDE_NEW], cuts, SIDE_NEW, fragments, error) &&
           text_diff_compare(&view->sides[SIDE_OLD].text, &view->sides[SIDE_NEW].text, &view->lines,
                             work, error);
}

void fragments_free(Fragments *fragments)
{
    explanation_free(&fragments->shown);
    for (Side side = 0; side < SIDE_COUNT; side++)
        array_free(&fragments->starts[side]);
}
