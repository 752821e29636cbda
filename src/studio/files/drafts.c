#include "studio/files/drafts.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "studio/files/paths.h"

/* The lock is a shared one, because NFS gives no other to a reader. */
static void clear_if_dead(int folder, const char *name)
{
    const int draft = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (draft < 0)
        return;
    Error ignored; /* litter that stays is no reason to fail */
    if (flock(draft, LOCK_SH | LOCK_NB) == 0)
        (void)!path_remove_tree(folder, name, &ignored);
    close(draft);
}

void drafts_clear(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *item; (item = path_next_item(listing));)
        if (path_is_draft(item->d_name))
            clear_if_dead(dirfd(listing), item->d_name);
    closedir(listing);
}

/*
 * Until it is locked, another process may take a new draft for dead. Then this succeeds with a
 * descriptor of -1. It fails with errno set.
 */
static bool make_locked(const char *path, DraftKind kind, int *descriptor)
{
    if (kind == DRAFT_FOLDER && mkdir(path, 0777) != 0)
        return false;
    *descriptor = kind == DRAFT_FOLDER ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                                       : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (*descriptor < 0)
        return kind == DRAFT_FOLDER && errno == ENOENT;
    const bool taken = flock(*descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (taken || path_is_absent(path)) {
        close(*descriptor);
        *descriptor = -1;
    }
    return true;
}

bool drafts_claim(DraftClaim *claim, const char *beside, DraftKind kind, const char *name,
                  Error *error)
{
    char *folder = string_format("%.*s.", (int)(path_leaf(beside) - beside), beside);
    drafts_clear(folder);
    free(folder);
    *claim = (DraftClaim){.descriptor = -1};
    while (claim->descriptor < 0) {
        free(claim->path);
        claim->path = path_draft_beside(beside);
        if (!make_locked(claim->path, kind, &claim->descriptor)) {
            error_system(error, errno, "%s: cannot write", name);
            drafts_release(claim);
            return false;
        }
    }
    return true;
}

void drafts_release(DraftClaim *claim)
{
    if (!claim->path)
        return;
    Error ignored; /* an earlier error, or the finished output, is what the user needs to hear of */
    (void)!path_remove_all(claim->path, &ignored);
    if (claim->descriptor >= 0)
        close(claim->descriptor);
    free(claim->path);
    *claim = (DraftClaim){0};
}
