/* Lines, and lines of hex, side by side with their changed words marked. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/explain/passages.h"
#include "studio/inspect/word_diff.h"
#include "studio/report/html.h"
#include "studio/report/patch.h"

#define MOST_VIEW_BYTES KIB(96)

enum {
    MOST_ROWS = 400,
    MOST_ONE_SIDED_ROWS = 60,
    MOST_LINE_BYTES = 600,
    LEADING_BYTES = 100 /* of a long line, before its first change */
};

/* One side of a row. */
typedef struct {
    TextLine line; /* without `bytes` if the side has none here */
    char number[sizeof "ffffffffffffffff"];
    const char *end; /* how it ends, where that is what differs; else NULL */
} Cell;

static size_t character_start(TextLine line, size_t at)
{
    while (at > 0 && at < line.size && ((uint8_t)line.bytes[at] & 0xc0) == 0x80)
        at--;
    return MIN(at, line.size);
}

static Span shown_part(TextLine line, const Spans *words)
{
    const size_t first =
        words->count > 0 && line.size > MOST_LINE_BYTES ? words->items[0].start : 0;
    const size_t start = first - MIN(first, LEADING_BYTES);
    const size_t end = character_start(line, start + MOST_LINE_BYTES);
    const size_t whole_start = character_start(line, start);
    return (Span){start - whole_start < sizeof(uint32_t) ? whole_start : start, MAX(start, end)};
}

static void append_omission(Buffer *out, size_t size)
{
    if (size > 0)
        buffer_printf(out, "<span class=\"omitted\">[%zu byte%s left out]</span>", size,
                      text_plural(size));
}

static void append_marked(TextLine line, const Spans *words, Side side, Buffer *out)
{
    const char *tag = side == SIDE_OLD ? "del" : "ins";
    const Span part = shown_part(line, words);
    size_t at = part.start;
    append_omission(out, part.start);
    for (size_t i = 0; i < words->count && words->items[i].start < part.end; i++) {
        const Span word = {words->items[i].start, MIN(words->items[i].end, part.end)};
        html_append_bytes(out, line.bytes + at, word.start - at);
        buffer_printf(out, "<%s>", tag);
        html_append_bytes(out, line.bytes + word.start, word.end - word.start);
        buffer_printf(out, "</%s>", tag);
        at = word.end;
    }
    html_append_bytes(out, line.bytes + at, part.end - at);
    append_omission(out, line.size - part.end);
}

static void append_row(const Cell cells[SIDE_COUNT], bool changed, bool has_both, Buffer *out)
{
    Spans words[SIDE_COUNT] = {{0}};
    if (changed && cells[SIDE_OLD].line.bytes && cells[SIDE_NEW].line.bytes)
        word_diff_compare((TextLine[]){cells[SIDE_OLD].line, cells[SIDE_NEW].line}, words);
    buffer_append_text(out, "<tr>");
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Cell *cell = &cells[side];
        if (!cell->line.bytes) {
            buffer_append_text(out, has_both ? "<th><td>" : "");
            continue;
        }
        if (changed)
            buffer_printf(out, "<th>%s %c<td class=\"%s\">", cell->number,
                          side == SIDE_OLD ? '-' : '+', side_name(side));
        else
            buffer_printf(out, "<th>%s<td>", cell->number);
        append_marked(cell->line, &words[side], side, out);
        if (cell->end)
            buffer_printf(out, "<span class=\"omitted\">[%s]</span>", cell->end);
        array_free(&words[side]);
    }
    buffer_append_byte(out, '\n');
}

static void open_table(bool has_both, Buffer *out)
{
    buffer_printf(out, "<table class=\"lines\"><col class=\"number\"><col>%s\n",
                  has_both ? "<col class=\"number\"><col>" : "");
}

static void append_text_row(const Explanation *explanation, const TextRow *row, bool has_both,
                            Buffer *out)
{
    Cell cells[SIDE_COUNT] = {0};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (row->line[side] == NO_LINE)
            continue;
        cells[side].line = text_diff_line(explanation->lines, side, row->line[side]);
        if (explanation_shows_own_lines(explanation))
            snprintf(cells[side].number, sizeof cells[side].number, "%" PRIu32,
                     row->line[side] + 1);
    }
    const TextLine left = cells[SIDE_OLD].line, right = cells[SIDE_NEW].line;
    if (row->changed && left.bytes && right.bytes && left.end != right.end) {
        cells[SIDE_OLD].end = line_end_name(left.end);
        cells[SIDE_NEW].end = line_end_name(right.end);
    }
    append_row(cells, row->changed, has_both, out);
}

static void append_place(const Passages *passages, size_t index, bool has_both, Buffer *out)
{
    const Passage *passage = &passages->items[index];
    if (index == 0 ? !*passage->places : passage_shares_heading(passages, passage))
        return;
    buffer_printf(out, "<tr><td class=\"place\" colspan=\"%d\">", has_both ? 4 : 2);
    append_marked((TextLine){passage->places, .size = strlen(passage->places)}, &(Spans){0},
                  SIDE_NEW, out);
    buffer_append_text(out, *passage->places ? "\n" : "⋯\n");
}

void html_append_lines(const ReportLine *line, Buffer *out)
{
    const Explanation *explanation = line->explanation;
    const bool has_both = line->node[SIDE_OLD] && line->node[SIDE_NEW];
    const size_t full = out->size + MOST_VIEW_BYTES;
    size_t room = has_both ? MOST_ROWS : MOST_ONE_SIDED_ROWS, left_out = 0;
    Passages passages = {0};
    if (report_has_passages(line))
        passages_find(explanation, &passages);
    if (passages.count == 0)
        return;
    open_table(has_both, out);
    for (size_t i = 0; i < passages.count; i++) {
        const Passage *passage = &passages.items[i];
        for (uint32_t row = passage->first; row < passage->end; row++) {
            if (room == 0 || out->size >= full) {
                left_out += explanation->lines->rows.items[row].changed;
                continue;
            }
            if (row == passage->first)
                append_place(&passages, i, has_both, out);
            append_text_row(explanation, &explanation->lines->rows.items[row], has_both, out);
            room--;
        }
    }
    buffer_append_text(out, "</table>\n");
    if (left_out > 0)
        buffer_printf(out,
                      "<p class=\"omitted\">Left out: %zu more changed line%s, which --patch "
                      "prints.</p>\n",
                      left_out, text_plural(left_out));
    passages_free(&passages);
}

void html_append_sketch(const ByteSketch *sketch, Buffer *out)
{
    if (sketch->lines.count == 0)
        return;
    open_table(true, out);
    for (size_t i = 0; i < sketch->lines.count; i++) {
        const SketchLine *line = &sketch->lines.items[i];
        Cell cells[SIDE_COUNT] = {0};
        for (Side side = 0; side < SIDE_COUNT; side++) {
            if (line->text[side])
                cells[side].line = (TextLine){line->text[side], .size = strlen(line->text[side])};
            snprintf(cells[side].number, sizeof cells[side].number, "%06" PRIx64,
                     line->offset[side]);
        }
        append_row(cells, true, true, out);
    }
    buffer_append_text(out, "</table>\n");
    if (sketch->has_more)
        buffer_append_text(out, "<p class=\"omitted\">Only the first bytes that differ are shown. "
                                "The inspector has them all.</p>\n");
}
