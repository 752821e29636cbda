#include "studio/bundles/fetch_lists.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/io/path.h"
#include "studio/bundles/fetch_seal.h"

const char *const list_paths[LIST_COUNT] = {
    [LIST_MD5] = LEDGER_MD5_PATH,
    [LIST_NUMBERS] = LEDGER_NUMBERS_PATH,
    [LIST_SEAL] = LEDGER_SEAL_PATH,
};

static bool check_size(uint64_t size, Error *error)
{
    return size <= MIB(LIMIT_FETCHED_LIST_MIB) ||
           error_set(error, "larger than the limit of %d MiB", LIMIT_FETCHED_LIST_MIB);
}

static bool begin_list(void *state, const DownloadReply *reply, Error *error)
{
    buffer_free(state);
    return check_size(reply->length, error);
}

static bool write_list(void *state, const void *bytes, size_t size, Error *error)
{
    Buffer *contents = state;
    if (!check_size(contents->size + size, error))
        return false;
    buffer_append(contents, bytes, size);
    return true;
}

static bool download_list(Server *server, ListFile file, CacheUse caches, Lists *lists,
                          Error *error)
{
    Buffer contents = {0};
    const Download download = {.name = list_paths[file],
                               .caches = caches,
                               .begin = begin_list,
                               .sink = {write_list, &contents}};
    Tries tries = {0};
    DownloadResult result;
    do
        result = download_try(server, 0, &download, error);
    while (result == DOWNLOAD_BROKEN && download_may_retry(server, &tries, 0, error));
    if (result == DOWNLOAD_DONE) {
        char *name = string_format("%s%s", server_name(server), list_paths[file]);
        lists->md5s[file] = digest_of_bytes(DIGEST_MD5, buffer_text(&contents), contents.size);
        lists->files[file] = source_from_buffer(&contents, name);
        free(name);
    }
    buffer_free(&contents);
    return result == DOWNLOAD_DONE || (result == DOWNLOAD_MISSING && file != LIST_MD5);
}

static bool download_each(Server *server, CacheUse caches, Lists *lists, Error *error)
{
    for (ListFile file = 0; file < LIST_COUNT; file++)
        if (!download_list(server, file, caches, lists, error))
            return false;
    return true;
}

/* Files that disagree may come from a cache that ignores being asked. */
bool lists_download(Server *server, Lists *lists, Error *error)
{
    if (!download_each(server, CACHES_ASKED, lists, error))
        return false;
    Ledger bundles = {.kind = LEDGER_MD5};
    Lists fresh = {0};
    Error unusable; /* whoever reads the lists is told */
    if (!lists_read(lists, &bundles, &unusable) &&
        download_each(server, CACHES_AVOIDED, &fresh, &unusable)) {
        const Lists stale = *lists;
        *lists = fresh;
        fresh = stale;
    }
    lists_free(&fresh);
    ledger_free(&bundles);
    return true;
}

bool lists_equal(const Lists *left, const Lists *right)
{
    for (ListFile file = 0; file < LIST_COUNT; file++)
        if (!digest_equal(&left->md5s[file], &right->md5s[file]))
            return false;
    return true;
}

void lists_free(Lists *lists)
{
    for (ListFile file = 0; file < LIST_COUNT; file++)
        source_release(lists->files[file]);
    *lists = (Lists){0};
}

static bool lies_in_a_bundle(const Ledger *bundles, const char *name)
{
    char *parent = string_copy(name);
    bool found = false;
    for (char *slash; !found && (slash = strrchr(parent, '/'));) {
        *slash = '\0';
        found = ledger_find(bundles, parent) != NULL;
    }
    free(parent);
    return found;
}

/* The names must be able to stand in one folder, with each other and with the ledger. */
static bool read_bundles(Source *list, Ledger *bundles, Error *error)
{
    if (!ledger_read(list, bundles, error))
        return false;
    for (size_t i = 0; i < bundles->rows.count; i++) {
        const char *name = bundles->rows.items[i].name;
        if (path_is_within(name, LEDGER_FOLDER))
            return error_format(error, "%s: %s is in the ledger's own folder", list->name, name);
        if (lies_in_a_bundle(bundles, name))
            return error_format(error, "%s: %s lies beneath another bundle", list->name, name);
    }
    return true;
}

static bool check_numbers(Source *source, Source *seal, const Ledger *bundles, Error *error)
{
    Ledger numbers = {.kind = LEDGER_NUMBERS};
    bool ok = ledger_read(source, &numbers, error);
    for (size_t i = 0; ok && i < bundles->rows.count; i++) {
        const LedgerRow *bundle = &bundles->rows.items[i];
        const LedgerRow *number = ledger_find(&numbers, bundle->name);
        ok = (number &&
              (number->md5.kind == DIGEST_NONE || digest_equal(&number->md5, &bundle->md5))) ||
             error_format(error,
                          "%s: disagrees with VersionMD5.xml about %s; the server's folder is "
                          "half published, or `shipdiff bundles number` was not run",
                          source->name, bundle->name);
    }
    if (ok && seal && seal_contradicts(seal, &numbers))
        ok = error_format(error,
                          "%s: holds other numbers than VersionNum.xml; a cache has a stale copy, "
                          "the server's folder is half published, or `shipdiff bundles seal` was "
                          "not run",
                          seal->name);
    ledger_free(&numbers);
    return ok;
}

bool lists_read(const Lists *lists, Ledger *bundles, Error *error)
{
    return read_bundles(lists->files[LIST_MD5], bundles, error) &&
           (!lists->files[LIST_NUMBERS] ||
            check_numbers(lists->files[LIST_NUMBERS], lists->files[LIST_SEAL], bundles, error));
}

bool lists_read_installed(const Install *install, Ledger *bundles, Error *error)
{
    Beneath beneath = beneath_start(install->root);
    Source *list = NULL;
    Seen seen;
    const bool ok = install_look(install, &beneath, LEDGER_MD5_PATH, &seen, error) &&
                    (seen.kind == SEEN_NOTHING ||
                     (beneath_open(&beneath, install->path, LEDGER_MD5_PATH, &list, error) &&
                      read_bundles(list, bundles, error)));
    source_release(list);
    beneath_close(&beneath);
    return ok;
}
