#include "ui/model/decide.h"

#include "studio/plan/hunks.h"
#include "ui/model/joins.h"
#include "ui/model/marking.h"

typedef struct {
    Session *session;
    Wish wish;
    EntryList targets; /* with the far ends of the moves and pairs beneath them */
    bool *is_target;   /* by entry */
} Deciding;

/* Where the path of an exact rule lies. */
typedef enum {
    REACH_OUTSIDE,
    REACH_TARGET,
    REACH_BENEATH
} Reach;

Wish decide_toggle_wish(const Plan *plan, EntryId entry)
{
    Wish wish = WISH_NONE;
    for (EntryId at = entry; at != NO_ENTRY; at = walk_next_within(plan, at, entry, true)) {
        const Decision decision = plan_entry(plan, at)->decision;
        if (!walk_is_decidable(plan, at) || (decision == DECISION_KEEP && at != entry))
            continue;
        if (decision == DECISION_INCLUDE || decision == DECISION_FORCE)
            return WISH_EXCLUDE;
        wish = WISH_INCLUDE;
    }
    return wish;
}

Wish decide_force_wish(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    if (found->compared.look_only)
        return WISH_NONE;
    return found->decision == DECISION_FORCE ? WISH_UNFORCE : WISH_FORCE;
}

Wish decide_keep_wish(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    if (found->compared.member)
        return WISH_NONE;
    return found->decision == DECISION_KEEP ? WISH_UNKEEP : WISH_KEEP;
}

/* A review never overrules a rejection: that must be taken back first. */
static bool lacks_mark(const Plan *plan, EntryId entry, RuleKind kind)
{
    const Mark mark = plan_mark(plan, entry);
    if (mark == MARK_REJECTED)
        return false;
    if (kind == RULE_REJECT)
        return marking_is_line(plan, entry);
    return plan_entry(plan, entry)->decided.stale ||
           (mark != MARK_REVIEWED && marking_is_line(plan, entry));
}

static bool any_lacks_mark(const Plan *plan, EntryId line, RuleKind kind)
{
    const EntryId ends[] = {line, join_other_end(plan, line)};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        for (EntryId at = ends[i]; at != NO_ENTRY; at = walk_next_within(plan, at, ends[i], true))
            if (lacks_mark(plan, at, kind))
                return true;
    return false;
}

Wish decide_reject_wish(const Plan *plan, EntryId entry)
{
    entry = walk_line_of(plan, entry);
    if (join_tally(plan, entry).counted == 0)
        return WISH_NONE;
    return any_lacks_mark(plan, entry, RULE_REJECT) ? WISH_REJECT : WISH_UNREJECT;
}

Wish decide_review_wish(const Plan *plan, EntryId entry)
{
    entry = walk_line_of(plan, entry);
    const Entry *found = plan_entry(plan, entry);
    const Tally tally = join_tally(plan, entry);
    if ((found->decided.stale || tally.stale > 0 || tally.reviewed < tally.counted) &&
        any_lacks_mark(plan, entry, RULE_REVIEWED))
        return WISH_REVIEW;
    return tally.reviewed > 0 ? WISH_UNREVIEW : WISH_NONE;
}

Wish decide_common_wish(const Plan *plan, const EntryList *targets, WishOf *wish_of)
{
    Wish common = WISH_NONE;
    for (size_t i = 0; i < targets->count; i++) {
        const Wish wish = wish_of(plan, targets->items[i]);
        if (wish == WISH_EXCLUDE || wish == WISH_FORCE || wish == WISH_KEEP ||
            wish == WISH_REVIEW || wish == WISH_REJECT)
            return wish;
        common = wish == WISH_NONE ? common : wish;
    }
    return common;
}

static bool is_covered(const Deciding *deciding, EntryId entry)
{
    while (entry != NO_ENTRY && !deciding->is_target[entry])
        entry = walk_parent(deciding->session->plan, entry);
    return entry != NO_ENTRY;
}

static void add_target(Deciding *deciding, EntryId entry)
{
    array_push(&deciding->targets, entry);
    deciding->is_target[entry] = true;
}

static void add_far_ends(Deciding *deciding)
{
    const Plan *plan = deciding->session->plan;
    for (size_t i = 0, count = deciding->targets.count; i < count; i++) {
        const EntryId top = deciding->targets.items[i];
        for (EntryId at = top; at != NO_ENTRY; at = walk_next_within(plan, at, top, true)) {
            const EntryId other = walk_other_end(plan, at);
            if (other != NO_ENTRY && join_around(plan, at) == NO_ENTRY &&
                !is_covered(deciding, other))
                add_target(deciding, other);
        }
    }
}

static bool names_target(const Deciding *deciding, EntryId entry)
{
    if (entry == NO_ENTRY)
        return false;
    const EntryId namesake = plan_namesake(deciding->session->plan, entry);
    return deciding->is_target[entry] || (namesake != NO_ENTRY && deciding->is_target[namesake]);
}

static Reach reach_of(const Deciding *deciding, const Pattern *pattern)
{
    const Plan *plan = deciding->session->plan;
    EntryId at = ROOT_ENTRY;
    for (size_t i = 0; pattern->exact && at != NO_ENTRY && i < pattern->segments.count; i++) {
        const char *name = pattern->segments.items[i].text;
        const EntryId folder = plan_child(plan, at, name, true);
        const EntryId file = plan_child(plan, at, name, false);
        if (names_target(deciding, folder) || names_target(deciding, file))
            return i + 1 == pattern->segments.count ? REACH_TARGET : REACH_BENEATH;
        at = folder != NO_ENTRY ? folder : file;
    }
    return REACH_OUTSIDE;
}

static bool is_about_marks(Wish wish)
{
    return wish == WISH_REVIEW || wish == WISH_UNREVIEW || wish == WISH_REJECT ||
           wish == WISH_UNREJECT;
}

/* Whether the new decision takes the place of this rule. Patterns are the operator's, and stay. */
static bool supersedes(const Deciding *deciding, const Rule *rule)
{
    const Reach reach = reach_of(deciding, &rule->pattern);
    const Wish wish = deciding->wish;
    if (reach == REACH_OUTSIDE)
        return false;
    /* Even a stale rejection stays, since a later build may bring its content back. */
    if (rule->kind == RULE_REJECT)
        return wish == WISH_UNREJECT;
    if (rule->kind == RULE_REVIEWED)
        return wish == WISH_UNREVIEW || rule->stale ||
               (wish == WISH_REVIEW && rule->content.kind == DIGEST_NONE);
    if (is_about_marks(wish))
        return false;
    if (wish == WISH_UNFORCE || wish == WISH_UNKEEP)
        return rule->kind == (wish == WISH_UNFORCE ? RULE_FORCE : RULE_KEEP);
    return rule->kind != RULE_KEEP || reach == REACH_TARGET || wish == WISH_KEEP;
}

static const char *take_comments(Rules *rules, Buffer *comments, const char *following)
{
    buffer_append_text(comments, following ? following : "");
    const char *joined = arena_copy(&rules->strings, buffer_text(comments));
    buffer_truncate(comments, 0);
    return joined;
}

/* A rule's reason goes with it, but other comments above it pass to what follows. */
static bool remove_superseded(const Deciding *deciding, Error *error)
{
    Rules *rules = &deciding->session->rules;
    const size_t count = rules->list.count;
    Buffer comments = {0};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        Rule *rule = rules->list.items[i];
        if (supersedes(deciding, rule)) {
            buffer_append_text(&comments, rule->preamble ? rule->preamble : "");
            continue;
        }
        Rule *copy = comments.size > 0 ? rules_copy(rules, rule) : NULL;
        if (copy)
            copy->preamble = take_comments(rules, &comments, rule->preamble);
        rules->list.items[kept++] = copy ? copy : rule;
    }
    rules->list.count = kept;
    if (comments.size > 0)
        rules->trailer = take_comments(rules, &comments, rules->trailer);
    buffer_free(&comments);
    return kept == count || session_decide(deciding->session, error);
}

static bool fulfils(const Plan *plan, EntryId entry, Wish wish)
{
    const Entry *found = plan_entry(plan, entry);
    if (wish == WISH_FORCE)
        return found->compared.look_only || found->decision == DECISION_FORCE;
    if (plan_hunks(plan, entry))
        return false;
    return !walk_is_decidable(plan, entry) ||
           found->decision == (wish == WISH_INCLUDE ? DECISION_INCLUDE : DECISION_EXCLUDE);
}

static bool needs_rule(const Plan *plan, EntryId top, Wish wish)
{
    if (wish == WISH_UNFORCE)
        return plan_entry(plan, top)->decision == DECISION_FORCE;
    if (wish == WISH_KEEP || wish == WISH_UNKEEP)
        return decide_keep_wish(plan, top) == wish;
    for (EntryId at = top; at != NO_ENTRY; at = walk_next_within(plan, at, top, true))
        if (!fulfils(plan, at, wish) &&
            (at == top || plan_entry(plan, at)->decision != DECISION_KEEP))
            return true;
    return false;
}

static Rule *add_rule(Session *session, RuleKind kind, EntryId entry)
{
    char *path = plan_path_text(session->plan, entry);
    Rule *rule = rules_add_path(&session->rules, kind, path);
    free(path);
    return rule;
}

/* Each line gets a rule of its own, so that a rebuild takes the mark only from what changed. */
static void add_marks(const Deciding *deciding, RuleKind kind)
{
    Session *session = deciding->session;
    const Plan *plan = session->plan;
    const size_t first = session->rules.list.count;
    for (size_t i = 0; i < deciding->targets.count; i++) {
        const EntryId top = deciding->targets.items[i];
        for (EntryId at = top; at != NO_ENTRY; at = walk_next_within(plan, at, top, true))
            if (lacks_mark(plan, at, kind))
                add_rule(session, kind, at);
    }
    marking_sign(session, first);
}

static void add_needed(const Deciding *deciding)
{
    static const RuleKind kinds[] = {
        [WISH_INCLUDE] = RULE_INCLUDE, [WISH_EXCLUDE] = RULE_EXCLUDE, [WISH_FORCE] = RULE_FORCE,
        [WISH_UNFORCE] = RULE_INCLUDE, [WISH_KEEP] = RULE_KEEP,       [WISH_UNKEEP] = RULE_INCLUDE};
    Session *session = deciding->session;
    const size_t first = session->rules.list.count;
    for (size_t i = 0; i < deciding->targets.count; i++) {
        const EntryId target = deciding->targets.items[i];
        if (needs_rule(session->plan, target, deciding->wish))
            add_rule(session, kinds[deciding->wish], target);
    }
    marking_place_decisions(session, first);
}

bool decide_entries(Session *session, const EntryList *targets, Wish wish, Error *error)
{
    Deciding deciding = {.session = session,
                         .wish = wish,
                         .is_target = memory_zeroed(session->plan->entries.count, sizeof(bool))};
    for (size_t i = 0; i < targets->count; i++)
        add_target(&deciding, targets->items[i]);
    if (wish == WISH_INCLUDE || wish == WISH_EXCLUDE || is_about_marks(wish))
        add_far_ends(&deciding);
    const bool ok = remove_superseded(&deciding, error);
    const size_t kept = session->rules.list.count;
    if (ok && (wish == WISH_REVIEW || wish == WISH_REJECT))
        add_marks(&deciding, wish == WISH_REVIEW ? RULE_REVIEWED : RULE_REJECT);
    else if (ok && !is_about_marks(wish))
        add_needed(&deciding);
    array_free(&deciding.targets);
    free(deciding.is_target);
    return ok && (session->rules.list.count == kept || session_decide(session, error));
}

const Rule *decide_reason_rule(const Plan *plan, EntryId entry)
{
    const Rule *mark = plan_mark_rule(plan, entry);
    return plan_mark(plan, entry) == MARK_REJECTED && plan_reaches_players(plan, entry) &&
                   plan_find_named(plan, &mark->pattern) == entry
               ? mark
               : plan_rule(plan, entry);
}

/* The place in the list of that rule, if it names the entry, or NULL. */
static Rule **own_rule(Session *session, EntryId entry)
{
    const Rule *rule = decide_reason_rule(session->plan, entry);
    const RuleList *list = &session->rules.list;
    if (!rule || plan_find_named(session->plan, &rule->pattern) != entry)
        return NULL;
    /* A decision is found at once; the entry does not know the place of its mark. */
    const size_t first = rule_is_mark(rule) ? 0 : plan_rule_place(session->plan, entry) - 1;
    for (size_t i = first; i < list->count; i++)
        if (list->items[i] == rule)
            return &list->items[i];
    return NULL;
}

/* A new rule on a group would overrule those within it, so there each line takes the reason. */
static void give_reason(Session *session, EntryId top, const char *reason)
{
    static const RuleKind kinds[] = {[DECISION_INCLUDE] = RULE_INCLUDE,
                                     [DECISION_EXCLUDE] = RULE_EXCLUDE,
                                     [DECISION_FORCE] = RULE_FORCE,
                                     [DECISION_KEEP] = RULE_KEEP};
    const Plan *plan = session->plan;
    bool descend = true;
    for (EntryId at = top; at != NO_ENTRY; at = walk_next_within(plan, at, top, descend)) {
        const Entry *found = plan_entry(plan, at);
        const bool owned = own_rule(session, at) != NULL;
        descend = !owned && !found->opened.bundle && walk_is_group(plan, at);
        if (owned) {
            Rule *copy = rules_copy(&session->rules, decide_reason_rule(plan, at));
            copy->reason = reason;
            copy->is_as_read = false;
            *own_rule(session, at) = copy;
        } else if (reason && !descend && (at == top || found->decided.listed)) {
            add_rule(session, kinds[found->decision], at)->reason = reason;
        }
    }
}

bool decide_reason(Session *session, const EntryList *targets, const char *reason, Error *error)
{
    const char *kept = *reason ? arena_copy(&session->rules.strings, reason) : NULL;
    const size_t first = session->rules.list.count;
    for (size_t i = 0; i < targets->count; i++)
        give_reason(session, walk_line_of(session->plan, targets->items[i]), kept);
    marking_place_decisions(session, first);
    return session_decide(session, error);
}

static size_t count_decided_by(const Plan *plan, const Rule *rule)
{
    size_t count = 0;
    bool counts = false;
    for (EntryId at = ROOT_ENTRY; at != NO_ENTRY; at = plan_next(plan, at, !counts)) {
        counts = walk_is_decidable(plan, at) && plan_rule(plan, at) == rule &&
                 (plan_entry(plan, at)->opened.bundle || !walk_is_group(plan, at));
        if (!counts)
            continue;
        const EntryId line = walk_line_of(plan, at);
        count += line == at || plan_entry(plan, at)->partner == NO_ENTRY ||
                 plan_rule(plan, line) != rule;
    }
    return count;
}

bool decide_pattern(Session *session, RuleKind kind, const char *pattern, EntryId cursor,
                    size_t *count, Error *error)
{
    Rule *rule = rules_add(&session->rules, kind, pattern, error);
    if (!rule)
        return error_prefix(error, "%s", pattern);
    const bool ok = session_decide(session, error);
    *count = ok ? count_decided_by(session->plan, rule) : 0;
    session->rules.list.count--;
    if (*count == 0)
        return session_decide(session, error) && ok;
    session_begin_step(session, cursor);
    array_push(&session->rules.list, rule);
    return true;
}
