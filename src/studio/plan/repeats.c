/* New content that may come twice. The folder form stores it once, which an estimate must allow. */
#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/plan/stages.h"

enum {
    SMALLEST_BYTES = 256, /* a smaller file weighs little more than its action */
    SAMPLE_BYTES = 4096,
    MOST_SAMPLED = 20000 /* with more, the size alone must do */
};

typedef struct {
    uint64_t size;
    uint32_t crc; /* of the content or of a sample; 0 if there is neither */
    EntryId entry;
} Content;

typedef struct {
    const Plan *plan;
    ARRAY(Content) contents;
} Search;

static int order_contents(const void *left_item, const void *right_item)
{
    const Content *left = left_item, *right = right_item;
    if (left->size != right->size)
        return ORDER_OF(left->size, right->size);
    return left->crc != right->crc ? ORDER_OF(left->crc, right->crc)
                                   : ORDER_OF(left->entry, right->entry);
}

static bool is_payload(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    if (entry->kind != NODE_FILE || !entry_brings_content(entry) ||
        plan_node(plan, id, SIDE_NEW)->size < SMALLEST_BYTES)
        return false;
    if (!entry->compared.member)
        return true;
    const Entry *package = plan_entry(plan, plan_container(plan, id));
    return !package->compared.member && package->opened.both_open && !package->opened.indivisible;
}

static void keep_shared_sizes(Search *search)
{
    Content *items = search->contents.items;
    const size_t count = search->contents.count;
    array_sort(&search->contents, order_contents);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if ((kept > 0 && items[kept - 1].size == items[i].size) ||
            (i + 1 < count && items[i + 1].size == items[i].size))
            items[kept++] = items[i];
    search->contents.count = kept;
}

static bool sample_content(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Search *search = context;
    Content *content = &search->contents.items[index];
    const Tree *tree = search->plan->tree[SIDE_NEW];
    const NodeId id = plan_entry(search->plan, content->entry)->node[SIDE_NEW];
    const Node *node = tree_node(tree, id);
    if (node->origin == ORIGIN_PACKAGE && tree->stored.items[node->stored].has_crc)
        content->crc = tree->stored.items[node->stored].crc;
    const Listed *listed = tree->feed ? tree_listed(tree, id) : NULL;
    if (listed)
        memcpy(&content->crc, listed->digest.bytes, sizeof content->crc);
    if (node->origin != ORIGIN_DISK || search->contents.count > MOST_SAMPLED)
        return true;
    const uint64_t size = MIN(node->size, (uint64_t)SAMPLE_BYTES);
    Source *source = NULL;
    CrcCounter counter = {0};
    const bool ok = tree_open_content(tree, id, &source, error) &&
                    source_copy_range(source, (node->size - size) / 2, size,
                                      crc_start(&counter, sink_to_nowhere()), NULL, error);
    content->crc = counter.crc;
    source_release(source);
    return ok;
}

bool repeats_mark(Plan *plan, Work *work, Error *error)
{
    Search search = {.plan = plan};
    for (EntryId id = ROOT_ENTRY; id < plan->entries.count; id++)
        if (is_payload(plan, id))
            array_push(&search.contents,
                       (Content){.size = plan_node(plan, id, SIDE_NEW)->size, .entry = id});
    keep_shared_sizes(&search);
    const bool ok = work_each_reading(work, search.contents.count, sample_content, &search, error);
    array_sort(&search.contents, order_contents);
    for (size_t i = 1; ok && i < search.contents.count; i++) {
        const Content *content = &search.contents.items[i];
        plan_edit(plan, content->entry)->compared.may_repeat =
            content[-1].size == content->size && content[-1].crc == content->crc;
    }
    array_free(&search.contents);
    return ok;
}
