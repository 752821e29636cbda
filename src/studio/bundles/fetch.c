/* A fetch is an update whose script is worked out from two lists, and whose files are downloads. */
#include "studio/bundles/fetch.h"

#include "player/install/transaction.h"
#include "player/install/update.h"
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
    ARRAY(const ListedPath *) named; /* by action of `patch` */
    Patch patch;
    Update update;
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

static bool survey_entry(void *context, size_t index, unsigned thread, Error *error)
{
    const Round *round = context;
    const Update *update = &round->update;
    ListedPath *entry = &round->entries.items[index];
    Beneath *beneath = &update->beneath[thread];
    Seen seen;
    return install_look(update->install, beneath, entry->path, &seen, error) &&
           (seen.kind != SEEN_FILE ||
            install_digest(update->install, beneath, entry->path, SEEN_FILE, DIGEST_MD5,
                           &entry->found, update->work, error)) &&
           work_advance(update->work, 1, 0, error);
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
static void write_script(Round *round)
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
        array_push(&round->patch.script.actions, action);
        array_push(&round->named, entry);
    }
    update_index_script(&round->update);
}

static bool plan_round(Round *round, Error *error)
{
    Update *update = &round->update;
    if (!lists_read(round->lists, &round->new_bundles, error) ||
        !lists_read_installed(update->install, &round->old_bundles, error))
        return false;
    list_entries(round);
    work_begin(update->work, "checking bundles", round->entries.count, 0);
    if (!work_each(update->work, round->entries.count, survey_entry, round, error))
        return false;
    find_twins(round);
    list_downloads(round);
    write_script(round);
    if (update_check(update, &round->store->report->applied.notes, error))
        return true;
    return error->kind == ERROR_MISMATCH &&
           error_raise(error, ERROR_MISMATCH,
                       "%s: something stands in the way of a bundle; nothing was changed",
                       update->install->path);
}

static bool open_copy(const Round *round, const ListedPath *entry, Source **source, Error *error)
{
    const Update *update = &round->update;
    if (entry->list) {
        *source = source_retain(entry->list);
        return true;
    }
    if (entry->twin)
        return beneath_open(update->beneath, update->install->path, entry->twin, source, error);
    return source_open_at(round->store->folder, digest_hex(&entry->wanted).text, entry->path,
                          source, error);
}

static const ListedPath *entry_to_stage(const Round *round, uint32_t item)
{
    const Action *creation = round->update.index.items[item].creation;
    return round->update.steps[item].need != NEED_NOTHING
               ? round->named.items[creation - round->patch.script.actions.items]
               : NULL;
}

/* Copies come first: they can be cancelled, and cancelling must not cost a download. */
static bool stage(Round *round, int staged, Error *error)
{
    Update *update = &round->update;
    bool ok = true;
    for (uint32_t item = 0; ok && item < update->index.count; item++) {
        const ListedPath *entry = entry_to_stage(round, item);
        Source *source = NULL;
        ok = !entry || entry->takes_download ||
             (open_copy(round, entry, &source, error) &&
              update_stage_copy(update, staged, item, source, error));
        source_release(source);
    }
    ok = ok && work_advance(update->work, 0, 0, error);
    for (uint32_t item = 0; ok && item < update->index.count; item++) {
        const ListedPath *entry = entry_to_stage(round, item);
        ok = !entry || !entry->takes_download ||
             update_stage_move(update, staged, item, round->store->folder,
                               digest_hex(&entry->wanted).text, &entry->download->sha256, error);
    }
    return ok;
}

static bool commit(Round *round, Error *error)
{
    ApplyReport *report = &round->store->report->applied;
    Journal journal = {.old_version = "", .new_version = ""};
    Transaction transaction;
    work_begin(round->update.work, "committing", 0, 0);
    scratch_clear(&round->update.scratch);
    const bool ok = transaction_begin(round->update.install, &transaction, error) &&
                    stage(round, transaction.slots.staged, error) &&
                    update_make_journal(&round->update, &journal, report, error) &&
                    transaction_commit(&transaction, &journal, &report->notes, error);
    transaction_end(&transaction);
    journal_free(&journal);
    return ok;
}

static void round_free(Round *round)
{
    update_free(&round->update);
    script_free(&round->patch.script);
    array_free(&round->named);
    array_free(&round->downloads);
    array_free(&round->entries);
    ledger_free(&round->old_bundles);
    ledger_free(&round->new_bundles);
}

/*
 * Before the commit, and after a fault that publishing would explain, the lists are read again
 * into `later`. If they differ, it fails with `*outdated` set.
 */
static bool run_round(FetchStore *store, const Lists *lists, Lists *later, bool *outdated,
                      Error *error)
{
    Round round = {.store = store,
                   .lists = lists,
                   .old_bundles = {.kind = LEDGER_MD5},
                   .new_bundles = {.kind = LEDGER_MD5},
                   .patch = {.script = {.old_version = "", .new_version = ""}, .resources = -1}};
    bool ok = update_start(&round.update, store->install, &round.patch, store->work, error) &&
              plan_round(&round, error) &&
              fetch_store_fill(store, round.downloads.items, round.downloads.count, error);
    *outdated = false;
    if (ok ? round.update.has_changes : error->kind == ERROR_FORMAT) {
        Error second;
        const bool read = lists_download(store->server, later, ok ? error : &second);
        *outdated = read && !lists_equal(lists, later);
        ok = ok && read && !*outdated && commit(&round, error);
    }
    round_free(&round);
    return ok;
}

static bool follow_server(FetchStore *store, Lists *lists, Error *error)
{
    for (unsigned failures = 0;;) {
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
        if (!download_may_retry(store->server, &failures, error))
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
    bool ok = digest_check_md5(error) && server_open(url, options, work, &store.server, error) &&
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
