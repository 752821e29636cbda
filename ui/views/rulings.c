#include "ui/views/rulings.h"

#include <string.h>

#include "ui/kit/prompt.h"

/* A row that is unfolded stands for its own rows, so it counts only with all of them. */
static EntryList collect_rows(const Desk *desk)
{
    EntryList targets = {0};
    const RowSpan span = desk_range(desk);
    if (span.end - span.first <= 1) {
        if (desk->current != ROOT_ENTRY)
            sieve_add_targets(&desk->rows.sieve, desk->current, &targets);
        return targets;
    }
    const EntryId after = desk_entry_at(desk, span.end);
    EntryId taken = NO_ENTRY;
    for (size_t row = span.first; row < span.end; row++) {
        const EntryId entry = desk_entry_at(desk, row);
        if ((taken != NO_ENTRY && walk_is_within(desk->plan, entry, taken)) ||
            (after != NO_ENTRY && walk_is_within(desk->plan, after, entry)))
            continue;
        taken = entry;
        sieve_add_targets(&desk->rows.sieve, entry, &targets);
    }
    return targets;
}

/* An object stands for its bundle. Those of one bundle are neighbours. */
static EntryList collect_targets(const Desk *desk)
{
    EntryList targets = collect_rows(desk);
    size_t kept = 0;
    for (size_t i = 0; i < targets.count; i++) {
        const EntryId row = targets.items[i];
        const EntryId target =
            plan_entry(desk->plan, row)->look_only ? row : plan_decided_entry(desk->plan, row);
        if (kept == 0 || targets.items[kept - 1] != target)
            targets.items[kept++] = target;
    }
    targets.count = kept;
    return targets;
}

/* Gives what `finish` needs. */
static size_t begin(Desk *desk)
{
    jobs_interrupt(&desk->screen->jobs);
    return desk->session->rules.made.count;
}

static void finish(Desk *desk, size_t made_before)
{
    desk->anchor = NO_ENTRY;
    stamps_add_new_rules(&desk->stamps, made_before);
    desk_follow_rules(desk);
}

static const char *why_not(const Desk *desk, WishOf *wish_of)
{
    if (desk->current == ROOT_ENTRY)
        return "There is nothing here to decide.";
    if (plan_entry(desk->plan, desk->current)->look_only)
        return "This goes with its deleted package. Decide on the package.";
    if (wish_of == decide_keep_wish)
        return "A member cannot belong to the player. Press p on its package.";
    if (wish_of == decide_review_wish)
        return "The plan has no line here to mark as reviewed.";
    return "Nothing has changed here. f forces it into the patch.";
}

static void decide(Desk *desk, WishOf *wish_of)
{
    EntryList targets = collect_targets(desk);
    const Wish wish = decide_common_wish(desk->plan, &targets, wish_of);
    if (wish == WISH_NONE) {
        screen_say(desk->screen, STYLE_WARNING, "%s", why_not(desk, wish_of));
    } else {
        Error error;
        const size_t made_before = begin(desk);
        session_begin_step(desk->session, desk->current);
        if (!decide_entries(desk->session, &targets, wish, &error))
            screen_report(desk->screen, &error);
        else if (wish == WISH_UNREVIEW && decide_review_wish(desk->plan, targets.items[0]) == wish)
            screen_say(desk->screen, STYLE_WARNING,
                       "A wider rule in the review file keeps this marked as reviewed.");
        finish(desk, made_before);
    }
    array_free(&targets);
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
    Desk *desk = context;
    Error error;
    EntryList targets = collect_targets(desk);
    char *reason = trimmed(text);
    const size_t made_before = begin(desk);
    session_begin_step(desk->session, desk->current);
    if (!decide_reason(desk->session, &targets, reason, &error))
        screen_report(desk->screen, &error);
    finish(desk, made_before);
    free(reason);
    array_free(&targets);
}

static void ask_reason(Desk *desk)
{
    if (desk->current == ROOT_ENTRY || plan_entry(desk->plan, desk->current)->look_only) {
        screen_say(desk->screen, STYLE_WARNING, "%s", why_not(desk, NULL));
        return;
    }
    const Rule *rule = plan_rule(desk->plan, walk_line_of(desk->plan, desk->current));
    char *reason = string_copy(rule && rule->reason ? rule->reason : "");
    for (char *end; (end = strchr(reason, '\n'));)
        *end = ' ';
    prompt_open(desk->screen, "Reason:", reason, set_reason, desk);
    free(reason);
}

static void say_no_match(Desk *desk, RuleKind kind, const char *text)
{
    Error ignored; /* it has been parsed before */
    Pattern pattern = {0};
    const EntryId shut = kind == RULE_EXCLUDE && pattern_parse(text, &pattern, &ignored)
                             ? warnings_find_unreached(desk->plan, &pattern)
                             : NO_ENTRY;
    pattern_free(&pattern);
    if (shut == NO_ENTRY) {
        screen_say(desk->screen, STYLE_WARNING, "%s matches no change; no rule was added.", text);
        return;
    }
    char *path = plan_path_text(desk->plan, shut);
    screen_say(desk->screen, STYLE_WARNING,
               "%s matches no change, and cannot reach into %s; no rule was added.", text, path);
    free(path);
}

static void add_pattern(Desk *desk, RuleKind kind, const char *text)
{
    char *pattern = trimmed(text);
    if (*pattern) {
        Error error;
        size_t count = 0;
        const size_t made_before = begin(desk);
        if (!decide_pattern(desk->session, kind, pattern, desk->current, &count, &error))
            screen_report(desk->screen, &error);
        else if (count == 0)
            say_no_match(desk, kind, pattern);
        else
            screen_say(desk->screen, STYLE_PLAIN, "%s matches %zu change%s, now %s.", pattern,
                       count, text_plural(count),
                       kind == RULE_INCLUDE ? "in the patch" : "held back");
        finish(desk, made_before);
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

static void retrace(Desk *desk, EntryId (*step)(Session *), const char *verb, const char *done)
{
    const size_t made_before = begin(desk);
    const EntryId entry = step(desk->session);
    if (entry == NO_ENTRY) {
        screen_say(desk->screen, STYLE_PLAIN, "Nothing to %s.", verb);
        return;
    }
    char *path = plan_path_text(desk->plan, entry);
    screen_say(desk->screen, STYLE_PLAIN, "%s the decision%s%s.", done, *path ? " made at " : "",
               path);
    free(path);
    Error error;
    if (!session_decide(desk->session, &error))
        screen_report(desk->screen, &error);
    desk->current = entry;
    finish(desk, made_before);
}

static bool changes_the_patch(KeyAction action)
{
    return action == ACTION_TOGGLE || action == ACTION_FORCE || action == ACTION_PLAYER_OWNED ||
           action == ACTION_INCLUDE_PATTERN || action == ACTION_EXCLUDE_PATTERN;
}

bool rulings_act(Desk *desk, KeyAction action)
{
    if (desk->session->read_only && changes_the_patch(action))
        screen_say(desk->screen, STYLE_WARNING,
                   "This patch is already built, and read-only. r marks an entry reviewed; # gives "
                   "a reason.");
    else if (action == ACTION_TOGGLE)
        decide(desk, decide_toggle_wish);
    else if (action == ACTION_FORCE)
        decide(desk, decide_force_wish);
    else if (action == ACTION_PLAYER_OWNED)
        decide(desk, decide_keep_wish);
    else if (action == ACTION_REVIEW)
        decide(desk, decide_review_wish);
    else if (action == ACTION_REASON)
        ask_reason(desk);
    else if (action == ACTION_INCLUDE_PATTERN)
        prompt_open(desk->screen, "Put in by pattern:", "", include_pattern, desk);
    else if (action == ACTION_EXCLUDE_PATTERN)
        prompt_open(desk->screen, "Hold back by pattern (* for all):", "", exclude_pattern, desk);
    else if (action == ACTION_UNDO)
        retrace(desk, session_undo, "undo", "Undid");
    else if (action == ACTION_REDO)
        retrace(desk, session_redo, "redo", "Redid");
    else
        return false;
    return true;
}
