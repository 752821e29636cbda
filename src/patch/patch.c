/* Opening a patch, and all that this takes in the folder form. */
#include "patch/patch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/limits.h"
#include "io/beneath.h"
#include "io/path.h"
#include "package/layout.h"
#include "patch/compact.h"

typedef struct {
    Patch *patch;
    Beneath *beneath;
    bool is_signed;
    Work *work;
} PayloadSearch;

/* Rewrites `name` as the folder spells it, if it is there only in another letter case. */
static bool match_case(int folder, char *name, const char *folder_path, Error *error)
{
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 || errno != ENOENT)
        return true;
    struct dirent **items = NULL;
    const int count = scandirat(folder, ".", &items, NULL, NULL);
    int matches = 0;
    for (int i = 0; i < count; i++) {
        if (strcasecmp(items[i]->d_name, name) == 0 && matches++ == 0)
            memcpy(name, items[i]->d_name, strlen(name));
        free(items[i]);
    }
    free(items);
    return matches < 2 ||
           error_set(error, "%s: several names there differ from %s only in letter case",
                     folder_path, name);
}

static bool open_resources(Patch *patch, int folder, const char *folder_path, Error *error)
{
    char *parts = string_copy(patch->script.resources);
    patch->resources = fcntl(folder, F_DUPFD_CLOEXEC, 0);
    patch->resources_path = string_copy(folder_path);
    bool ok = true;
    for (char *rest = parts; ok && rest && *rest && patch->resources >= 0;) {
        char *name = strsep(&rest, "/");
        ok = match_case(patch->resources, name, patch->resources_path, error);
        char *path = string_format("%s/%s", patch->resources_path, name);
        const int inner =
            openat(patch->resources, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (ok && inner < 0 && errno != ENOENT)
            ok = error_system(
                error, errno,
                "%s: the resource folder must be a real folder, not a symlink, and readable", path);
        close(patch->resources);
        free(patch->resources_path);
        patch->resources = inner;
        patch->resources_path = path;
    }
    free(parts);
    return ok;
}

static bool stat_payload(Beneath *beneath, const char *payload, struct stat *status)
{
    Place place;
    return beneath_find(beneath, payload, &place) &&
           fstatat(place.folder, place.leaf, status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool read_package_size(const Patch *patch, Beneath *beneath, Action *action, Error *error)
{
    Source *layout = NULL;
    const bool ok = beneath_open(beneath, patch->resources_path, action->payload, &layout, error) &&
                    layout_target_size(layout, &action->new_size, error);
    source_release(layout);
    return ok;
}

/* The signature reaches a payload only through its hash. */
static bool check_signed_payload(const PayloadSearch *search, const Action *action, Error *error)
{
    const bool is_layout = action->kind == ACTION_PACKAGE;
    if ((is_layout ? action->layout_hash : action->new_hash).kind == DIGEST_NONE)
        return error_format(
            error, "%s: line %u: the signature does not cover the payload %s, as it has no %s",
            search->patch->script_path, action->line, action->payload,
            is_layout ? "LayoutHash" : "NewHash");
    Source *payload = NULL;
    const bool ok = patch_open_payload(search->patch, action, &payload, search->work, error);
    source_release(payload);
    return ok;
}

static bool find_payload(const PayloadSearch *search, Beneath *beneath, Action *action,
                         Error *error)
{
    const Patch *patch = search->patch;
    struct stat status;
    if (!action->payload)
        return true;
    const char *fault = NULL;
    if (patch->resources < 0 || !stat_payload(beneath, action->payload, &status))
        fault = patch->resources >= 0 && errno == ENOTDIR ? "leads through a symlink or a file"
                                                          : "is missing";
    else if (!S_ISREG(status.st_mode))
        fault = S_ISLNK(status.st_mode) ? "is a symlink" : "is not a regular file";
    else if (search->is_signed && !check_signed_payload(search, action, error))
        return false;
    else if (action->kind == ACTION_PACKAGE)
        return read_package_size(patch, beneath, action, error);
    else
        action->new_size = (uint64_t)status.st_size;
    return !fault || error_set(error, "%s: line %u: the payload %s/%s %s", patch->script_path,
                               action->line, patch->resources_path, action->payload, fault);
}

static bool find_payload_by_index(void *context, size_t index, unsigned thread, Error *error)
{
    const PayloadSearch *search = context;
    Script *script = &search->patch->script;
    Action *action = index < script->actions.count
                         ? &script->actions.items[index]
                         : &script->members.items[index - script->actions.count];
    return find_payload(search, search->beneath ? &search->beneath[thread] : NULL, action, error);
}

static bool find_payloads(Patch *patch, bool is_signed, Work *work, Error *error)
{
    PayloadSearch search = {
        patch, patch->resources < 0 ? NULL : beneath_for_threads(patch->resources, work), is_signed,
        work};
    const bool ok = work_each(work, patch->script.actions.count + patch->script.members.count,
                              find_payload_by_index, &search, error);
    beneath_free_all(search.beneath);
    return ok;
}

/* Replaces `*script` with a copy in memory, so that what is parsed is what was verified. */
static bool hold_in_memory(Source **script, Error *error)
{
    Source *file = *script;
    if (file->size > MIB(LIMIT_XML_MIB))
        return error_format(error, "%s: larger than the limit of %d MB", file->name, LIMIT_XML_MIB);
    Buffer bytes = {0};
    const bool ok = source_append(file, 0, file->size, &bytes, error);
    *script = source_from_buffer(&bytes, file->name);
    source_release(file);
    return ok;
}

static bool verify_script(int folder, const char *name, const PublicKey *key, Source **script,
                          Work *work, Error *error)
{
    char *leaf = string_format("%s" SIGNATURE_SUFFIX, name);
    char *path = string_format("%s" SIGNATURE_SUFFIX, (*script)->name);
    Source *signature = NULL;
    struct stat status;
    const bool ok =
        (source_open_at(folder, leaf, path, &signature, &status, error) ||
         (errno == ENOENT &&
          error_set(error, "%s: not signed: there is no %s beside it", (*script)->name, leaf))) &&
        hold_in_memory(script, error) && signature_check(key, *script, signature, work, error);
    source_release(signature);
    free(path);
    free(leaf);
    return ok;
}

static bool read_script(Patch *patch, int folder, const char *folder_path, const char *given_name,
                        const PublicKey *key, Work *work, Error *error)
{
    char default_name[] = PATCH_SCRIPT_NAME;
    if (!given_name && !match_case(folder, default_name, folder_path, error))
        return false;
    const char *name = given_name ? given_name : default_name;
    patch->script_path = string_format("%s/%s", folder_path, name);
    Source *source = NULL;
    struct stat status;
    if (!source_open_at(folder, name, patch->script_path, &source, &status, error))
        return errno == ENOENT &&
               error_set(error, "%s: not a patch: it has no " PATCH_SCRIPT_NAME, folder_path);
    const bool ok = (!key || verify_script(folder, name, key, &source, work, error)) &&
                    script_read(source, &patch->script, error);
    source_release(source);
    return ok;
}

bool patch_open(const char *path, Patch **patch, Work *work, Error *error)
{
    return patch_open_signed(path, NULL, patch, work, error);
}

static bool open_folder_form(const char *path, const PublicKey *key, Patch *opened, Work *work,
                             Error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return error_system(error, errno, "%s", path);
    const char *script_name = S_ISDIR(status.st_mode) ? NULL : path_leaf(path);
    char *folder_path =
        script_name == path
            ? string_copy(".")
            : string_copy_bytes(path, script_name ? (size_t)(script_name - path) : strlen(path));
    for (size_t size = strlen(folder_path); size > 1 && folder_path[size - 1] == '/'; size--)
        folder_path[size - 1] = '\0';
    const int folder = open(folder_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool ok = (folder >= 0 || error_system(error, errno, "%s: cannot read", folder_path)) &&
                    read_script(opened, folder, folder_path, script_name, key, work, error) &&
                    open_resources(opened, folder, folder_path, error) &&
                    find_payloads(opened, key != NULL, work, error);
    if (folder >= 0)
        close(folder);
    free(folder_path);
    return ok;
}

bool patch_open_signed(const char *path, const PublicKey *key, Patch **patch, Work *work,
                       Error *error)
{
    Patch *opened = memory_zeroed(1, sizeof *opened);
    opened->resources = -1;
    work_begin(work, key ? "verifying the patch" : "reading the patch", 0, 0);
    const bool ok = compact_recognise(path) ? compact_open(path, key, opened, work, error)
                                            : open_folder_form(path, key, opened, work, error);
    if (ok)
        *patch = opened;
    else
        patch_free(opened);
    return ok;
}

void patch_free(Patch *patch)
{
    if (!patch)
        return;
    if (patch->resources >= 0)
        close(patch->resources);
    compact_clear(patch->compact);
    free(patch->compact);
    script_free(&patch->script);
    free(patch->script_path);
    free(patch->resources_path);
    free(patch);
}
