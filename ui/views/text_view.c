#include "ui/views/text_view.h"

#include "core/base/arithmetic.h"

enum {
    CONTEXT_LINES = 3,
    SIDEWAYS_STEP = 16,
    WIDTH_FOR_VIEWS_SIDE_BY_SIDE = 120
};

static const TextSpot nowhere = {.row = NO_LINE};

static const TextRow *row_at(const TextView *view, uint32_t row)
{
    return &view->explanation->lines->rows.items[row];
}

static uint32_t row_count(const TextView *view)
{
    return (uint32_t)view->explanation->lines->rows.count;
}

static void jump(TextView *view, TextSpot spot)
{
    view->mark = spot;
    view->seeks = true;
    view->shift = 0;
}

static bool starts_hunk(const TextView *view, uint32_t row)
{
    const HunkLook *hunks = &view->hunks;
    return row_at(view, row)->changed &&
           (row == 0 || !row_at(view, row - 1)->changed ||
            (hunks->by_line &&
             hunks->first_rows[hunk_at_row(hunks->first_rows, hunks->count, row)] == row));
}

static TextSpot first_difference(TextView *view, uint32_t row)
{
    const Spans *words = text_view_changed_words(view, row);
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (words[side].count > 0)
            return (TextSpot){row, side, words[side].items[0].start};
    return (TextSpot){row, row_at(view, row)->line[SIDE_OLD] != NO_LINE ? SIDE_OLD : SIDE_NEW, 0};
}

static bool is_mark_in_sight(const TextView *view)
{
    return view->seeks ||
           (view->marked >= view->list.top && view->marked < view->list.top + view->list.height);
}

static TextSpot top_spot(const TextView *view)
{
    if (view->list.top >= view->layout.lines.count)
        return (TextSpot){0};
    const ScreenLine *line = &view->layout.lines.items[view->list.top];
    const Side side = line->shows[SIDE_OLD] ? SIDE_OLD : SIDE_NEW;
    return (TextSpot){line->row, side, line->parts[side].start};
}

/* Jumps go on from the last one while it is in sight, and else from the top of the screen. */
static uint32_t first_candidate(const TextView *view, bool forwards)
{
    if (is_mark_in_sight(view))
        return forwards ? view->mark.row + 1 : view->mark.row - 1;
    return top_spot(view).row - !forwards;
}

static bool jump_to_hunk(TextView *view, bool forwards)
{
    for (uint32_t row = first_candidate(view, forwards); row < row_count(view);
         row = forwards ? row + 1 : row - 1)
        if (starts_hunk(view, row)) {
            jump(view, first_difference(view, row));
            return true;
        }
    return false;
}

static uint32_t first_changed_in_sight(const TextView *view, size_t from)
{
    const size_t end = MIN(view->list.top + view->list.height, view->layout.lines.count);
    for (size_t i = from; i < end; i++) {
        const ScreenLine *line = &view->layout.lines.items[i];
        if (!line->heading && row_at(view, line->row)->changed)
            return line->row;
    }
    return NO_LINE;
}

RowRun text_view_cursor_hunk(const TextView *view)
{
    uint32_t row = NO_LINE;
    if (is_mark_in_sight(view))
        row = row_at(view, view->mark.row)->changed ? view->mark.row
                                                    : first_changed_in_sight(view, view->marked);
    if (row == NO_LINE)
        row = first_changed_in_sight(view, view->list.top);
    RowRun run = {row, row};
    while (row != NO_LINE && !starts_hunk(view, run.first))
        run.first--;
    while (run.end < row_count(view) && row_at(view, run.end)->changed &&
           (run.end == row || !starts_hunk(view, run.end)))
        run.end++;
    return run;
}

size_t hunk_at_row(const uint32_t *first_rows, size_t count, uint32_t row)
{
    size_t low = 0, high = count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (first_rows[middle] <= row)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static bool is_in_passage(const TextView *view, uint32_t row)
{
    for (size_t i = 0; i < view->passages.count; i++)
        if (row < view->passages.items[i].end)
            return row >= view->passages.items[i].first;
    return false;
}

static void jump_and_unfold(TextView *view, TextSpot spot)
{
    jump(view, spot);
    view->folded &= is_in_passage(view, spot.row);
}

static bool jump_to_match(TextView *view, uint32_t row, Side side)
{
    if (row_at(view, row)->line[side] == NO_LINE)
        return false;
    const TextLine line =
        text_diff_line(view->explanation->lines, side, row_at(view, row)->line[side]);
    for (size_t at = 0; at < line.size; at++)
        if (text_view_matches_at(view, line, at)) {
            jump_and_unfold(view,
                            (TextSpot){row, row_at(view, row)->changed ? side : SIDE_NEW, at});
            return true;
        }
    return false;
}

bool text_view_find(TextView *view, bool forwards)
{
    const uint32_t count = row_count(view);
    uint32_t row = first_candidate(view, forwards);
    for (uint32_t tried = 0; tried < count; tried++, row = forwards ? row + 1 : row - 1) {
        if (row >= count)
            row = forwards ? 0 : count - 1;
        if (jump_to_match(view, row, SIDE_OLD) || jump_to_match(view, row, SIDE_NEW))
            return true;
    }
    return false;
}

void text_view_go_to(TextView *view, uint64_t line)
{
    const Side side =
        text_line_count(view->explanation->lines->text[SIDE_NEW]) > 0 ? SIDE_NEW : SIDE_OLD;
    uint32_t row = 0;
    while (row + 1 < row_count(view) &&
           (row_at(view, row)->line[side] == NO_LINE || row_at(view, row)->line[side] + 1 < line))
        row++;
    jump_and_unfold(view, (TextSpot){row, side, 0});
}

void text_view_free(TextView *view)
{
    passages_free(&view->passages);
    array_free(&view->layout.lines);
    for (Side side = 0; side < SIDE_COUNT; side++)
        array_free(&view->words[side]);
}

void text_view_show(TextView *view, const Explanation *explanation)
{
    text_view_free(view);
    *view = (TextView){.explanation = explanation,
                       .other_layout = view->other_layout,
                       .list.pager = true,
                       .mark = nowhere,
                       .marked = SIZE_MAX,
                       .compared_row = NO_LINE};
    passages_find(explanation, &view->passages);
    view->folded = !explanation_shows_own_lines(explanation) && view->passages.count > 0;
    jump_to_hunk(view, true);
}

/* A viewer's lines tend to be long, and unlike those that stand across from them. */
static TextShape wanted_shape(const TextView *view, int width)
{
    const bool unified = view->other_layout != (!explanation_shows_own_lines(view->explanation) &&
                                                (width < WIDTH_FOR_VIEWS_SIDE_BY_SIDE ||
                                                 explanation_context(view->explanation) == 0));
    return (TextShape){unified, view->folded,
                       view->shift > 0 ? 0 : text_view_room(view, unified, width)};
}

static size_t find_spot(const TextView *view, TextSpot spot)
{
    return spot.row == NO_LINE ? SIZE_MAX
                               : text_layout_find(&view->layout, spot.row, spot.side, spot.offset);
}

/* A new shape keeps the top row. */
size_t text_view_measure(TextView *view, Area area)
{
    const TextShape shape = wanted_shape(view, area.width), was = view->layout.shape;
    if (view->is_laid_out && shape.unified == was.unified && shape.folded == was.folded &&
        shape.room == was.room)
        return view->layout.lines.count;
    const TextSpot top = view->list.top > 0 || was.folded ? top_spot(view) : nowhere;
    text_layout_make(&view->layout, view->explanation->lines, &view->passages, shape, area.canvas);
    view->is_laid_out = true;
    view->list.top = top.row == NO_LINE ? 0 : find_spot(view, top);
    view->marked = find_spot(view, view->mark);
    return view->layout.lines.count;
}

/* The start of the marked line and its heading stay in sight, if there is room for both. */
static void bring_into_sight(TextView *view, size_t height)
{
    const ScreenLine *lines = view->layout.lines.items;
    size_t top = view->marked = find_spot(view, view->mark);
    while (top > 0 && lines[top].continues)
        top--;
    for (size_t above = 0; top > 0 && (above < CONTEXT_LINES || lines[top - 1].heading); above++)
        top--;
    const size_t reach = height - MIN(height, 2);
    view->list.top =
        view->marked - top <= reach ? top : view->marked - MIN(CONTEXT_LINES, height / 2);
    view->seeks = false;
}

void text_view_draw(TextView *view, Area area)
{
    const size_t count = text_view_measure(view, area);
    if (view->seeks && count > 0)
        bring_into_sight(view, (size_t)area.height);
    /* As list_draw will: the cursor's hunk depends on what is in sight. */
    view->list.height = (size_t)area.height;
    view->list.top = MIN(view->list.top, count - MIN(count, view->list.height));
    const bool shows_cursor = view->hunks.has_cursor &&
                              (view->hunks.by_line || view->explanation->lines->hunks.count > 1);
    view->hunks.cursor = shows_cursor ? text_view_cursor_hunk(view) : (RowRun){NO_LINE, NO_LINE};
    list_draw(&view->list, count, area, text_view_draw_line, view);
}

bool text_view_act(TextView *view, KeyAction action)
{
    if (action == ACTION_NEXT_CHANGE || action == ACTION_PREVIOUS_CHANGE)
        return jump_to_hunk(view, action == ACTION_NEXT_CHANGE);
    if (action == ACTION_LAYOUT)
        view->other_layout = !view->other_layout;
    else if (action == ACTION_SHOW_UNCHANGED)
        view->folded = !view->folded && view->passages.count > 0;
    else if (action == ACTION_RIGHT)
        view->shift += SIDEWAYS_STEP;
    else if (action == ACTION_LEFT)
        view->shift -= MIN(view->shift, SIDEWAYS_STEP);
    else
        list_act(&view->list, action);
    return true;
}
