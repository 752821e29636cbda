/* Hashing a tree's files, and writing them as a snapshot. */
#include "core/base/limits.h"
#include "core/base/memory.h"
#include "core/io/file.h"
#include "core/io/xml.h"
#include "studio/files/replace.h"
#include "studio/tree/snapshot.h"

typedef struct {
    ARRAY(SnapshotItem *) queue;
    Work *work;
} Hashing;

typedef struct {
    const char *path, *label;
    const SnapshotItems *items;
    Sink file;
    uint64_t size;
} Writing;

static int order_largest_first(const void *left_item, const void *right_item)
{
    const SnapshotItem *left = *(SnapshotItem *const *)left_item;
    const SnapshotItem *right = *(SnapshotItem *const *)right_item;
    return left->size != right->size ? ORDER_OF(right->size, left->size) : ORDER_OF(left, right);
}

static bool hash_item(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Hashing *hashing = context;
    SnapshotItem *item = hashing->queue.items[index];
    return tree_digest(item->tree, item->node, &item->digest, hashing->work, error) &&
           work_advance(hashing->work, 1, 0, error);
}

static bool verify_members(const SnapshotItems *items, Work *work, Error *error)
{
    for (size_t i = 0; i < items->count; i++)
        if (!tree_verify_member(items->items[i].tree, items->items[i].node, work, error))
            return false;
    return true;
}

bool snapshot_hash(SnapshotItems *items, Work *work, Error *error)
{
    if (!verify_members(items, work, error))
        return false;
    Hashing hashing = {.work = work};
    uint64_t bytes = 0;
    for (size_t i = 0; i < items->count; i++) {
        SnapshotItem *item = &items->items[i];
        if (tree_node(item->tree, item->node)->kind != NODE_FILE ||
            item->digest.kind != DIGEST_NONE)
            continue;
        array_push(&hashing.queue, item);
        bytes += tree_has_bytes(item->tree, item->node) ? item->size : 0;
    }
    array_sort(&hashing.queue, order_largest_first);
    work_begin(work, "hashing", hashing.queue.count, bytes);
    const bool ok = work_each_reading(work, hashing.queue.count, hash_item, &hashing, error);
    array_free(&hashing.queue);
    return ok;
}

static bool write_item(XmlWriter *xml, const SnapshotItem *item, Error *error)
{
    static const char *const elements[] = {
        [NODE_FILE] = "File", [NODE_LINK] = "Link", [NODE_FOLDER] = "Folder"};
    const Node *node = tree_node(item->tree, item->node);
    Buffer path = {0}, target = {0};
    const bool ok =
        node->kind != NODE_LINK || tree_read_link(item->tree, item->node, &target, error);
    tree_path(item->tree, ROOT_NODE, item->node, &path);
    const XmlAttribute names[] = {{"Path", buffer_text(&path)},
                                  {"Target", target.size > 0 ? buffer_text(&target) : NULL}};
    xml_open(xml, elements[node->kind]);
    xml_put_names(xml, names, COUNT_OF(names));
    if (node->kind == NODE_FILE) {
        xml_put_number(xml, "Size", item->size);
        xml_put(xml, "Hash", digest_hex(&item->digest).text);
        xml_put_flag(xml, "Executable", node->executable);
        xml_put_flag(xml, "ModeUnknown", item->mode_unknown);
    }
    xml_close(xml);
    buffer_free(&target);
    buffer_free(&path);
    return ok;
}

/* A snapshot that could not be read back is not written. */
static bool write_within_limit(void *state, const void *bytes, size_t size, Error *error)
{
    Writing *writing = state;
    writing->size += size;
    return writing->size <= MIB(LIMIT_XML_MIB)
               ? sink_write(writing->file, bytes, size, error)
               : error_set(error, "%s: would be larger than the limit of %d MB", writing->path,
                           LIMIT_XML_MIB);
}

static bool produce_snapshot(void *context, Sink file, Error *error)
{
    Writing *writing = context;
    writing->file = file;
    XmlWriter *xml = xml_start((Sink){write_within_limit, writing});
    xml_open(xml, SNAPSHOT_ROOT_ELEMENT);
    xml_put_number(xml, "Format", SNAPSHOT_FORMAT);
    xml_put_names(xml, &(XmlAttribute){"Name", writing->label}, 1);
    bool ok = true;
    for (size_t i = 0; ok && i < writing->items->count; i++)
        ok = write_item(xml, &writing->items->items[i], error);
    return xml_finish(xml, error) && ok;
}

bool snapshot_write(const char *path, const char *label, const SnapshotItems *items, Error *error)
{
    Writing writing = {.path = path, .label = label, .items = items};
    return file_replace(path, produce_snapshot, &writing, error);
}
