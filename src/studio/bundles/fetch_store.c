#include "studio/bundles/fetch_store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/os/access.h"
#include "studio/files/paths.h"

#define STORE "fetch"
/* The free space is looked at each time so much has come, and so much is left free. */
#define SPACE_STEP MIB(1)

typedef struct {
    const FetchStore *store;
    Wanted *wanted;
    size_t count;
} Filling;

typedef struct {
    const FetchStore *store;
    Wanted *wanted;
    FileWriter file;
    uint64_t size;
    bool resumed; /* it holds bytes of an earlier try */
} Partial;

static bool fail(const FetchStore *store, Error *error)
{
    return error_system(error, errno, "%s/" PATH_STATE_FOLDER "/" STORE, store->install->path);
}

static bool open_store(FetchStore *store, Error *error)
{
    if (store->folder >= 0)
        return true;
    const int state = path_make_and_open_folder(store->install->root, PATH_STATE_FOLDER);
    if (state < 0)
        return fail(store, error);
    store->folder = path_make_and_open_folder(state, STORE);
    const bool ok =
        (store->folder >= 0 && os_hand_down_nothing(store->folder)) || fail(store, error);
    close(state);
    return ok;
}

void fetch_store_close(FetchStore *store, bool discard)
{
    Error harmless; /* the next fetch removes what stays */
    if (store->folder >= 0)
        close(store->folder);
    store->folder = -1;
    const int state = os_open_folder(store->install->root, PATH_STATE_FOLDER, OS_STOP_AT_LINK);
    if (state < 0)
        return;
    if (discard)
        (void)!path_remove_tree(state, STORE, &harmless);
    unlinkat(state, STORE, AT_REMOVEDIR);
    close(state);
    unlinkat(store->install->root, PATH_STATE_FOLDER, AT_REMOVEDIR);
}

static int order_against_wanted(const void *md5, const void *wanted)
{
    return digest_order(md5, &((const Wanted *)wanted)->md5);
}

/* A file with a second name is no download of ours: writing to it would change the other. */
static bool is_of_use(const Filling *filling, const char *name)
{
    Digest md5;
    struct stat status;
    return digest_parse(DIGEST_MD5, name, &md5) &&
           bsearch(&md5, filling->wanted, filling->count, sizeof(Wanted), order_against_wanted) &&
           fstatat(filling->store->folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(status.st_mode) && status.st_nlink == 1;
}

static bool drop_stale(const Filling *filling, Error *error)
{
    const int folder = filling->store->folder;
    Notes names = {0};
    bool ok = os_list(folder, ".", &names) || fail(filling->store, error);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = is_of_use(filling, names.items[i]) || path_remove_tree(folder, names.items[i], error);
    notes_free(&names);
    return ok;
}

static bool start_over(Partial *partial, Error *error)
{
    partial->size = 0;
    partial->resumed = false;
    return ftruncate(partial->file.handle, 0) == 0 || fail(partial->store, error);
}

static bool check_space(const Partial *partial, uint64_t to_come, Error *error)
{
    const Install *install = partial->store->install;
    uint64_t available = 0;
    return install_free_space(install, &available, error) &&
           (to_come + SPACE_STEP <= available ||
            error_set(error, "larger than the free space of %s, which is %s", install->path,
                      text_size(available).text));
}

static bool begin_partial(void *state, const DownloadReply *reply, Error *error)
{
    return (reply->is_range || start_over(state, error)) &&
           check_space(state, reply->length, error);
}

static bool write_partial(void *state, const void *bytes, size_t size, Error *error)
{
    Partial *partial = state;
    const bool steps = (partial->size + size) / SPACE_STEP != partial->size / SPACE_STEP;
    if (steps && !check_space(partial, SPACE_STEP, error)) {
        Error harmless; /* a reply without an end must not leave the disk full */
        (void)!start_over(partial, &harmless);
        return false;
    }
    if (!sink_write(file_sink(&partial->file), bytes, size, error))
        return false;
    partial->size += size;
    partial->store->report->downloaded_bytes += size;
    return work_advance(partial->store->work, 0, size, error);
}

static bool heed_cancel(void *work, const void *bytes, size_t size, Error *error)
{
    (void)bytes, (void)size;
    return work_advance(work, 0, 0, error);
}

static bool check_whole(const Partial *partial, Digest *found, Error *error)
{
    Wanted *wanted = partial->wanted;
    Source *content = NULL;
    if (!source_open_at(partial->store->folder, digest_hex(&wanted->md5).text, partial->file.name,
                        &content, error))
        return false;
    Hasher md5, sha256;
    const Sink last =
        hasher_start(&sha256, DIGEST_SHA256, (Sink){heed_cancel, partial->store->work});
    const bool ok = source_copy(content, hasher_start(&md5, DIGEST_MD5, last), NULL, error);
    *found = hasher_finish(&md5);
    wanted->sha256 = hasher_finish(&sha256);
    wanted->is_whole = ok && digest_equal(found, &wanted->md5);
    source_release(content);
    return ok;
}

/*
 * Wrong bytes that may come from an earlier try cost no retry: the download just starts again.
 * Others are only noted, for the usual cause is a newer list, which is cheaper to look for.
 */
static bool complete(Partial *partial, unsigned thread, Error *error)
{
    Server *server = partial->store->server;
    Wanted *wanted = partial->wanted;
    const Digest earlier = wanted->wrong_md5;
    Digest found;
    bool distrusted = earlier.kind != DIGEST_NONE;
    wanted->wrong_md5 = (Digest){0};
    if (distrusted ? !start_over(partial, error)
                   : partial->size > 0 && !check_whole(partial, &found, error))
        return false;
    for (Tries tries = {.furthest = partial->size}; !wanted->is_whole;) {
        partial->resumed = partial->size > 0;
        const Download download = {.name = wanted->name,
                                   .offset = partial->size,
                                   .caches = distrusted ? CACHES_AVOIDED : CACHES_USED,
                                   .begin = begin_partial,
                                   .sink = {write_partial, partial}};
        const DownloadResult result = download_try(server, thread, &download, error);
        if (result == DOWNLOAD_MISSING || result == DOWNLOAD_FAILED ||
            (result == DOWNLOAD_DONE && !check_whole(partial, &found, error)))
            return false;
        if (wanted->is_whole) {
            partial->store->report->downloaded_files++;
        } else if (result == DOWNLOAD_DONE && !partial->resumed) {
            wanted->wrong_md5 = found;
            wanted->is_wrong_for_good = digest_equal(&found, &earlier);
            break;
        } else if (result != DOWNLOAD_BROKEN && partial->resumed) {
            distrusted = true;
            if (!start_over(partial, error))
                return false;
        } else if (!download_may_retry(server, &tries, partial->size, error)) {
            return false;
        }
    }
    return true;
}

static bool fill_one(void *context, size_t index, unsigned thread, Error *error)
{
    const Filling *filling = context;
    const FetchStore *store = filling->store;
    Wanted *wanted = &filling->wanted[index];
    if (wanted->is_whole || wanted->is_wrong_for_good)
        return work_advance(store->work, 1, 0, error);
    const DigestText key = digest_hex(&wanted->md5);
    const int descriptor = openat(store->folder, key.text,
                                  O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return fail(store, error);
    char *name = string_format("%s/%s", store->install->path, wanted->name);
    const off_t size = lseek(descriptor, 0, SEEK_END);
    Partial partial = {.store = store,
                       .wanted = wanted,
                       .file = {.handle = descriptor, .name = name},
                       .size = (uint64_t)size};
    const bool ok = file_close(
        &partial.file, size >= 0 ? complete(&partial, thread, error) : fail(store, error), error);
    if (!ok && partial.size == 0)
        unlinkat(store->folder, key.text, 0);
    free(name);
    return ok && work_advance(store->work, 1, 0, error);
}

bool fetch_store_fill(FetchStore *store, Wanted *wanted, size_t count, bool *may_mend, Error *error)
{
    Filling filling = {store, wanted, count};
    *may_mend = false;
    work_begin(store->work, "downloading", count, 0);
    if (count > 0 && !(open_store(store, error) && drop_stale(&filling, error) &&
                       work_each(store->work, count, fill_one, &filling, error)))
        return false;
    for (size_t i = 0; i < count; i++) {
        *may_mend = !wanted[i].is_whole;
        if (*may_mend)
            return error_format(error, "%s%s: its MD5 is not the one in VersionMD5.xml",
                                server_name(store->server), wanted[i].name);
    }
    return true;
}

void fetch_store_keep_wrong(const FetchStore *store, const Wanted *wanted, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (wanted[i].wrong_md5.kind != DIGEST_NONE)
            renameat(store->folder, digest_hex(&wanted[i].md5).text, store->folder,
                     digest_hex(&wanted[i].wrong_md5).text);
}
