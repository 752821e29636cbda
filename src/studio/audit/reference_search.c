/* Setting what files need against what the two builds and the target offer. */
#include <string.h>

#include "studio/audit/reference_kinds.h"

typedef struct {
    const Plan *plan;
    const ReferenceKind *kind;
    Work *work;
    Mentions offers;        /* sorted */
    bool loses[SIDE_COUNT]; /* the target lacks an offer of that build */
    bool loses_both;        /* it lacks both builds' offers of one thing */
} Search;

/* The offer that is nearest to a user. */
typedef struct {
    EntryId entry;
    unsigned nearness; /* 0 if there is none */
} Nearest;

static bool differs(const Plan *plan, EntryId id)
{
    const Change change = plan_entry(plan, id)->change;
    return change != CHANGE_NONE && change != CHANGE_MODE;
}

EntryId references_next_file(const Plan *plan, EntryId id)
{
    do {
        const Entry *entry = plan_entry(plan, id);
        const bool is_open = !entry->opened.bundle &&
                             (entry->change == CHANGE_ADD || entry->change == CHANGE_REPLACE);
        id = plan_next(plan, id, id == ROOT_ENTRY || entry->kind == NODE_FOLDER || is_open);
    } while (id != NO_ENTRY && plan_entry(plan, id)->kind == NODE_FOLDER);
    return id;
}

static int order_mentions(const void *left_item, const void *right_item)
{
    const Mention *left = left_item, *right = right_item;
    return left->object != right->object ? ORDER_OF(left->object, right->object)
                                         : strcmp(left->name, right->name);
}

static void mentions_free(Mentions *mentions)
{
    array_free(&mentions->list);
    arena_free(&mentions->names);
}

/* The place of the first that does not come before `wanted`. */
static size_t find_first(const Mentions *mentions, const Mention *wanted)
{
    size_t low = 0, high = mentions->list.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (order_mentions(&mentions->list.items[middle], wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool matches_at(const Mentions *mentions, size_t place, const Mention *wanted)
{
    return place < mentions->list.count &&
           order_mentions(&mentions->list.items[place], wanted) == 0;
}

static bool read_side(const Search *search, MentionReader *read, EntryId id, Side side,
                      Mentions *mentions, Error *error)
{
    return !plan_node(search->plan, id, side) ||
           read(search->plan, id, side, mentions, search->work, error) ||
           error->kind == ERROR_FORMAT;
}

/* Of a list, nobody can tell what the old version has. */
static bool is_readable(const Plan *plan, EntryId id)
{
    return (!plan_node(plan, id, SIDE_OLD) || plan_has_bytes(plan, id, SIDE_OLD)) &&
           (!plan_node(plan, id, SIDE_NEW) || plan_has_bytes(plan, id, SIDE_NEW));
}

static bool collect_offers(Search *search, Error *error)
{
    const Plan *plan = search->plan;
    const ReferenceKind *kind = search->kind;
    for (EntryId id = ROOT_ENTRY; (id = references_next_file(plan, id)) != NO_ENTRY;) {
        if (!kind->offers_by_name && !(differs(plan, id) && is_readable(plan, id)))
            continue;
        if (!work_advance(search->work, 0, 0, error) ||
            !read_side(search, kind->read_offers, id, SIDE_OLD, &search->offers, error) ||
            !read_side(search, kind->read_offers, id, SIDE_NEW, &search->offers, error))
            return false;
    }
    array_sort(&search->offers.list, order_mentions);
    return true;
}

static bool is_in_target(const Plan *plan, const Mention *offer)
{
    return offer->side == plan_target_side(plan, offer->entry);
}

/* Whether the target's version of the same file makes the offer. */
static bool is_kept(const Search *search, size_t first, const Mention *offer)
{
    const Mentions *offers = &search->offers;
    if (!differs(search->plan, offer->entry))
        return true;
    for (size_t i = first; matches_at(offers, i, offer); i++)
        if (offers->list.items[i].entry == offer->entry &&
            is_in_target(search->plan, &offers->list.items[i]))
            return true;
    return false;
}

static void note_losses(Search *search)
{
    const Mentions *offers = &search->offers;
    for (size_t first = 0, end = 0; first < offers->list.count; first = end) {
        bool lost[SIDE_COUNT] = {false, false};
        for (; matches_at(offers, end, &offers->list.items[first]); end++) {
            const Mention *offer = &offers->list.items[end];
            lost[offer->side] = lost[offer->side] || !is_kept(search, first, offer);
        }
        search->loses[SIDE_OLD] |= lost[SIDE_OLD];
        search->loses[SIDE_NEW] |= lost[SIDE_NEW];
        search->loses_both |= lost[SIDE_OLD] && lost[SIDE_NEW];
    }
}

/* How many folders and packages hold both, the root among them. A parent has the lower id. */
static unsigned nearness(const Plan *plan, EntryId left, EntryId right)
{
    while (left != right)
        if (left > right)
            left = plan_entry(plan, left)->parent;
        else
            right = plan_entry(plan, right)->parent;
    unsigned count = 1;
    for (; left != ROOT_ENTRY; left = plan_entry(plan, left)->parent)
        count++;
    return count;
}

/* In one build or, with SIDE_COUNT, in the target. */
static Nearest find_nearest(const Search *search, const Mention *need, Side side)
{
    const Plan *plan = search->plan;
    const Mentions *offers = &search->offers;
    Nearest nearest = {NO_ENTRY, 0};
    for (size_t i = find_first(offers, need); matches_at(offers, i, need); i++) {
        const Mention *offer = &offers->list.items[i];
        if ((side == SIDE_COUNT ? !is_in_target(plan, offer) : offer->side != side) ||
            (search->kind->can_use && !search->kind->can_use(plan, need->entry, offer->entry)))
            continue;
        const Nearest found = {offer->entry, nearness(plan, need->entry, offer->entry)};
        if (found.nearness > nearest.nearness)
            nearest = found;
    }
    return nearest;
}

/* `shared` says that the user's other version has the need too. */
static void check_need(const Search *search, const Mention *need, bool shared,
                       BrokenReferences *broken)
{
    const Nearest target = find_nearest(search, need, SIDE_COUNT);
    const Nearest old = find_nearest(search, need, SIDE_OLD);
    const Nearest new = find_nearest(search, need, SIDE_NEW);
    const bool from_old = shared || need->side == SIDE_OLD;
    const bool from_new = shared || need->side == SIDE_NEW;
    if ((!from_old || old.nearness > target.nearness) &&
        (!from_new || new.nearness > target.nearness))
        array_push(broken, (BrokenReference){need->entry, from_new ? new.entry : old.entry});
}

static bool check_user(const Search *search, EntryId id, BrokenReferences *broken, Error *error)
{
    const Plan *plan = search->plan;
    const Side side = plan_target_side(plan, id), other = side == SIDE_OLD ? SIDE_NEW : SIDE_OLD;
    const bool same = !differs(plan, id);
    if (!(same ? search->loses_both : search->loses[side]) || !plan_has_bytes(plan, id, side))
        return true;
    MentionReader *read = search->kind->read_needs;
    Mentions needs = {0}, others = {0};
    const bool ok = work_advance(search->work, 0, 0, error) &&
                    read_side(search, read, id, side, &needs, error) &&
                    (same || needs.list.count == 0 || !plan_has_bytes(plan, id, other) ||
                     read_side(search, read, id, other, &others, error));
    array_sort(&others.list, order_mentions);
    for (size_t i = 0; ok && i < needs.list.count; i++) {
        const Mention *need = &needs.list.items[i];
        check_need(search, need, same || matches_at(&others, find_first(&others, need), need),
                   broken);
    }
    mentions_free(&needs);
    mentions_free(&others);
    return ok;
}

bool references_search(const Plan *plan, const ReferenceKind *kind, BrokenReferences *broken,
                       Work *work, Error *error)
{
    Search search = {.plan = plan, .kind = kind, .work = work};
    bool ok = collect_offers(&search, error);
    if (ok)
        note_losses(&search);
    if (search.loses[SIDE_OLD] || search.loses[SIDE_NEW])
        for (EntryId id = ROOT_ENTRY; ok && (id = references_next_file(plan, id)) != NO_ENTRY;)
            ok = check_user(&search, id, broken, error);
    mentions_free(&search.offers);
    return ok;
}
