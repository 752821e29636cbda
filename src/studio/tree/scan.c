/* Listing a folder tree, one depth at a time, so that threads share the folders of each depth. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/base/limits.h"
#include "core/base/memory.h"
#include "studio/files/paths.h"
#include "studio/tree/disk.h"
#include "studio/tree/feed_side.h"

enum {
    FOLDERS_AT_ONCE = 512
};

typedef struct {
    NodeId folder;
    uint32_t stamp;
    Arena strings;
    ARRAY(const char *) items; /* each is a NodeKind byte, then the name */
} Listing;

typedef struct {
    const Tree *tree;
    Listing *listings;
    Work *work;
} Round;

static int order_items(const void *left_item, const void *right_item)
{
    const char *left = *(const char *const *)left_item, *right = *(const char *const *)right_item;
    return tree_order_names(left + 1, left[0] == NODE_FOLDER, right + 1, right[0] == NODE_FOLDER);
}

const char *disk_special_kind_name(unsigned type)
{
    if (type == DT_FIFO)
        return "a FIFO";
    return type == DT_SOCK ? "a socket" : "a device";
}

static bool check_root(const char *path, Error *error)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) || S_ISREG(status.st_mode) ||
               error_set(error, "%s: is %s; give a folder, or a package or snapshot that is a file",
                         path, disk_special_kind_name(IFTODT(status.st_mode)));
    const int cause = errno;
    if (cause == ENOENT && lstat(path, &status) == 0)
        return error_set(
            error, "%s: is a symlink that leads nowhere; mend it, or give another path", path);
    if (cause == ENOTDIR)
        return error_set(error, "%s: leads through a file; give a folder, or an archive", path);
    return error_system(error, cause, "%s", path);
}

char *disk_resolve_root(const char *path, Error *error)
{
    if (feed_side_recognise(path))
        return feed_side_resolve(path, error);
    if (strstr(path, "://") && access(path, F_OK) != 0) {
        error_write(error, ERROR_TROUBLE, 0,
                    "a URL cannot be compared: download the build, or give the feed's own folder");
        return NULL;
    }
    char *start = path_leading_file(path), *folder = path_tidy(path + strlen(start));
    char *real = check_root(start, error) ? path_resolve(start, error) : NULL;
    char *whole = real ? string_format("%s%s%s", real, *folder ? "/" : "", folder) : NULL;
    free(real);
    free(folder);
    free(start);
    return whole;
}

static bool add_item(Listing *listing, DIR *folder, const struct dirent *item, const char *path,
                     Error *error)
{
    unsigned type = item->d_type;
    if (type == DT_UNKNOWN) {
        struct stat status;
        if (fstatat(dirfd(folder), item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            return error_system(error, errno, "%s/%s: cannot read", path, item->d_name);
        type = IFTODT(status.st_mode);
    }
    if (type != DT_REG && type != DT_DIR && type != DT_LNK)
        return error_set(error, "%s/%s: is %s; a build holds only files, folders and symlinks",
                         path, item->d_name, disk_special_kind_name(type));
    const size_t size = strlen(item->d_name);
    char text[1 + sizeof item->d_name];
    text[0] = (char)(type == DT_REG ? NODE_FILE : type == DT_DIR ? NODE_FOLDER : NODE_LINK);
    memcpy(text + 1, item->d_name, size + 1);
    array_push(&listing->items, arena_copy_bytes(&listing->strings, text, size + 1));
    return true;
}

static bool read_items(Listing *listing, DIR *folder, const char *path, Work *work, Error *error)
{
    for (;;) {
        const struct dirent *item = path_next_item(folder);
        if (!item)
            return errno == 0 || error_system(error, errno, "%s: cannot read", path);
        if (listing->folder == ROOT_NODE && strcmp(item->d_name, PATH_STATE_FOLDER) == 0)
            continue;
        if (!add_item(listing, folder, item, path, error) || !work_advance(work, 0, 0, error))
            return false;
    }
}

/* The longest name is the first to pass either limit. */
static bool check_limits(const Tree *tree, const Listing *listing, Error *error)
{
    const char *longest = "";
    for (size_t i = 0; i < listing->items.count; i++)
        if (strlen(listing->items.items[i] + 1) > strlen(longest))
            longest = listing->items.items[i] + 1;
    if (listing->folder == ROOT_NODE || !*longest)
        return true;
    Buffer path = {0};
    tree_path(tree, ROOT_NODE, listing->folder, &path);
    buffer_printf(&path, "/%s", longest);
    const char *fault = path_fault(buffer_text(&path), path.size);
    const bool ok = !fault || error_set(error, "%s/%.200s...: the path %s", tree->path,
                                        buffer_text(&path), fault);
    buffer_free(&path);
    return ok;
}

static bool list_folder(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Round *round = context;
    Listing *listing = &round->listings[index];
    int descriptor = -1;
    if (!disk_open_folder(round->tree, listing->folder, &descriptor, error))
        return false;
    char *path = tree_full_path(round->tree, listing->folder);
    struct stat status;
    DIR *folder = fstat(descriptor, &status) == 0 ? fdopendir(descriptor) : NULL;
    const bool ok = folder ? read_items(listing, folder, path, round->work, error)
                           : error_system(error, errno, "%s: cannot read", path);
    if (folder) {
        listing->stamp = disk_stamp(&status);
        closedir(folder);
    } else {
        close(descriptor);
    }
    free(path);
    array_sort(&listing->items, order_items);
    return ok && check_limits(round->tree, listing, error) &&
           work_advance(round->work, listing->items.count, 0, error);
}

static bool add_listing(Tree *tree, const Listing *listing, Error *error)
{
    if (tree->nodes.count + listing->items.count > LIMIT_TREE_ENTRIES)
        return error_set(error, "%s: has more than the limit of %d entries", tree->path,
                         LIMIT_TREE_ENTRIES);
    if (tree->names.size > TREE_MOST_NAME_BYTES)
        return error_set(error, "%s: its names take more than the limit of 2 GB", tree->path);
    tree->nodes.items[listing->folder].stamp = listing->stamp;
    for (size_t i = 0; i < listing->items.count; i++) {
        const char *item = listing->items.items[i];
        tree_append(tree, listing->folder, item + 1, strlen(item + 1),
                    (Node){.kind = (uint8_t)item[0]});
    }
    return true;
}

bool disk_scan(Tree *tree, Work *work, Error *error)
{
    Listing *listings = memory_zeroed(FOLDERS_AT_ONCE, sizeof *listings);
    bool ok = true;
    for (NodeId next = ROOT_NODE; ok && next < tree->nodes.count;) {
        size_t count = 0;
        for (; next < tree->nodes.count && count < FOLDERS_AT_ONCE; next++)
            if (tree_node(tree, next)->kind == NODE_FOLDER)
                listings[count++].folder = next;
        Round round = {.tree = tree, .listings = listings, .work = work};
        ok = work_each_reading(work, count, list_folder, &round, error);
        for (size_t i = 0; i < count; i++) {
            ok = ok && add_listing(tree, &listings[i], error);
            array_free(&listings[i].items);
            arena_free(&listings[i].strings);
        }
    }
    free(listings);
    return ok;
}
