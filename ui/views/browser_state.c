#include "ui/views/browser_state.h"

#include "core/base/arithmetic.h"
#include "ui/kit/wait.h"
#include "ui/model/joins.h"
#include "ui/model/marking.h"
#include "ui/model/walk.h"

/* A reviewed mark renews a stale decision only once it has its fingerprint. */
static void fingerprinted(void *context, const Error *error)
{
    BrowserState *browser = context;
    if (error)
        screen_report(browser->screen, error);
    if (plan_tally(browser->plan, ROOT_ENTRY).stale == 0) {
        autosave_start(&browser->autosave);
        return;
    }
    Error failure;
    if (!session_decide(browser->session, &failure))
        screen_report(browser->screen, &failure);
    browser_follow_rules(browser);
}

static void warned(void *context, const Error *error)
{
    BrowserState *browser = context;
    if (error)
        screen_report(browser->screen, error);
    rows_follow_warnings(&browser->rows, &browser->warning_search.warnings);
    if (browser->rows.filter_cache.filter.typed)
        browser_settle(browser);
}

static void found(void *context, const Finding *findings, size_t count, bool are_last)
{
    BrowserState *browser = context;
    rows_follow_findings(&browser->rows, findings, count, are_last);
    if (are_last && browser->rows.filter_cache.filter.typed)
        browser_settle(browser);
}

static void paired(void *context)
{
    BrowserState *browser = context;
    rows_follow_pairs(&browser->rows);
    filter_cache_take_warnings(&browser->rows.filter_cache, &browser->warning_search.warnings);
    if (plan_counterpart(browser->plan, browser->current).entry != NO_ENTRY) {
        preview_forget(&browser->preview);
        hashes_free(&browser->preview.hashes);
        if (browser->focus == PANE_PLAN || join_lends_name(browser->plan, browser->current))
            browser->current = walk_line_of(browser->plan, browser->current);
    }
    browser_settle(browser);
}

static void start_explaining(BrowserState *browser)
{
    Error error;
    if (!explainer_open(&browser->explainer, browser->plan, &error))
        screen_report(browser->screen, &error);
    preview_init(&browser->preview, &browser->explainer, &browser->screen->jobs);
    finding_search_resume(&browser->finding_search);
}

static void stop_explaining(BrowserState *browser)
{
    pair_finder_free(&browser->pair_finder);
    preview_free(&browser->preview);
    finding_search_free(&browser->finding_search);
    explainer_close(&browser->explainer);
}

void browser_open(BrowserState *browser, Screen *screen, Session *session)
{
    Jobs *jobs = &screen->jobs;
    *browser = (BrowserState){
        .screen = screen,
        .session = session,
        .plan = session->plan,
        .autosave = {.session = session, .screen = screen},
        .fingerprints = {.session = session,
                         .jobs = jobs,
                         .fingerprinted = fingerprinted,
                         .context = browser},
        .warning_search = {.plan = session->plan,
                           .jobs = jobs,
                           .found = warned,
                           .context = browser},
        .finding_search = {.explainer = &browser->explainer,
                           .jobs = jobs,
                           .take = found,
                           .context = browser},
        .pair_finder = {.jobs = jobs, .found = paired, .context = browser},
        .anchor = NO_ENTRY,
        .warning_cursor = NO_ENTRY,
        .focus = PANE_PLAN,
        .is_reviewing = marking_is_under_way(session),
    };
    if (!session->is_glance)
        pair_finder_start(&browser->pair_finder, browser->plan);
    start_explaining(browser);
    autosave_start(&browser->autosave);
    if (!session->is_glance)
        warning_search_restart(&browser->warning_search);
    rows_build(&browser->rows, browser->plan);
    if (session->since) {
        browser_narrow(browser, true);
        return;
    }
    if (browser->rows.lines.count > 0) {
        browser_select(browser, browser->rows.lines.items[0]);
        return;
    }
    rows_show_unchanged(&browser->rows, true);
    browser_select(browser,
                   browser->rows.tree.count > 0 ? browser->rows.tree.items[0] : ROOT_ENTRY);
}

static void finish_fingerprints(BrowserState *browser, Notes *notes)
{
    Error error;
    jobs_interrupt(&browser->screen->jobs);
    if (!fingerprints_stop(&browser->fingerprints) ||
        wait_in_line(browser->screen, "Hashing what was decided", fingerprints_finish,
                     &browser->fingerprints, &error))
        return;
    if (error.kind != ERROR_CANCELLED)
        notes_add(notes, "%s", error.message);
    notes_add(notes, "some decisions have no hash of their file, and will never show as stale");
}

void browser_close(BrowserState *browser, Notes *notes)
{
    if (!browser->session->is_glance) {
        finish_fingerprints(browser, notes);
        autosave_finish(&browser->autosave, notes);
    }
    warning_search_free(&browser->warning_search);
    fingerprints_free(&browser->fingerprints);
    stop_explaining(browser);
    rows_free(&browser->rows);
    text_view_free(&browser->previewed.view);
    text_view_free(&browser->inspected.view);
    free(browser->query);
}

void browser_select(BrowserState *browser, EntryId entry)
{
    Rows *rows = &browser->rows;
    rows_reveal(rows, entry);
    browser->current = entry;
    browser->tree_list.cursor = rows_seek(rows, &rows->tree, entry);
    browser->plan_list.cursor = rows_row_of(rows, walk_line_of(browser->plan, entry));
    if (browser->focus == PANE_PLAN && entry != ROOT_ENTRY &&
        !rows_contain(rows, &rows->lines, entry))
        browser->focus = plan_node(browser->plan, entry, SIDE_NEW) ? PANE_NEW : PANE_OLD;
}

void browser_focus(BrowserState *browser, Pane pane)
{
    const EntryList *lines = &browser->rows.lines;
    if (pane == PANE_PLAN && lines->count == 0) {
        screen_say(browser->screen, STYLE_PLAIN, "%s",
                   browser->rows.filter_cache.filter.typed ? "No line matches the filter."
                                                           : "The plan is empty.");
        return;
    }
    browser->focus = pane;
    if (pane == PANE_PLAN)
        browser_select(browser, rows_line_at(&browser->rows,
                                             MIN(browser->plan_list.cursor, lines->count - 1)));
}

bool browser_grow_plan(BrowserState *browser, const char *title, JobRun *run, void *context)
{
    Error error;
    jobs_interrupt(&browser->screen->jobs);
    const bool ok = wait_in_line(browser->screen, title, run, context, &error);
    rows_follow_growth(&browser->rows);
    preview_forget(&browser->preview);
    finding_search_resume(&browser->finding_search);
    if (!ok)
        screen_report(browser->screen, &error);
    return ok;
}

static bool open_current(void *context, Work *work, Error *error)
{
    BrowserState *browser = context;
    return plan_open_package(browser->plan, browser->current, work, error);
}

typedef struct {
    Plan *plan;
    EntryList adds;
} PairOpening;

static bool run_pair_opening(void *context, Work *work, Error *error)
{
    PairOpening *opening = context;
    return pairs_open(opening->plan, &opening->adds, work, error);
}

/* Frees the list. */
static void open_pairs(BrowserState *browser, EntryList adds)
{
    if (adds.count > 0) {
        browser_grow_plan(browser, "Looking inside", run_pair_opening,
                          &(PairOpening){browser->plan, adds});
        rows_follow_pairs(&browser->rows);
    }
    array_free(&adds);
}

void browser_open_pair(BrowserState *browser, EntryId end)
{
    EntryList adds = {0};
    if (pair_is_unopened(browser->plan, end))
        array_push(&adds, change_end(browser->plan, end, SIDE_NEW));
    open_pairs(browser, adds);
}

EntryId browser_subject(const BrowserState *browser, EntryId entry)
{
    const EntryId pair = join_around(browser->plan, entry);
    return pair != NO_ENTRY && browser->focus == PANE_PLAN ? pair : entry;
}

bool browser_open_current(BrowserState *browser)
{
    browser_open_pair(browser, browser->current);
    if (walk_is_unopened(browser->plan, browser->current))
        browser_grow_plan(browser, "Looking inside", open_current, browser);
    return plan_entry(browser->plan, browser->current)->child_count > 0;
}

void browser_settle(BrowserState *browser)
{
    const Rows *rows = &browser->rows;
    const bool in_plan = browser->focus == PANE_PLAN && rows->lines.count > 0;
    EntryId entry = browser->current;
    if (entry != ROOT_ENTRY && filter_cache_passes(&rows->filter_cache, entry))
        entry = in_plan ? walk_line_of(browser->plan, entry) : entry;
    else if (in_plan)
        entry = rows_line_at(rows, MIN(browser->plan_list.cursor, rows->lines.count - 1));
    else if (rows->tree.count > 0)
        entry = rows->tree.items[MIN(rows_seek(rows, &rows->tree, entry), rows->tree.count - 1)];
    else
        entry = ROOT_ENTRY;
    browser_select(browser, entry);
}

EntryId browser_entry_at(const BrowserState *browser, size_t row)
{
    const Rows *rows = &browser->rows;
    if (browser->focus == PANE_PLAN)
        return row < rows->lines.count ? rows_line_at(rows, row) : NO_ENTRY;
    return row < rows->tree.count ? rows->tree.items[row] : NO_ENTRY;
}

RowSpan browser_range(const BrowserState *browser)
{
    const Rows *rows = &browser->rows;
    const bool in_plan = browser->focus == PANE_PLAN;
    if (browser->anchor == NO_ENTRY)
        return (RowSpan){0};
    const size_t from = in_plan ? rows_row_of(rows, browser->anchor)
                                : rows_seek(rows, &rows->tree, browser->anchor);
    const size_t to = in_plan ? browser->plan_list.cursor : browser->tree_list.cursor;
    const size_t count = in_plan ? rows->lines.count : rows->tree.count;
    return (RowSpan){MIN(MIN(from, to), count), MIN(MAX(from, to) + 1, count)};
}

void browser_follow_rules(BrowserState *browser)
{
    rows_follow_decision(&browser->rows, &browser->session->revised);
    browser->session->revised.count = 0;
    browser->is_reviewing = marking_is_under_way(browser->session);
    browser_settle(browser);
    autosave_start(&browser->autosave);
    warning_search_restart(&browser->warning_search);
}

/* Where the entry is gone, the cursor goes to the next row that is still there. */
static EntryId carry_cursor(const BrowserState *browser, const EntryId *map)
{
    EntryId entry = browser->current;
    size_t row =
        browser->focus == PANE_PLAN ? browser->plan_list.cursor : browser->tree_list.cursor;
    while (entry != NO_ENTRY && map[entry] == NO_ENTRY)
        entry = browser_entry_at(browser, ++row);
    return entry == NO_ENTRY ? ROOT_ENTRY : map[entry];
}

/* The adds of the pairs in `plan` that were open before. */
static EntryList carry_open_pairs(const Plan *before, const Plan *plan, const EntryId *map)
{
    EntryList adds = {0};
    for (EntryId entry = ROOT_ENTRY; entry < before->counterparts.count; entry++)
        if (plan_counterpart(before, entry).is_open && map[entry] != NO_ENTRY &&
            plan_entry(plan, map[entry])->change == CHANGE_ADD &&
            pair_is_unopened(plan, map[entry]))
            array_push(&adds, map[entry]);
    return adds;
}

void browser_adopt(BrowserState *browser, Plan *plan)
{
    const bool was_narrowed = browser->preview.since != NULL;
    EntryId *map = walk_map(browser->plan, plan);
    browser->current = carry_cursor(browser, map);
    browser->anchor = browser->warning_cursor = browser->match.entry = NO_ENTRY;
    browser->searched_packages = false;
    warning_search_free(&browser->warning_search);
    stop_explaining(browser);
    pair_finder_start(&browser->pair_finder, plan);
    const EntryList were_open = carry_open_pairs(browser->plan, plan, map);
    rows_carry_over(&browser->rows, plan, map);
    session_adopt(browser->session, plan, map);
    free(map);
    browser->warning_search.plan = browser->plan = plan;
    start_explaining(browser);
    open_pairs(browser, were_open);
    if (was_narrowed)
        browser_narrow(browser, true);
    browser_follow_rules(browser);
}

void browser_narrow(BrowserState *browser, bool narrowed)
{
    preview_forget(&browser->preview);
    browser->preview.since = narrowed ? browser->session->since : NULL;
    rows_narrow(&browser->rows, browser->preview.since);
    browser->anchor = NO_ENTRY;
    browser_settle(browser);
}

static bool open_packages(void *context, Work *work, Error *error)
{
    BrowserState *browser = context;
    return find_open_packages(browser->plan, work, error);
}

/* Unchanged packages cost a read of every file, so they wait until the rest has no more matches. */
void browser_find(BrowserState *browser, bool forwards)
{
    if (!browser->query) {
        screen_say(browser->screen, STYLE_PLAIN, "Press / and type what to find.");
        return;
    }
    const FindPlace from =
        browser->match.entry == browser->current ? browser->match : find_start(browser->current);
    Found next = find_entry(browser->plan, browser->query, from, forwards);
    if (next.wrapped && !browser->searched_packages) {
        browser->searched_packages =
            browser_grow_plan(browser, "Searching packages", open_packages, browser);
        next = find_entry(browser->plan, browser->query, from, forwards);
    }
    browser->match = next.place;
    if (next.place.entry != NO_ENTRY)
        browser_select(browser, next.place.entry);
    else if (browser->searched_packages)
        screen_say(browser->screen, STYLE_WARNING, "No name matches %s", browser->query);
}
