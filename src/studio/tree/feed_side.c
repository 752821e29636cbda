#include "studio/tree/feed_side.h"

#include <string.h>
#include <sys/stat.h>

#include "core/base/memory.h"
#include "core/feed/folder.h"
#include "studio/files/paths.h"
#include "studio/tree/feed_files.h"

typedef struct {
    const Tree *tree;
    FeedFiles *files;
    ARRAY(size_t) entries; /* the listing's, by index into the tree's `listed` */
} FeedSupply;

static bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

/* No version's name has an @, so it is the last one that parts them. */
static const char *version_in(const char *path)
{
    return strrchr(path, '@') + 1;
}

char *feed_side_feed(const char *path)
{
    const char *at = strrchr(path, '@');
    if (!at || at == path || strchr(at, '/') || exists(path))
        return NULL;
    char *feed = string_copy_bytes(path, (size_t)(at - path));
    if (feed_folder_recognise(feed))
        return feed;
    free(feed);
    return NULL;
}

bool feed_side_recognise(const char *path)
{
    char *feed = feed_side_feed(path);
    const bool found = feed != NULL;
    free(feed);
    return found;
}

char *feed_side_path(const char *feed, const char *version)
{
    char *path = string_format("%s@%s", feed, version);
    if (!exists(path))
        return path;
    free(path);
    return string_format("%s/@%s", feed, version);
}

char *feed_side_resolve(const char *path, Error *error)
{
    const char *name = version_in(path);
    char *folder = string_copy_bytes(path, (size_t)(name - 1 - path));
    FeedFolder feed = {0};
    const FeedVersion *version = NULL;
    const bool ok =
        feed_folder_open(folder, &feed, error) && feed_folder_version(&feed, name, &version, error);
    char *real_folder = ok ? path_resolve(folder, error) : NULL;
    char *real = real_folder ? string_format("%s/@%s", real_folder, version->name.text) : NULL;
    free(real_folder);
    feed_folder_free(&feed);
    free(folder);
    return real;
}

static bool open_file(void *context, NodeId node, Source **content, Error *error)
{
    (void)error;
    const FeedSupply *supply = context;
    char *name = tree_full_path(supply->tree, node);
    const size_t entry = supply->entries.items[tree_node(supply->tree, node)->listed];
    *content = feed_files_open(supply->files, entry, name);
    free(name);
    return true;
}

static void close_supply(void *context)
{
    FeedSupply *supply = context;
    feed_files_release(supply->files);
    array_free(&supply->entries);
    free(supply);
}

static Node list_content(Tree *tree, const ListingEntry *entry)
{
    if (entry->kind == LISTED_LINK)
        return tree_list_link(tree, entry->target);
    Node node = tree_list(tree, NODE_FILE, (Listed){.digest = entry->sha256, .supplied = true});
    node.size = entry->size;
    node.executable = entry->executable;
    node.mode_unknown = entry->mode_unknown;
    return node;
}

static bool graft_listing(Tree *tree, FeedSupply *supply, Error *error)
{
    const Listing *listing = feed_files_listing(supply->files);
    ARRAY(TreeItem) items = {0};
    Arena folders = {0};
    for (size_t i = 0; i < listing->entries.count; i++) {
        const ListingEntry *entry = &listing->entries.items[i];
        if (entry->kind == LISTED_FOLDER) {
            char *path = string_format("%s/", entry->path);
            const Node folder = {.kind = NODE_FOLDER, .origin = ORIGIN_LISTED};
            array_push(&items, (TreeItem){arena_copy(&folders, path), folder});
            free(path);
        } else {
            Node node = list_content(tree, entry);
            node.player_owned = entry->kept;
            array_push(&items, (TreeItem){entry->path, node});
            array_push(&supply->entries, i);
        }
    }
    const bool ok = tree_graft(tree, ROOT_NODE, items.items, items.count, error) ||
                    error_prefix(error, "%s", tree->path);
    array_free(&items);
    arena_free(&folders);
    return ok;
}

static bool list_files(Tree *tree, const ObjectRef *object, Error *error)
{
    Listing listing = {0};
    if (!feed_files_read_listing(tree->feed, object, &listing, error)) {
        listing_free(&listing);
        return false;
    }
    FeedSupply *supply = memory_alloc(sizeof *supply);
    *supply = (FeedSupply){.tree = tree, .files = feed_files_new(tree->feed, &listing)};
    tree->supplier = (Supplier){open_file, supply, close_supply};
    return graft_listing(tree, supply, error);
}

bool feed_side_read(Tree *tree, Error *error)
{
    const char *name = version_in(tree->real_path);
    tree->label = string_copy(name);
    tree->feed =
        string_copy_bytes(tree->real_path, (size_t)(name - strlen("/@") - tree->real_path));
    tree->nodes.items[ROOT_NODE].origin = ORIGIN_LISTED;
    FeedFolder feed = {0};
    const FeedVersion *version = NULL;
    const bool ok = feed_folder_open(tree->feed, &feed, error) &&
                    feed_folder_version(&feed, name, &version, error) &&
                    list_files(tree, &version->listing, error);
    feed_folder_free(&feed);
    return ok;
}
