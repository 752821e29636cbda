#include "ui/model/marking.h"
#include "ui/model/walk.h"
#include "ui/views/details.h"
#include "ui/views/entry.h"
#include "ui/views/inspector.h"
#include "ui/views/panes.h"
#include "ui/views/since_keys.h"

enum {
    WIDE_WIDTH = 132,
    TINY_WIDTH = 50,
    WIDTH_FOR_VERSIONS = 62,
    TINY_HEIGHT = 10,
    HEIGHT_FOR_HEADER = 4,
    HEIGHT_FOR_PREVIEW = 18,
    VERSIONS_PERCENT = 30,
    TREE_PERCENT = 24,
    PREVIEW_WIDTH_PERCENT = 57,
    PREVIEW_HEIGHT_PERCENT = 36,
};

typedef struct {
    const BrowserState *browser;
    Pane pane;
    RowSpan range; /* empty in a pane that lacks the focus */
} PaneRows;

/* The focused pane has a bar; the others only point, which costs the terminal little. */
static void draw_cursor(const PaneRows *rows, Pen line)
{
    Pen pointer = line;
    pen_text(&pointer, STYLE_CURSOR, ">");
    if (rows->browser->focus == rows->pane)
        pen_restyle(line, STYLE_CURSOR);
}

static void draw_range(const PaneRows *rows, size_t row, Pen line)
{
    if (row < rows->range.first || row >= rows->range.end)
        return;
    Pen pointer = line;
    pen_text(&pointer, STYLE_PLAIN, "|");
    pen_restyle(line, (Style){.ink = INK_CYAN, .reverse = true});
}

static Pen inside_margins(Pen pen)
{
    pen_skip(&pen, 1);
    pen_take_right(&pen, 1);
    return pen;
}

static void draw_tree_row(void *context, size_t row, Pen pen)
{
    const PaneRows *rows = context;
    const BrowserState *browser = rows->browser;
    const EntryId entry = browser->rows.tree.items[row];
    entry_draw_tree_row(&browser->rows, entry, (Side)rows->pane, inside_margins(pen));
    draw_range(rows, row, pen);
    if (entry == browser->current)
        draw_cursor(rows, pen);
}

static void draw_plan_row(void *context, size_t row, Pen pen)
{
    const PaneRows *rows = context;
    const BrowserState *browser = rows->browser;
    const EntryId entry = rows_line_at(&browser->rows, row);
    entry_draw_line(browser->plan, entry, &browser->rows, inside_margins(pen));
    draw_range(rows, row, pen);
    if (entry == walk_line_of(browser->plan, browser->current))
        draw_cursor(rows, pen);
}

static void draw_title(const BrowserState *browser, Pane pane, Pen pen)
{
    const BuildOptions *build = &browser->session->build;
    const bool focused = browser->focus == pane;
    if (pane == PANE_PLAN || focused)
        list_draw_position(pane == PANE_PLAN ? &browser->plan_list : &browser->tree_list, &pen);
    char *title = pane == PANE_OLD   ? string_format(" 1 Old %s ", build->old_version)
                  : pane == PANE_NEW ? string_format(" 2 New %s ", build->new_version)
                                     : string_copy(" 3 Plan ");
    pen_skip(&pen, 1);
    pen_text_head(&pen, (Style){.bold = focused, .reverse = focused}, title);
    if (pane == PANE_PLAN && browser->rows.by_cost)
        pen_text(&pen, STYLE_BOLD, " by cost ");
    if (pane == PANE_PLAN && browser->rows.filter_cache.filter.typed)
        pen_printf(&pen, STYLE_WARNING, " filter: %s ", browser->rows.filter_cache.filter.typed);
    free(title);
}

static void draw_pane(BrowserState *browser, Pane pane, Area area)
{
    const Area title = area_take_top(&area, area.height > 1);
    PaneRows rows = {browser, pane, browser->focus == pane ? browser_range(browser) : (RowSpan){0}};
    if (pane == PANE_PLAN)
        list_draw(&browser->plan_list, browser->rows.lines.count, area, draw_plan_row, &rows);
    else
        list_draw(&browser->tree_list, browser->rows.tree.count, area, draw_tree_row, &rows);
    if (pane == PANE_PLAN && browser->rows.lines.count == 0) {
        Pen pen = area_pen(area, 0);
        pen_text(&pen, STYLE_PLAIN,
                 browser->rows.filter_cache.filter.typed
                     ? " No line matches. & and Enter show them all."
                 : browser->preview.since  ? " Nothing in the plan differs from the candidate."
                 : browser->plan->finished ? " The patch changes nothing."
                                           : " The two trees are the same.");
    }
    area_fill(title, STYLE_PLAIN, GLYPH_ACROSS);
    draw_title(browser, pane, area_pen(title, 0));
}

/* Cuts a column off the left, with a line after it. */
static Area take_column(Area *area, int width, Glyph top)
{
    const Area column = area_take_left(area, width);
    Area line = area_take_left(area, 1);
    area_fill(area_take_top(&line, 1), STYLE_PLAIN, top);
    area_fill(line, STYLE_PLAIN, GLYPH_DOWN);
    return column;
}

/* Ends a line that comes down to the top of `area`. */
static void join_from_above(Area area, int x, Glyph joint)
{
    area_take_left(&area, x);
    Area cell = area_take_left(&area, 1);
    area_fill(area_take_top(&cell, 1), STYLE_PLAIN, joint);
}

static void draw_titled(Area *area, const char *title)
{
    const Area line = area_take_top(area, 1);
    area_fill(line, STYLE_PLAIN, GLYPH_ACROSS);
    Pen pen = area_pen(line, 0);
    pen_skip(&pen, 1);
    pen_printf(&pen, STYLE_PLAIN, " %s ", title);
}

static void draw_beneath(BrowserState *browser, Area area, int tree_width)
{
    Area preview = take_column(&area, area.width * PREVIEW_WIDTH_PERCENT / 100, GLYPH_TEE_DOWN);
    const Area whole = preview;
    browser->shows_preview = true;
    draw_titled(&preview, "Preview");
    join_from_above(whole, tree_width, GLYPH_TEE_UP);
    join_from_above(whole, 2 * tree_width + 1, GLYPH_TEE_UP);
    draw_titled(&area, "Details");
    if (browser->current == ROOT_ENTRY)
        return;
    Pen title = area_pen(whole, 0);
    pen_skip(&title, tree_width + 1);
    inspector_draw_preview(browser, preview, title);
    area_take_left(&area, 1);
    details_draw(&browser->preview, browser->current, area_take_left(&area, area.width - 1));
}

static void draw_wide(BrowserState *browser, Area area)
{
    const int tree_width = area.width * TREE_PERCENT / 100;
    if (area.height >= HEIGHT_FOR_PREVIEW)
        draw_beneath(browser, area_take_bottom(&area, area.height * PREVIEW_HEIGHT_PERCENT / 100),
                     tree_width);
    draw_pane(browser, PANE_OLD, take_column(&area, tree_width, GLYPH_TEE_DOWN));
    draw_pane(browser, PANE_NEW, take_column(&area, tree_width, GLYPH_TEE_DOWN));
    draw_pane(browser, PANE_PLAN, area);
}

static void draw_stacked(BrowserState *browser, Area area)
{
    const int tree_width = (area.width - 1) / 2;
    Area trees = area_take_top(&area, area.height / 2);
    draw_pane(browser, PANE_OLD, take_column(&trees, tree_width, GLYPH_TEE_DOWN));
    draw_pane(browser, PANE_NEW, trees);
    draw_pane(browser, PANE_PLAN, area);
    join_from_above(area, tree_width, GLYPH_TEE_UP);
}

static void draw_progress(const BrowserState *browser, Pen *pen)
{
    const Tally tally = plan_tally(browser->plan, ROOT_ENTRY);
    const size_t warnings = browser->warning_search.warnings.count,
                 notes = browser->warning_search.warnings.notes.count;
    Buffer text = {0};
    if (tally.rejected > 0)
        buffer_printf(&text, " %u rejected ", tally.rejected);
    if (tally.stale > 0)
        buffer_printf(&text, " %u stale ", tally.stale);
    if (warnings > 0)
        buffer_printf(&text, " %zu warning%s ", warnings, text_plural(warnings));
    pen_text_right(pen, STYLE_WARNING, buffer_text(&text));
    buffer_truncate(&text, 0);
    if (notes > 0)
        buffer_printf(&text, " %zu note%s ", notes, text_plural(notes));
    pen_text_right(pen, STYLE_PLAIN, buffer_text(&text));
    buffer_truncate(&text, 0);
    if (tally.reviewed > 0)
        buffer_printf(&text, " %u/%u reviewed ", tally.reviewed, tally.counted);
    const uint32_t left = marking_left(tally);
    if (left > 0 && tally.reviewed > 0)
        buffer_printf(&text, "(%u left) ", left);
    else if (left > 0 && (tally.rejected > 0 || browser->session->build.require_review))
        buffer_printf(&text, " %u to review ", left);
    pen_text_right(pen, tally.unreviewed == 0 ? STYLE_GOOD : STYLE_PLAIN, buffer_text(&text));
    buffer_truncate(&text, 0);
    if (browser->finding_search.cosmetic > 0)
        buffer_printf(&text, " %u cosmetic ", browser->finding_search.cosmetic);
    pen_text_right(pen, STYLE_PLAIN, buffer_text(&text));
    buffer_free(&text);
}

static void draw_header(const BrowserState *browser, Pen pen)
{
    const Session *session = browser->session;
    if (browser->autosave.failed)
        pen_text_right(&pen, STYLE_ERROR, " NOT SAVED ");
    else if (session->read_only)
        pen_text_right(&pen, STYLE_BOLD, " read-only ");
    draw_progress(browser, &pen);
    char *versions = string_format(" %s %s %s", session->build.old_version,
                                   canvas_glyph(pen.canvas, GLYPH_TO), session->build.new_version);
    if (pen_room(&pen) >= WIDTH_FOR_VERSIONS) {
        Pen head = pen;
        pen_take_right(&head, pen_room(&pen) * (100 - VERSIONS_PERCENT) / 100);
        pen_text_head(&head, STYLE_BOLD, versions);
        pen.x = head.x + 2;
    }
    free(versions);
    pen_skip(&pen, 1);
    const Tally tally = plan_tally(browser->plan, ROOT_ENTRY);
    entry_draw_totals(&tally, &pen);
}

void panes_draw(BrowserState *browser, Area area)
{
    const bool tiny = area.width < TINY_WIDTH || area.height < TINY_HEIGHT;
    if (area.height >= HEIGHT_FOR_HEADER)
        draw_header(browser, area_pen(area_take_top(&area, 1), 0));
    if (area.height >= HEIGHT_FOR_HEADER)
        since_draw_banner(browser, &area);
    browser->tree_list.led = browser->focus == PANE_PLAN;
    browser->plan_list.led = !browser->tree_list.led;
    browser->shows_preview = false;
    if (tiny)
        draw_pane(browser, browser->focus, area);
    else if (area.width >= WIDE_WIDTH)
        draw_wide(browser, area);
    else
        draw_stacked(browser, area);
}
