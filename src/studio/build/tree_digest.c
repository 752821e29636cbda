#include "studio/build/tree_digest.h"

#include <string.h>

#include "core/base/text.h"

/* The values are part of the digest. */
typedef enum {
    LEAF_FOLDER = 'd',
    LEAF_FILE = 'f',
    LEAF_LINK = 'l',
    LEAF_EXECUTABLE = 'x'
} LeafKind;

/* A file, a link or an empty folder. */
typedef struct {
    const char *path; /* a folder's ends in a slash */
    NodeId node;
    uint8_t kind; /* LeafKind */
    Digest digest;
} Leaf;

typedef ARRAY(Leaf) Leaves;

/* Starts zeroed but for `tree` and `work`. */
typedef struct {
    const Tree *tree;
    Work *work;
    Leaves leaves; /* by path */
    Arena paths;
} Listing;

static void listing_free(Listing *listing)
{
    array_free(&listing->leaves);
    arena_free(&listing->paths);
}

static LeafKind kind_of_node(const Node *node)
{
    if (node->kind != NODE_FILE)
        return node->kind == NODE_LINK ? LEAF_LINK : LEAF_FOLDER;
    /* A file that states no mode may have borrowed the other side's. */
    return node->executable && !node->mode_unknown ? LEAF_EXECUTABLE : LEAF_FILE;
}

static void list_folder(Listing *listing, NodeId folder, Buffer *path)
{
    const Node *parent = tree_node(listing->tree, folder);
    const size_t start = path->size;
    for (NodeId id = parent->first_child; id < parent->first_child + parent->child_count; id++) {
        const Node *node = tree_node(listing->tree, id);
        buffer_append_text(path, tree_name(listing->tree, id));
        if (node->kind == NODE_FOLDER)
            buffer_append_byte(path, '/');
        if (node->kind == NODE_FOLDER && node->child_count > 0)
            list_folder(listing, id, path);
        else
            array_push(&listing->leaves,
                       (Leaf){.path = arena_copy(&listing->paths, buffer_text(path)),
                              .node = id,
                              .kind = (uint8_t)kind_of_node(node)});
        buffer_truncate(path, start);
    }
}

static void list_tree(Listing *listing)
{
    Buffer path = {0};
    list_folder(listing, ROOT_NODE, &path);
    buffer_free(&path);
}

static bool hash_leaf(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Listing *listing = context;
    Leaf *leaf = &listing->leaves.items[index];
    return (leaf->kind == LEAF_FOLDER || leaf->digest.kind != DIGEST_NONE ||
            tree_digest(listing->tree, leaf->node, &leaf->digest, listing->work, error)) &&
           work_advance(listing->work, 1, 0, error);
}

static bool hash_leaves(Listing *listing, Error *error)
{
    work_begin(listing->work, "hashing the tree", listing->leaves.count, 0);
    return work_each_reading(listing->work, listing->leaves.count, hash_leaf, listing, error);
}

static bool holds_next(const Leaves *leaves, size_t folder)
{
    return folder + 1 < leaves->count &&
           text_starts_with(leaves->items[folder + 1].path, leaves->items[folder].path);
}

static Digest digest_of_leaves(const Leaves *leaves)
{
    Hasher hasher;
    const Sink sink = hasher_start(&hasher, DIGEST_SHA256, sink_to_nowhere());
    Buffer record = {0};
    Error never;
    bool known = true;
    for (size_t i = 0; known && i < leaves->count; i++) {
        const Leaf *leaf = &leaves->items[i];
        const bool is_folder = leaf->kind == LEAF_FOLDER;
        if (is_folder && holds_next(leaves, i))
            continue;
        buffer_truncate(&record, 0);
        buffer_printf(&record, "%c %s %s", leaf->kind,
                      is_folder ? "-" : digest_hex(&leaf->digest).text, leaf->path);
        known = (is_folder || leaf->digest.kind == DIGEST_SHA256) &&
                sink_write(sink, buffer_text(&record), record.size + 1, &never);
    }
    buffer_free(&record);
    const Digest digest = hasher_finish(&hasher);
    return known ? digest : (Digest){0};
}

static int order_leaves(const void *left, const void *right)
{
    return strcmp(((const Leaf *)left)->path, ((const Leaf *)right)->path);
}

/* The file or link, or with a final slash the empty folder. */
static const Leaf *find_leaf(const Leaves *leaves, const char *path)
{
    return path && leaves->count > 0 ? bsearch(&(Leaf){.path = path}, leaves->items, leaves->count,
                                               sizeof(Leaf), order_leaves)
                                     : NULL;
}

static Digest digest_of_target(const char *target)
{
    return digest_of_bytes(DIGEST_SHA256, target, strlen(target));
}

/* `there` is what the old tree has at the action's path, or NULL. */
static bool applies_to(const Action *action, const Leaf *there)
{
    const Digest expected = action->old_target            ? digest_of_target(action->old_target)
                            : action->kind == ACTION_MODE ? action->new_hash
                                                          : action->old_hash;
    return action->forced || expected.kind == DIGEST_NONE ||
           (there && (expected.kind == DIGEST_MD5 || digest_matches(&expected, &there->digest)));
}

static Leaf leaf_made_by(const Action *action, const char *path, const Leaves *old)
{
    if (action->kind == ACTION_FOLDER)
        return (Leaf){.path = path, .kind = LEAF_FOLDER};
    if (action->kind == ACTION_LINK)
        return (Leaf){.path = path, .kind = LEAF_LINK, .digest = digest_of_target(action->target)};
    const Leaf *there = find_leaf(old, path);
    const Leaf *model = there ? there : find_leaf(old, action->moved_from);
    const bool executable =
        action->keeps_mode ? model && model->kind == LEAF_EXECUTABLE : action->executable;
    return (Leaf){.path = path,
                  .kind = executable ? LEAF_EXECUTABLE : LEAF_FILE,
                  .digest =
                      action->kind == ACTION_MODE && there ? there->digest : action->new_hash};
}

static const char *leaf_path(Listing *listing, const Action *action)
{
    if (action->kind != ACTION_FOLDER && action->kind != ACTION_DELETE_FOLDER)
        return action->path;
    char *path = string_format("%s/", action->path);
    const char *kept = arena_copy(&listing->paths, path);
    free(path);
    return kept;
}

static Digest digest_after(Listing *old, const Actions *actions)
{
    Leaves target = {0};
    bool *gone = memory_zeroed(old->leaves.count, sizeof *gone);
    bool applies = true;
    for (size_t i = 0; applies && i < actions->count; i++) {
        const Action *action = &actions->items[i];
        const char *path = leaf_path(old, action);
        const Leaf *there = find_leaf(&old->leaves, path);
        applies = applies_to(action, there);
        if (there && action->kept)
            continue;
        if (there)
            gone[there - old->leaves.items] = true;
        if (!action_removes(action))
            array_push(&target, leaf_made_by(action, path, &old->leaves));
    }
    for (size_t i = 0; i < old->leaves.count; i++)
        if (!gone[i])
            array_push(&target, old->leaves.items[i]);
    array_sort(&target, order_leaves);
    const Digest digest = applies ? digest_of_leaves(&target) : (Digest){0};
    array_free(&target);
    free(gone);
    return digest;
}

static bool digest_old_and_target(Listing *old, const Actions *actions, TreeDigests *digests,
                                  Error *error)
{
    if (old->tree->is_md5_list)
        return true;
    list_tree(old);
    if (!hash_leaves(old, error))
        return false;
    digests->of[TREE_OLD] = digest_of_leaves(&old->leaves);
    digests->of[TREE_TARGET] = digest_after(old, actions);
    return true;
}

bool tree_digests_of_base(const Tree *base, const Actions *actions, TreeDigests *digests,
                          Work *work, Error *error)
{
    Listing old = {.tree = base, .work = work};
    const bool ok = digest_old_and_target(&old, actions, digests, error);
    listing_free(&old);
    return ok;
}

/* Most of a build is unchanged, and need not be read twice. */
static void lend_unchanged(const Plan *plan, const Leaves *old, Leaves *new)
{
    bool *unchanged = memory_zeroed(plan->tree[SIDE_NEW]->nodes.count, sizeof *unchanged);
    for (EntryId id = ROOT_ENTRY; id < plan->entries.count; id++) {
        const Entry *entry = plan_entry(plan, id);
        if (entry->change == CHANGE_NONE && entry->node[SIDE_NEW] != NO_NODE)
            unchanged[entry->node[SIDE_NEW]] = true;
    }
    for (size_t i = 0; i < new->count; i++) {
        Leaf *leaf = &new->items[i];
        const Leaf *same = unchanged[leaf->node] ? find_leaf(old, leaf->path) : NULL;
        if (same)
            leaf->digest = same->digest;
    }
    free(unchanged);
}

bool tree_digests_of_plan(const Plan *plan, Script *script, TreeDigests *digests, Work *work,
                          Error *error)
{
    Listing old = {.tree = plan->tree[SIDE_OLD], .work = work};
    Listing new = {.tree = plan->tree[SIDE_NEW], .work = work};
    script_find_moves(script);
    bool ok = digest_old_and_target(&old, &script->actions, digests, error);
    if (ok) {
        list_tree(&new);
        lend_unchanged(plan, &old.leaves, &new.leaves);
        ok = hash_leaves(&new, error);
    }
    if (ok)
        digests->of[TREE_NEW] = digest_of_leaves(&new.leaves);
    listing_free(&old);
    listing_free(&new);
    return ok;
}
