#include "ui/views/text_view.h"

#include <stdio.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/inspect/word_diff.h"

enum {
    TAB_WIDTH = 4,
    CONTEXT_ROWS = 3,
    SIDEWAYS_STEP = 16,
    /* No character takes more bytes for a column, unless it is a pile of combining marks. */
    BYTES_PER_COLUMN = 8
};

static size_t place_count(const TextView *view)
{
    return view->unified ? view->diff->unified.count : view->diff->rows.count;
}

static const TextRow *row_at(const TextView *view, size_t place)
{
    return &view->diff->rows.items[view->unified ? view->diff->unified.items[place].row : place];
}

static bool shows_side(const TextView *view, size_t place, Side side)
{
    return row_at(view, place)->line[side] != NO_LINE &&
           (!view->unified || view->diff->unified.items[place].side == side);
}

static bool is_paired(const TextRow *row)
{
    return row->changed && row->line[SIDE_OLD] != NO_LINE && row->line[SIDE_NEW] != NO_LINE;
}

static Spans changed_words(const TextDiff *diff, const TextRow *row, Side side)
{
    Spans spans[SIDE_COUNT] = {{0}};
    if (is_paired(row))
        word_diff_compare((TextLine[]){text_diff_line(diff, SIDE_OLD, row->line[SIDE_OLD]),
                                       text_diff_line(diff, SIDE_NEW, row->line[SIDE_NEW])},
                          spans);
    array_free(&spans[side == SIDE_OLD ? SIDE_NEW : SIDE_OLD]);
    return spans[side];
}

static bool matches_at(TextLine line, size_t at, const char *query)
{
    return text_starts_with(line.bytes + at, query) && strlen(query) <= line.size - at;
}

/* Scrolling counts characters, not cells, so that skipping a very long line's start is cheap. */
static size_t advance(size_t column, char byte)
{
    return byte == '\t' ? column + TAB_WIDTH - column % TAB_WIDTH
                        : column + (((uint8_t)byte & 0xc0) != 0x80);
}

static size_t column_of(TextLine line, size_t offset)
{
    size_t column = 0;
    for (size_t at = 0; at < offset; at++)
        column = advance(column, line.bytes[at]);
    return column;
}

static void draw_run(Pen *pen, Style style, const char *at, const char *end)
{
    for (const char *tab; (tab = memchr(at, '\t', (size_t)(end - at))); at = tab + 1) {
        pen_bytes(pen, style, at, (size_t)(tab - at));
        pen_printf(pen, style, "%*s", TAB_WIDTH - (pen->x - pen->left) % TAB_WIDTH, "");
    }
    pen_bytes(pen, style, at, (size_t)(end - at));
}

/* Changed words are reversed and matches underlined, so neither depends on colour. */
static void draw_text(const TextView *view, TextLine line, const Spans *words, Style style,
                      Pen *pen)
{
    size_t start = 0;
    for (size_t column = 0; start < line.size; start++) {
        column = advance(column, line.bytes[start]);
        if (column > view->shift)
            break;
    }
    const size_t end = MIN(line.size, start + (size_t)pen_room(pen) * BYTES_PER_COLUMN);
    size_t word = 0, match_end = 0;
    for (size_t at = start; at < end; at++) {
        while (word < words->count && words->items[word].end <= at)
            word++;
        if (view->query && matches_at(line, at, view->query))
            match_end = at + strlen(view->query);
        const bool changed = word < words->count && words->items[word].start <= at;
        if (changed == style.reverse && (at < match_end) == style.underline)
            continue;
        draw_run(pen, style, line.bytes + start, line.bytes + at);
        start = at;
        style.reverse = changed;
        style.bold = style.underline = at < match_end;
    }
    draw_run(pen, style, line.bytes + start, line.bytes + end);
}

/* A line's end shows only where it is part of the difference. */
static void draw_line_end(const TextDiff *diff, const TextRow *row, Side side, Pen *pen)
{
    static const char *const names[] = {
        [LINE_END_NONE] = " (no line end)", [LINE_END_LF] = " (LF)", [LINE_END_CRLF] = " (CRLF)"};
    if (!is_paired(row))
        return;
    const LineEnd ends[SIDE_COUNT] = {text_diff_line(diff, SIDE_OLD, row->line[SIDE_OLD]).end,
                                      text_diff_line(diff, SIDE_NEW, row->line[SIDE_NEW]).end};
    if (ends[SIDE_OLD] != ends[SIDE_NEW])
        pen_text(pen, STYLE_DIM, names[ends[side]]);
}

static int number_width(const TextView *view)
{
    return snprintf(NULL, 0, " %zu", view->diff->rows.count);
}

static void draw_number(const TextView *view, size_t place, Side side, Pen *pen)
{
    const TextRow *row = row_at(view, place);
    if (row->changed && !shows_side(view, place, side))
        pen_skip(pen, number_width(view));
    else
        pen_printf(pen, place == view->mark ? STYLE_BOLD : STYLE_DIM, "%*u", number_width(view),
                   row->line[side] + 1);
}

static void draw_line(const TextView *view, const TextRow *row, Side side, Pen pen)
{
    if (row->line[side] == NO_LINE)
        return;
    const Style style = {.ink = !row->changed      ? INK_DEFAULT
                                : side == SIDE_OLD ? INK_RED
                                                   : INK_GREEN};
    pen_text(&pen, style, !row->changed ? "  " : side == SIDE_OLD ? " -" : " +");
    pen_text(&pen, STYLE_DIM, view->shift > 0 ? "<" : " ");
    Pen edge = pen_take_right(&pen, 1);
    pen.left = pen.x;
    Spans words = changed_words(view->diff, row, side);
    draw_text(view, text_diff_line(view->diff, side, row->line[side]), &words, style, &pen);
    array_free(&words);
    draw_line_end(view->diff, row, side, &pen);
    if (pen.x > pen.right)
        pen_text(&edge, STYLE_DIM, ">");
}

static void draw_place(void *context, size_t place, Pen pen)
{
    const TextView *view = context;
    const TextRow *row = row_at(view, place);
    draw_number(view, place, SIDE_OLD, &pen);
    if (view->unified) {
        draw_number(view, place, SIDE_NEW, &pen);
        draw_line(view, row, view->diff->unified.items[place].side, pen);
        return;
    }
    Pen right = pen_take_right(&pen, (pen.right - pen.left + 1) / 2);
    draw_line(view, row, SIDE_OLD, pen);
    pen_glyph(&right, STYLE_DIM, GLYPH_DOWN);
    draw_number(view, place, SIDE_NEW, &right);
    draw_line(view, row, SIDE_NEW, right);
}

void text_view_draw(TextView *view, Area area)
{
    if (view->wanted != SIZE_MAX) {
        const int gutter = number_width(view) + (int)sizeof " + >";
        const int width = view->unified ? area.width - number_width(view) : area.width / 2;
        const size_t room = (size_t)MAX(width - gutter, 1);
        const size_t start = view->wanted + TAB_WIDTH < room ? 0 : view->wanted;
        view->shift = (start - MIN(start, room / 3)) / TAB_WIDTH * TAB_WIDTH;
        view->wanted = SIZE_MAX;
    }
    list_draw(&view->list, place_count(view), area, draw_place, view);
}

void text_view_summarise(const TextDiff *diff, Buffer *out)
{
    const Text *old = &diff->text[SIDE_OLD], *new = &diff->text[SIDE_NEW];
    if (diff->only_line_ends)
        buffer_append_text(out, "only line ends differ");
    else if (diff->hunk_count > 0)
        buffer_printf(out, "-%u +%u lines in %zu place%s", diff->changed_lines[SIDE_OLD],
                      diff->changed_lines[SIDE_NEW], diff->hunk_count,
                      text_plural(diff->hunk_count));
    else if (!diff->recoded)
        buffer_append_text(out, "the same text");
    else if (old->encoding <= ENCODING_UTF8_BOM && new->encoding <= ENCODING_UTF8_BOM)
        buffer_append_text(out, "only the BOM differs");
    else
        buffer_append_text(out, "only the encoding differs");
    if (diff->recoded)
        buffer_printf(out, "; %s became %s", text_encoding_name(old->encoding),
                      text_encoding_name(new->encoding));
}

static void jump(TextView *view, size_t place, size_t column)
{
    view->mark = place;
    view->wanted = column;
    view->list.top = place - MIN(place, CONTEXT_ROWS);
}

static bool starts_hunk(const TextView *view, size_t place)
{
    return row_at(view, place)->changed && (place == 0 || !row_at(view, place - 1)->changed);
}

static size_t first_changed_column(const TextDiff *diff, const TextRow *row)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Spans words = changed_words(diff, row, side);
        const size_t offset = words.count > 0 ? words.items[0].start : SIZE_MAX;
        array_free(&words);
        if (offset != SIZE_MAX)
            return column_of(text_diff_line(diff, side, row->line[side]), offset);
    }
    return 0;
}

static bool is_mark_in_sight(const TextView *view)
{
    return view->mark >= view->list.top && view->mark < view->list.top + view->list.height;
}

/* Jumps go on from the last one while it is in sight, and else from the top of the screen. */
static size_t first_candidate(const TextView *view, bool forwards)
{
    const List *list = &view->list;
    if (is_mark_in_sight(view))
        return forwards ? view->mark + 1 : view->mark - 1;
    return forwards ? list->top : list->top - 1;
}

static bool jump_to_hunk(TextView *view, bool forwards)
{
    for (size_t place = first_candidate(view, forwards); place < place_count(view);
         place = forwards ? place + 1 : place - 1)
        if (starts_hunk(view, place)) {
            jump(view, place, first_changed_column(view->diff, row_at(view, place)));
            return true;
        }
    return false;
}

static bool jump_to_match(TextView *view, size_t place, Side side)
{
    if (!shows_side(view, place, side))
        return false;
    const TextLine line = text_diff_line(view->diff, side, row_at(view, place)->line[side]);
    for (size_t at = 0; at < line.size; at++)
        if (matches_at(line, at, view->query)) {
            jump(view, place, column_of(line, at));
            return true;
        }
    return false;
}

bool text_view_find(TextView *view, bool forwards)
{
    const size_t count = place_count(view);
    size_t place = first_candidate(view, forwards);
    for (size_t tried = 0; tried < count; tried++, place = forwards ? place + 1 : place - 1) {
        if (place >= count)
            place = forwards ? 0 : count - 1;
        if (jump_to_match(view, place, SIDE_OLD) || jump_to_match(view, place, SIDE_NEW))
            return true;
    }
    return false;
}

void text_view_init(TextView *view, const TextDiff *diff, bool unified)
{
    *view = (TextView){
        .diff = diff, .unified = unified, .list.pager = true, .mark = SIZE_MAX, .wanted = SIZE_MAX};
    jump_to_hunk(view, true);
}

static size_t place_of(const TextView *view, const TextRow *row)
{
    size_t place = 0;
    while (row_at(view, place) != row)
        place++;
    return place;
}

/* Keeps the top row, and the last jump if that is in sight. */
static void switch_layout(TextView *view)
{
    const TextRow *top = row_at(view, view->list.top);
    const TextRow *marked = is_mark_in_sight(view) ? row_at(view, view->mark) : NULL;
    view->unified = !view->unified;
    view->list.top = place_of(view, top);
    view->mark = marked ? place_of(view, marked) : SIZE_MAX;
}

bool text_view_act(TextView *view, KeyAction action)
{
    if (action == ACTION_NEXT_CHANGE || action == ACTION_PREVIOUS_CHANGE)
        return jump_to_hunk(view, action == ACTION_NEXT_CHANGE);
    if (action == ACTION_LAYOUT)
        switch_layout(view);
    else if (action == ACTION_RIGHT)
        view->shift += SIDEWAYS_STEP;
    else if (action == ACTION_LEFT)
        view->shift -= MIN(view->shift, SIDEWAYS_STEP);
    else
        list_act(&view->list, action);
    return true;
}
