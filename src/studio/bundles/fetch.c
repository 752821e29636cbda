/* A fetch is an update whose actions are worked out from two lists, and whose files are downloads.
 */
#include "studio/bundles/fetch.h"

#include "player/install/input.h"
#include "player/install/transaction.h"
#include "studio/bundles/fetch_lists.h"
#include "studio/bundles/fetch_store.h"
#include "studio/files/paths.h"

/* A path that the server or the folder's own list names. */
typedef struct {
    const char *path;
    Digest wanted;          /* none if it is to go */
    Digest found;           /* none unless a file is there */
    Source *list;           /* the bytes of a ledger file */
    const char *twin;       /* a file in the folder that has the wanted bytes */
    const Wanted *download; /* where they are otherwise */
    bool takes_download;    /* the last entry that needs it moves it; the others copy */
} ListedPath;

/* One try at one state of the server. */
typedef struct {
    FetchStore *store;
    const Lists *lists;
    Ledger old_bundles, new_bundles;
    ARRAY(ListedPath) entries;
    ARRAY(Wanted) downloads;
    Actions actions;
    ARRAY(const ListedPath *) named; /* by action */
    Beneath *beneath;                /* by thread, while the folder is looked at */
    Lists *later;                    /* the lists as they were read again, if they were */
    bool is_outdated;                /* they had changed */
} Round;

static void list_entries(Round *round)
{
    for (size_t i = 0; i < round->new_bundles.rows.count; i++) {
        const LedgerRow *row = &round->new_bundles.rows.items[i];
        array_push(&round->entries, (ListedPath){.path = row->name, .wanted = row->md5});
    }
    for (size_t i = 0; i < round->old_bundles.rows.count; i++) {
        const char *name = round->old_bundles.rows.items[i].name;
        if (!ledger_find(&round->new_bundles, name))
            array_push(&round->entries, (ListedPath){.path = name});
    }
    for (ListFile file = 0; file < LIST_COUNT; file++)
        array_push(&round->entries, (ListedPath){.path = list_paths[file],
                                                 .wanted = round->lists->md5s[file],
                                                 .list = round->lists->files[file]});
}

static bool examine_entry(void *context, size_t index, unsigned thread, Error *error)
{
    const Round *round = context;
    const FetchStore *store = round->store;
    ListedPath *entry = &round->entries.items[index];
    Beneath *beneath = &round->beneath[thread];
    Seen seen;
    return install_look(store->install, beneath, entry->path, &seen, error) &&
           (seen.kind != SEEN_FILE ||
            install_digest(store->install, beneath, entry->path, SEEN_FILE, DIGEST_MD5,
                           &entry->found, store->work, error)) &&
           work_advance(store->work, 1, 0, error);
}

static int order_by_found(const void *left, const void *right)
{
    return digest_order(&((const ListedPath *)left)->found, &((const ListedPath *)right)->found);
}

static int order_by_wanted(const void *left, const void *right)
{
    return digest_order(&((const ListedPath *)left)->wanted, &((const ListedPath *)right)->wanted);
}

static bool is_lacking(const ListedPath *entry)
{
    return entry->wanted.kind != DIGEST_NONE && !digest_equal(&entry->wanted, &entry->found);
}

static void find_twins(Round *round)
{
    array_sort(&round->entries, order_by_found);
    for (size_t i = 0; i < round->entries.count; i++) {
        ListedPath *entry = &round->entries.items[i];
        const ListedPath *twin =
            bsearch(&(ListedPath){.found = entry->wanted}, round->entries.items,
                    round->entries.count, sizeof(ListedPath), order_by_found);
        if (twin && is_lacking(entry))
            entry->twin = twin->path;
    }
}

static void list_downloads(Round *round)
{
    array_sort(&round->entries, order_by_wanted);
    array_reserve(&round->downloads, round->entries.count); /* entries point into it */
    ListedPath *previous = NULL;
    for (size_t i = 0; i < round->entries.count; i++) {
        ListedPath *entry = &round->entries.items[i];
        if (!is_lacking(entry) || entry->list || entry->twin)
            continue;
        if (previous && digest_equal(&previous->wanted, &entry->wanted))
            previous->takes_download = false;
        else
            array_push(&round->downloads, (Wanted){.name = entry->path, .md5 = entry->wanted});
        entry->download = &round->downloads.items[round->downloads.count - 1];
        entry->takes_download = true;
        previous = entry;
    }
}

/* What is in order is named too, for the disk may take a name that goes for one that stays. */
static void list_actions(Round *round)
{
    for (size_t i = 0; i < round->entries.count; i++) {
        const ListedPath *entry = &round->entries.items[i];
        const bool is_wanted = entry->wanted.kind != DIGEST_NONE;
        if (!is_wanted && entry->found.kind == DIGEST_NONE)
            continue;
        Action action = action_new(is_lacking(entry) ? ACTION_ADD
                                   : is_wanted       ? ACTION_KEEP
                                                     : ACTION_DELETE,
                                   entry->path);
        action.kept = action.kind == ACTION_KEEP;
        action.forced = !action.kept;
        action.keeps_mode = true;
        if (entry->takes_download)
            action.new_size = 0; /* it needs no more room than it has by then */
        array_push(&round->actions, action);
        array_push(&round->named, entry);
    }
}

static bool plan_round(Round *round, Error *error)
{
    const FetchStore *store = round->store;
    if (!lists_read(round->lists, &round->new_bundles, error) ||
        !lists_read_installed(store->install, &round->old_bundles, error))
        return false;
    list_entries(round);
    work_begin(store->work, "checking bundles", round->entries.count, 0);
    round->beneath = beneath_for_threads(store->install->root, store->work);
    const bool ok = work_each(store->work, round->entries.count, examine_entry, round, error);
    beneath_free_all(round->beneath);
    if (!ok)
        return false;
    find_twins(round);
    list_downloads(round);
    list_actions(round);
    return true;
}

static bool read_lists_again(Round *round, Error *error)
{
    lists_free(round->later);
    const bool ok = lists_download(round->store->server, round->later, error);
    round->is_outdated = ok && !lists_equal(round->lists, round->later);
    return ok;
}

/* The lists are read again after each fault that publishing would explain. */
static bool fill_store(Round *round, Error *error)
{
    FetchStore *store = round->store;
    bool may_mend = false;
    Error second;
    for (Tries tries = {0};;) {
        if (fetch_store_fill(store, round->downloads.items, round->downloads.count, &may_mend,
                             error))
            return true;
        const bool may_retry = may_mend && download_may_retry(store->server, &tries, 0, error);
        if (error->kind == ERROR_FORMAT)
            read_lists_again(round, &second);
        if (!may_retry || round->is_outdated)
            break;
    }
    fetch_store_keep_wrong(store, round->downloads.items, round->downloads.count);
    return false;
}

static bool download_all(void *context, Error *error)
{
    Round *round = context;
    if (!fill_store(round, error))
        return false;
    return read_lists_again(round, error) &&
           (!round->is_outdated || error_set(error, "the lists have changed"));
}

static bool open_copy(const Round *round, Staging *staging, const ListedPath *entry,
                      Source **source, Error *error)
{
    if (entry->list) {
        *source = source_retain(entry->list);
        return true;
    }
    if (entry->twin)
        return staging_open_base(staging, entry->twin, 0, source, error);
    return source_open_at(round->store->folder, digest_hex(&entry->wanted).text, entry->path,
                          source, error);
}

/* Copies come first: they can be cancelled, and cancelling must not cost a download. */
static bool yield_bundles(void *context, const bool *wanted, Staging *staging, Error *error)
{
    const Round *round = context;
    bool ok = true;
    for (size_t action = 0; ok && action < round->actions.count; action++) {
        const ListedPath *entry = round->named.items[action];
        Source *source = NULL;
        ok = !wanted[action] || entry->takes_download ||
             (open_copy(round, staging, entry, &source, error) &&
              staging_copy(staging, action, source, error));
        source_release(source);
    }
    ok = ok && work_advance(round->store->work, 0, 0, error);
    for (size_t action = 0; ok && action < round->actions.count; action++) {
        const ListedPath *entry = round->named.items[action];
        ok = !wanted[action] || !entry->takes_download ||
             staging_adopt(staging, action, round->store->folder, digest_hex(&entry->wanted).text,
                           &entry->download->sha256, error);
    }
    return ok;
}

static bool update_folder(Round *round, Error *error)
{
    const FetchStore *store = round->store;
    const UpdateInput input = {
        .actions = &round->actions,
        .outputs = {.context = round, .prepare = download_all, .yield = yield_bundles},
        .old_version = "",
        .new_version = "",
        .has_no_patch = true};
    if (update_run(store->install, &input, &(ApplyOptions){0}, &store->report->applied, store->work,
                   error))
        return true;
    return error->kind == ERROR_MISMATCH &&
           error_raise(error, ERROR_MISMATCH,
                       "%s: something stands in the way of a bundle; nothing was changed",
                       store->install->path);
}

/* If the lists that it reads into `later` differ, it fails with `*outdated` set. */
static bool run_round(FetchStore *store, const Lists *lists, Lists *later, bool *outdated,
                      Error *error)
{
    Round round = {.store = store,
                   .lists = lists,
                   .later = later,
                   .old_bundles = {.kind = LEDGER_MD5},
                   .new_bundles = {.kind = LEDGER_MD5}};
    Error second;
    const bool is_planned = plan_round(&round, error);
    if (!is_planned && error->kind == ERROR_FORMAT)
        read_lists_again(&round, &second);
    const bool ok = is_planned && update_folder(&round, error);
    *outdated = round.is_outdated;
    array_free(&round.actions);
    array_free(&round.named);
    array_free(&round.downloads);
    array_free(&round.entries);
    ledger_free(&round.old_bundles);
    ledger_free(&round.new_bundles);
    return ok;
}

static bool follow_server(FetchStore *store, Lists *lists, Error *error)
{
    for (Tries tries = {0};;) {
        Lists later = {0};
        bool outdated = false;
        const bool ok = run_round(store, lists, &later, &outdated, error);
        lists_free(lists);
        *lists = later;
        if (!outdated)
            return ok;
        error_write(error, ERROR_TROUBLE, 0,
                    "%s: changed during the fetch; try again when it is published",
                    server_name(store->server));
        if (!download_may_retry(store->server, &tries, 0, error))
            return false;
    }
}

bool fetch_bundles(const char *url, const char *folder, DownloadOptions options,
                   FetchReport *report, Work *work, Error *error)
{
    Install install = INSTALL_UNLOCKED;
    FetchStore store = {.install = &install, .report = report, .work = work, .folder = -1};
    Lists lists = {0};
    work_begin(work, "reading the lists", 0, 0);
    bool ok = server_open(url, options, work, &store.server, error) &&
              lists_download(store.server, &lists, error) && path_make_folders(folder, error) &&
              install_lock(folder, &install, error);
    if (ok) {
        ok = transaction_settle(&install, false, &report->applied, error) &&
             follow_server(&store, &lists, error);
        fetch_store_close(&store, ok);
    }
    install_unlock(&install);
    lists_free(&lists);
    server_close(store.server);
    return ok;
}
