/* The target as a new folder or a snapshot: what players have once they apply the patch. */
#include <errno.h>
#include <unistd.h>

#include "core/io/file.h"
#include "core/os/folders.h"
#include "studio/build/target.h"
#include "studio/tree/snapshot.h"

typedef struct {
    const Plan *plan;
    int folder;
    const char *name;
    Work *work;
    ARRAY(EntryId) leaves; /* files and links */
} Shipment;

static bool write_link(const Shipment *shipment, EntryId id, const char *path, const char *name,
                       Error *error)
{
    const Side side = plan_target_side(shipment->plan, id);
    Buffer target = {0};
    const bool ok = tree_read_link(shipment->plan->tree[side],
                                   plan_entry(shipment->plan, id)->node[side], &target, error) &&
                    (symlinkat(buffer_text(&target), shipment->folder, path) == 0 ||
                     error_system(error, errno, "%s: cannot write", name));
    buffer_free(&target);
    return ok;
}

static bool write_file(const Shipment *shipment, EntryId id, const char *path, const char *name,
                       Error *error)
{
    const bool executable =
        plan_node(shipment->plan, id, plan_target_side(shipment->plan, id))->executable;
    Source *content = NULL;
    FileWriter writer;
    const bool ok =
        target_open(shipment->plan, id, &content, shipment->work, error) &&
        file_create(&writer, shipment->folder, path, executable ? 0777 : 0666, name, error) &&
        file_close(&writer, source_copy(content, file_sink(&writer), shipment->work, error), error);
    source_release(content);
    return ok;
}

static bool write_leaf(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Shipment *shipment = context;
    const EntryId id = shipment->leaves.items[index];
    char *path = plan_path_text(shipment->plan, id);
    char *name = string_format("%s/%s", shipment->name, path);
    const bool ok = plan_entry(shipment->plan, id)->kind == NODE_LINK
                        ? write_link(shipment, id, path, name, error)
                        : write_file(shipment, id, path, name, error);
    free(name);
    free(path);
    return ok && work_advance(shipment->work, 1, 0, error);
}

static bool write_folder(const Shipment *shipment, EntryId id, Error *error)
{
    char *path = plan_path_text(shipment->plan, id);
    const bool ok = os_make_folder(shipment->folder, path, 0777) ||
                    error_system(error, errno, "%s/%s: cannot write", shipment->name, path);
    free(path);
    return ok;
}

bool target_write_folder(const Plan *plan, int folder, const char *name, Work *work, Error *error)
{
    Shipment shipment = {.plan = plan, .folder = folder, .name = name, .work = work};
    bool ok = true;
    for (EntryId id = plan_next(plan, ROOT_ENTRY, true); ok && id != NO_ENTRY;) {
        const bool present = plan_in_target(plan, id);
        const bool is_folder = plan_entry(plan, id)->kind == NODE_FOLDER;
        if (present && is_folder)
            ok = write_folder(&shipment, id, error);
        else if (present)
            array_push(&shipment.leaves, id);
        id = plan_next(plan, id, present && is_folder);
    }
    work_begin(work, "writing the shipped tree", shipment.leaves.count, 0);
    ok = ok && work_each(work, shipment.leaves.count, write_leaf, &shipment, error);
    array_free(&shipment.leaves);
    return ok;
}

static bool add_item(const Plan *plan, EntryId id, SnapshotItems *items, Work *work, Error *error)
{
    const Entry *entry = plan_entry(plan, id);
    Side side = plan_target_side(plan, id);
    if (entry->node[side] == NO_NODE) /* a folder that only the other side has */
        side = side == SIDE_OLD ? SIDE_NEW : SIDE_OLD;
    const bool by_md5 = plan->tree[SIDE_OLD]->is_md5_list;
    if (by_md5 && entry->kind == NODE_FILE) /* check_recordable has let only its equal through */
        side = SIDE_NEW;
    SnapshotItem item = {.tree = plan->tree[side],
                         .node = entry->node[side],
                         .mode_unknown = plan_lacks_mode(plan, id, side),
                         .size = plan_node(plan, id, side)->size};
    bool ok = true;
    if (entry->kind == NODE_FILE && entry->decided.composed) {
        Source *content = NULL;
        ok = target_open(plan, id, &content, work, error) &&
             digest_of_source(DIGEST_SHA256, content, &item.digest, work, error);
        item.size = ok ? content->size : 0;
        source_release(content);
    } else if (entry->kind == NODE_FILE && entry->change == CHANGE_NONE && !by_md5) {
        ok = tree_digest(plan->tree[SIDE_OLD], entry->node[SIDE_OLD], &item.digest, work, error);
    }
    array_push(items, item);
    return ok;
}

static bool list_target(const Plan *plan, EntryId folder, SnapshotItems *items, Work *work,
                        Error *error)
{
    const Entry *parent = plan_entry(plan, folder);
    bool ok = true;
    for (EntryId id = parent->first_child; ok && id < parent->first_child + parent->child_count;
         id++) {
        if (!plan_in_target(plan, id))
            continue;
        const size_t before = items->count;
        ok = (plan_entry(plan, id)->kind != NODE_FOLDER ||
              list_target(plan, id, items, work, error)) &&
             (items->count > before || add_item(plan, id, items, work, error));
    }
    return ok;
}

/* A snapshot needs the size and SHA-256 of what stays as it was, and an MD5 list tells neither. */
static bool check_recordable(const Plan *plan, Error *error)
{
    for (EntryId id = 0; plan->tree[SIDE_OLD]->is_md5_list && id < plan->entries.count; id++) {
        const Entry *entry = plan_entry(plan, id);
        if (entry->kind == NODE_FOLDER || entry->change == CHANGE_NONE ||
            plan_target_side(plan, id) == SIDE_NEW ||
            (entry->node[SIDE_OLD] == NO_NODE && !entry->compared.uncovered))
            continue;
        char *path = plan_path_text(plan, id);
        error_set(error,
                  "%s stays as it was, and an MD5 list tells too little of it for a snapshot; "
                  "leave out --shipped, and apply the patch to a copy of the old folder",
                  path);
        free(path);
        return false;
    }
    return true;
}

bool target_write_snapshot(const Plan *plan, const char *path, const char *label, Work *work,
                           Error *error)
{
    SnapshotItems items = {0};
    const bool ok =
        check_recordable(plan, error) && list_target(plan, ROOT_ENTRY, &items, work, error) &&
        snapshot_hash(&items, work, error) && snapshot_write(path, label, &items, error);
    array_free(&items);
    return ok;
}
