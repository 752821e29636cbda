#include "tree/md5_list.h"

#include "io/path.h"
#include "tree/ledger.h"

bool md5_list_recognise(Source *source)
{
    return ledger_recognise(source, LEDGER_MD5);
}

bool md5_list_read(Source *source, Tree *tree, Error *error)
{
    Ledger ledger = {.kind = LEDGER_MD5};
    ARRAY(TreeItem) items = {0};
    tree->nodes.items[ROOT_NODE].origin = ORIGIN_LISTED;
    tree->is_md5_list = true;
    bool ok = ledger_read(source, &ledger, error);
    for (size_t i = 0; ok && i < ledger.rows.count; i++) {
        const LedgerRow *row = &ledger.rows.items[i];
        if (path_is_within(row->name, PATH_STATE_FOLDER))
            continue;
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
