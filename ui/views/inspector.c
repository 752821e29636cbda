#include "ui/views/inspector.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "ui/views/entry.h"

enum {
    TAB_WIDTH = 4,
    CONTEXT_ROWS = 3,
    SIDEWAYS_STEP = 16,
    /* No character takes more bytes for a column, unless it is a pile of combining marks. */
    BYTES_PER_COLUMN = 8
};

typedef struct {
    Desk *desk;
    const TextDiff *diff; /* NULL until it is ready */
    List list;
    int shift; /* columns scrolled off to the left */
} Inspector;

static void draw_text(Pen *pen, Style style, TextLine line)
{
    const int start = pen->x;
    const char *at = line.bytes;
    const char *end = at + MIN(line.size, (size_t)pen_room(pen) * BYTES_PER_COLUMN);
    for (const char *tab; (tab = memchr(at, '\t', (size_t)(end - at))); at = tab + 1) {
        pen_bytes(pen, style, at, (size_t)(tab - at));
        pen_skip(pen, TAB_WIDTH - (pen->x - start) % TAB_WIDTH);
    }
    pen_bytes(pen, style, at, (size_t)(end - at));
}

/* A line's end shows only where it is part of the difference. */
static void draw_line_end(const TextDiff *diff, const TextRow *row, Side side, Pen *pen)
{
    static const char *const names[] = {
        [LINE_END_NONE] = " (no line end)", [LINE_END_LF] = " (LF)", [LINE_END_CRLF] = " (CRLF)"};
    if (row->line[SIDE_OLD] == NO_LINE || row->line[SIDE_NEW] == NO_LINE)
        return;
    const LineEnd ends[SIDE_COUNT] = {text_diff_line(diff, SIDE_OLD, row->line[SIDE_OLD]).end,
                                      text_diff_line(diff, SIDE_NEW, row->line[SIDE_NEW]).end};
    if (ends[SIDE_OLD] != ends[SIDE_NEW])
        pen_text(pen, STYLE_DIM, names[ends[side]]);
}

static void draw_half(const Inspector *inspector, const TextRow *row, Side side, Pen pen)
{
    const TextDiff *diff = inspector->diff;
    if (row->line[side] == NO_LINE)
        return;
    const Change change = !row->changed      ? CHANGE_NONE
                          : side == SIDE_OLD ? CHANGE_DELETE
                                             : CHANGE_ADD;
    const Style style = entry_change_style(change);
    const int digits = snprintf(NULL, 0, "%zu", diff->rows.count);
    pen_printf(&pen, STYLE_DIM, " %*u", digits, row->line[side] + 1);
    pen_text(&pen, style, !row->changed ? "   " : side == SIDE_OLD ? " - " : " + ");
    Pen edge = pen_take_right(&pen, 1);
    pen.left = pen.x;
    pen_skip(&pen, -inspector->shift);
    draw_text(&pen, style, text_diff_line(diff, side, row->line[side]));
    draw_line_end(diff, row, side, &pen);
    if (pen.x > pen.right)
        pen_text(&edge, STYLE_DIM, ">");
}

static void draw_row(void *context, size_t row, Pen pen)
{
    const Inspector *inspector = context;
    const TextRow *found = &inspector->diff->rows.items[row];
    Pen right = pen_take_right(&pen, (pen_room(&pen) + 1) / 2);
    pen_glyph(&right, STYLE_DIM, GLYPH_DOWN);
    draw_half(inspector, found, SIDE_OLD, pen);
    draw_half(inspector, found, SIDE_NEW, right);
}

static void jump(Inspector *inspector, size_t hunk)
{
    if (hunk >= inspector->diff->hunks.count)
        return;
    const size_t row = inspector->diff->hunks.items[hunk];
    inspector->list.top = row - MIN(row, CONTEXT_ROWS);
}

/* Why there are no lines to show, or NULL. */
static const char *obstacle(Desk *desk)
{
    const Entry *entry = plan_entry(desk->plan, desk->current);
    Preview *preview = &desk->preview;
    if (entry->kind == NODE_FOLDER)
        return "A folder.";
    if (entry->child_count > 0)
        return "A package.";
    if (!preview_get(preview, desk->current))
        return "";
    if (preview->failure)
        return preview->failure;
    if (preview->diff.kind == CONTENT_TOO_LARGE)
        return "Too large to compare line by line.";
    if (preview->diff.kind == CONTENT_BINARY)
        return entry->change == CHANGE_REPLACE ? "Binary files that differ." : "A binary file.";
    return preview->diff.rows.count == 0 ? "An empty file." : NULL;
}

/* Gives the part of the area that is left beneath a remark. */
static Area draw_body(Inspector *inspector, Area area)
{
    const char *remark = obstacle(inspector->desk);
    if (remark) {
        inspector->diff = NULL;
        area_take_left(&area, 1);
        Pen pen = area_pen(area_take_top(&area, 2), 0);
        pen_text_tail(&pen, STYLE_PLAIN, remark);
        return area;
    }
    if (!inspector->diff) {
        inspector->diff = &inspector->desk->preview.diff;
        jump(inspector, 0);
    }
    list_draw(&inspector->list, inspector->diff->rows.count, area, draw_row, inspector);
    return area_take_top(&area, 0);
}

void inspector_draw_preview(Desk *desk, Area area)
{
    draw_body(&(Inspector){desk, .list.pager = true}, area);
}

static void draw_titles(const Inspector *inspector, Area area)
{
    const BuildOptions *build = &inspector->desk->session->build;
    area_fill(area, STYLE_DIM, GLYPH_ACROSS);
    Pen left = area_pen(area, 0), right = pen_take_right(&left, (area.width + 1) / 2);
    if (!inspector->diff)
        return;
    pen_skip(&left, 1);
    pen_printf(&left, STYLE_BOLD, " Old %s ", build->old_version);
    pen_glyph(&right, STYLE_DIM, GLYPH_TEE_DOWN);
    pen_skip(&right, 1);
    list_draw_position(&inspector->list, &right);
    pen_printf(&right, STYLE_BOLD, " New %s ", build->new_version);
}

static void draw_heading(const Inspector *inspector, Pen pen)
{
    const Desk *desk = inspector->desk;
    const TextDiff *diff = inspector->diff;
    if (diff) {
        char *counts =
            diff->hunks.count == 0
                ? string_copy("  the same text ")
                : string_format("  -%u +%u lines in %zu place%s ", diff->changed_lines[SIDE_OLD],
                                diff->changed_lines[SIDE_NEW], diff->hunks.count,
                                text_plural(diff->hunks.count));
        pen_text_right(&pen, STYLE_PLAIN, counts);
        free(counts);
    } else if (desk->preview.job.active) {
        pen_text_right(&pen, STYLE_DIM, "  comparing ");
    }
    char *path = plan_path_text(desk->plan, desk->current);
    pen_skip(&pen, 1);
    pen_text_tail(&pen, STYLE_BOLD, path);
    free(path);
}

static void draw(void *state, Area area)
{
    Inspector *inspector = state;
    const Area heading = area_take_top(&area, 1), titles = area_take_top(&area, 1);
    entry_draw_details(inspector->desk->plan, inspector->desk->current, draw_body(inspector, area));
    draw_heading(inspector, area_pen(heading, 0));
    draw_titles(inspector, titles);
}

/* The first hunk that does not begin above `row`. */
static size_t next_hunk(const Inspector *inspector, size_t row)
{
    size_t hunk = 0;
    while (hunk < inspector->diff->hunks.count && inspector->diff->hunks.items[hunk] < row)
        hunk++;
    return hunk;
}

static void act(void *state, Action action)
{
    Inspector *inspector = state;
    if (!inspector->diff || list_act(&inspector->list, action))
        return;
    const size_t landing = inspector->list.top + CONTEXT_ROWS;
    if (action == ACTION_NEXT_CHANGE)
        jump(inspector, next_hunk(inspector, landing + 1));
    else if (action == ACTION_PREVIOUS_CHANGE)
        jump(inspector, next_hunk(inspector, landing) - 1);
    else if (action == ACTION_RIGHT)
        inspector->shift += SIDEWAYS_STEP;
    else if (action == ACTION_LEFT)
        inspector->shift = MAX(inspector->shift - SIDEWAYS_STEP, 0);
}

void inspector_open(Desk *desk)
{
    static const ViewType type = {KEYMAP_INSPECT, .draw = draw, .act = act, .destroy = free};
    Inspector *inspector = memory_alloc(sizeof *inspector);
    *inspector = (Inspector){desk, .list.pager = true};
    screen_push(desk->screen, &type, inspector);
}
