#include "player/install/probe.h"

#include <errno.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/io/path.h"
#include "core/os/access.h"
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

static bool create_empty(Handle folder, const char *name)
{
    const Handle file = os_create_file(folder, name, 0600);
    os_close(file);
    return file != NO_HANDLE;
}

static bool open_subfolder(Scratch *scratch, const char *name, Handle *subfolder, Error *error)
{
    Handle folder = NO_HANDLE;
    return scratch_folder(scratch, &folder, error) &&
           ((*subfolder = path_make_and_open_folder(folder, name)) != NO_HANDLE ||
            fail(scratch, error));
}

static bool try_mode(Handle file, uint32_t mode, bool *keeps)
{
    OsStatus status;
    if (!os_status_of(file, &status))
        return false;
    status.access.mode = mode;
    if (!os_set_access(file, status.access) || !os_status_of(file, &status))
        return false;
    *keeps &= ((status.access.mode ^ mode) & OS_MODE_EXECUTABLE) == 0;
    return true;
}

bool probe_keeps_execute_bit(Scratch *scratch, bool *keeps, Error *error)
{
    Handle folder = NO_HANDLE;
    if (!scratch_folder(scratch, &folder, error))
        return false;
    const Handle file = os_create_file(folder, "mode", 0600);
    if (file == NO_HANDLE)
        return fail(scratch, error);
    *keeps = true;
    const bool ok =
        (try_mode(file, 0700, keeps) && try_mode(file, 0600, keeps)) || fail(scratch, error);
    os_close(file);
    return ok;
}

bool probe_holds_links(Scratch *scratch, bool *holds, Error *error)
{
    Handle folder = NO_HANDLE;
    if (!scratch_folder(scratch, &folder, error))
        return false;
    *holds = os_make_link(folder, "link", "target", false);
    return *holds || is_refusal() || fail(scratch, error);
}

bool probe_find_same(Scratch *scratch, const char *name, const char *const *others, size_t count,
                     size_t *same, Error *error)
{
    Handle folder = NO_HANDLE;
    OsStatus status;
    if (!open_subfolder(scratch, NAME_FOLDER, &folder, error))
        return false;
    const bool made = create_empty(folder, name);
    *same = made ? 0 : count;
    while (*same < count && !os_status(folder, others[*same], OS_STOP_AT_LINK, &status))
        ++*same;
    const bool ok = (made ? os_remove_file(folder, name) : is_refusal()) || fail(scratch, error);
    os_close(folder);
    return ok;
}

static bool holds_only(Handle folder, const char *name, bool *same)
{
    Notes names = {0};
    const bool ok = os_list(folder, ".", &names);
    *same = names.count == 1 && strcmp(names.items[0], name) == 0;
    notes_free(&names);
    return ok;
}

bool probe_lists_as(Scratch *scratch, const char *name, const char *listed, bool *same,
                    Error *error)
{
    Handle folder = NO_HANDLE;
    if (!open_subfolder(scratch, NAME_FOLDER, &folder, error))
        return false;
    *same = false;
    const bool ok = (create_empty(folder, name)
                         ? holds_only(folder, listed, same) && os_remove_file(folder, name)
                         : is_refusal()) ||
                    fail(scratch, error);
    os_close(folder);
    return ok;
}

bool trial_tree_start(TrialTree *tree, Scratch *scratch, Error *error)
{
    *tree = (TrialTree){.scratch = scratch, .root = NO_HANDLE};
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
                    os_make_folder(place.folder, place.leaf, 0700);
    memory_free(folder);
    return ok;
}

static bool make_entry(TrialTree *tree, const char *path, bool is_folder)
{
    Place place;
    OsStatus status;
    while (!beneath_find(&tree->beneath, path, &place))
        if (errno == ENOTDIR || !make_folder(tree, path, place.stopped_at))
            return false;
    if (!is_folder)
        return create_empty(place.folder, place.leaf);
    return os_make_folder(place.folder, place.leaf, 0700) ||
           (errno == EEXIST && os_status(place.folder, place.leaf, OS_STOP_AT_LINK, &status) &&
            status.kind == OS_FOLDER);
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
static char *listed_name(Scratch *scratch, Handle folder, const char *name)
{
    Notes names = {0};
    Error unanswered;
    size_t at = 0;
    const bool found = os_list(folder, ".", &names) &&
                       probe_find_same(scratch, name, (const char *const *)names.items, names.count,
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
            memory_free(listed);
        }
        memory_free(prefix);
    }
    return buffer_take_text(&rival);
}

void trial_tree_end(TrialTree *tree)
{
    beneath_close(&tree->beneath);
    os_close(tree->root);
}
