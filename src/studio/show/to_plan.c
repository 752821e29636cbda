#include "studio/show/to_plan.h"

#include <assert.h>
#include <string.h>

#include "studio/plan/finished.h"
#include "studio/show/base_tree.h"
#include "studio/show/compact_costs.h"
#include "studio/show/contents.h"

typedef ARRAY(TreeItem) TreeItems;

typedef struct {
    Plan *plan;
    PatchContents *contents;
    GivenChanges changes;
    MeasuredCost *costs; /* by action, of a compact patch */
    Notes *mismatches;
    Work *work;
    Arena strings;
} Listing;

/* The actions on the install itself, or those within one package. */
typedef struct {
    const Action *package;
    const Action *actions;
    size_t count;
    NodeId base; /* what their paths start from in the base tree, or NO_NODE */
} Scope;

typedef ARRAY(Scope) Scopes;

static Change change_of(const Action *action)
{
    if (action_removes(action))
        return CHANGE_DELETE;
    if (action->kind == ACTION_MODE)
        return CHANGE_MODE;
    return action->kind == ACTION_REPLACE || action->kind == ACTION_PACKAGE || action->old_target
               ? CHANGE_REPLACE
               : CHANGE_ADD;
}

/* A package's record of a folder is a member whose name ends in a slash. */
static bool is_folder_record(const Action *action)
{
    return action->path[strlen(action->path) - 1] == '/';
}

static NodeKind kind_of(const Action *action)
{
    if (action->kind == ACTION_FOLDER || action->kind == ACTION_DELETE_FOLDER ||
        is_folder_record(action))
        return NODE_FOLDER;
    return action->target || action->old_target ? NODE_LINK : NODE_FILE;
}

static const char *keep_string(Listing *listing, char *text)
{
    const char *kept = arena_copy(&listing->strings, text);
    free(text);
    return kept;
}

static Node list_link(Listing *listing, Side side, const char *target)
{
    array_push(&listing->contents->side[side].supplies, (Supply){NULL, NO_NODE});
    return tree_list_link(listing->plan->tree[side], target);
}

static Node list_file(Listing *listing, Side side, const Action *action, NodeId base)
{
    PatchContents *contents = listing->contents;
    const bool is_mode = action->kind == ACTION_MODE;
    const bool is_output = side == SIDE_NEW && !is_mode;
    const Supply supply = {is_output ? action : NULL, base};
    const Node *found = !is_output && base != NO_NODE ? tree_node(contents->base, base) : NULL;
    const uint64_t size = is_output ? action->new_size : found ? found->size : UNKNOWN_SIZE;
    const Listed listed = {
        .digest = side == SIDE_NEW || is_mode ? action->new_hash : action->old_hash,
        .size_unknown = size == UNKNOWN_SIZE,
        .supplied = contents_can_open(contents, supply),
    };
    array_push(&contents->side[side].supplies, supply);
    Node node = tree_list(listing->plan->tree[side], NODE_FILE, listed);
    node.size = listed.size_unknown ? 0 : size;
    node.mode_unknown = side == SIDE_NEW && action->keeps_mode;
    if (side == SIDE_NEW)
        node.executable = action->executable;
    else
        node.executable = is_mode ? !action->executable : found && found->executable;
    return node;
}

static TreeItem list_item(Listing *listing, Side side, const Action *action, NodeId base)
{
    const NodeKind kind = kind_of(action);
    if (kind == NODE_FILE)
        return (TreeItem){action->path, list_file(listing, side, action, base)};
    if (kind == NODE_LINK)
        return (TreeItem){
            action->path,
            list_link(listing, side, side == SIDE_OLD ? action->old_target : action->target)};
    const char *path = is_folder_record(action)
                           ? action->path
                           : keep_string(listing, string_format("%s/", action->path));
    return (TreeItem){path, {.kind = NODE_FOLDER, .origin = ORIGIN_LISTED}};
}

static bool find_base(Listing *listing, const Scope *scope, const Action *action, BaseFile *found,
                      Error *error)
{
    Tree *base = listing->contents->base;
    *found = (BaseFile){.node = NO_NODE};
    if (scope->base == NO_NODE || kind_of(action) == NODE_FOLDER)
        return true;
    if (change_of(action) != CHANGE_ADD)
        return base_tree_find(base, scope->base, action, found, listing->work, error);
    return scope->package || action->kind != ACTION_ADD ||
           base_tree_check_add(base, action, found, listing->work, error);
}

static void give_change(Listing *listing, const Scope *scope, const Action *action,
                        const BaseFile *base)
{
    GivenChange given = {
        .path = action->path,
        .kind = kind_of(action),
        .change =
            base->is_result && action->kind == ACTION_REPLACE ? CHANGE_NONE : change_of(action),
        .decision = action->kept     ? DECISION_KEEP
                    : action->forced ? DECISION_FORCE
                                     : DECISION_INCLUDE,
        .by_members = action->kind == ACTION_PACKAGE,
    };
    if (listing->costs)
        given.cost = listing->costs[action - scope->actions];
    if (scope->package) {
        const int size = (int)strlen(action->path) - is_folder_record(action);
        given.path = keep_string(
            listing, string_format("%s/%.*s", scope->package->path, size, action->path));
    }
    if (base->fault) {
        given.note =
            keep_string(listing, string_format("does not match the patch's base: in %s it %s",
                                               listing->contents->base->path, base->fault));
        notes_add(listing->mismatches, "%s %s", given.path, given.note);
    }
    array_push(&listing->changes, given);
}

static Scope scope_of_members(const Listing *listing, const Action *package, NodeId base)
{
    const PatchContents *contents = listing->contents;
    const bool is_open = base != NO_NODE && tree_has_bytes(contents->base, base);
    const Actions *members = &contents->patch->script.members;
    return (Scope){.package = package,
                   .actions =
                       package->member_count > 0 ? &members->items[package->first_member] : NULL,
                   .count = package->member_count,
                   .base = is_open ? base : NO_NODE};
}

static bool graft_items(Listing *listing, const Scope *scope, Side side, TreeItems *items,
                        Error *error)
{
    Tree *tree = listing->plan->tree[side];
    const NodeId parent = scope->package ? tree_find(tree, scope->package->path) : ROOT_NODE;
    return tree_graft(tree, parent, items->items, items->count, error) ||
           error_prefix(error, "%s", listing->contents->patch->script_path);
}

/* Puts a scope's actions into both trees, and adds the packages among them to `scopes`. */
static bool list_scope(Listing *listing, Scope scope, Scopes *scopes, Error *error)
{
    TreeItems items[SIDE_COUNT] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < scope.count; i++) {
        const Action *action = &scope.actions[i];
        BaseFile base;
        ok = find_base(listing, &scope, action, &base, error) &&
             work_advance(listing->work, 1, 0, error);
        if (change_of(action) != CHANGE_ADD)
            array_push(&items[SIDE_OLD], list_item(listing, SIDE_OLD, action, base.node));
        if (change_of(action) != CHANGE_DELETE)
            array_push(&items[SIDE_NEW], list_item(listing, SIDE_NEW, action, base.node));
        give_change(listing, &scope, action, &base);
        if (action->kind == ACTION_PACKAGE)
            array_push(scopes, scope_of_members(listing, action, base.node));
    }
    for (Side side = 0; side < SIDE_COUNT; side++) {
        ok = ok && graft_items(listing, &scope, side, &items[side], error);
        array_free(&items[side]);
    }
    return ok;
}

static int order_by_new_hash(const void *left, const void *right)
{
    return digest_order(&(*(const Action *const *)left)->new_hash,
                        &(*(const Action *const *)right)->new_hash);
}

/* An old file that has the hash of a payload is known from that. This is what shows a move. */
static void lend_payloads(Listing *listing)
{
    const Actions *actions = &listing->contents->patch->script.actions;
    ARRAY(const Action *) lenders = {0};
    for (size_t i = 0; i < actions->count; i++) {
        const Action *action = &actions->items[i];
        if (action->new_hash.kind != DIGEST_NONE &&
            (listing->contents->patch->compact ||
             contents_can_open(listing->contents, (Supply){action, NO_NODE})))
            array_push(&lenders, action);
    }
    array_sort(&lenders, order_by_new_hash);
    Tree *old = listing->plan->tree[SIDE_OLD];
    for (NodeId id = ROOT_NODE; lenders.count > 0 && id < old->nodes.count; id++) {
        Node *node = &old->nodes.items[id];
        if (node->kind != NODE_FILE || tree_has_bytes(old, id))
            continue;
        Listed *listed = &old->listed.items[node->listed];
        const Action *wanted = &(Action){.new_hash = listed->digest};
        const Action *const *lender =
            bsearch(&wanted, lenders.items, lenders.count, sizeof(Action *), order_by_new_hash);
        if (!lender)
            continue;
        Supply *supplies = listing->contents->side[SIDE_OLD].supplies.items;
        assert(supplies); /* each listed node has one */
        supplies[node->listed] = (Supply){*lender, NO_NODE};
        node->size = (*lender)->new_size;
        listed->size_unknown = false;
        listed->supplied = contents_can_open(listing->contents, supplies[node->listed]);
    }
    array_free(&lenders);
}

static void start_tree(Listing *listing, const char *path, Side side)
{
    PatchContents *contents = listing->contents;
    const Script *script = &contents->patch->script;
    const char *label = side == SIDE_OLD ? script->old_version : script->new_version;
    Tree *tree = tree_new(path, path);
    tree->nodes.items[ROOT_NODE].origin = ORIGIN_LISTED;
    tree->label = string_copy(label && *label ? label : "?");
    tree->supplier = (Supplier){.open = contents_open, .context = &contents->side[side]};
    contents->side[side] = (SideContents){.contents = contents, .tree = tree};
    listing->plan->tree[side] = tree;
}

static bool list_script(Listing *listing, const char *path, Error *error)
{
    const Script *script = &listing->contents->patch->script;
    for (Side side = 0; side < SIDE_COUNT; side++)
        start_tree(listing, path, side);
    if (listing->contents->patch->compact)
        listing->costs =
            compact_costs(script, listing->contents->patch->compact, listing->plan->patch_bytes);
    Scopes scopes = {0};
    array_push(&scopes, (Scope){.actions = script->actions.items,
                                .count = script->actions.count,
                                .base = listing->contents->base ? ROOT_NODE : NO_NODE});
    work_begin(listing->work, "listing the changes", script->actions.count + script->members.count,
               0);
    bool ok = true;
    for (size_t i = 0; ok && i < scopes.count; i++)
        ok = list_scope(listing, scopes.items[i], &scopes, error);
    array_free(&scopes);
    if (ok)
        lend_payloads(listing);
    return ok;
}

static bool list_required(Listing *listing, Error *error)
{
    const KnownFiles *required = &listing->contents->patch->script.required;
    Tree *base = listing->contents->base;
    for (size_t i = 0; i < required->count; i++) {
        Action action = action_new(ACTION_REPLACE, required->items[i].path);
        action.old_hash = required->items[i].hash;
        BaseFile found = {0};
        notes_add(&listing->plan->required, "%s", action.path);
        if (base && !base_tree_find(base, ROOT_NODE, &action, &found, listing->work, error))
            return false;
        if (base && found.fault)
            notes_add(listing->mismatches, "%s is not as the patch requires: in %s it %s",
                      action.path, base->path, found.fault);
    }
    return true;
}

bool patch_to_plan(const char *path, const char *key_path, const char *old_path,
                   const PackageReading *reading, Plan **plan, Notes *mismatches, Work *work,
                   Error *error)
{
    Plan *made = memory_zeroed(1, sizeof *made);
    PatchContents *contents = memory_zeroed(1, sizeof *contents);
    made->supply = contents;
    made->free_supply = contents_free;
    Listing listing = {.plan = made, .contents = contents, .mismatches = mismatches, .work = work};
    PublicKey key;
    const bool ok =
        (!key_path || public_key_load(key_path, &key, error)) &&
        patch_open(path, key_path ? &key : NULL, &contents->patch, work, error) &&
        (!old_path || plan_read_tree(old_path, reading, &contents->base, work, error)) &&
        patch_measure(contents->patch, &made->patch_bytes, work, error) &&
        (!old_path || !contents->patch->compact ||
         compact_outputs_decode(contents->patch, contents->base, &contents->outputs, mismatches,
                                work, error)) &&
        list_script(&listing, path, error) && list_required(&listing, error) &&
        plan_take_changes(made, &listing.changes, work, error);
    array_free(&listing.changes);
    free(listing.costs);
    arena_free(&listing.strings);
    if (ok)
        *plan = made;
    else
        plan_free(made);
    return ok;
}
