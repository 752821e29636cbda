#include "ui/model/places.h"

#include <string.h>

#include "core/base/text.h"
#include "studio/plan/review.h"

/* Past this many pairs of decisions to compare, the new ones stay at the end. */
enum {
    MOST_COMPARED = 100000
};

/* Before the rule at `place`, and after the first `cut` bytes of the comments above that. */
typedef struct {
    size_t place, cut;
} Spot;

static void move_to(RuleList *list, size_t first, size_t place)
{
    const size_t added = list->count - first;
    Rule **moved = memory_zeroed(added, sizeof(Rule *));
    memcpy(moved, list->items + first, added * sizeof(Rule *));
    memmove(list->items + place + added, list->items + place, (first - place) * sizeof(Rule *));
    memcpy(list->items + place, moved, added * sizeof(Rule *));
    free(moved);
}

static const char *comments_above(const Rules *rules, size_t count, size_t place)
{
    const char *comments = place < count ? rules->list.items[place]->preamble : rules->trailer;
    return comments ? comments : "";
}

static bool spells(const char *rest, const char *name)
{
    if (!text_starts_with(rest, name))
        return false;
    rest += strlen(name);
    return rest[strspn(rest, " \t")] == '\n';
}

static bool find_section_end(const Rules *rules, size_t count, const char *name, Spot *end)
{
    bool is_inside = false;
    for (size_t place = 0; place <= count; place++) {
        const char *comments = comments_above(rules, count, place);
        for (const char *line = comments; *line; line = strchr(line, '\n') + 1) {
            const char *heading = review_section_name(line);
            if (heading && is_inside) {
                *end = (Spot){place, (size_t)(line - comments)};
                return true;
            }
            is_inside |= heading && spells(heading, name);
        }
    }
    *end = (Spot){count, strlen(comments_above(rules, count, count))};
    return is_inside;
}

static bool may_overlap(const Plan *plan, const Pattern *added, const Pattern *other)
{
    if (!added->exact)
        return true;
    PathParts path = {0};
    for (size_t i = 0; i < added->segments.count; i++)
        array_push(&path, added->segments.items[i].text);
    bool overlaps = pattern_covers(other, &path, true);
    if (!overlaps && pattern_leads_into(other, &path)) {
        const EntryId entry = plan_find_named(plan, added);
        overlaps = entry == NO_ENTRY || plan_entry(plan, entry)->child_count > 0 ||
                   plan_entry(plan, entry)->kind == NODE_FOLDER;
    }
    array_free(&path);
    return overlaps;
}

static bool keeps_meaning(const Plan *plan, const RuleList *list, size_t first, size_t place)
{
    size_t compared = 0;
    for (size_t added = first; added < list->count; added++) {
        const Rule *rule = list->items[added];
        for (size_t passed = place; !rule_is_mark(rule) && passed < first; passed++)
            if (!rule_is_mark(list->items[passed]) &&
                (++compared > MOST_COMPARED ||
                 may_overlap(plan, &rule->pattern, &list->items[passed]->pattern)))
                return false;
    }
    return true;
}

bool places_move_to_section(const Plan *plan, Rules *rules, size_t first, const char *name)
{
    Spot end;
    if (first == rules->list.count || !find_section_end(rules, first, name, &end) ||
        !keeps_meaning(plan, &rules->list, first, end.place))
        return false;
    if (end.cut > 0) {
        const char *comments = comments_above(rules, first, end.place);
        rules->list.items[first]->preamble = arena_copy_bytes(&rules->strings, comments, end.cut);
        const char *rest = comments[end.cut] ? comments + end.cut : NULL;
        if (end.place < first) {
            rules->list.items[end.place] = rules_copy(rules, rules->list.items[end.place]);
            rules->list.items[end.place]->preamble = rest;
        } else {
            rules->trailer = rest;
        }
    }
    move_to(&rules->list, first, end.place);
    return true;
}

/* The end of somebody's run of marks, where that reviewer will add the next. */
static bool is_taken(const RuleList *list, size_t count, size_t gap)
{
    const char *before = gap > 0 ? list->items[gap - 1]->by : NULL;
    const char *after = gap < count ? list->items[gap]->by : NULL;
    return before && (!after || strcmp(before, after) != 0);
}

static size_t pick_gap(const RuleList *list, size_t count, const char *name)
{
    size_t gaps = 1;
    for (size_t gap = 1; gap <= count; gap++)
        gaps += !is_taken(list, count, gap);
    const Digest digest = digest_of_bytes(DIGEST_SHA256, name, strlen(name));
    size_t skipped =
        ((size_t)digest.bytes[0] << 16 | (size_t)digest.bytes[1] << 8 | digest.bytes[2]) % gaps;
    size_t place = 0;
    while (skipped > 0)
        skipped -= !is_taken(list, count, ++place);
    return place;
}

void places_move_to_run(Rules *rules, size_t first, const char *name, bool shared)
{
    RuleList *list = &rules->list;
    size_t place = first;
    while (place > 0 &&
           !(list->items[place - 1]->by && strcmp(list->items[place - 1]->by, name) == 0))
        place--;
    if (place == 0)
        place = shared ? pick_gap(list, first, name) : first;
    move_to(list, first, place);
}
