#include "ui/views/inspector.h"

#include <ctype.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "ui/kit/prompt.h"
#include "ui/model/walk.h"
#include "ui/views/details.h"
#include "ui/views/diff_tool.h"
#include "ui/views/entry.h"
#include "ui/views/file_steps.h"
#include "ui/views/glance.h"
#include "ui/views/hex_view.h"
#include "ui/views/hunk_keys.h"
#include "ui/views/picture_view.h"
#include "ui/views/rule_keys.h"
#include "ui/views/since_keys.h"
#include "ui/views/text_view.h"

typedef enum {
    SHOWN_NOTHING,
    SHOWN_TEXT,
    SHOWN_HEX,
    SHOWN_PICTURE /* beneath its lines, if it has any */
} Shown;

enum {
    LINES_ABOVE_PICTURE_PERCENT = 35,
    LEAST_SUMMARY_COLUMNS = 20,
    HEIGHT_FOR_SUMMARY_ROW = 12
};

typedef struct {
    BrowserState *browser;
    /* The user's choices, which hold from file to file. */
    bool wants_hex, wants_details;
    Panel panel; /* PANEL_COUNT is none, for a view that also has lines */
    char *query;

    Shown shown; /* as last drawn */
    bool shows_lines;
    TextView *text;
    uint64_t *text_serial; /* the preview's, for which `text` was set up */
    HexView hex;
    HunkState *hunks; /* NULL in the preview, where none can be chosen */
} Inspector;

static Inspector inspector_make(BrowserState *browser, LineViewing *viewing)
{
    return (Inspector){.browser = browser,
                       .panel = PANEL_ALL,
                       .text = &viewing->view,
                       .text_serial = &viewing->serial};
}

/* Why there is no content to show: NULL if there is, and "" while it is being compared. */
static const char *obstacle(BrowserState *browser)
{
    const Entry *entry = plan_entry(browser->plan, browser->current);
    Preview *preview = &browser->preview;
    if (entry->kind == NODE_FOLDER)
        return "A folder.";
    if (entry->child_count > 0)
        return "A package.";
    if (!preview_get(preview, browser->current))
        return "";
    if (preview->failure)
        return preview->failure;
    if (preview->hex.size > 0)
        return NULL;
    return preview->explanation.remark ? preview->explanation.remark : "An empty file.";
}

static Shown choose(const Inspector *inspector)
{
    const Explanation *explanation = &inspector->browser->preview.explanation;
    if (inspector->wants_hex || explanation_needs_bytes(explanation))
        return SHOWN_HEX;
    const bool hides_picture = inspector->panel == PANEL_COUNT && explanation->lines;
    return explanation_has_picture(explanation) && !hides_picture ? SHOWN_PICTURE : SHOWN_TEXT;
}

static TextView *ready_text(const Inspector *inspector)
{
    const Preview *preview = &inspector->browser->preview;
    if (*inspector->text_serial != preview->serial)
        text_view_show(inspector->text, &preview->explanation);
    *inspector->text_serial = preview->serial;
    inspector->text->query = inspector->query;
    if (inspector->hunks) {
        hunk_state_attach(inspector->hunks, preview);
        hunk_keys_mark(inspector->browser, inspector->hunks, inspector->text);
    }
    return inspector->text;
}

static void draw_picture(Inspector *inspector, Area area, Buffer *summary)
{
    const Explanation *explanation = &inspector->browser->preview.explanation;
    inspector->shows_lines = explanation->lines && explanation->lines->hunks.count > 0;
    if (inspector->shows_lines) {
        const size_t most = (size_t)(area.height * LINES_ABOVE_PICTURE_PERCENT / 100);
        const size_t wanted = text_view_measure(ready_text(inspector), area);
        text_view_draw(inspector->text, area_take_top(&area, (int)MIN(wanted, most)));
    }
    picture_view_draw(&explanation->view.picture, MIN(inspector->panel, PANEL_ALL), area);
    if (explanation->viewer->summarise)
        buffer_append_text(summary, explanation->summary);
    else
        picture_view_summarise(&explanation->view.picture, summary);
}

static void draw_lines(Inspector *inspector, Area area, Buffer *summary)
{
    const Explanation *explanation = &inspector->browser->preview.explanation;
    const size_t hunks = explanation->lines->hunks.count;
    inspector->shows_lines = true;
    text_view_draw(ready_text(inspector), area);
    if (!explanation->change.missing)
        buffer_append_text(summary, explanation->summary);
    if (hunks > 1 && !explanation->viewer && text_ends_with(explanation->summary, "lines"))
        buffer_printf(summary, " in %zu places", hunks);
}

/* Draws the content and sums it up. If there is none, it says why and leaves the rest of `area`. */
static void draw_body(Inspector *inspector, Area *area, Buffer *summary)
{
    Preview *preview = &inspector->browser->preview;
    const char *remark = obstacle(inspector->browser);
    inspector->shown = remark ? SHOWN_NOTHING : choose(inspector);
    inspector->shows_lines = false;
    if (remark || preview->explanation.remark)
        area_take_paragraph(area, 1, remark ? STYLE_PLAIN : STYLE_WARNING,
                            remark ? remark : preview->explanation.remark);
    if (inspector->shown == SHOWN_TEXT) {
        draw_lines(inspector, *area, summary);
    } else if (inspector->shown == SHOWN_HEX) {
        hex_view_draw(&inspector->hex, &preview->hex, *area);
        hex_view_summarise(&preview->hex, summary);
    } else if (inspector->shown == SHOWN_PICTURE) {
        draw_picture(inspector, *area, summary);
    } else if (!*remark) {
        buffer_append_text(summary, "comparing");
    }
}

/* A long summary is cut, to leave `kept` columns. */
static void draw_summary(Pen *pen, Buffer *summary, int kept)
{
    if (summary->size > 0) {
        const int width = canvas_measure(pen->canvas, buffer_text(summary)) + 2;
        Pen end = pen_take_right(pen, MIN(width, pen_room(pen) - kept));
        pen_clear(end);
        pen_skip(&end, 1);
        pen_take_right(&end, 1);
        pen_text_head(&end, STYLE_PLAIN, buffer_text(summary));
    }
    buffer_free(summary);
}

void inspector_draw_preview(BrowserState *browser, Area area, Pen title)
{
    Inspector inspector = inspector_make(browser, &browser->previewed);
    Buffer summary = {0};
    draw_body(&inspector, &area, &summary);
    if (inspector.shown == SHOWN_NOTHING)
        buffer_free(&summary);
    draw_summary(&title, &summary, 0);
}

static void draw_titles(const Inspector *inspector, Area area)
{
    const BrowserState *browser = inspector->browser;
    const BuildOptions *build = &browser->session->build;
    const bool is_since = preview_shows_candidate(&browser->preview, browser->current);
    const char *old_title = is_since ? "Candidate" : "Old";
    const char *old_version = is_since ? since_label(browser->preview.since) : build->old_version;
    area_fill(area, STYLE_DIM, GLYPH_ACROSS);
    if (inspector->shown != SHOWN_TEXT && inspector->shown != SHOWN_HEX)
        return;
    Pen left = area_pen(area, 0);
    const bool is_text = inspector->shown == SHOWN_TEXT;
    pen_skip(&left, 1);
    if (is_text && inspector->text->layout.shape.unified) {
        list_draw_position(&inspector->text->list, &left);
        pen_printf(&left, STYLE_BOLD, " - %s %s  + New %s ", old_title, old_version,
                   build->new_version);
        return;
    }
    Pen right = pen_take_right(&left, (area.width + 1) / 2);
    pen_printf(&left, STYLE_BOLD, " %s %s ", old_title, old_version);
    pen_glyph(&right, STYLE_DIM, is_text ? GLYPH_TEE_DOWN : GLYPH_ACROSS);
    pen_skip(&right, 1);
    if (is_text)
        list_draw_position(&inspector->text->list, &right);
    pen_printf(&right, STYLE_BOLD, " New %s ", build->new_version);
}

/* Whether the summary needs a row of its own, as it has only `room` beside the path. */
static bool summary_overflows(const Inspector *inspector, Area area, int room)
{
    BrowserState *browser = inspector->browser;
    return area.height >= HEIGHT_FOR_SUMMARY_ROW && !inspector->wants_details &&
           !obstacle(browser) &&
           canvas_measure(area.canvas, browser->preview.explanation.summary) + 2 > room;
}

static void draw(void *state, Area area)
{
    Inspector *inspector = state;
    BrowserState *browser = inspector->browser;
    Pen heading = area_pen(area_take_top(&area, 1), 0);
    char *path = entry_title(browser->plan, browser->current,
                             rows_label(&browser->rows, browser->current), area.canvas);
    pen_skip(&heading, 1);
    if (!browser->session->is_glance &&
        !filter_cache_is_undone(&browser->rows.filter_cache, browser->current))
        pen_printf(&heading, STYLE_PLAIN, "%s ", entry_box(browser->plan, browser->current));
    const int path_width = canvas_measure(area.canvas, path);
    const bool has_row = summary_overflows(inspector, area, pen_room(&heading) - path_width);
    Pen row = area_pen(area_take_top(&area, has_row), 0);
    const Area titles = area_take_top(&area, 1);
    Buffer summary = {0};
    inspector->shown = SHOWN_NOTHING;
    if (!inspector->wants_details)
        draw_body(inspector, &area, &summary);
    if (inspector->shown == SHOWN_NOTHING && summary.size == 0) {
        area_take_left(&area, 1);
        details_draw(&browser->preview, browser->current, area);
    }
    draw_titles(inspector, titles);
    if (has_row)
        draw_summary(&row, &summary, 0);
    else
        draw_summary(&heading, &summary,
                     MIN(path_width,
                         MAX(pen_room(&heading) - LEAST_SUMMARY_COLUMNS, pen_room(&heading) / 2)));
    pen_text_tail(&heading, STYLE_BOLD, path);
    free(path);
}

static void draw_status(void *state, Pen pen)
{
    const BrowserState *browser = ((Inspector *)state)->browser;
    pen_skip(&pen, 1);
    if (browser->session->is_glance)
        pen_text(&pen, STYLE_DIM,
                 "These are not the versions under review: nothing is decided here.");
    else
        details_draw_verdict(browser->plan, browser_subject(browser, browser->current), pen);
}

static bool is_reviewing(const void *state)
{
    return ((const Inspector *)state)->browser->is_reviewing;
}

static void step(BrowserState *browser, bool forwards)
{
    const EntryId entry = file_steps_next(browser, forwards);
    if (entry == NO_ENTRY)
        screen_say(browser->screen, STYLE_PLAIN, "The plan has no file %s this.",
                   forwards ? "after" : "before");
    else
        browser_select(browser, entry);
}

static void find_again(Inspector *inspector, bool forwards)
{
    Screen *screen = inspector->browser->screen;
    if (!inspector->shows_lines && inspector->shown != SHOWN_HEX)
        screen_say(screen, STYLE_PLAIN, "Only text and bytes can be searched.");
    else if (!inspector->query)
        screen_say(screen, STYLE_PLAIN, "Press / and type what to find.");
    else if (inspector->shown == SHOWN_HEX)
        hex_view_find(&inspector->hex, &inspector->browser->preview.hex, inspector->query,
                      forwards);
    else if (!text_view_find(ready_text(inspector), forwards))
        screen_say(screen, STYLE_WARNING, "No line holds %s", inspector->query);
}

static void find(void *context, const char *text)
{
    Inspector *inspector = context;
    if (*text) {
        free(inspector->query);
        inspector->query = string_copy(text);
    }
    find_again(inspector, true);
}

static void go_to(void *context, const char *text)
{
    Inspector *inspector = context;
    text += strspn(text, " ");
    char *end = NULL;
    const uint64_t line = strtoull(text, &end, 10);
    if (!isdigit((uint8_t)*text) || end[strspn(end, " ")] != '\0')
        screen_say(inspector->browser->screen, STYLE_WARNING, "A line is a number, such as 120.");
    else if (inspector->shows_lines)
        text_view_go_to(inspector->text, line);
}

static void go_to_offset(void *context, const char *text)
{
    BrowserState *browser = ((Inspector *)context)->browser;
    text += strspn(text, " ");
    char *end = NULL;
    const uint64_t offset = strtoull(text, &end, text_starts_with(text, "0x") ? 16 : 10);
    if (!isdigit((uint8_t)*text) || end[strspn(end, " ")] != '\0')
        screen_say(browser->screen, STYLE_WARNING,
                   "An offset is a number, such as 4096 or 0x1000.");
    else if (((Inspector *)context)->shown == SHOWN_HEX)
        hex_view_go_to(&browser->preview.hex, offset);
}

/* After all the panels together come the lines alone, if there are any. */
static void next_panel(Inspector *inspector)
{
    const bool has_lines = inspector->browser->preview.explanation.lines != NULL;
    inspector->panel = (MIN(inspector->panel, PANEL_ALL) + 1) % (PANEL_COUNT + has_lines);
}

static void act_on_content(Inspector *inspector, KeyAction action)
{
    if (inspector->shown == SHOWN_HEX)
        hex_view_act(&inspector->hex, &inspector->browser->preview.hex, action);
    else if (inspector->shown == SHOWN_PICTURE && action == ACTION_LAYOUT)
        next_panel(inspector);
    else if (action == ACTION_LAYOUT && inspector->panel == PANEL_COUNT)
        inspector->panel = PANEL_OLD;
    else if (inspector->shows_lines && !text_view_act(inspector->text, action))
        screen_say(inspector->browser->screen, STYLE_PLAIN, "No change %s this.",
                   action == ACTION_NEXT_CHANGE ? "after" : "before");
}

static void act_on_hunks(Inspector *inspector, KeyAction action)
{
    BrowserState *browser = inspector->browser;
    const bool shows_lines = inspector->shown != SHOWN_NOTHING && inspector->shows_lines &&
                             !obstacle(browser) && browser->preview.explanation.lines;
    hunk_keys_act(browser, inspector->hunks, shows_lines ? ready_text(inspector) : NULL, action);
    if (browser->current == ROOT_ENTRY)
        screen_pop(browser->screen);
}

static void act(void *state, KeyAction action)
{
    Inspector *inspector = state;
    BrowserState *browser = inspector->browser;
    switch (action) {
    case ACTION_NEXT_FILE:
    case ACTION_PREVIOUS_FILE:
        step(browser, action == ACTION_NEXT_FILE);
        break;
    case ACTION_REVIEW:
        rule_keys_review_file(browser);
        if (browser->current == ROOT_ENTRY)
            screen_pop(browser->screen);
        break;
    case ACTION_HUNK:
    case ACTION_BY_LINE:
        act_on_hunks(inspector, action);
        break;
    case ACTION_HEX:
        inspector->wants_hex = !inspector->wants_hex || inspector->wants_details;
        inspector->wants_details = false;
        break;
    case ACTION_DETAILS:
        inspector->wants_details = !inspector->wants_details;
        break;
    case ACTION_DIFF_TOOL:
        diff_tool_run(browser);
        break;
    case ACTION_FIND:
        prompt_open(browser->screen,
                    inspector->shown == SHOWN_HEX ? "Find hex digits or text:" : "Find in text:",
                    "", find, inspector);
        break;
    case ACTION_GO_TO:
        if (inspector->shown == SHOWN_HEX)
            prompt_open(browser->screen, "Go to offset:", "", go_to_offset, inspector);
        else
            prompt_open(browser->screen, "Go to line:", "", go_to, inspector);
        break;
    case ACTION_FIND_NEXT:
    case ACTION_FIND_PREVIOUS:
        find_again(inspector, action == ACTION_FIND_NEXT);
        break;
    default:
        if (!rule_keys_act(browser, action) && !since_keys_act(browser, action))
            act_on_content(inspector, action);
        else if (browser->current == ROOT_ENTRY) /* the filter's last file was decided away */
            screen_pop(browser->screen);
    }
}

/* Nothing goes on reading a huge file for a view that has closed. */
static void destroy(void *state)
{
    Inspector *inspector = state;
    preview_rest(&inspector->browser->preview);
    if (inspector->browser->session->is_glance)
        glance_close(inspector->browser);
    hunk_state_free(inspector->hunks);
    free(inspector->hunks);
    free(inspector->query);
    free(inspector);
}

void inspector_open(BrowserState *browser)
{
    static const ViewType type = {.keymap = KEYMAP_INSPECT,
                                  .draw = draw,
                                  .draw_status = draw_status,
                                  .is_reviewing = is_reviewing,
                                  .act = act,
                                  .destroy = destroy};
    static const ViewType shown = {.keymap = KEYMAP_INSPECT_SHOWN,
                                   .draw = draw,
                                   .draw_status = draw_status,
                                   .is_reviewing = is_reviewing,
                                   .act = act,
                                   .destroy = destroy};
    static const ViewType glance = {.keymap = KEYMAP_GLANCE,
                                    .draw = draw,
                                    .draw_status = draw_status,
                                    .act = act,
                                    .destroy = destroy};
    Inspector *inspector = memory_alloc(sizeof *inspector);
    *inspector = inspector_make(browser, &browser->inspected);
    inspector->hunks = memory_zeroed(1, sizeof(HunkState));
    browser->inspected.serial = 0;
    browser->inspected.view.other_layout = false;
    browser->anchor = NO_ENTRY; /* its keys decide on the one file that shows */
    screen_push(browser->screen,
                browser->session->is_glance   ? &glance
                : browser->session->read_only ? &shown
                                              : &type,
                inspector);
}
