/* Opening the folder form: its script, its signature and its resource folder. */

#include <errno.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/io/path.h"
#include "core/os/folders.h"
#include "core/patch/folder.h"

/* Rewrites `name` as the folder spells it, if it is there only in another letter case. */
static bool match_case(Handle folder, char *name, const char *folder_path, Error *error)
{
    OsStatus status;
    if (os_status(folder, name, OS_STOP_AT_LINK, &status) || errno != ENOENT)
        return true;
    const size_t size = strlen(name);
    Notes listed = {0};
    size_t matches = 0;
    const bool is_listed = os_list(folder, ".", &listed);
    for (size_t i = 0; is_listed && i < listed.count; i++)
        if (strlen(listed.items[i]) == size && text_starts_with(listed.items[i], name) &&
            matches++ == 0)
            memcpy(name, listed.items[i], size);
    notes_free(&listed);
    return matches < 2 ||
           error_set(error, "%s: several names there differ from %s only in letter case",
                     folder_path, name);
}

/* A missing folder is no failure yet, since a script may need no payload. */
static bool open_resources(Patch *patch, Handle folder, const char *folder_path, Error *error)
{
    const char *resources = patch->script.resources;
    const char *fault = *resources ? path_fault_on_disk(resources) : NULL;
    if (fault)
        return error_format(error, "%s: the path \"%.200s\" %s", patch->script_path, resources,
                            fault);
    char *parts = string_copy(resources);
    patch->resources = os_open_folder(folder, ".", OS_STOP_AT_LINK);
    patch->resources_path = string_copy(folder_path);
    bool ok =
        patch->resources != NO_HANDLE || error_system(error, errno, "%s: cannot read", folder_path);
    for (char *rest = parts; ok && rest && *rest && patch->resources != NO_HANDLE;) {
        char *name = rest;
        rest = strchr(name, '/');
        if (rest)
            *rest++ = '\0';
        ok = match_case(patch->resources, name, patch->resources_path, error);
        char *path = string_format("%s/%s", patch->resources_path, name);
        const Handle inner = os_open_folder(patch->resources, name, OS_STOP_AT_LINK);
        if (ok && inner == NO_HANDLE && errno != ENOENT)
            ok = error_system(
                error, errno,
                "%s: the resource folder must be a real folder, not a symlink, and readable", path);
        os_close(patch->resources);
        memory_free(patch->resources_path);
        patch->resources = inner;
        patch->resources_path = path;
    }
    memory_free(parts);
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

static bool verify_script(Handle folder, const char *name, const PublicKey *key, Source **script,
                          Work *work, Error *error)
{
    char *leaf = string_format("%s" SIGNATURE_SUFFIX, name);
    char *path = string_format("%s" SIGNATURE_SUFFIX, (*script)->name);
    Source *signature = NULL;
    const bool ok =
        (source_open_at(folder, leaf, path, &signature, error) ||
         (errno == ENOENT &&
          error_set(error, "%s: not signed: there is no %s beside it", (*script)->name, leaf))) &&
        hold_in_memory(script, error) && signature_check(key, *script, signature, work, error);
    source_release(signature);
    memory_free(path);
    memory_free(leaf);
    return ok;
}

static bool read_script(Patch *patch, Handle folder, const char *folder_path,
                        const char *given_name, const PublicKey *key, Work *work, Error *error)
{
    char default_name[] = PATCH_SCRIPT_NAME;
    if (!given_name && !match_case(folder, default_name, folder_path, error))
        return false;
    const char *name = given_name ? given_name : default_name;
    patch->script_path = string_format("%s/%s", folder_path, name);
    Source *source = NULL;
    if (!source_open_at(folder, name, patch->script_path, &source, error))
        return errno == ENOENT &&
               error_set(error, "%s: not a patch: it has no " PATCH_SCRIPT_NAME, folder_path);
    const bool ok = (!key || verify_script(folder, name, key, &source, work, error)) &&
                    script_read(source, &patch->script, error);
    source_release(source);
    return ok;
}

/* The first `size` bytes of `path` as a folder, with no slash at its end. */
static char *folder_of(const char *path, size_t size)
{
    while (size > 1 && path[size - 1] == '/')
        size--;
    return size == 0 ? string_copy(".") : string_copy_bytes(path, size);
}

bool folder_open(const char *path, const PublicKey *key, Patch *patch, Work *work, Error *error)
{
    OsStatus status;
    if (!os_status(CURRENT_FOLDER, path, OS_FOLLOW_LINK, &status))
        return error_system(error, errno, "%s", path);
    const size_t folder_size = status.kind == OS_FOLDER ? strlen(path) : os_path_folder_size(path);
    const char *script_name = status.kind == OS_FOLDER ? NULL : path + folder_size;
    char *folder_path = folder_of(path, folder_size);
    const Handle folder = os_open_folder(CURRENT_FOLDER, folder_path, OS_FOLLOW_LINK);
    const bool ok =
        (folder != NO_HANDLE || error_system(error, errno, "%s: cannot read", folder_path)) &&
        read_script(patch, folder, folder_path, script_name, key, work, error) &&
        open_resources(patch, folder, folder_path, error) &&
        folder_find_payloads(patch, key != NULL, work, error);
    os_close(folder);
    memory_free(folder_path);
    return ok;
}
