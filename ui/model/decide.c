#include "ui/model/decide.h"

#include <string.h>

#include "io/path.h"
#include "ui/model/walk.h"

typedef struct {
    Session *session;
    Wish wish;
    EntryId top;
    char *path;
    ARRAY(EntryId) targets; /* `top`, and the far ends of the moves beneath it */
} Ruling;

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
    if (found->look_only)
        return WISH_NONE;
    return found->decision == DECISION_FORCE ? WISH_UNFORCE : WISH_FORCE;
}

static void collect_targets(Ruling *ruling)
{
    const Plan *plan = ruling->session->plan;
    const EntryId top = ruling->top;
    array_push(&ruling->targets, top);
    if (ruling->wish != WISH_INCLUDE && ruling->wish != WISH_EXCLUDE)
        return;
    for (EntryId at = top; at != NO_ENTRY; at = walk_next_within(plan, at, top, true)) {
        const EntryId partner = plan_entry(plan, at)->partner;
        if (partner != NO_ENTRY && !walk_is_within(plan, partner, top))
            array_push(&ruling->targets, partner);
    }
}

static bool is_far_end(const Ruling *ruling, const char *path)
{
    const Plan *plan = ruling->session->plan;
    const EntryId entry = ruling->targets.count > 1 ? plan_find(plan, path) : NO_ENTRY;
    const EntryId partner = entry == NO_ENTRY ? NO_ENTRY : plan_entry(plan, entry)->partner;
    return partner != NO_ENTRY && walk_is_within(plan, partner, ruling->top);
}

/* Whether the ruling takes the place of this rule. Patterns are the operator's, and stay. */
static bool supersedes(const Ruling *ruling, const Rule *rule)
{
    if (!rule->pattern.exact || rule->kind == RULE_REVIEWED ||
        (ruling->wish == WISH_UNFORCE && rule->kind != RULE_FORCE))
        return false;
    Buffer joined = {0};
    for (size_t i = 0; i < rule->pattern.segments.count; i++)
        buffer_printf(&joined, "%s%s", i > 0 ? "/" : "", rule->pattern.segments.items[i].text);
    const char *path = buffer_text(&joined);
    const bool superseded = rule->kind == RULE_KEEP
                                ? strcmp(path, ruling->path) == 0
                                : path_is_within(path, ruling->path) || is_far_end(ruling, path);
    buffer_free(&joined);
    return superseded;
}

static const char *take_comments(Rules *rules, Buffer *comments, const char *following)
{
    buffer_append_text(comments, following ? following : "");
    const char *joined = arena_copy(&rules->strings, buffer_text(comments));
    buffer_truncate(comments, 0);
    return joined;
}

/* Undo steps share the rule, so it is a copy that gets the comments. */
static Rule *copy_with_comments(Rules *rules, const Rule *rule, Buffer *comments, Error *error)
{
    Rule *copy = rules_add(rules, rule->kind, rule->text, error);
    if (!copy)
        return NULL;
    rules->list.count--;
    copy->reason = rule->reason;
    copy->fields = rule->fields;
    copy->content = rule->content;
    copy->preamble = take_comments(rules, comments, rule->preamble);
    return copy;
}

/* A rule's reason goes with it, but other comments above it pass to what follows. */
static bool remove_superseded(const Ruling *ruling, Error *error)
{
    Rules *rules = &ruling->session->rules;
    const size_t count = rules->list.count;
    Buffer comments = {0};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        Rule *rule = rules->list.items[i];
        if (supersedes(ruling, rule)) {
            buffer_append_text(&comments, rule->preamble ? rule->preamble : "");
            continue;
        }
        Rule *copy = comments.size > 0 ? copy_with_comments(rules, rule, &comments, error) : NULL;
        rules->list.items[kept++] = copy ? copy : rule;
    }
    rules->list.count = kept;
    if (comments.size > 0)
        rules->trailer = take_comments(rules, &comments, rules->trailer);
    buffer_free(&comments);
    return kept == count || session_decide(ruling->session, error);
}

static bool fulfils(const Plan *plan, EntryId entry, Wish wish)
{
    const Entry *found = plan_entry(plan, entry);
    if (wish == WISH_FORCE)
        return found->look_only || found->decision == DECISION_FORCE;
    return !walk_is_decidable(plan, entry) ||
           found->decision == (wish == WISH_INCLUDE ? DECISION_INCLUDE : DECISION_EXCLUDE);
}

static bool needs_rule(const Plan *plan, EntryId top, Wish wish)
{
    if (wish == WISH_UNFORCE)
        return plan_entry(plan, top)->decision == DECISION_FORCE;
    for (EntryId at = top; at != NO_ENTRY; at = walk_next_within(plan, at, top, true))
        if (!fulfils(plan, at, wish) &&
            (at == top || plan_entry(plan, at)->decision != DECISION_KEEP))
            return true;
    return false;
}

static bool add_needed(const Ruling *ruling, Error *error)
{
    static const RuleKind kinds[] = {[WISH_INCLUDE] = RULE_INCLUDE,
                                     [WISH_EXCLUDE] = RULE_EXCLUDE,
                                     [WISH_FORCE] = RULE_FORCE,
                                     [WISH_UNFORCE] = RULE_INCLUDE};
    Session *session = ruling->session;
    size_t needed = 0;
    EntryId *targets = ruling->targets.items;
    for (size_t i = 0; i < ruling->targets.count; i++)
        if (needs_rule(session->plan, targets[i], ruling->wish))
            targets[needed++] = targets[i];
    for (size_t i = 0; i < needed; i++) {
        char *path = plan_path_text(session->plan, targets[i]);
        rules_add_path(&session->rules, kinds[ruling->wish], path);
        free(path);
    }
    return needed == 0 || session_decide(session, error);
}

bool decide_entry(Session *session, EntryId entry, Wish wish, Error *error)
{
    Ruling ruling = {session, wish, entry, .path = plan_path_text(session->plan, entry)};
    collect_targets(&ruling);
    const bool ok = remove_superseded(&ruling, error) && add_needed(&ruling, error);
    array_free(&ruling.targets);
    free(ruling.path);
    return ok;
}
