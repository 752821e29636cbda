/* Comparing the files of two trees, on every thread: byte for byte, or against a listed hash. */
#include <unistd.h>

#include "core/base/arithmetic.h"
#include "studio/formats/formats.h"
#include "studio/plan/stages.h"
#include "studio/tree/disk.h"

enum {
    RUN_ENTRIES = 128,
    FEWEST_RUNS = 64
};

/* A larger file is compared in pieces of this size, so that it does not fall to one thread. */
#define PIECE_BYTES MIB(8)

typedef struct {
    EntryId entry;
    size_t first_piece;
    atomic_bool differs;
} LargeFile;

/* A large file that is compared with a listed hash, which cannot be done in pieces. */
typedef struct {
    EntryId entry;
    uint64_t size;
} HashedFile;

typedef struct {
    Plan *plan;
    Work *work;
    ARRAY(EntryRange) runs; /* of siblings, which share their folders' descriptors */
    bool *is_large;         /* by entry */
    ARRAY(LargeFile) large;
    ARRAY(HashedFile) hashed;
} FileComparison;

static bool on_disk(const Plan *plan, EntryId entry, Side side)
{
    const Node *node = plan_node(plan, entry, side);
    return node && node->origin == ORIGIN_DISK && plan->tree[side]->folder >= 0;
}

/* A feed has the bytes, but its hash spares unpacking them, unless the other side wants an MD5. */
static bool is_read(const Plan *plan, EntryId id, Side side)
{
    const Tree *tree = plan->tree[side];
    const NodeId node = plan_entry(plan, id)->node[side];
    const Listed *listed = tree_listed(tree, node);
    if (tree->feed && listed && listed->supplied)
        return plan->tree[SIDE_OLD]->is_md5_list;
    return tree_has_bytes(tree, node);
}

/* Whether a file is on both sides, and one of them goes by its hash. */
static bool needs_hash(const Plan *plan, EntryId id)
{
    const NodeId *node = plan_entry(plan, id)->node;
    return node[SIDE_OLD] != NO_NODE && node[SIDE_NEW] != NO_NODE &&
           !(is_read(plan, id, SIDE_OLD) && is_read(plan, id, SIDE_NEW));
}

/* Leaves `*content` NULL on a side that lacks the entry, or goes by its hash. */
static bool measure(Plan *plan, EntryId entry, Side side, int folder, Source **content,
                    Error *error)
{
    const NodeId node = plan_entry(plan, entry)->node[side];
    if (node == NO_NODE || !is_read(plan, entry, side))
        return true;
    return on_disk(plan, entry, side) ? disk_measure(plan->tree[side], node, folder, content, error)
                                      : tree_open_content(plan->tree[side], node, content, error);
}

static void settle_change(Plan *plan, EntryId id, bool equal)
{
    Entry *entry = plan_edit(plan, id);
    const Node *old = plan_node(plan, id, SIDE_OLD);
    Node *new = &plan->tree[SIDE_NEW]->nodes.items[entry->node[SIDE_NEW]];
    if (new->mode_unknown)
        new->executable = old->executable;
    if (!equal)
        entry->change = CHANGE_REPLACE;
    else if (old->executable != new->executable && !plan->tree[SIDE_OLD]->is_md5_list)
        entry->change = CHANGE_MODE;
}

static bool recognise(Plan *plan, EntryId id, Source *new, Error *error)
{
    Entry *entry = plan_edit(plan, id);
    const PackageFormat *format = NULL;
    if (entry->kind != NODE_FILE || !entry_brings_content(entry))
        return true;
    const Tree *tree = plan->tree[SIDE_NEW];
    Source *content = new ? source_retain(new) : NULL;
    const bool ok = (content || !tree->feed ||
                     tree_open_content(tree, entry->node[SIDE_NEW], &content, error)) &&
                    (!content || package_recognise(content, &current_reading, &format, error));
    source_release(content);
    entry->package = format ? PACKAGE_CLOSED : PACKAGE_NO;
    return ok;
}

static bool sizes_differ(const Plan *plan, EntryId id)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Listed *listed = tree_listed(plan->tree[side], plan_entry(plan, id)->node[side]);
        if (listed && listed->size_unknown)
            return false;
    }
    return plan_node(plan, id, SIDE_OLD)->size != plan_node(plan, id, SIDE_NEW)->size;
}

/* At most one of `old` and `new` is not NULL. It is hashed as the other side's list was. */
static bool compare_hashes(const FileComparison *comparison, EntryId id, Source *old, Source *new,
                           Error *error)
{
    Plan *plan = comparison->plan;
    const NodeId *node = plan_entry(plan, id)->node;
    const Side listed = old ? SIDE_NEW : SIDE_OLD, other = old ? SIDE_OLD : SIDE_NEW;
    const Digest *expected = &tree_listed(plan->tree[listed], node[listed])->digest;
    Source *content = old ? old : new;
    Digest found = {0};
    if (!sizes_differ(plan, id) &&
        !(content ? digest_of_source(expected->kind, content, &found, comparison->work, error)
                  : tree_digest(plan->tree[other], node[other], &found, comparison->work, error)))
        return false;
    settle_change(plan, id, digest_equal(expected, &found));
    return recognise(plan, id, new, error);
}

static bool compare_contents(FileComparison *comparison, EntryId id, Source *old, Source *new,
                             Error *error)
{
    if (needs_hash(comparison->plan, id)) {
        const Source *content = old ? old : new;
        comparison->is_large[id] =
            content && content->size > PIECE_BYTES && !sizes_differ(comparison->plan, id);
        return comparison->is_large[id] || compare_hashes(comparison, id, old, new, error);
    }
    if (old && new) {
        if (old->size > PIECE_BYTES && old->size == new->size && !old->sequential &&
            !new->sequential) {
            comparison->is_large[id] = true;
            return true;
        }
        bool equal = false;
        if (!source_equal(old, new, &equal, comparison->work, error))
            return false;
        settle_change(comparison->plan, id, equal);
    }
    return recognise(comparison->plan, id, new, error);
}

static bool compare_run(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    FileComparison *comparison = context;
    Plan *plan = comparison->plan;
    const EntryRange run = comparison->runs.items[index];
    const EntryId parent = plan_entry(plan, run.first)->parent;
    int folders[SIDE_COUNT] = {-1, -1};
    bool ok = true;
    for (Side side = 0; ok && side < SIDE_COUNT; side++)
        if (on_disk(plan, parent, side))
            ok = disk_open_folder(plan->tree[side], plan_entry(plan, parent)->node[side],
                                  &folders[side], error);
    for (EntryId id = run.first; ok && id < run.end; id++) {
        if (plan_entry(plan, id)->kind == NODE_FOLDER)
            continue;
        Source *old = NULL, *new = NULL;
        ok = measure(plan, id, SIDE_OLD, folders[SIDE_OLD], &old, error) &&
             measure(plan, id, SIDE_NEW, folders[SIDE_NEW], &new, error) &&
             compare_contents(comparison, id, old, new, error);
        source_release(old);
        source_release(new);
    }
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (folders[side] >= 0)
            close(folders[side]);
    return ok && work_advance(comparison->work, run.end - run.first, 0, error);
}

static LargeFile *file_of_piece(const FileComparison *comparison, size_t piece)
{
    size_t low = 0;
    for (size_t high = comparison->large.count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (comparison->large.items[middle].first_piece <= piece)
            low = middle;
        else
            high = middle;
    }
    return &comparison->large.items[low];
}

static bool compare_piece(void *context, size_t piece, unsigned thread, Error *error)
{
    (void)thread;
    const FileComparison *comparison = context;
    LargeFile *file = file_of_piece(comparison, piece);
    const uint64_t offset = (piece - file->first_piece) * PIECE_BYTES;
    const uint64_t size =
        MIN(plan_node(comparison->plan, file->entry, SIDE_NEW)->size - offset, PIECE_BYTES);
    if (file->differs)
        return work_advance(comparison->work, 0, size, error);
    Source *old = NULL, *new = NULL;
    bool equal = true;
    const bool ok =
        plan_open_content(comparison->plan, file->entry, SIDE_OLD, &old, error) &&
        plan_open_content(comparison->plan, file->entry, SIDE_NEW, &new, error) &&
        source_ranges_equal(old, offset, new, offset, size, &equal, comparison->work, error);
    if (!equal)
        file->differs = true;
    source_release(old);
    source_release(new);
    return ok;
}

static bool compare_large_files(FileComparison *comparison, EntryRange range, Error *error)
{
    Plan *plan = comparison->plan;
    size_t pieces = 0;
    uint64_t bytes = 0;
    for (EntryId id = range.first; id < range.end; id++) {
        if (!comparison->is_large[id] || needs_hash(plan, id))
            continue;
        array_push(&comparison->large, (LargeFile){.entry = id, .first_piece = pieces});
        pieces += DIVIDE_UP(plan_node(plan, id, SIDE_NEW)->size, PIECE_BYTES);
        bytes += plan_node(plan, id, SIDE_NEW)->size;
    }
    work_begin(comparison->work, "comparing large files", 0, bytes);
    bool ok = work_each(comparison->work, pieces, compare_piece, comparison, error);
    for (size_t i = 0; ok && i < comparison->large.count; i++) {
        const LargeFile *file = &comparison->large.items[i];
        Source *new = NULL;
        settle_change(plan, file->entry, !file->differs);
        ok = plan_open_content(plan, file->entry, SIDE_NEW, &new, error) &&
             recognise(plan, file->entry, new, error);
        source_release(new);
    }
    return ok;
}

static int order_largest_first(const void *left_item, const void *right_item)
{
    const HashedFile *left = left_item, *right = right_item;
    return left->size != right->size ? ORDER_OF(right->size, left->size)
                                     : ORDER_OF(left->entry, right->entry);
}

static Side unlisted_side(const Plan *plan, EntryId id)
{
    return is_read(plan, id, SIDE_OLD) ? SIDE_OLD : SIDE_NEW;
}

static bool hash_large_file(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const FileComparison *comparison = context;
    const EntryId id = comparison->hashed.items[index].entry;
    const Side side = unlisted_side(comparison->plan, id);
    Source *content[SIDE_COUNT] = {NULL, NULL};
    const bool ok = plan_open_content(comparison->plan, id, side, &content[side], error) &&
                    compare_hashes(comparison, id, content[SIDE_OLD], content[SIDE_NEW], error);
    source_release(content[side]);
    return ok;
}

static bool hash_large_files(FileComparison *comparison, EntryRange range, Error *error)
{
    const Plan *plan = comparison->plan;
    uint64_t bytes = 0;
    for (EntryId id = range.first; id < range.end; id++) {
        if (!comparison->is_large[id] || !needs_hash(plan, id))
            continue;
        const uint64_t size = plan_node(plan, id, unlisted_side(plan, id))->size;
        array_push(&comparison->hashed, (HashedFile){id, size});
        bytes += size;
    }
    array_sort(&comparison->hashed, order_largest_first);
    work_begin(comparison->work, "hashing large files", 0, bytes);
    return work_each(comparison->work, comparison->hashed.count, hash_large_file, comparison,
                     error);
}

bool files_compare(Plan *plan, EntryRange range, Work *work, Error *error)
{
    FileComparison comparison = {
        .plan = plan, .work = work, .is_large = memory_zeroed(range.end, sizeof(bool))};
    /* Few files may be sizeable ones, so they are shared out more finely. */
    const uint32_t longest_run = MIN(RUN_ENTRIES, 1 + (range.end - range.first) / FEWEST_RUNS);
    for (EntryId first = range.first; first < range.end;) {
        const Entry *parent = plan_entry(plan, plan_entry(plan, first)->parent);
        const EntryId end = MIN(first + longest_run, parent->first_child + parent->child_count);
        array_push(&comparison.runs, (EntryRange){first, end});
        first = end;
    }
    work_begin(work, "comparing", range.end - range.first, 0);
    const bool ok =
        work_each_reading(work, comparison.runs.count, compare_run, &comparison, error) &&
        compare_large_files(&comparison, range, error) &&
        hash_large_files(&comparison, range, error);
    array_free(&comparison.hashed);
    array_free(&comparison.runs);
    array_free(&comparison.large);
    free(comparison.is_large);
    return ok;
}
