#include "ui/views/platforms.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "ui/kit/list.h"
#include "ui/kit/prompt.h"
#include "ui/model/platform_scan.h"
#include "ui/views/steps.h"

enum {
    HEIGHT_FOR_BOTH = 8, /* lower screens show only the focused pane */
    LEAST_NAME_COLUMNS = 10,
    MOST_NAME_COLUMNS = 20,
    ROW_COLUMNS_BEFORE_DUE = 54,
    NUMBERS_COLUMNS = 13,
    SIZE_COLUMNS = 10
};

typedef struct {
    Screen *screen;
    PlatformScan scan;
    char *resources; /* or NULL */
    Notes *done;
    int name_columns;
    List platforms, bundles;
    bool in_bundles; /* which list has the focus */
} PlatformsView;

static const struct {
    const char *mark, *word;
    Ink ink;
} changes[] = {
    [BUNDLE_SAME] = {" ", "same", INK_DEFAULT},
    [BUNDLE_ADDED] = {"+", "new", INK_GREEN},
    [BUNDLE_BUMPED] = {"~", "bump", INK_YELLOW},
    [BUNDLE_REMOVED] = {"-", "gone", INK_RED},
};

static ScannedPlatform *current(const PlatformsView *view)
{
    return &view->scan.platforms.items[view->platforms.cursor];
}

static void draw_counts(const ScannedPlatform *scanned, Pen pen)
{
    const size_t *counts = scanned->counts;
    const size_t present = scanned->preview.bundles.count - counts[BUNDLE_REMOVED];
    pen_printf(&pen, STYLE_PLAIN, "%5zu bundle%-1s", present, text_plural(present));
    if (counts[BUNDLE_ADDED] > 0)
        pen_printf(&pen, STYLE_GOOD, "  %zu new", counts[BUNDLE_ADDED]);
    if (counts[BUNDLE_BUMPED] > 0)
        pen_printf(&pen, STYLE_WARNING, "  %zu to bump", counts[BUNDLE_BUMPED]);
}

static void draw_due(const BundlePreview *preview, Pen *pen)
{
    bool any = false;
    for (BundleStep step = BUNDLES_MD5; step <= BUNDLES_SEAL; step++)
        if (preview->due[step]) {
            pen_printf(pen, STYLE_WARNING, "%s %s", any ? "," : "due:", step_name(step));
            any = true;
        }
    if (!any)
        pen_text(pen, STYLE_GOOD, "sealed");
}

static void draw_platform(void *context, size_t row, Pen pen)
{
    const PlatformsView *view = context;
    const ScannedPlatform *scanned = &view->scan.platforms.items[row];
    const bool at_cursor = row == view->platforms.cursor;
    const Pen whole = pen;
    Pen name = pen_take_left(&pen, 2 + view->name_columns);
    pen_printf(&name, scanned->state == SCAN_ABSENT ? STYLE_DIM : STYLE_BOLD, "%s %s",
               at_cursor ? ">" : " ", scanned->platform.name);
    if (scanned->state == SCAN_KNOWN) {
        draw_counts(scanned, pen_take_left(&pen, ROW_COLUMNS_BEFORE_DUE - view->name_columns));
        draw_due(&scanned->preview, &pen);
    } else if (scanned->state == SCAN_TROUBLE) {
        pen_text(&pen, STYLE_ERROR, "    cannot be read");
    } else {
        pen_text(&pen, STYLE_DIM, scanned->state == SCAN_ABSENT ? "    no folder" : "    reading");
    }
    if (at_cursor && !view->in_bundles)
        pen_restyle(whole, STYLE_CURSOR);
}

static void draw_numbers(const BundleState *bundle, Style style, Pen pen)
{
    if (bundle->change == BUNDLE_BUMPED) {
        pen_printf(&pen, style, "%u ", bundle->number);
        pen_glyph(&pen, style, GLYPH_TO);
        pen_skip(&pen, 1);
    }
    pen_printf(&pen, style, "%u", bundle->next_number);
}

static void draw_bundle(void *context, size_t row, Pen pen)
{
    const PlatformsView *view = context;
    const BundleState *bundle = &current(view)->preview.bundles.items[row];
    const Style style = {.ink = (uint8_t)changes[bundle->change].ink};
    const bool at_cursor = view->in_bundles && row == view->bundles.cursor;
    const Pen whole = pen;
    pen_printf(&pen, style, "%s %s %-5s", at_cursor ? ">" : " ", changes[bundle->change].mark,
               changes[bundle->change].word);
    draw_numbers(bundle, style, pen_take_left(&pen, NUMBERS_COLUMNS));
    Pen size = pen_take_right(&pen, SIZE_COLUMNS);
    pen_text_tail(&pen, STYLE_PLAIN, bundle->name);
    if (bundle->change != BUNDLE_REMOVED)
        pen_printf(&size, STYLE_DIM, "%*s", SIZE_COLUMNS - 1, text_size(bundle->size).text);
    if (at_cursor)
        pen_restyle(whole, STYLE_CURSOR);
}

static void draw_platforms(PlatformsView *view, Area area)
{
    const Area title = area_take_top(&area, area.height > 1);
    list_draw(&view->platforms, view->scan.platforms.count, area, draw_platform, view);
    list_draw_title(&view->platforms, title, "Platforms in", view->scan.request.root);
}

/* A line for what the ledger remembers, if it does, and one for what it had better remember. */
static void draw_settings(const BundlePreview *preview, Area *area)
{
    Buffer text = {0};
    if (preview->unity)
        buffer_printf(&text, "For Unity %s. ", preview->unity);
    if (preview->excluded)
        buffer_printf(&text, "Left out: %s", preview->excluded);
    if (text.size > 0)
        area_take_paragraph(area, 2, STYLE_DIM, buffer_text(&text));
    if (preview->manifests > 0)
        area_take_paragraph(area, 2, STYLE_WARNING,
                            "Players download the editor's .manifest files. x leaves them out.");
    buffer_free(&text);
}

static void draw_bundles(PlatformsView *view, Area area)
{
    const ScannedPlatform *scanned = current(view);
    const Area title = area_take_top(&area, area.height > 1);
    if (area.height >= HEIGHT_FOR_BOTH)
        draw_settings(&scanned->preview, &area);
    list_draw(&view->bundles, scanned->preview.bundles.count, area, draw_bundle, view);
    list_draw_title(&view->bundles, title, "Bundles of", scanned->platform.name);
    if (scanned->state == SCAN_TROUBLE)
        area_take_paragraph(&area, 2, STYLE_ERROR, scanned->trouble);
    else if (scanned->state == SCAN_ABSENT)
        area_take_paragraph(&area, 2, STYLE_PLAIN,
                            "None yet. p packs the resources into a new folder.");
}

static void draw(void *state, Area area)
{
    PlatformsView *view = state;
    if (area.height < HEIGHT_FOR_BOTH) {
        (view->in_bundles ? draw_bundles : draw_platforms)(view, area);
        return;
    }
    const int height = MIN((int)view->scan.platforms.count + 1, area.height / 2);
    draw_platforms(view, area_take_top(&area, height));
    draw_bundles(view, area);
}

static void draw_status(void *state, Pen pen)
{
    const PlatformsView *view = state;
    if (!view->resources) {
        pen_text(&pen, STYLE_PLAIN,
                 " No resources to pack: a starts at md5. f names their folder.");
        return;
    }
    pen_text(&pen, STYLE_PLAIN, " Edits show here once packed. Resources: ");
    pen_text_tail(&pen, STYLE_PLAIN, view->resources);
}

static void run_job(PlatformsView *view, BundleJob job, BundleStep first, BundleStep last)
{
    ScannedPlatform *scanned = current(view);
    job.platform = &scanned->platform;
    job.resources = first == BUNDLES_PACK ? view->resources : NULL;
    platform_scan_pause(&view->scan);
    steps_run(view->screen, &job, first, last, view->done);
    platform_scan_refresh(&view->scan, scanned);
}

static void run(PlatformsView *view, BundleStep first, BundleStep last)
{
    run_job(view, view->scan.request, first, last);
}

static void list_without(void *context, const char *pattern)
{
    PlatformsView *view = context;
    BundleJob job = view->scan.request;
    /* Only its text is needed: md5 parses it, and reports what is wrong with it. */
    Rule rule = {.kind = RULE_EXCLUDE, .text = pattern};
    Rules rules = {0};
    array_push(&rules.list, &rule);
    job.unlisted = &rules;
    if (*pattern)
        run_job(view, job, BUNDLES_MD5, BUNDLES_MD5);
    array_free(&rules.list);
}

static void run_all_for(void *context, const char *unity)
{
    PlatformsView *view = context;
    BundleJob job = view->scan.request;
    job.unity = unity;
    if (*unity)
        run_job(view, job, view->resources ? BUNDLES_PACK : BUNDLES_MD5, BUNDLES_SEAL);
}

static void set_resources(void *context, const char *text)
{
    PlatformsView *view = context;
    free(view->resources);
    view->resources = *text ? string_copy(text) : NULL;
}

static void pack_from(void *context, const char *text)
{
    set_resources(context, text);
    if (*text)
        run(context, BUNDLES_PACK, BUNDLES_PACK);
}

static void move(PlatformsView *view, KeyAction action)
{
    const size_t before = view->platforms.cursor;
    list_act(view->in_bundles ? &view->bundles : &view->platforms, action);
    if (view->platforms.cursor != before)
        view->bundles = (List){0};
}

static void act(void *state, KeyAction action)
{
    PlatformsView *view = state;
    switch (action) {
    case ACTION_PACK:
        if (view->resources)
            run(view, BUNDLES_PACK, BUNDLES_PACK);
        else
            prompt_open(view->screen, "Pack from:", "", pack_from, view);
        break;
    case ACTION_MD5:
        run(view, BUNDLES_MD5, BUNDLES_MD5);
        break;
    case ACTION_NUMBER:
        run(view, BUNDLES_NUMBER, BUNDLES_NUMBER);
        break;
    case ACTION_SEAL:
        run(view, BUNDLES_SEAL, BUNDLES_SEAL);
        break;
    case ACTION_ALL_STEPS:
        run(view, view->resources ? BUNDLES_PACK : BUNDLES_MD5, BUNDLES_SEAL);
        break;
    case ACTION_EDIT_RESOURCES:
        prompt_open(view->screen, "Resources:", view->resources ? view->resources : "",
                    set_resources, view);
        break;
    case ACTION_UNLIST:
        prompt_open(view->screen, "Run md5, from now on without:",
                    current(view)->preview.manifests > 0 ? "*.manifest" : "", list_without, view);
        break;
    case ACTION_EDIT_UNITY:
        prompt_open(view->screen, "Run all, from now on for Unity:", "", run_all_for, view);
        break;
    case ACTION_RESCAN:
        platform_scan_refresh(&view->scan, NULL);
        break;
    case ACTION_NEXT_PANE:
        view->in_bundles = !view->in_bundles;
        break;
    default:
        move(view, action);
    }
}

static void destroy(void *state)
{
    PlatformsView *view = state;
    platform_scan_free(&view->scan);
    free(view->resources);
    free(view);
}

void platforms_open(Screen *screen, const BundleJob *job, Notes *done)
{
    static const ViewType type = {.keymap = KEYMAP_PLATFORMS,
                                  .draw = draw,
                                  .draw_status = draw_status,
                                  .act = act,
                                  .destroy = destroy};
    PlatformsView *view = memory_alloc(sizeof *view);
    *view = (PlatformsView){.screen = screen, .done = done};
    set_resources(view, job->resources ? job->resources : "");
    platform_scan_start(&view->scan, &screen->jobs, job);
    view->platforms.count = view->scan.platforms.count;
    size_t longest = LEAST_NAME_COLUMNS;
    for (size_t i = 0; i < view->scan.folders.count; i++)
        longest = MAX(longest, strlen(view->scan.folders.items[i]));
    view->name_columns = (int)MIN(longest, (size_t)MOST_NAME_COLUMNS);
    screen_push(screen, &type, view);
}
