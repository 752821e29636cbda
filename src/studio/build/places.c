#include "studio/build/places.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/patch/compact.h"
#include "studio/build/build.h"
#include "studio/files/paths.h"
#include "studio/tree/disk.h"
#include "studio/tree/md5_list.h"
#include "studio/tree/snapshot.h"

bool place_check_outside(const char *real, const char *name, const char *tree, const char *used,
                         Error *error)
{
    char *real_tree = disk_resolve_root(tree, error);
    if (!real_tree)
        return false;
    char *holder = path_leading_file(real_tree);
    const bool is_inside = path_is_within(real, holder);
    free(holder);
    free(real_tree);
    return !is_inside ||
           error_set(error, "%s: lies inside %s, which is being %s; write it elsewhere", name, tree,
                     used);
}

static int is_foreign_to_patch(const struct dirent *item)
{
    static const char *const own[] = {".", "..", PATCH_SCRIPT_NAME,
                                      (PATCH_SCRIPT_NAME SIGNATURE_SUFFIX),
                                      SCRIPT_DEFAULT_RESOURCES};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (strcmp(item->d_name, own[i]) == 0)
            return false;
    return true;
}

static int is_foreign_to_resources(const struct dirent *item)
{
    const char *name = item->d_name;
    const size_t digits = strspn(name, "0123456789");
    return strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
           (digits == 0 || strcmp(name + digits, ".dat") != 0 || item->d_type == DT_DIR);
}

static bool has_none(const char *path, int (*filter)(const struct dirent *))
{
    struct dirent **items = NULL;
    const int count = scandir(path, &items, filter, NULL);
    const bool none = count == 0 || (count < 0 && errno == ENOENT);
    for (int i = 0; i < count; i++)
        free(items[i]);
    free(items);
    return none;
}

/* Whether the folder holds a patch as `build` writes one, and nothing else. */
static bool holds_only_a_patch(const char *path)
{
    char *script_path = string_format("%s/" PATCH_SCRIPT_NAME, path);
    char *resources = string_format("%s/" SCRIPT_DEFAULT_RESOURCES, path);
    Source *source = NULL;
    Script script = {0};
    Error no_patch;
    const bool ours =
        has_none(path, is_foreign_to_patch) && has_none(resources, is_foreign_to_resources) &&
        source_open(script_path, &source, &no_patch) && script_read(source, &script, &no_patch);
    script_free(&script);
    source_release(source);
    free(resources);
    free(script_path);
    return ours;
}

static bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

/* The output replaces an empty folder, which would strand a shell that is in it. */
static bool check_empty_folder(const char *real, const char *name, Error *error)
{
    char *current = getcwd(NULL, 0);
    const bool is_current = current && strcmp(current, real) == 0;
    free(current);
    return !is_current || error_set(error, "%s: is the current folder; name a new one in it", name);
}

static bool check_signature_place(const char *real, const BuildOptions *options, Error *error)
{
    char *path = string_format("%s" SIGNATURE_SUFFIX, real);
    const bool taken = options->signer && options->form != FORM_FOLDER && exists(path);
    free(path);
    return !taken || options->overwrite ||
           error_set(error, "%s" SIGNATURE_SUFFIX ": already exists; --overwrite replaces it",
                     options->output);
}

static bool check_patch_place(const char *real, const BuildOptions *options, Error *error)
{
    if (!exists(real))
        return check_signature_place(real, options, error);
    if (path_is_empty_folder(AT_FDCWD, real))
        return options->form == FORM_FOLDER
                   ? check_empty_folder(real, options->output, error)
                   : error_set(error,
                               "%s: is a folder, and a compact patch is one file; give its name",
                               options->output);
    if (!compact_recognise(real) && !holds_only_a_patch(real))
        return error_set(
            error, "%s: already exists, and is not a patch, or not only one; choose another path",
            options->output);
    return options->overwrite ||
           error_set(error, "%s: a patch already exists there; --overwrite replaces it",
                     options->output);
}

static bool check_shipped_place(const char *real, const char *real_patch,
                                const BuildOptions *options, Error *error)
{
    if (path_is_within(real, real_patch) || path_is_within(real_patch, real))
        return error_set(error, "%s: the shipped tree and the patch need separate places",
                         options->shipped);
    if (path_is_empty_folder(AT_FDCWD, real))
        return check_empty_folder(real, options->shipped, error);
    return !exists(real) ||
           error_set(error, "%s: already exists; --shipped writes a new tree", options->shipped);
}

static char *resolve_outside(const char *name, const char *old_path, const char *new_path,
                             Error *error)
{
    char *real = path_resolve(name, error);
    if (real && place_check_outside(real, name, old_path, "compared", error) &&
        place_check_outside(real, name, new_path, "compared", error))
        return real;
    free(real);
    return NULL;
}

bool place_check_has_bytes(const char *new_path, Error *error)
{
    Source *file = NULL;
    Error no_file;
    const bool is_snapshot = source_open(new_path, &file, &no_file) && snapshot_recognise(file);
    const bool is_list = file && md5_list_recognise(file);
    source_release(file);
    return (!is_snapshot && !is_list) ||
           error_set(error, "%s: %s holds no bytes to ship; NEW must be a folder or an archive",
                     new_path, is_list ? "an MD5 list" : "a snapshot");
}

bool build_check_outputs(const char *old_path, const char *new_path, const BuildOptions *options,
                         Error *error)
{
    if (!place_check_has_bytes(new_path, error))
        return false;
    char *patch = resolve_outside(options->output, old_path, new_path, error);
    char *shipped = NULL;
    bool ok = patch && check_patch_place(patch, options, error);
    if (ok && options->shipped) {
        shipped = resolve_outside(options->shipped, old_path, new_path, error);
        ok = shipped && check_shipped_place(shipped, patch, options, error);
    }
    free(shipped);
    free(patch);
    return ok;
}
