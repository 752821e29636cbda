#include "studio/bundles/shelf.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/io/drafts.h"
#include "core/io/file.h"
#include "core/io/path.h"
#include "studio/tree/disk.h"

typedef struct {
    Shelf *shelf;
    uint32_t *order; /* rows, the largest file first, so that no core is left with one at the end */
    Work *work;
} Hashing;

static char *shelf_path(const Shelf *shelf, const char *name)
{
    return string_format("%s/%s", shelf->folder, name);
}

bool shelf_has(const Shelf *shelf, const char *name)
{
    struct stat status;
    char *path = shelf_path(shelf, name);
    const bool present = lstat(path, &status) == 0 || errno != ENOENT;
    free(path);
    return present;
}

bool shelf_read_file(const Shelf *shelf, const char *name, Buffer *contents, Error *error)
{
    char *path = shelf_path(shelf, name);
    const bool ok = file_read(path, MIB(LIMIT_XML_MIB), contents, error);
    free(path);
    return ok;
}

bool shelf_write_file(const Shelf *shelf, const char *name, const Buffer *contents, Error *error)
{
    char *folder = shelf_path(shelf, LEDGER_FOLDER), *path = shelf_path(shelf, name);
    const bool ok = path_make_folders(folder, error) &&
                    file_replace_with_bytes(path, contents->bytes, contents->size, error);
    free(path);
    free(folder);
    return ok;
}

bool shelf_write_ledger(const Shelf *shelf, const char *name, const Ledger *ledger, Error *error)
{
    Buffer text = {0};
    const bool ok = ledger_write(ledger, sink_to_buffer(&text), error) &&
                    shelf_write_file(shelf, name, &text, error);
    buffer_free(&text);
    return ok;
}

static bool read_list(const Shelf *shelf, const char *name, Ledger *ledger, Error *error)
{
    if (!shelf_has(shelf, name))
        return true;
    char *path = shelf_path(shelf, name);
    Source *source = NULL;
    const bool ok = source_open(path, &source, error) &&
                    (ledger_read(source, ledger, error) || error_prefix(error, "a damaged ledger"));
    source_release(source);
    free(path);
    return ok;
}

/* Editor scripts on Windows may have spelled a name otherwise, and never noticed. */
static bool check_spelling(const Shelf *shelf, const char *name, Error *error)
{
    const char *leaf = path_leaf(name);
    char *folder = string_format("%s/%.*s", shelf->folder, (int)(leaf - name), name);
    DIR *listing = shelf_has(shelf, name) ? NULL : opendir(folder);
    bool ok = true;
    for (const struct dirent *item; ok && listing && (item = path_next_item(listing));)
        if (strcasecmp(item->d_name, leaf) == 0)
            ok = error_set(
                error,
                "%s%s: rename it to %s, in that letter case, as web servers and clients need it",
                folder, item->d_name, leaf);
    if (listing)
        closedir(listing);
    free(folder);
    return ok;
}

bool shelf_read_ledger(Shelf *shelf, Error *error)
{
    static const char *const names[] = {LEDGER_FOLDER, LEDGER_MD5_PATH, LEDGER_OLD_MD5_PATH,
                                        LEDGER_NUMBERS_PATH, LEDGER_SEAL_PATH};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!check_spelling(shelf, names[i], error))
            return false;
    shelf->numbers.kind = LEDGER_NUMBERS;
    shelf->has_list = shelf_has(shelf, LEDGER_MD5_PATH);
    shelf->has_numbers = shelf_has(shelf, LEDGER_NUMBERS_PATH);
    if (!shelf->has_numbers && shelf_has(shelf, LEDGER_SEAL_PATH))
        return error_set(error,
                         "%s/%s: is missing, though it was sealed; starting again at 1 would "
                         "reuse numbers, so restore it",
                         shelf->folder, LEDGER_NUMBERS_PATH);
    return read_list(shelf, LEDGER_MD5_PATH, &shelf->listed, error) &&
           read_list(shelf, LEDGER_OLD_MD5_PATH, &shelf->earlier, error) &&
           read_list(shelf, LEDGER_NUMBERS_PATH, &shelf->numbers, error);
}

static bool add_bundle(Shelf *shelf, const char *name, Error *error)
{
    if (!ledger_covers(name) || path_is_draft(name))
        return true;
    if (text_needs_encoding(name))
        return error_set(error, "%s/%s: the ledger's XML cannot carry this name; rename it",
                         shelf->folder, name);
    array_push(&shelf->present.rows,
               (LedgerRow){.name = arena_copy(&shelf->present.strings, name)});
    return true;
}

static bool add_bundles(Shelf *shelf, const Tree *tree, NodeId folder, Error *error)
{
    const Node *parent = tree_node(tree, folder);
    bool ok = true;
    for (NodeId node = parent->first_child; ok && node < parent->first_child + parent->child_count;
         node++) {
        Buffer name = {0};
        tree_path(tree, ROOT_NODE, node, &name);
        ok = tree_node(tree, node)->kind == NODE_FOLDER
                 ? add_bundles(shelf, tree, node, error)
                 : add_bundle(shelf, buffer_text(&name), error);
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
    LedgerRow *row = &hashing->shelf->present.rows.items[hashing->order[index]];
    char *path = shelf_path(hashing->shelf, row->name);
    Source *source = NULL;
    const bool ok = source_open(path, &source, error) &&
                    digest_of_source(DIGEST_MD5, source, &row->md5, hashing->work, error);
    source_release(source);
    free(path);
    return ok && work_advance(hashing->work, 1, 0, error);
}

static bool hash_present(Shelf *shelf, int folder, Work *work, Error *error)
{
    const size_t count = shelf->present.rows.count;
    Hashing hashing = {shelf, memory_zeroed(count, sizeof(uint32_t)), work};
    uint64_t total = 0;
    shelf->sizes = memory_zeroed(count, sizeof(uint64_t));
    for (uint32_t row = 0; row < count; row++) {
        struct stat status;
        hashing.order[row] = row;
        if (fstatat(folder, shelf->present.rows.items[row].name, &status, 0) == 0)
            total += shelf->sizes[row] = (uint64_t)status.st_size;
    }
    qsort_r(hashing.order, count, sizeof(uint32_t), order_largest_first, shelf->sizes);
    work_begin(work, "hashing bundles", count, total);
    const bool ok = work_each(work, count, hash_bundle, &hashing, error);
    free(hashing.order);
    return ok;
}

bool shelf_hash_bundles(Shelf *shelf, Work *work, Error *error)
{
    Tree *tree = tree_new(shelf->folder, shelf->folder);
    tree->folder = open(shelf->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool ok = (tree->folder >= 0 || error_system(error, errno, "%s", shelf->folder)) &&
                    disk_scan(tree, work, error) && add_bundles(shelf, tree, ROOT_NODE, error) &&
                    hash_present(shelf, tree->folder, work, error);
    ledger_index(&shelf->present);
    tree_free(tree);
    return ok;
}

void shelf_clear_drafts(const Shelf *shelf)
{
    static const char *const folders[] = {".", LEDGER_FOLDER};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char *path = shelf_path(shelf, folders[i]);
        drafts_clear(path);
        free(path);
    }
}

void shelf_free(Shelf *shelf)
{
    ledger_free(&shelf->listed);
    ledger_free(&shelf->earlier);
    ledger_free(&shelf->numbers);
    ledger_free(&shelf->present);
    free(shelf->sizes);
}
