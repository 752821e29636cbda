#include "studio/tree/md5_list.h"

#include <string.h>
#include <strings.h>

#include "core/base/text.h"
#include "studio/tree/ledger.h"

bool md5_list_recognise(Source *source)
{
    return xml_has_root(source, LEDGER_MD5_ROOT_ELEMENT);
}

/* Every list has the same name, so the folder that it describes, or lies in, names it instead. */
static char *make_label(const char *real_path)
{
    static const char *const endings[] = {"/" LEDGER_MD5_PATH, "/" LEDGER_MD5_NAME};
    const size_t size = strlen(real_path);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const size_t ending = strlen(endings[i]);
        if (size <= ending || !text_ends_with(real_path, endings[i]))
            continue;
        const char *folder = (const char *)memrchr(real_path, '/', size - ending) + 1;
        return string_copy_bytes(folder, strcspn(folder, "/"));
    }
    return NULL;
}

bool md5_list_read(Source *source, Tree *tree, Error *error)
{
    Ledger ledger = {.kind = LEDGER_MD5};
    ARRAY(TreeItem) items = {0};
    tree->nodes.items[ROOT_NODE].origin = ORIGIN_LISTED;
    tree->is_md5_list = true;
    tree->label = make_label(tree->real_path);
    bool ok = ledger_read(source, &ledger, error);
    for (size_t i = 0; ok && i < ledger.rows.count; i++) {
        const LedgerRow *row = &ledger.rows.items[i];
        Node node = tree_list(tree, NODE_FILE, (Listed){.digest = row->md5, .size_unknown = true});
        node.mode_unknown = true;
        array_push(&items, (TreeItem){row->name, node});
    }
    ok = ok && (tree_graft(tree, ROOT_NODE, items.items, items.count, error) ||
                error_prefix(error, "%s", source->name));
    array_free(&items);
    ledger_free(&ledger);
    return ok;
}

bool md5_list_covers(const Tree *tree, NodeId node)
{
    Buffer path = {0};
    tree_path(tree, ROOT_NODE, node, &path);
    const bool covered =
        tree_node(tree, node)->kind == NODE_FILE && ledger_covers(buffer_text(&path));
    buffer_free(&path);
    return covered;
}
