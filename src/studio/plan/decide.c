/* From the rules that match to a decision for each entry. */

#include "core/base/arithmetic.h"
#include "studio/plan/hunks.h"
#include "studio/plan/stages.h"

/* What an entry has from those above it. Rules are places in the list plus one, or 0. */
typedef struct {
    uint32_t deciding, keep, reviewed, rejected;
    Decision package; /* what the rules say of the innermost package around it */
    bool in_forced_package;
    bool was_players; /* the old side's feed says so, which counts as a keep rule before all others
                       */
} Cover;

/* What a package needs to know of the entries inside it. */
typedef struct {
    bool held, included; /* any change is */
    bool forced;
    bool differs;          /* any is decided otherwise than the package */
    const Rule *rejection; /* of a change that is not held */
} Outcome;

static Decision decision_of(const Plan *plan, uint32_t place)
{
    static const Decision decisions[RULE_KIND_COUNT] = {[RULE_EXCLUDE] = DECISION_EXCLUDE,
                                                        [RULE_HUNKS] = DECISION_EXCLUDE,
                                                        [RULE_FORCE] = DECISION_FORCE,
                                                        [RULE_KEEP] = DECISION_KEEP};
    return place > 0 ? decisions[plan->rules->list.items[place - 1]->kind] : DECISION_INCLUDE;
}

static bool was_players(const Plan *plan, const Entry *entry)
{
    const Tree *old = plan->tree[SIDE_OLD];
    if (!old->feed || entry->node[SIDE_OLD] == NO_NODE)
        return entry->compared.returning;
    return tree_node(old, entry->node[SIDE_OLD])->player_owned;
}

static void apply_rules(Plan *plan, Entry *entry, RuleMatch match, Cover *cover)
{
    cover->deciding = MAX(cover->deciding, match.deciding);
    cover->keep = MAX(cover->keep, match.keep);
    cover->was_players |= was_players(plan, entry);
    /* Within a kept package only an exclude counts, and that as a conflict. */
    if (match.exact > cover->keep &&
        (!entry->compared.member || decision_of(plan, match.exact) == DECISION_EXCLUDE)) {
        cover->keep = 0;
        cover->was_players = false;
    }
    const uint32_t place = cover->keep > 0 ? cover->keep : cover->deciding;
    entry->rule = plan->numbers.number_at.items[place];
    entry->decision = (uint8_t)decision_of(plan, place);
    /* A hotfix holds back "*", and must not bring fresh installs the next release's settings. */
    const bool is_held_file = entry->decision == DECISION_EXCLUDE && !entry->compared.member &&
                              entry->child_count == 0 && entry->change == CHANGE_REPLACE;
    if (cover->was_players && cover->keep == 0 && !is_held_file) {
        entry->rule = 0;
        entry->decision = DECISION_KEEP;
    }
    if (cover->in_forced_package && entry->decision == DECISION_FORCE)
        entry->decision = DECISION_INCLUDE;
    entry->decided.composed = entry->decided.all_held = entry->decided.curated = false;
}

/* In a finished plan a rule decides nothing. One that agrees with the patch gives its reason. */
static void restore_given(Entry *entry, const Cover *cover)
{
    const Decision given = cover->package == DECISION_KEEP ? DECISION_KEEP : entry->given;
    if (entry->decision != given)
        entry->rule = 0;
    entry->decision = (uint8_t)given;
}

/* Nothing tells what an install holds at such a path, so no check of it could be right. */
static void force_uncovered(const Plan *plan, Entry *entry)
{
    if (entry->compared.uncovered && entry->decision == DECISION_INCLUDE && !plan->only_checks)
        entry->decision = DECISION_FORCE;
}

static bool is_stale(const Plan *plan, uint32_t place)
{
    return place > 0 && plan->rules->list.items[place - 1]->stale;
}

static const Rule *rule_at(const Plan *plan, uint32_t place)
{
    return place > 0 ? plan->rules->list.items[place - 1] : NULL;
}

static void cover_marks(const Plan *plan, RuleMatch match, Cover *cover)
{
    cover->reviewed = marks_stronger(plan, cover->reviewed, match.reviewed);
    cover->rejected = marks_stronger(plan, cover->rejected, match.rejected);
}

/* Only a review of this very path answers a rejection of what it held before. */
static uint32_t choose_mark(const Plan *plan, RuleMatch match, const Cover *cover)
{
    if (cover->rejected == 0)
        return cover->reviewed;
    if (!is_stale(plan, cover->rejected))
        return cover->rejected;
    const Rule *review = rule_at(plan, match.reviewed);
    if (review && review->pattern.exact && !review->stale)
        return match.reviewed;
    return match.rejected > 0 ? match.rejected : cover->reviewed;
}

/* Marking an entry reviewed as it is now also renews the decision on it. */
static void apply_marks(Plan *plan, EntryId id, RuleMatch match, Cover *cover)
{
    Entry *entry = plan_edit(plan, id);
    cover_marks(plan, match, cover);
    const uint32_t mark = choose_mark(plan, match, cover);
    marks_set(plan, id, rule_at(plan, mark));
    const bool renewed =
        entry->decided.reviewed && rule_at(plan, mark)->content.kind != DIGEST_NONE;
    const bool is_own = mark == match.reviewed || mark == match.rejected;
    entry->decided.stale =
        (is_own && is_stale(plan, mark)) || (!renewed && is_stale(plan, plan_rule_place(plan, id)));
}

static bool ships_members_unlisted(const Entry *package)
{
    return package->opened.bundle || package->decision == DECISION_KEEP ||
           (!package->opened.both_open && !package->decided.curated);
}

/* A `hunks` rule holds back all that it covers, but for the very file that it was made on. */
static void take_hunks(Plan *plan, EntryId id, RuleMatch match)
{
    Entry *entry = plan_edit(plan, id);
    const Rule *rule = rule_at(plan, match.exact);
    if (!rule || rule->kind != RULE_HUNKS || rule->stale || rule != plan_rule(plan, id) ||
        !plan_can_take_hunks(plan, id))
        return;
    entry->decision = DECISION_INCLUDE;
    entry->decided.composed = true;
}

static void settle_package(Entry *package, Outcome inside)
{
    package->decided.curated = inside.differs;
    if (package->decision == DECISION_KEEP || package->change == CHANGE_DELETE)
        return;
    if (package->opened.bundle) {
        package->decided.all_held = package->decision == DECISION_EXCLUDE;
        package->decided.composed =
            inside.forced || (package->decided.all_held ? inside.included : inside.held);
        return;
    }
    const bool any_change = inside.held || inside.included;
    package->decided.composed = inside.held && inside.included;
    package->decided.all_held =
        any_change ? !inside.included : package->decision == DECISION_EXCLUDE;
    if (package->decided.all_held && package->change == CHANGE_ADD)
        package->decision = DECISION_EXCLUDE;
    else if (package->decision != DECISION_FORCE)
        package->decision =
            package->decided.all_held && !inside.forced ? DECISION_EXCLUDE : DECISION_INCLUDE;
}

static Outcome decide_entry(Plan *plan, const RuleMatches *matches, EntryId id, Cover cover)
{
    Entry *entry = plan_edit(plan, id);
    const Decision around = cover.package;
    const RuleMatch match = match_of(matches, id);
    apply_rules(plan, entry, match, &cover);
    if (plan->finished)
        restore_given(entry, &cover);
    apply_marks(plan, id, match, &cover);
    take_hunks(plan, id, match);
    const Decision own = entry->decision;
    const bool is_package = entry->package == PACKAGE_OPEN;
    if (is_package) {
        cover.in_forced_package |= own == DECISION_FORCE;
        cover.package = own == DECISION_FORCE ? DECISION_INCLUDE : own;
    }
    Outcome inside = {0};
    for (EntryId child = entry->first_child; child < entry->first_child + entry->child_count;
         child++) {
        const Outcome outcome = decide_entry(plan, matches, child, cover);
        inside.held |= outcome.held;
        inside.included |= outcome.included;
        inside.forced |= outcome.forced;
        inside.differs |= outcome.differs;
        inside.rejection = inside.rejection ? inside.rejection : outcome.rejection;
    }
    if (entry->kind == NODE_FOLDER && entry->child_count > 0 && entry->change == CHANGE_NONE)
        return inside;
    if (is_package)
        settle_package(entry, inside);
    if (is_package && inside.rejection && ships_members_unlisted(entry))
        marks_set(plan, id, inside.rejection);
    force_uncovered(plan, entry);
    const bool changed = entry->change != CHANGE_NONE;
    const bool in_part = !is_package && entry->decided.composed;
    const bool held = entry->decision == DECISION_EXCLUDE || entry->decided.all_held;
    if (changed && !held && cover.rejected > 0 && !is_stale(plan, cover.rejected))
        inside.rejection = rule_at(plan, cover.rejected);
    return (Outcome){
        .rejection = inside.rejection,
        .held = inside.held || (changed && held) || in_part,
        .included = inside.included || (changed && !held),
        .forced = inside.forced || entry->decision == DECISION_FORCE,
        .differs = inside.differs || own != around || in_part,
    };
}

/* What the folders down to this one hand on. They keep their own decisions. */
static Cover cover_within(Plan *plan, const RuleMatches *matches, EntryId folder)
{
    if (folder == NO_ENTRY)
        return (Cover){0};
    Entry copy = *plan_entry(plan, folder);
    Cover cover = cover_within(plan, matches, copy.parent);
    apply_rules(plan, &copy, match_of(matches, folder), &cover);
    cover_marks(plan, match_of(matches, folder), &cover);
    return cover;
}

void decide_beneath(Plan *plan, const RuleMatches *matches, EntryId top)
{
    decide_entry(plan, matches, top, cover_within(plan, matches, plan_entry(plan, top)->parent));
}

void decide_number_rules(Plan *plan, const uint32_t *places)
{
    RuleNumbers *numbers = &plan->numbers;
    numbers->number_at.count = 0;
    while (numbers->number_at.count <= plan->rules->list.count)
        array_push(&numbers->number_at, 0);
    if (!places) {
        numbers->place_of.count = 0;
        array_push(&numbers->place_of, 0);
    }
    for (uint32_t number = 1; places && number < numbers->place_of.count; number++) {
        const uint32_t place = places[numbers->place_of.items[number]];
        numbers->place_of.items[number] = place;
        numbers->number_at.items[place] = place > 0 ? number : 0;
    }
    for (uint32_t place = 1; place < numbers->number_at.count; place++)
        if (numbers->number_at.items[place] == 0) {
            numbers->number_at.items[place] = (uint32_t)numbers->place_of.count;
            array_push(&numbers->place_of, place);
        }
}

void decide_note_rules(Plan *plan, bool succeeded)
{
    plan->revisable = succeeded;
    plan->decided_by.count = 0;
    for (size_t i = 0; i < plan->rules->list.count; i++)
        array_push(&plan->decided_by, plan->rules->list.items[i]);
}

bool plan_decide(Plan *plan, const Rules *rules, Work *work, Error *error)
{
    RuleMatches matches = {0};
    plan->rules = rules;
    const bool ok = match_rules(plan, NULL, &matches, work, error);
    /* Even after a failure, no entry may point into the earlier rules. */
    decide_number_rules(plan, NULL);
    decide_beneath(plan, &matches, ROOT_ENTRY);
    matches_free(&matches);
    moves_pair(plan, 0, plan->twins.count);
    tally_lines(plan);
    decide_note_rules(plan, ok);
    return ok;
}

bool plan_open_package(Plan *plan, EntryId entry, Work *work, Error *error)
{
    if (plan_entry(plan, entry)->package != PACKAGE_UNKNOWN)
        return true;
    if (!members_open(plan, entry, work, error)) {
        plan_edit(plan, entry)->package = PACKAGE_UNKNOWN;
        return false;
    }
    return plan_entry(plan, entry)->package != PACKAGE_OPEN ||
           plan_decide(plan, plan->rules, work, error);
}

bool plan_open_packages(Plan *plan, const EntryList *entries, Work *work, Error *error)
{
    const size_t known = plan->entries.count;
    bool ok = true;
    for (size_t i = 0; ok && i < entries->count; i++) {
        const EntryId id = entries->items[i];
        if (plan_entry(plan, id)->package == PACKAGE_OPEN ||
            plan_entry(plan, id)->package == PACKAGE_NO || members_open(plan, id, work, error))
            continue;
        ok = error->kind != ERROR_CANCELLED;
        plan_edit(plan, id)->package = ok ? PACKAGE_NO : PACKAGE_UNKNOWN;
    }
    Error later;
    return (plan->entries.count == known ||
            plan_decide(plan, plan->rules, work, ok ? error : &later)) &&
           ok;
}
