#include "studio/bundles/bundle_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "studio/files/drafts.h"
#include "studio/files/paths.h"
#include "studio/files/replace.h"
#include "studio/tree/disk.h"

typedef struct {
    BundleFolder *folder;
    uint32_t *order; /* rows, the largest file first, so that no core is left with one at the end */
    Work *work;
} Hashing;

static char *bundle_folder_path(const BundleFolder *folder, const char *name)
{
    return string_format("%s/%s", folder->path, name);
}

bool bundle_folder_has(const BundleFolder *folder, const char *name)
{
    struct stat status;
    char *path = bundle_folder_path(folder, name);
    const bool present = lstat(path, &status) == 0 || errno != ENOENT;
    free(path);
    return present;
}

bool bundle_folder_read_file(const BundleFolder *folder, const char *name, Buffer *contents,
                             Error *error)
{
    char *path = bundle_folder_path(folder, name);
    const bool ok = file_read(path, MIB(LIMIT_XML_MIB), contents, error);
    free(path);
    return ok;
}

bool bundle_folder_write_file(const BundleFolder *folder, const char *name, const Buffer *contents,
                              Error *error)
{
    char *parent = bundle_folder_path(folder, LEDGER_FOLDER),
         *path = bundle_folder_path(folder, name);
    const bool ok = path_make_folders(parent, error) &&
                    file_replace_with_bytes(path, contents->bytes, contents->size, error);
    free(path);
    free(parent);
    return ok;
}

bool bundle_folder_write_ledger(const BundleFolder *folder, const char *name, const Ledger *ledger,
                                Error *error)
{
    Buffer text = {0};
    const bool ok = ledger_write(ledger, sink_to_buffer(&text), error) &&
                    bundle_folder_write_file(folder, name, &text, error);
    buffer_free(&text);
    return ok;
}

bool bundle_folder_write_settings(const BundleFolder *folder, Error *error)
{
    Buffer text = {0};
    const bool ok = settings_write(&folder->settings, sink_to_buffer(&text), error) &&
                    bundle_folder_write_file(folder, LEDGER_SETTINGS_PATH, &text, error);
    buffer_free(&text);
    return ok;
}

static bool read_settings(BundleFolder *folder, Error *error)
{
    if (!bundle_folder_has(folder, LEDGER_SETTINGS_PATH))
        return true;
    char *path = bundle_folder_path(folder, LEDGER_SETTINGS_PATH);
    Source *source = NULL;
    const bool ok =
        source_open(path, &source, error) && (settings_read(source, &folder->settings, error) ||
                                              error_prefix(error, "a damaged ledger"));
    source_release(source);
    free(path);
    return ok;
}

static bool read_list(const BundleFolder *folder, const char *name, Ledger *ledger, Error *error)
{
    if (!bundle_folder_has(folder, name))
        return true;
    char *path = bundle_folder_path(folder, name);
    Source *source = NULL;
    const bool ok = source_open(path, &source, error) &&
                    (ledger_read(source, ledger, error) || error_prefix(error, "a damaged ledger"));
    source_release(source);
    free(path);
    return ok;
}

/* Editor scripts on Windows may have spelled a name otherwise, and never noticed. */
static bool check_spelling(const BundleFolder *folder, const char *name, Error *error)
{
    const char *leaf = path_leaf(name);
    char *parent = string_format("%s/%.*s", folder->path, (int)(leaf - name), name);
    DIR *listing = bundle_folder_has(folder, name) ? NULL : opendir(parent);
    bool ok = true;
    for (const struct dirent *item; ok && listing && (item = path_next_item(listing));)
        if (strcasecmp(item->d_name, leaf) == 0)
            ok = error_set(
                error,
                "%s%s: rename it to %s, in that letter case, as web servers and clients need it",
                parent, item->d_name, leaf);
    if (listing)
        closedir(listing);
    free(parent);
    return ok;
}

bool bundle_folder_read_ledger(BundleFolder *folder, Error *error)
{
    static const char *const names[] = {LEDGER_FOLDER, LEDGER_MD5_PATH, LEDGER_OLD_MD5_PATH,
                                        LEDGER_NUMBERS_PATH, LEDGER_SEAL_PATH};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!check_spelling(folder, names[i], error))
            return false;
    folder->numbers.kind = LEDGER_NUMBERS;
    folder->has_list = bundle_folder_has(folder, LEDGER_MD5_PATH);
    folder->has_numbers = bundle_folder_has(folder, LEDGER_NUMBERS_PATH);
    if (!folder->has_numbers && bundle_folder_has(folder, LEDGER_SEAL_PATH))
        return error_set(error,
                         "%s/%s: is missing, though it was sealed; starting again at 1 would "
                         "reuse numbers, so restore it",
                         folder->path, LEDGER_NUMBERS_PATH);
    return read_settings(folder, error) &&
           read_list(folder, LEDGER_MD5_PATH, &folder->listed, error) &&
           read_list(folder, LEDGER_OLD_MD5_PATH, &folder->earlier, error) &&
           read_list(folder, LEDGER_NUMBERS_PATH, &folder->numbers, error);
}

static bool add_bundle(BundleFolder *folder, const char *name, Error *error)
{
    if (!ledger_covers(name) || path_is_draft(name) || settings_excludes(&folder->settings, name))
        return true;
    if (text_needs_encoding(name))
        return error_set(error, "%s/%s: the ledger's XML cannot carry this name; rename it",
                         folder->path, name);
    array_push(&folder->present.rows,
               (LedgerRow){.name = arena_copy(&folder->present.strings, name)});
    return true;
}

static bool add_bundles(BundleFolder *folder, const Tree *tree, NodeId top, Error *error)
{
    const Node *parent = tree_node(tree, top);
    bool ok = true;
    for (NodeId node = parent->first_child; ok && node < parent->first_child + parent->child_count;
         node++) {
        Buffer name = {0};
        tree_path(tree, ROOT_NODE, node, &name);
        ok = tree_node(tree, node)->kind == NODE_FOLDER
                 ? add_bundles(folder, tree, node, error)
                 : add_bundle(folder, buffer_text(&name), error);
        buffer_free(&name);
    }
    return ok;
}

static int order_largest_first(const void *left, const void *right, void *sizes)
{
    const uint64_t *size = sizes;
    return ORDER_OF(size[*(const uint32_t *)right], size[*(const uint32_t *)left]);
}

/* A symlink counts as the file that it leads to, which is what a web server sends. */
static bool hash_bundle(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Hashing *hashing = context;
    LedgerRow *row = &hashing->folder->present.rows.items[hashing->order[index]];
    char *path = bundle_folder_path(hashing->folder, row->name);
    Source *source = NULL;
    const bool ok = source_open(path, &source, error) &&
                    digest_of_source(DIGEST_MD5, source, &row->md5, hashing->work, error);
    source_release(source);
    free(path);
    return ok && work_advance(hashing->work, 1, 0, error);
}

static bool hash_present(BundleFolder *folder, int descriptor, Work *work, Error *error)
{
    const size_t count = folder->present.rows.count;
    Hashing hashing = {folder, memory_zeroed(count, sizeof(uint32_t)), work};
    uint64_t total = 0;
    folder->sizes = memory_zeroed(count, sizeof(uint64_t));
    for (uint32_t row = 0; row < count; row++) {
        struct stat status;
        hashing.order[row] = row;
        if (fstatat(descriptor, folder->present.rows.items[row].name, &status, 0) == 0)
            total += folder->sizes[row] = (uint64_t)status.st_size;
    }
    qsort_r(hashing.order, count, sizeof(uint32_t), order_largest_first, folder->sizes);
    work_begin(work, "hashing bundles", count, total);
    const bool ok = work_each(work, count, hash_bundle, &hashing, error);
    free(hashing.order);
    return ok;
}

bool bundle_folder_hash_bundles(BundleFolder *folder, Work *work, Error *error)
{
    Tree *tree = tree_new(folder->path, folder->path);
    tree->folder = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool ok = (tree->folder >= 0 || error_system(error, errno, "%s", folder->path)) &&
                    disk_scan(tree, work, error) && add_bundles(folder, tree, ROOT_NODE, error) &&
                    hash_present(folder, tree->folder, work, error);
    ledger_index(&folder->present);
    tree_free(tree);
    return ok;
}

void bundle_folder_clear_drafts(const BundleFolder *folder)
{
    static const char *const folders[] = {".", LEDGER_FOLDER};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char *path = bundle_folder_path(folder, folders[i]);
        drafts_clear(path);
        free(path);
    }
}

void bundle_folder_free(BundleFolder *folder)
{
    ledger_free(&folder->listed);
    ledger_free(&folder->earlier);
    ledger_free(&folder->numbers);
    ledger_free(&folder->present);
    settings_free(&folder->settings);
    free(folder->sizes);
}
