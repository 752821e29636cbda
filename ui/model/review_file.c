#include "ui/model/review_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/limits.h"
#include "core/io/file.h"
#include "studio/files/paths.h"
#include "studio/files/replace.h"
#include "studio/plan/review.h"
#include "studio/tree/disk.h"
#include "ui/model/earlier.h"

enum {
    LOCK_TRIES = 1000,
    LOCK_PAUSE_MILLISECONDS = 10
};

/* As path_resolve, for a path whose folders need not exist either. */
static char *resolve_existing_part(const char *path, Error *error)
{
    char *part = string_copy(path), *real = NULL;
    for (char *slash; !(real = path_resolve(part, error)) && (slash = strrchr(part, '/'));)
        *slash = '\0';
    free(part);
    return real;
}

/* `tree` is a real path, or NULL. */
static bool check_outside(const ReviewFile *file, const char *tree, const char *what, Error *error)
{
    char *real = file->is_default ? resolve_existing_part(file->path, error)
                                  : path_resolve(file->path, error);
    if (!real)
        return false;
    const bool inside = tree && path_is_within(real, tree);
    free(real);
    return !inside || error_set(error,
                                "%s: the review file is inside the %s, which is never written to; "
                                "name another with --review",
                                file->path, what);
}

static bool resolve_tree(const char *path, char **real, Error *error)
{
    *real = disk_resolve_root(path, error);
    return *real != NULL;
}

static bool locate(ReviewFile *file, const BrowserOptions *options, Error *error)
{
    const char *patch = options->patch_path;
    char *old = NULL, *new = NULL;
    bool ok = (!options->old_path || resolve_tree(options->old_path, &old, error)) &&
              resolve_tree(patch ? patch : options->new_path, &new, error);
    file->is_default = !options->review_path;
    /* A patch has one review, with or without its old tree. */
    if (ok)
        file->path = file->is_default ? review_default_path(patch ? "" : old, new, error)
                                      : string_copy(options->review_path);
    ok = ok && file->path && check_outside(file, old, "old tree", error) &&
         check_outside(file, new, patch ? "patch" : "new tree", error);
    if (ok && file->is_default && !patch) {
        file->old_path = string_copy(old);
        file->new_path = string_copy(new);
    }
    free(old);
    free(new);
    return ok;
}

static bool read_current(const char *path, Buffer *text, Digest *content, Error *error)
{
    *content = (Digest){0};
    if (path_is_absent(path))
        return true;
    if (!file_read(path, MIB(LIMIT_REVIEW_MIB), text, error))
        return false;
    *content = digest_of_bytes(DIGEST_SHA256, buffer_text(text), text->size);
    return true;
}

bool review_file_open(ReviewFile *file, const BrowserOptions *options, Rules *rules, Error *error)
{
    Buffer text = {0};
    const bool ok = locate(file, options, error) &&
                    read_current(file->path, &text, &file->content, error) &&
                    review_parse(buffer_text(&text), text.size, file->path, rules, error);
    buffer_free(&text);
    return ok;
}

static bool compare(const ReviewFile *file, bool *changed, Error *error)
{
    Buffer text = {0};
    Digest content;
    const bool ok = read_current(file->path, &text, &content, error);
    buffer_free(&text);
    *changed = content.kind != file->content.kind ||
               (content.kind == DIGEST_SHA256 && !digest_equal(&content, &file->content));
    return ok;
}

bool review_file_is_outdated(const ReviewFile *file)
{
    Error ignored;
    bool changed = false;
    return compare(file, &changed, &ignored) && changed;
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

static bool make_folder(const char *path, Error *error)
{
    char *folder = string_copy_bytes(path, (size_t)(path_leaf(path) - path));
    const bool ok = path_make_folders(folder, error);
    free(folder);
    return ok;
}

static bool save_beside(ReviewFile *file, const Buffer *text, Error *error)
{
    char *other = free_name_beside(file->path);
    if (!file_replace_with_bytes(other, text->bytes, text->size, error)) {
        free(other);
        return false;
    }
    notes_add(
        &file->forks,
        "%s was changed from outside, and is left as it is. The decisions made here are in %s",
        file->path, other);
    free(file->path);
    file->path = other;
    return true;
}

bool review_file_save(ReviewFile *file, const Buffer *text, Error *error)
{
    int folder = -1;
    bool changed = false;
    const bool ok = (!file->is_default || make_folder(file->path, error)) &&
                    lock_folder(file->path, &folder, error) && compare(file, &changed, error) &&
                    (changed ? save_beside(file, text, error)
                             : file_replace_with_bytes(file->path, text->bytes, text->size, error));
    if (ok && !file->written && file->old_path)
        earlier_remember(file->old_path, file->new_path);
    if (folder >= 0) {
        /* A child that a job has forked meanwhile shares the lock, so closing is not enough. */
        flock(folder, LOCK_UN);
        close(folder);
    }
    if (!ok)
        return error_prefix(error, "decisions are not saved");
    file->content = digest_of_bytes(DIGEST_SHA256, text->bytes, text->size);
    file->written = true;
    return true;
}

void review_file_free(ReviewFile *file)
{
    free(file->path);
    free(file->old_path);
    free(file->new_path);
    notes_free(&file->forks);
}
