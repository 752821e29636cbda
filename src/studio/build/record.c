#include "studio/build/record.h"

#include "studio/build/places.h"
#include "studio/files/paths.h"
#include "studio/plan/plan.h"
#include "studio/tree/disk.h"
#include "studio/tree/snapshot.h"

static bool holds_snapshot(const char *path)
{
    Tree *tree = tree_new(path, path);
    Source *source = NULL;
    Error ignored;
    const bool is_snapshot =
        source_open(path, &source, &ignored) && snapshot_read(source, tree, &ignored);
    source_release(source);
    tree_free(tree);
    return is_snapshot;
}

static bool check_place(const char *tree_path, const char *output, Error *error)
{
    char *real = path_resolve(output, error);
    struct stat status;
    bool ok = real && place_check_outside(real, output, tree_path, "recorded", error);
    if (ok && lstat(real, &status) == 0 && !holds_snapshot(real))
        ok = error_set(error,
                       "%s: already exists, and is not a snapshot that this program reads; "
                       "choose another path",
                       output);
    free(real);
    return ok;
}

static void list_items(const Tree *tree, NodeId folder, SnapshotItems *items)
{
    const Node *parent = tree_node(tree, folder);
    for (NodeId id = parent->first_child; id < parent->first_child + parent->child_count; id++) {
        const Node *node = tree_node(tree, id);
        if (node->child_count > 0)
            list_items(tree, id, items);
        else
            array_push(items, (SnapshotItem){.tree = tree,
                                             .node = id,
                                             .mode_unknown = node->mode_unknown,
                                             .size = node->size});
    }
}

static bool record_tree(Tree *tree, const char *output, RecordReport *report, Work *work,
                        Error *error)
{
    if (tree->is_md5_list)
        return error_set(error,
                         "%s: an MD5 list has no bytes to record; give a folder or an archive",
                         tree->path);
    if (tree_is_listed(tree))
        return error_set(error, "%s: is a snapshot already; give a folder or an archive",
                         tree->path);
    if (tree->folder >= 0 && !disk_measure_all(tree, work, error))
        return false;
    report->has_doubts = tree->has_doubts;
    SnapshotItems items = {0};
    list_items(tree, ROOT_NODE, &items);
    const bool ok = snapshot_hash(&items, work, error) && disk_check_unchanged(tree, work, error) &&
                    work_advance(work, 0, 0, error) &&
                    snapshot_write(output, tree_label(tree), &items, error);
    for (size_t i = 0; i < items.count; i++) {
        if (tree_node(tree, items.items[i].node)->kind != NODE_FILE)
            continue;
        report->files++;
        report->bytes += items.items[i].size;
    }
    array_free(&items);
    return ok;
}

bool record_snapshot(const char *tree_path, const PackageReading *reading, const char *output,
                     RecordReport *report, Work *work, Error *error)
{
    Tree *tree = NULL;
    const bool ok = check_place(tree_path, output, error) &&
                    plan_read_tree(tree_path, reading, &tree, work, error) &&
                    record_tree(tree, output, report, work, error);
    tree_free(tree);
    return ok;
}
