#include "ui/views/rule_keys.h"

#include <string.h>

#include "ui/kit/prompt.h"
#include "ui/kit/wait.h"
#include "ui/model/joins.h"
#include "ui/model/marking.h"
#include "ui/model/mend.h"

/* A row that is unfolded stands for its own rows, so it counts only with all of them. */
static EntryList collect_rows(const BrowserState *browser)
{
    EntryList targets = {0};
    const RowSpan span = browser_range(browser);
    if (span.end - span.first <= 1) {
        if (browser->current != ROOT_ENTRY)
            filter_cache_add_targets(&browser->rows.filter_cache, browser->current, &targets);
        return targets;
    }
    const EntryId after = browser_entry_at(browser, span.end);
    EntryId taken = NO_ENTRY;
    for (size_t row = span.first; row < span.end; row++) {
        const EntryId entry = browser_entry_at(browser, row);
        if ((taken != NO_ENTRY && walk_line_is_within(browser->plan, entry, taken)) ||
            (after != NO_ENTRY && walk_line_is_within(browser->plan, after, entry)))
            continue;
        taken = entry;
        filter_cache_add_targets(&browser->rows.filter_cache, entry, &targets);
    }
    return targets;
}

/* An object stands for its bundle. Those of one bundle are neighbours. */
static EntryList collect_targets(const BrowserState *browser)
{
    EntryList targets = collect_rows(browser);
    size_t kept = 0;
    for (size_t i = 0; i < targets.count; i++) {
        const EntryId row = browser_subject(browser, targets.items[i]);
        const EntryId target = plan_entry(browser->plan, row)->compared.look_only
                                   ? row
                                   : plan_decided_entry(browser->plan, row);
        if (kept == 0 || targets.items[kept - 1] != target)
            targets.items[kept++] = target;
    }
    targets.count = kept;
    return targets;
}

/* Gives what `finish` needs. */
static size_t begin(BrowserState *browser)
{
    jobs_interrupt(&browser->screen->jobs);
    return browser->session->rules.made.count;
}

static void finish(BrowserState *browser, size_t made_before)
{
    browser->anchor = NO_ENTRY;
    fingerprints_add_new_rules(&browser->fingerprints, made_before);
    browser_follow_rules(browser);
}

static const char *why_not(const BrowserState *browser, WishOf *wish_of)
{
    if (browser->current == ROOT_ENTRY)
        return "There is nothing here to decide.";
    if (plan_entry(browser->plan, browser->current)->compared.look_only)
        return "This goes with its deleted package. Decide on the package.";
    if (wish_of == decide_keep_wish)
        return "A member cannot belong to the player. Press p on its package.";
    if (wish_of == decide_reject_wish)
        return "The plan has no line here to reject.";
    if (wish_of == decide_review_wish &&
        decide_reject_wish(browser->plan, browser->current) == WISH_UNREJECT)
        return "This is rejected. X takes that back.";
    if (wish_of == decide_review_wish)
        return "The plan has no line here to mark as reviewed.";
    return "Nothing has changed here. f forces it into the patch.";
}

static Wish decide(BrowserState *browser, WishOf *wish_of)
{
    EntryList targets = collect_targets(browser);
    const Wish wish = decide_common_wish(browser->plan, &targets, wish_of);
    if (wish == WISH_NONE) {
        screen_say(browser->screen, STYLE_WARNING, "%s", why_not(browser, wish_of));
    } else {
        Error error;
        const size_t made_before = begin(browser);
        session_begin_step(browser->session, browser->current);
        if (!decide_entries(browser->session, &targets, wish, &error))
            screen_report(browser->screen, &error);
        else if (wish == WISH_UNREVIEW &&
                 decide_review_wish(browser->plan, targets.items[0]) == wish)
            screen_say(browser->screen, STYLE_WARNING,
                       "A wider rule in the review file keeps this marked as reviewed.");
        else if (wish == WISH_UNREJECT &&
                 decide_reject_wish(browser->plan, targets.items[0]) == wish)
            screen_say(browser->screen, STYLE_WARNING,
                       "A wider rule in the review file keeps this rejected.");
        else if (wish == WISH_REJECT && !browser->session->read_only &&
                 join_tally(browser->plan, targets.items[0]).rejected > 0)
            screen_say(browser->screen, STYLE_PLAIN,
                       "Rejected: no patch while it ships. # says why; Space holds it back.");
        finish(browser, made_before);
    }
    array_free(&targets);
    return wish;
}

/* From the cursor on, in the order that the plan pane has when it is sorted by cost. */
static EntryId next_by_cost(const BrowserState *browser)
{
    const Rows *rows = &browser->rows;
    for (size_t i = 0; i < rows->lines.count; i++) {
        const EntryId row = rows_line_at(rows, (browser->plan_list.cursor + i) % rows->lines.count);
        if (marking_left(join_tally(browser->plan, row)) > 0)
            return row;
    }
    return NO_ENTRY;
}

/* The plan pane keeps the focus: a line that is folded away gives the row that stands for it. */
static EntryId row_for(const BrowserState *browser, EntryId line)
{
    for (EntryId at = line; browser->focus == PANE_PLAN && at != NO_ENTRY;
         at = walk_parent(browser->plan, at)) {
        const EntryId row = walk_line_of(browser->plan, at);
        if (rows_contain(&browser->rows, &browser->rows.lines, row))
            return row;
    }
    return line;
}

static void review(BrowserState *browser, bool goes_to_file)
{
    const EntryId reviewed = browser->current;
    if (decide(browser, decide_review_wish) != WISH_REVIEW)
        return;
    const bool by_cost = !goes_to_file && browser->focus == PANE_PLAN && browser->rows.by_cost;
    const EntryId next =
        by_cost ? next_by_cost(browser) : marking_next(&browser->rows.filter_cache, reviewed);
    if (next != NO_ENTRY)
        browser_select(browser,
                       goes_to_file ? walk_line_of(browser->plan, next) : row_for(browser, next));
    else if (marking_left(plan_tally(browser->plan, ROOT_ENTRY)) == 0)
        screen_say(browser->screen, STYLE_PLAIN, "Nothing is left to review.");
}

void rule_keys_review_file(BrowserState *browser)
{
    review(browser, true);
}

static void say_shipped(const BrowserState *browser, EntryId first, size_t count)
{
    if (count == 0) {
        screen_say(browser->screen, STYLE_PLAIN,
                   "Nothing is missing here. ! goes to the next warning.");
        return;
    }
    char *path = plan_path_text(browser->plan, first);
    if (count == 1)
        screen_say(browser->screen, STYLE_PLAIN, "%s now ships. u undoes it.", path);
    else
        screen_say(browser->screen, STYLE_PLAIN, "%s and %zu more now ship. u undoes it.", path,
                   count - 1);
    free(path);
}

/* Each round leaves less held back, so they come to an end. */
static void ship_missing(BrowserState *browser)
{
    Error error;
    Mend mend = {.plan = browser->plan, .top = plan_decided_entry(browser->plan, browser->current)};
    const size_t made_before = begin(browser);
    EntryId first = NO_ENTRY;
    size_t count = 0;
    bool ok = true;
    for (uint32_t held = UINT32_MAX; ok && plan_tally(mend.plan, ROOT_ENTRY).held < held;) {
        held = plan_tally(mend.plan, ROOT_ENTRY).held;
        ok = wait_in_line(browser->screen, "Looking for what is missing", mend_find_missing, &mend,
                          &error);
        if (!ok || mend.missing.count == 0)
            break;
        if (count == 0) {
            session_begin_step(browser->session, browser->current);
            first = mend.missing.items[0];
        }
        count += mend.missing.count;
        jobs_interrupt(&browser->screen->jobs);
        ok = decide_entries(browser->session, &mend.missing, WISH_INCLUDE, &error);
    }
    if (ok)
        say_shipped(browser, first, count);
    else
        screen_report(browser->screen, &error);
    finish(browser, made_before);
    mend_free(&mend);
}

static char *trimmed(const char *text)
{
    text += strspn(text, " ");
    size_t size = strlen(text);
    while (size > 0 && text[size - 1] == ' ' && (size < 2 || text[size - 2] != '\\'))
        size--;
    return string_copy_bytes(text, size);
}

static void set_reason(void *context, const char *text)
{
    BrowserState *browser = context;
    Error error;
    EntryList targets = collect_targets(browser);
    char *reason = trimmed(text);
    const size_t made_before = begin(browser);
    session_begin_step(browser->session, browser->current);
    if (!decide_reason(browser->session, &targets, reason, &error))
        screen_report(browser->screen, &error);
    finish(browser, made_before);
    free(reason);
    array_free(&targets);
}

static void ask_reason(BrowserState *browser)
{
    const EntryId subject = browser_subject(browser, browser->current);
    if (subject == ROOT_ENTRY || plan_entry(browser->plan, subject)->compared.look_only) {
        screen_say(browser->screen, STYLE_WARNING, "%s", why_not(browser, NULL));
        return;
    }
    const Rule *rule = decide_reason_rule(browser->plan, walk_line_of(browser->plan, subject));
    char *reason = string_copy(rule && rule->reason ? rule->reason : "");
    for (char *end; (end = strchr(reason, '\n'));)
        *end = ' ';
    prompt_open(browser->screen, "Reason:", reason, set_reason, browser);
    free(reason);
}

static void say_no_match(BrowserState *browser, RuleKind kind, const char *text)
{
    Error ignored; /* it has been parsed before */
    Pattern pattern = {0};
    const EntryId shut = kind == RULE_EXCLUDE && pattern_parse(text, &pattern, &ignored)
                             ? warnings_find_unreached(browser->plan, &pattern)
                             : NO_ENTRY;
    pattern_free(&pattern);
    if (shut == NO_ENTRY) {
        screen_say(browser->screen, STYLE_WARNING, "%s matches no change; no rule was added.",
                   text);
        return;
    }
    char *path = plan_path_text(browser->plan, shut);
    screen_say(browser->screen, STYLE_WARNING,
               "%s matches no change, and cannot reach into %s; no rule was added.", text, path);
    free(path);
}

static void add_pattern(BrowserState *browser, RuleKind kind, const char *text)
{
    char *pattern = trimmed(text);
    if (*pattern) {
        Error error;
        size_t count = 0;
        const size_t made_before = begin(browser);
        if (!decide_pattern(browser->session, kind, pattern, browser->current, &count, &error))
            screen_report(browser->screen, &error);
        else if (count == 0)
            say_no_match(browser, kind, pattern);
        else
            screen_say(browser->screen, STYLE_PLAIN, "%s matches %zu change%s, now %s.", pattern,
                       count, text_plural(count),
                       kind == RULE_INCLUDE ? "in the patch" : "held back");
        finish(browser, made_before);
    }
    free(pattern);
}

static void include_pattern(void *context, const char *text)
{
    add_pattern(context, RULE_INCLUDE, text);
}

static void exclude_pattern(void *context, const char *text)
{
    add_pattern(context, RULE_EXCLUDE, text);
}

static void retrace(BrowserState *browser, EntryId (*step)(Session *), const char *verb,
                    const char *done)
{
    const size_t made_before = begin(browser);
    const EntryId entry = step(browser->session);
    if (entry == NO_ENTRY) {
        screen_say(browser->screen, STYLE_PLAIN, "Nothing to %s.", verb);
        return;
    }
    char *path = plan_path_text(browser->plan, entry);
    screen_say(browser->screen, STYLE_PLAIN, "%s the decision%s%s.", done, *path ? " made at " : "",
               path);
    free(path);
    Error error;
    if (!session_decide(browser->session, &error))
        screen_report(browser->screen, &error);
    browser->current = entry;
    finish(browser, made_before);
}

static bool changes_the_patch(KeyAction action)
{
    return action == ACTION_TOGGLE || action == ACTION_FORCE || action == ACTION_PLAYER_OWNED ||
           action == ACTION_INCLUDE_PATTERN || action == ACTION_EXCLUDE_PATTERN;
}

bool rule_keys_act(BrowserState *browser, KeyAction action)
{
    if (browser->session->read_only && changes_the_patch(action))
        screen_say(browser->screen, STYLE_WARNING,
                   "This patch is already built, and read-only. r marks an entry reviewed; # gives "
                   "a reason.");
    else if (action == ACTION_TOGGLE)
        decide(browser, decide_toggle_wish);
    else if (action == ACTION_FORCE)
        decide(browser, decide_force_wish);
    else if (action == ACTION_PLAYER_OWNED)
        decide(browser, decide_keep_wish);
    else if (action == ACTION_REVIEW)
        review(browser, false);
    else if (action == ACTION_REJECT)
        decide(browser, decide_reject_wish);
    else if (action == ACTION_SHIP_MISSING)
        ship_missing(browser);
    else if (action == ACTION_REASON)
        ask_reason(browser);
    else if (action == ACTION_INCLUDE_PATTERN)
        prompt_open(browser->screen, "Put in by pattern:", "", include_pattern, browser);
    else if (action == ACTION_EXCLUDE_PATTERN)
        prompt_open(browser->screen, "Hold back by pattern (* for all):", "", exclude_pattern,
                    browser);
    else if (action == ACTION_UNDO)
        retrace(browser, session_undo, "undo", "Undid");
    else if (action == ACTION_REDO)
        retrace(browser, session_redo, "redo", "Redid");
    else
        return false;
    return true;
}
