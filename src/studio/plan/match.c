/*
 * Which rules match which entries. A rule walks down from the root for as long as it spells its
 * way. Where it would have to search, it is filed under four bytes that a name must hold to match
 * it, so that one pass over the names serves thousands of rules.
 */
#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/plan/stages.h"

enum {
    GRAM_BYTES = 4,
    GRAM_BITS = 16,
    EVERY_NAME = 1 << GRAM_BITS /* the bucket of the rules that hold no such four bytes */
};

typedef struct {
    uint32_t last, load; /* `last` is a place in the list plus one, as are the links in `earlier` */
} Bucket;

typedef struct {
    Plan *plan;
    RuleMatches *matches;
    Work *work;
    Error *error;
    Bucket *buckets;
    uint32_t *earlier; /* by rule: the one before it in its bucket */
    bool any_filed, any_filed_by_gram;
    bool descends; /* not for a lone star that decides: what is at the top hands that on */
} Matcher;

/* One rule on its way down. */
typedef struct {
    Matcher *matcher;
    uint32_t place;
    const Pattern *pattern;
    EntryId goal;            /* wildcards lead only towards it; NO_ENTRY lets them lead anywhere */
    ARRAY(EntryId) searched; /* by segment: the last entry beneath which two stars were tried */
} Walk;

static RuleMatch *edit_match(RuleMatches *matches, EntryId id)
{
    while (matches->count <= id / MATCHES_PER_PAGE)
        array_push(matches, NULL);
    RuleMatch **page = &matches->items[id / MATCHES_PER_PAGE];
    if (!*page)
        *page = memory_zeroed(MATCHES_PER_PAGE, sizeof(RuleMatch));
    return *page + id % MATCHES_PER_PAGE;
}

void matches_free(RuleMatches *matches)
{
    for (size_t i = 0; i < matches->count; i++)
        free(matches->items[i]);
    array_free(matches);
}

static void record(const Walk *walk, EntryId id)
{
    Plan *plan = walk->matcher->plan;
    const Entry *entry = plan_entry(plan, id);
    const RuleKind kind = plan->rules->list.items[walk->place - 1]->kind;
    /* Only a package that comparing opened counts as one, or looking would change the plan. */
    const bool is_container = entry->kind == NODE_FOLDER ||
                              (entry->package == PACKAGE_OPEN && entry_brings_content(entry));
    if ((walk->pattern->containers_only && !is_container) ||
        (kind == RULE_KEEP && entry->compared.member))
        return;
    plan->rule_matched[walk->place - 1] = true;
    RuleMatch *match = edit_match(walk->matcher->matches, id);
    if (kind == RULE_KEEP) {
        match->keep = MAX(match->keep, walk->place);
    } else if (kind == RULE_REVIEWED) {
        match->reviewed = marks_stronger(plan, match->reviewed, walk->place);
    } else if (kind == RULE_REJECT) {
        match->rejected = marks_stronger(plan, match->rejected, walk->place);
    } else {
        match->deciding = MAX(match->deciding, walk->place);
        if (walk->pattern->exact)
            match->exact = MAX(match->exact, walk->place);
    }
}

static bool was_searched(Walk *walk, size_t segment, EntryId id)
{
    while (walk->searched.count <= segment)
        array_push(&walk->searched, NO_ENTRY);
    for (EntryId above = id; above != NO_ENTRY;
         above = plan_entry(walk->matcher->plan, above)->parent)
        if (above == walk->searched.items[segment])
            return true;
    walk->searched.items[segment] = id;
    return false;
}

static EntryRange children_to_try(const Walk *walk, EntryId id)
{
    const Plan *plan = walk->matcher->plan;
    const Entry *entry = plan_entry(plan, id);
    if (walk->goal == NO_ENTRY)
        return (EntryRange){entry->first_child, entry->first_child + entry->child_count};
    for (EntryId at = walk->goal; at != ROOT_ENTRY; at = plan_entry(plan, at)->parent)
        if (plan_entry(plan, at)->parent == id)
            return (EntryRange){at, at + 1};
    return (EntryRange){0};
}

static bool walk_from(Walk *walk, EntryId id, size_t segment, bool spelled);

static bool walk_any_depth(Walk *walk, EntryId id, size_t next_segment)
{
    const Plan *plan = walk->matcher->plan;
    const EntryRange children = children_to_try(walk, id);
    bool ok = true;
    for (EntryId child = children.first; ok && child < children.end; child++) {
        if (segment_matches(&walk->pattern->segments.items[next_segment], plan_name(plan, child)))
            ok = walk_from(walk, child, next_segment + 1, false);
        if (plan_entry(plan, child)->kind == NODE_FOLDER ||
            (entry_brings_content(plan_entry(plan, child)) &&
             !plan_entry(plan, child)->opened.bundle))
            ok = ok && walk_any_depth(walk, child, next_segment);
    }
    return ok;
}

static bool walk_literal(Walk *walk, EntryId id, size_t segment, bool spelled)
{
    const Plan *plan = walk->matcher->plan;
    const char *name = walk->pattern->segments.items[segment].text;
    const Namesakes ways = plan_children_named(plan, id, name);
    for (size_t i = 0; i < ways.count; i++)
        if (!walk_from(walk, ways.items[i], segment + 1, spelled))
            return false;
    return true;
}

/* `id` matches the segments before `segment`; if `spelled`, they were all literal. */
static bool walk_from(Walk *walk, EntryId id, size_t segment, bool spelled)
{
    Matcher *matcher = walk->matcher;
    if (segment == walk->pattern->segments.count) {
        record(walk, id);
        return true;
    }
    const Entry *entry = plan_entry(matcher->plan, id);
    if (entry->kind != NODE_FOLDER && !entry_brings_content(entry) &&
        (!spelled || entry->change == CHANGE_DELETE))
        return true;
    if (entry->opened.bundle && !spelled)
        return true;
    if (entry->package == PACKAGE_UNKNOWN &&
        !members_open(matcher->plan, id, matcher->work, matcher->error))
        return false;
    const PatternSegment *step = &walk->pattern->segments.items[segment];
    if (step->kind == SEGMENT_LITERAL)
        return walk_literal(walk, id, segment, spelled);
    if (step->kind == SEGMENT_ANY_DEPTH)
        return was_searched(walk, segment, id) || walk_any_depth(walk, id, segment + 1);
    const EntryRange children = children_to_try(walk, id);
    for (EntryId child = children.first; child < children.end; child++)
        if (segment_matches(step, plan_name(matcher->plan, child)) &&
            !walk_from(walk, child, segment + 1, false))
            return false;
    return true;
}

static const Pattern *pattern_at(const Matcher *matcher, uint32_t place)
{
    return &matcher->plan->rules->list.items[place - 1]->pattern;
}

static bool walk_rule(Matcher *matcher, uint32_t place, EntryId from, size_t segment, EntryId goal)
{
    Walk walk = {
        .matcher = matcher, .place = place, .pattern = pattern_at(matcher, place), .goal = goal};
    const bool ok = walk_from(&walk, from, segment, from == ROOT_ENTRY);
    array_free(&walk.searched);
    return ok;
}

static bool starts_anywhere(const Pattern *pattern)
{
    return !pattern->anchored || pattern->segments.items[0].kind == SEGMENT_ANY_DEPTH;
}

/* For a filed rule: the segment that a name is tried against. */
static size_t filed_segment(const Pattern *pattern)
{
    if (!starts_anywhere(pattern))
        return pattern->segments.count - 1;
    return pattern->anchored ? 1 : 0;
}

/* A rule that spells a file's path may reach members that the pass over the names leaves out. */
static bool spells_file(const Plan *plan, const Pattern *pattern)
{
    EntryId folder = ROOT_ENTRY;
    for (const PatternSegment *step = pattern->segments.items;
         folder != NO_ENTRY && step->kind == SEGMENT_LITERAL; step++) {
        if (plan_child(plan, folder, step->text, false) != NO_ENTRY)
            return true;
        folder = plan_child(plan, folder, step->text, true);
    }
    return false;
}

/* Multiplicative hashing: the factor is a prime near 2^32 divided by the golden ratio. */
static uint32_t bucket_of(const char *gram)
{
    uint32_t value;
    memcpy(&value, gram, GRAM_BYTES);
    return (value * 0x9e3779b1U) >> (32 - GRAM_BITS);
}

static uint32_t choose_bucket(const Matcher *matcher, const Pattern *pattern)
{
    const PatternSegment *segment = &pattern->segments.items[filed_segment(pattern)];
    const bool literal = segment->kind == SEGMENT_LITERAL;
    const size_t plain_end = strcspn(segment->text, literal ? "" : "[\\");
    uint32_t best = EVERY_NAME;
    for (size_t at = 0; at + GRAM_BYTES <= plain_end; at++) {
        const uint32_t bucket = bucket_of(segment->text + at);
        if ((literal || strcspn(segment->text + at, "*?") >= GRAM_BYTES) &&
            (best == EVERY_NAME || matcher->buckets[bucket].load < matcher->buckets[best].load))
            best = bucket;
    }
    return best;
}

static bool decides_on_all(const Rule *rule)
{
    return !rule_is_mark(rule) && rule->kind != RULE_KEEP && strcmp(rule->text, "*") == 0;
}

static bool walk_or_file(Matcher *matcher, uint32_t place)
{
    const Pattern *pattern = pattern_at(matcher, place);
    const uint32_t bucket = pattern->exact ? EVERY_NAME : choose_bucket(matcher, pattern);
    if (!starts_anywhere(pattern) && (bucket == EVERY_NAME || spells_file(matcher->plan, pattern)))
        return walk_rule(matcher, place, ROOT_ENTRY, 0, NO_ENTRY);
    matcher->earlier[place - 1] = matcher->buckets[bucket].last;
    matcher->buckets[bucket].last = place;
    matcher->buckets[bucket].load++;
    matcher->any_filed = true;
    matcher->descends |= !decides_on_all(matcher->plan->rules->list.items[place - 1]);
    matcher->any_filed_by_gram |= bucket != EVERY_NAME;
    return true;
}

static bool try_bucket(Matcher *matcher, uint32_t bucket, EntryId id, const char *name)
{
    for (uint32_t place = matcher->buckets[bucket].last; place > 0;
         place = matcher->earlier[place - 1]) {
        const Pattern *pattern = pattern_at(matcher, place);
        const size_t segment = filed_segment(pattern);
        if (!segment_matches(&pattern->segments.items[segment], name))
            continue;
        if (!(starts_anywhere(pattern) ? walk_rule(matcher, place, id, segment + 1, NO_ENTRY)
                                       : walk_rule(matcher, place, ROOT_ENTRY, 0, id)))
            return false;
    }
    return true;
}

/* These walks spell no file, so no package opens and the names stay in place. */
static bool try_name(Matcher *matcher, EntryId id)
{
    const Entry *entry = plan_entry(matcher->plan, id);
    if (id == ROOT_ENTRY || entry->compared.in_unchanged || entry->compared.look_only ||
        entry->compared.object)
        return true;
    const char *name = plan_name(matcher->plan, id);
    const size_t size = matcher->any_filed_by_gram ? strlen(name) : 0;
    bool ok = try_bucket(matcher, EVERY_NAME, id, name);
    for (size_t at = 0; ok && at + GRAM_BYTES <= size; at++)
        ok = try_bucket(matcher, bucket_of(name + at), id, name);
    return ok;
}

static bool try_names_beneath(Matcher *matcher, EntryId top)
{
    const Entry *entry = plan_entry(matcher->plan, top);
    bool ok = true;
    for (EntryId child = entry->first_child; ok && child < entry->first_child + entry->child_count;
         child++)
        ok = try_name(matcher, child) && (!matcher->descends || try_names_beneath(matcher, child));
    return ok;
}

static bool try_names(Matcher *matcher, const EntryList *tops)
{
    if (!tops)
        return try_names_beneath(matcher, ROOT_ENTRY);
    bool ok = true;
    for (size_t i = 0; ok && i < tops->count; i++) {
        ok = try_names_beneath(matcher, tops->items[i]);
        for (EntryId id = tops->items[i]; ok && id != NO_ENTRY;
             id = plan_entry(matcher->plan, id)->parent)
            ok = try_name(matcher, id);
    }
    return ok;
}

bool match_rules(Plan *plan, const EntryList *tops, RuleMatches *matches, Work *work, Error *error)
{
    const size_t count = plan->rules->list.count;
    Matcher matcher = {.plan = plan,
                       .matches = matches,
                       .work = work,
                       .error = error,
                       .buckets = memory_zeroed(EVERY_NAME + 1, sizeof(Bucket)),
                       .earlier = memory_zeroed(count, sizeof(uint32_t))};
    free(plan->rule_matched);
    plan->rule_matched = memory_zeroed(count, sizeof(bool));
    bool ok = true;
    for (uint32_t place = 1; ok && place <= count; place++)
        ok = walk_or_file(&matcher, place);
    ok = ok && (!matcher.any_filed || try_names(&matcher, tops));
    free(matcher.buckets);
    free(matcher.earlier);
    return ok;
}
