/* From a plan's target to the entries and pieces of a listing. */
#include <string.h>

#include "core/base/limits.h"
#include "studio/build/target.h"
#include "studio/publish/store_draft.h"

typedef struct {
    const char *path;
    EntryId id;
} Leaf;

typedef ARRAY(Leaf) Leaves;

typedef struct {
    ListingDraft *draft;
    Pieces *by_entry;
} Cutting;

/* Players keep such a file, as a retired one. A fresh install has no use for it. */
static bool is_left_to_players(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    return entry->decision == DECISION_KEEP && entry->change == CHANGE_DELETE &&
           !plan_rule(plan, id) && plan_namesake(plan, id) == NO_ENTRY;
}

static void gather_leaves(ListingDraft *draft, EntryId folder, Leaves *leaves)
{
    const Entry *parent = plan_entry(draft->plan, folder);
    for (EntryId id = parent->first_child; id < parent->first_child + parent->child_count; id++) {
        if (!plan_in_target(draft->plan, id) || is_left_to_players(draft->plan, id))
            continue;
        const size_t before = leaves->count;
        if (plan_entry(draft->plan, id)->kind == NODE_FOLDER)
            gather_leaves(draft, id, leaves);
        const Node *old = plan_node(draft->plan, id, SIDE_OLD);
        const bool was_emptied = old && old->kind == NODE_FOLDER && old->child_count > 0 &&
                                 !plan_node(draft->plan, id, SIDE_NEW);
        if (leaves->count > before || was_emptied)
            continue;
        char *path = plan_path_text(draft->plan, id);
        array_push(leaves, (Leaf){arena_copy(&draft->listing.strings, path), id});
        free(path);
    }
}

static int order_leaves(const void *left, const void *right)
{
    return strcmp(((const Leaf *)left)->path, ((const Leaf *)right)->path);
}

/* The target leaves a player-owned file as it was, but a patch adds the new one if it is absent. */
static Side listed_side(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    return entry->decision == DECISION_KEEP && entry->node[SIDE_NEW] != NO_NODE &&
                   !entry->decided.all_held
               ? SIDE_NEW
               : plan_target_side(plan, id);
}

bool store_open_file(const ListingDraft *draft, size_t index, Source **content, Error *error)
{
    const Plan *plan = draft->plan;
    const EntryId id = draft->origins.items[index];
    const Entry *entry = plan_entry(plan, id);
    const Side side = listed_side(plan, id);
    return entry->decided.composed || side == plan_target_side(plan, id)
               ? target_open(plan, id, content, draft->work, error)
               : tree_open_content(plan->tree[side], entry->node[side], content, error);
}

static bool was_players(const StoreHistory *history, const char *path)
{
    const ListingEntry *listed = history->base ? listing_find(history->base, path) : NULL;
    if (listed || !history->known)
        return listed && listed->kept;
    const RetiredPath *known = retired_find(history->known, path);
    return known && known->was & RETIRED_KEPT;
}

/* The plan lacks the feed's word on a file whose change is held, or if it starts from nothing. */
static bool is_players(const ListingDraft *draft, const Leaf *leaf)
{
    const Decision decision = plan_entry(draft->plan, leaf->id)->decision;
    if (decision == DECISION_KEEP)
        return true;
    if (!was_players(&draft->history, leaf->path))
        return false;
    const Rule *rule = plan_rule(draft->plan, leaf->id);
    const EntryId named = rule ? plan_find_named(draft->plan, &rule->pattern) : NO_ENTRY;
    return decision == DECISION_EXCLUDE || named == NO_ENTRY ||
           (named != leaf->id && plan_namesake(draft->plan, named) != leaf->id);
}

static bool add_entry(ListingDraft *draft, const Leaf *leaf, Error *error)
{
    const Plan *plan = draft->plan;
    const Entry *planned = plan_entry(plan, leaf->id);
    const Side side = listed_side(plan, leaf->id);
    ListingEntry entry = {.path = leaf->path, .kind = LISTED_FOLDER};
    bool ok = true;
    if (planned->kind == NODE_FILE) {
        entry.kind = LISTED_FILE;
        entry.size = plan_node(plan, leaf->id, side)->size;
        entry.executable = plan_node(plan, leaf->id, side)->executable;
        entry.mode_unknown = plan_lacks_mode(plan, leaf->id, side);
    } else if (planned->kind == NODE_LINK) {
        Buffer target = {0};
        ok = tree_read_link(plan->tree[side], planned->node[side], &target, error);
        entry.kind = LISTED_LINK;
        entry.target = arena_copy(&draft->listing.strings, buffer_text(&target));
        entry.size = target.size;
        buffer_free(&target);
    }
    entry.kept = entry.kind != LISTED_FOLDER && is_players(draft, leaf);
    array_push(&draft->listing.entries, entry);
    array_push(&draft->origins, leaf->id);
    return ok;
}

static bool cut_file(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Cutting *cutting = context;
    const ListingDraft *draft = cutting->draft;
    ListingEntry *entry = &draft->listing.entries.items[index];
    if (entry->kind != LISTED_FILE)
        return true;
    Source *content = NULL;
    Pieces *pieces = &cutting->by_entry[index];
    const bool ok = store_open_file(draft, index, &content, error) &&
                    pieces_cut(content, pieces, &entry->sha256, draft->work, error);
    entry->size = ok ? content->size : 0;
    source_release(content);
    return ok && work_advance(draft->work, 1, 0, error);
}

static bool cut_files(ListingDraft *draft, Error *error)
{
    Listing *listing = &draft->listing;
    const ListingTotals totals = listing_totals(listing);
    Cutting cutting = {draft, memory_zeroed(listing->entries.count + 1, sizeof(Pieces))};
    work_begin(draft->work, "cutting files into pieces", totals.files, totals.bytes);
    const bool ok = work_each(draft->work, listing->entries.count, cut_file, &cutting, error);
    for (size_t i = 0; i < listing->entries.count; i++) {
        Pieces *pieces = &cutting.by_entry[i];
        listing->entries.items[i].first_piece = (uint32_t)listing->pieces.count;
        listing->entries.items[i].piece_count = (uint32_t)pieces->count;
        for (size_t at = 0; at < pieces->count; at++) {
            pieces->items[at].block = NO_BLOCK;
            array_push(&listing->pieces, pieces->items[at]);
            array_push(&draft->distinct, pieces->items[at]);
        }
        array_free(pieces);
    }
    free(cutting.by_entry);
    pieces_sort_unique(&draft->distinct);
    return ok && (listing->pieces.count <= LISTING_MOST_PIECES ||
                  error_set(error, "the version has more than the limit of %d pieces",
                            LISTING_MOST_PIECES));
}

bool store_list_target(ListingDraft *draft, Error *error)
{
    Leaves leaves = {0};
    gather_leaves(draft, ROOT_ENTRY, &leaves);
    array_sort(&leaves, order_leaves);
    bool ok =
        leaves.count <= LIMIT_SCRIPT_ACTIONS ||
        error_set(error, "the version has more than the limit of %d paths", LIMIT_SCRIPT_ACTIONS);
    for (size_t i = 0; ok && i < leaves.count; i++)
        ok = add_entry(draft, &leaves.items[i], error);
    array_free(&leaves);
    return ok && cut_files(draft, error);
}
