#include "player/install/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/io/path.h"
#include "player/install/attributes.h"
#include "player/install/install.h"

#define NAME_FOLDER "name"
#define TREE_FOLDER "tree"

static bool fail(const Scratch *scratch, Error *error)
{
    return error_system(error, errno, "%s/" PATH_STATE_FOLDER ": cannot write", scratch->root_name);
}

/* Whether errno says "never", and not "not now". exFAT over FUSE refuses a name with ENOENT. */
static bool is_refusal(void)
{
    return errno == ENOENT || install_is_impossible_name(errno) || errno == EPERM ||
           errno == ENOSYS || errno == EOPNOTSUPP;
}

static int create_file(int folder, const char *name)
{
    return openat(folder, name, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static bool create_empty(int folder, const char *name)
{
    const int file = create_file(folder, name);
    if (file >= 0)
        close(file);
    return file >= 0;
}

static bool open_subfolder(Scratch *scratch, const char *name, int *subfolder, Error *error)
{
    int folder = -1;
    return scratch_folder(scratch, &folder, error) &&
           ((*subfolder = path_make_and_open_folder(folder, name)) >= 0 || fail(scratch, error));
}

static bool try_mode(int file, mode_t mode, bool *keeps)
{
    struct stat status;
    if (!set_where_allowed(fchmod(file, mode)) || fstat(file, &status) != 0)
        return false;
    *keeps &= (status.st_mode & S_IXUSR) == (mode & S_IXUSR);
    return true;
}

bool probe_keeps_execute_bit(Scratch *scratch, bool *keeps, Error *error)
{
    int folder = -1;
    if (!scratch_folder(scratch, &folder, error))
        return false;
    const int file = create_file(folder, "mode");
    if (file < 0)
        return fail(scratch, error);
    *keeps = true;
    const bool ok =
        (try_mode(file, 0700, keeps) && try_mode(file, 0600, keeps)) || fail(scratch, error);
    close(file);
    return ok;
}

bool probe_holds_links(Scratch *scratch, bool *holds, Error *error)
{
    int folder = -1;
    if (!scratch_folder(scratch, &folder, error))
        return false;
    *holds = symlinkat("target", folder, "link") == 0;
    return *holds || is_refusal() || fail(scratch, error);
}

bool probe_find_same(Scratch *scratch, const char *name, const char *const *others, size_t count,
                     size_t *same, Error *error)
{
    int folder = -1;
    struct statx status;
    if (!open_subfolder(scratch, NAME_FOLDER, &folder, error))
        return false;
    const bool made = create_empty(folder, name);
    *same = made ? 0 : count;
    while (*same < count && !install_stat(folder, others[*same], &status))
        ++*same;
    const bool ok = (made ? unlinkat(folder, name, 0) == 0 : is_refusal()) || fail(scratch, error);
    close(folder);
    return ok;
}

static bool holds_only(int folder, const char *name, bool *same)
{
    DIR *listing = path_open_listing(folder, ".");
    if (!listing)
        return false;
    const struct dirent *item = path_next_item(listing);
    *same = item && strcmp(item->d_name, name) == 0;
    closedir(listing);
    return true;
}

bool probe_lists_as(Scratch *scratch, const char *name, const char *listed, bool *same,
                    Error *error)
{
    int folder = -1;
    if (!open_subfolder(scratch, NAME_FOLDER, &folder, error))
        return false;
    *same = false;
    const bool ok = (create_empty(folder, name)
                         ? holds_only(folder, listed, same) && unlinkat(folder, name, 0) == 0
                         : is_refusal()) ||
                    fail(scratch, error);
    close(folder);
    return ok;
}

bool trial_tree_start(TrialTree *tree, Scratch *scratch, Error *error)
{
    *tree = (TrialTree){.scratch = scratch, .root = -1};
    const bool ok = open_subfolder(scratch, TREE_FOLDER, &tree->root, error) &&
                    (create_empty(tree->root, PATH_STATE_FOLDER) || fail(scratch, error));
    tree->beneath = beneath_start(tree->root);
    return ok;
}

static bool make_folder(TrialTree *tree, const char *path, size_t size)
{
    char *folder = string_copy_bytes(path, size);
    Place place;
    const bool ok = beneath_find(&tree->beneath, folder, &place) &&
                    mkdirat(place.folder, place.leaf, 0700) == 0;
    free(folder);
    return ok;
}

static bool make_entry(TrialTree *tree, const char *path, bool is_folder)
{
    Place place;
    struct statx status;
    while (!beneath_find(&tree->beneath, path, &place))
        if (errno == ENOTDIR || !make_folder(tree, path, place.stopped_at))
            return false;
    if (!is_folder)
        return create_empty(place.folder, place.leaf);
    return mkdirat(place.folder, place.leaf, 0700) == 0 ||
           (errno == EEXIST && install_stat(place.folder, place.leaf, &status) &&
            S_ISDIR(status.stx_mode));
}

bool trial_tree_add(TrialTree *tree, const char *path, bool is_folder, TrialResult *result,
                    Error *error)
{
    if (make_entry(tree, path, is_folder))
        *result = TRIAL_FITS;
    else if (errno == EEXIST || errno == ENOTDIR || errno == EISDIR)
        *result = TRIAL_TAKEN;
    else if (is_refusal())
        *result = TRIAL_REFUSED;
    else
        return fail(tree->scratch, error);
    return true;
}

/* The listed name that the disk takes for `name`, or else a copy of that. */
static char *listed_name(Scratch *scratch, int folder, const char *name)
{
    Notes names = {0};
    Error unanswered;
    size_t at = 0;
    DIR *listing = path_open_listing(folder, ".");
    for (const struct dirent *item; listing && (item = path_next_item(listing));)
        notes_add(&names, "%s", item->d_name);
    if (listing)
        closedir(listing);
    const bool found = probe_find_same(scratch, name, (const char *const *)names.items, names.count,
                                       &at, &unanswered) &&
                       at < names.count;
    char *listed = string_copy(found ? names.items[at] : name);
    notes_free(&names);
    return listed;
}

char *trial_tree_rival(TrialTree *tree, const char *path)
{
    Buffer rival = {0};
    Place place;
    for (size_t end = 0; path[end];) {
        end += 1 + strcspn(path + end + 1, "/");
        char *prefix = string_copy_bytes(path, end);
        if (beneath_find(&tree->beneath, prefix, &place)) {
            char *listed = listed_name(tree->scratch, place.folder, place.leaf);
            buffer_printf(&rival, "%s%s", rival.size > 0 ? "/" : "", listed);
            free(listed);
        }
        free(prefix);
    }
    return buffer_take_text(&rival);
}

void trial_tree_end(TrialTree *tree)
{
    beneath_close(&tree->beneath);
    if (tree->root >= 0)
        close(tree->root);
}
