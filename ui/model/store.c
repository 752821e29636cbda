#include "ui/model/store.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/limits.h"
#include "io/file.h"
#include "io/path.h"
#include "plan/review.h"

enum {
    LOCK_TRIES = 1000,
    LOCK_PAUSE_MILLISECONDS = 10
};

static bool read_current(const char *path, Buffer *text, Digest *content, Error *error)
{
    *content = (Digest){0};
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return true;
    if (!file_read(path, MIB(LIMIT_REVIEW_MIB), text, error))
        return false;
    *content = digest_of_bytes(DIGEST_SHA256, buffer_text(text), text->size);
    return true;
}

bool store_load(Store *store, const char *path, Rules *rules, Error *error)
{
    Buffer text = {0};
    const bool ok = read_current(path, &text, &store->content, error) &&
                    review_parse(buffer_text(&text), text.size, path, rules, error);
    buffer_free(&text);
    return ok;
}

static bool compare(const Store *store, const char *path, bool *changed, Error *error)
{
    Buffer text = {0};
    Digest content;
    const bool ok = read_current(path, &text, &content, error);
    buffer_free(&text);
    *changed = content.kind != store->content.kind ||
               (content.kind == DIGEST_SHA256 && !digest_equal(&content, &store->content));
    return ok;
}

bool store_is_outdated(const Store *store, const char *path)
{
    Error ignored;
    bool changed = false;
    return compare(store, path, &changed, &ignored) && changed;
}

/*
 * Makes checking and saving one step among browsers. The lock is on the folder, because the file is
 * replaced by each save and a lock file would be litter. Where a folder cannot be locked, as on
 * some network file systems, the check stands alone.
 */
static bool lock_folder(const char *path, int *folder, Error *error)
{
    char *real = path_resolve(path, error);
    if (!real)
        return false;
    real[path_leaf(real) - real] = '\0';
    *folder = open(real, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free(real);
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        if (*folder < 0 || flock(*folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        poll(NULL, 0, LOCK_PAUSE_MILLISECONDS);
    }
    return error_set(error, "%s: another program keeps its folder locked", path);
}

static char *free_name_beside(const char *path)
{
    for (unsigned number = 2;; number++) {
        char *name = string_format("%s.%u", path, number);
        struct stat status;
        if (lstat(name, &status) != 0)
            return name;
        free(name);
    }
}

bool store_save(Store *store, const char *path, const Buffer *text, char **fork, Error *error)
{
    int folder = -1;
    bool changed = false;
    bool ok = lock_folder(path, &folder, error) && compare(store, path, &changed, error);
    char *other = ok && changed ? free_name_beside(path) : NULL;
    ok = ok && file_replace_with_bytes(other ? other : path, text->bytes, text->size, error);
    if (folder >= 0) {
        /* A child that a job has forked meanwhile shares the lock, so closing is not enough. */
        flock(folder, LOCK_UN);
        close(folder);
    }
    if (ok) {
        *store = (Store){digest_of_bytes(DIGEST_SHA256, text->bytes, text->size), .written = true};
        *fork = other;
    } else {
        free(other);
    }
    return ok;
}
