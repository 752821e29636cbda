/* Drawing one line of a TextView. */
#include <stdio.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "ui/views/text_view.h"

enum {
    SIGN_COLUMNS = 3,
    EDGE_COLUMNS = 1,
    /* No character takes more bytes for a column, unless it is a pile of combining marks. */
    BYTES_PER_COLUMN = 8
};

static const TextDiff *diff_of(const TextView *view)
{
    return view->explanation->lines;
}

static bool is_paired(const TextRow *row)
{
    return row->changed && row->line[SIDE_OLD] != NO_LINE && row->line[SIDE_NEW] != NO_LINE;
}

const Spans *text_view_changed_words(TextView *view, uint32_t row)
{
    const TextDiff *diff = diff_of(view);
    const TextRow *found = &diff->rows.items[row];
    if (view->compared_row == row)
        return view->words;
    view->compared_row = row;
    view->words[SIDE_OLD].count = view->words[SIDE_NEW].count = 0;
    if (is_paired(found))
        word_diff_compare((TextLine[]){text_diff_line(diff, SIDE_OLD, found->line[SIDE_OLD]),
                                       text_diff_line(diff, SIDE_NEW, found->line[SIDE_NEW])},
                          view->words);
    return view->words;
}

bool text_view_matches_at(const TextView *view, TextLine line, size_t at)
{
    return view->query && text_starts_with(line.bytes + at, view->query) &&
           strlen(view->query) <= line.size - at;
}

static void draw_run(Pen *pen, Style style, const char *at, const char *end)
{
    for (const char *tab; (tab = memchr(at, '\t', (size_t)(end - at))); at = tab + 1) {
        pen_bytes(pen, style, at, (size_t)(tab - at));
        pen_printf(pen, style, "%*s", TAB_WIDTH - (pen->x - pen->left) % TAB_WIDTH, "");
    }
    pen_bytes(pen, style, at, (size_t)(end - at));
}

/* Scrolling counts characters, not cells, so that skipping a very long line's start is cheap. */
static size_t skip_shift(const TextView *view, TextLine line, size_t start)
{
    for (size_t column = 0; view->shift > 0 && start < line.size; start++) {
        const char byte = line.bytes[start];
        column += byte == '\t' ? TAB_WIDTH - column % TAB_WIDTH : ((uint8_t)byte & 0xc0) != 0x80;
        if (column > view->shift)
            break;
    }
    return start;
}

/* Changed words are reversed and matches underlined, so neither depends on colour. */
static void draw_text(const TextView *view, TextLine line, LinePart part, const Spans *words,
                      Style style, Pen *pen)
{
    size_t start = skip_shift(view, line, part.start);
    const size_t end = MIN(part.end, start + (size_t)pen_room(pen) * BYTES_PER_COLUMN);
    const size_t query_size = view->query ? strlen(view->query) : 0;
    size_t word = 0, match_end = 0;
    for (size_t at = start - MIN(start, query_size); at < end; at++) {
        while (word < words->count && words->items[word].end <= at)
            word++;
        if (text_view_matches_at(view, line, at))
            match_end = at + query_size;
        const bool changed = word < words->count && words->items[word].start <= at;
        if (at < start || (changed == style.reverse && (at < match_end) == style.underline))
            continue;
        draw_run(pen, style, line.bytes + start, line.bytes + at);
        start = at;
        style.reverse = changed;
        style.bold = style.underline = at < match_end;
    }
    draw_run(pen, style, line.bytes + start, line.bytes + end);
}

/* A line's end shows only where it is the difference, or is missing on one side. */
static void draw_line_end(const TextDiff *diff, const TextRow *row, Side side, Pen *pen)
{
    if (!is_paired(row))
        return;
    const LineEnd ends[SIDE_COUNT] = {text_diff_line(diff, SIDE_OLD, row->line[SIDE_OLD]).end,
                                      text_diff_line(diff, SIDE_NEW, row->line[SIDE_NEW]).end};
    if (ends[SIDE_OLD] != ends[SIDE_NEW] &&
        (diff->changed_ends == 0 || diff->only_line_ends || ends[side] == LINE_END_NONE))
        pen_printf(pen, STYLE_DIM, " (%s)", line_end_name(ends[side]));
}

/* A viewer's lines are in no file, so their numbers would tell nothing. */
static int number_width(const TextView *view)
{
    return explanation_shows_own_lines(view->explanation)
               ? snprintf(NULL, 0, " %zu", diff_of(view)->rows.count)
               : 0;
}

int text_view_room(const TextView *view, bool unified, int width)
{
    const int side = unified ? width - number_width(view) : (width - 1) / 2;
    return MAX(side - number_width(view) - SIGN_COLUMNS - EDGE_COLUMNS, 1);
}

static void draw_number(const TextView *view, size_t index, Side side, Pen *pen)
{
    const ScreenLine *line = &view->layout.lines.items[index];
    const TextRow *row = &diff_of(view)->rows.items[line->row];
    if (number_width(view) == 0 || line->continues || (row->changed && !line->shows[side]))
        pen_skip(pen, number_width(view));
    else
        pen_printf(pen, line->row == view->mark.row ? STYLE_BOLD : STYLE_DIM, "%*u",
                   number_width(view), row->line[side] + 1);
}

static bool is_held(const TextView *view, uint32_t row)
{
    const HunkLook *hunks = &view->hunks;
    return hunks->count > 0 && diff_of(view)->rows.items[row].changed &&
           !hunks->ships[hunk_at_row(hunks->first_rows, hunks->count, row)];
}

static Style style_of(const TextView *view, uint32_t row, Side side)
{
    if (!diff_of(view)->rows.items[row].changed)
        return STYLE_PLAIN;
    return is_held(view, row) ? STYLE_DIM : (Style){.ink = side == SIDE_OLD ? INK_RED : INK_GREEN};
}

/* A held hunk has the margin's sign for what is held. The signs of the cursor's are reversed. */
static void draw_sign(const TextView *view, const ScreenLine *line, Side side, Pen *pen)
{
    const bool is_blank = !diff_of(view)->rows.items[line->row].changed || line->continues;
    Style style = style_of(view, line->row, side);
    if (is_held(view, line->row))
        pen_text(pen, STYLE_WARNING, "!");
    else
        pen_text(pen, style, " ");
    style.reverse = line->row >= view->hunks.cursor.first && line->row < view->hunks.cursor.end;
    pen_text(pen, style, is_blank ? " " : side == SIDE_OLD ? "-" : "+");
}

static void draw_side(TextView *view, const ScreenLine *line, Side side, Pen pen)
{
    if (!line->shows[side])
        return;
    const TextDiff *diff = diff_of(view);
    const TextRow *row = &diff->rows.items[line->row];
    const TextLine text = text_diff_line(diff, side, row->line[side]);
    const Style style = style_of(view, line->row, side);
    draw_sign(view, line, side, &pen);
    pen_text(&pen, STYLE_DIM, view->shift > 0 ? "<" : " ");
    Pen edge = pen_take_right(&pen, EDGE_COLUMNS);
    pen.left = pen.x;
    draw_text(view, text, line->parts[side], &text_view_changed_words(view, line->row)[side], style,
              &pen);
    const bool wraps = line->parts[side].end < text.size;
    if (!wraps)
        draw_line_end(diff, row, side, &pen);
    if (wraps || pen.x > pen.right)
        pen_text(&edge, STYLE_DIM, wraps ? "\\" : ">");
}

static void draw_heading(const Passage *passage, Pen pen)
{
    const Style style = {.ink = INK_CYAN};
    pen_text(&pen, style, " @ ");
    if (*passage->places)
        pen_text_head(&pen, style, passage->places);
    else
        pen_glyph(&pen, style, GLYPH_ELLIPSIS);
}

void text_view_draw_line(void *context, size_t index, Pen pen)
{
    TextView *view = context;
    const ScreenLine *line = &view->layout.lines.items[index];
    if (line->heading) {
        draw_heading(&view->passages.items[line->heading - 1], pen);
        return;
    }
    draw_number(view, index, SIDE_OLD, &pen);
    if (view->layout.shape.unified) {
        draw_number(view, index, SIDE_NEW, &pen);
        draw_side(view, line, line->shows[SIDE_OLD] ? SIDE_OLD : SIDE_NEW, pen);
        return;
    }
    Pen right = pen_take_right(&pen, (pen.right - pen.left + 1) / 2);
    draw_side(view, line, SIDE_OLD, pen);
    pen_glyph(&right, STYLE_DIM, GLYPH_DOWN);
    draw_number(view, index, SIDE_NEW, &right);
    draw_side(view, line, SIDE_NEW, right);
}
