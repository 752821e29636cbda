#include "build/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "build/folder_form.h"
#include "io/path.h"
#include "patch/compact.h"
#include "tree/md5_list.h"
#include "tree/snapshot.h"

static bool check_outside(const char *real_output, const char *name, const char *tree, Error *error)
{
    char *real_tree = realpath(tree, NULL);
    const bool ok =
        real_tree ? !path_is_within(real_output, real_tree) ||
                        error_set(error,
                                  "%s: lies inside %s, which is being compared; write it elsewhere",
                                  name, tree)
                  : error_system(error, errno, "%s", tree);
    free(real_tree);
    return ok;
}

static bool is_free(const char *path)
{
    struct stat status;
    return lstat(path, &status) != 0 || path_is_empty_folder(AT_FDCWD, path);
}

static bool check_patch_place(const char *real, const BuildOptions *options, Error *error)
{
    if (is_free(real))
        return true;
    if (!compact_recognise(real) && !folder_form_is_only_content(real))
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
    return is_free(real) ||
           error_set(error, "%s: already exists; --shipped writes a new tree", options->shipped);
}

static char *resolve_outside(const char *name, const char *old_path, const char *new_path,
                             Error *error)
{
    char *real = path_resolve(name, error);
    if (real && check_outside(real, name, old_path, error) &&
        check_outside(real, name, new_path, error))
        return real;
    free(real);
    return NULL;
}

static bool check_has_bytes(const char *new_path, Error *error)
{
    Source *file = NULL;
    Error no_file;
    const bool is_snapshot = source_open(new_path, &file, &no_file) && snapshot_recognise(file);
    const bool is_list = file && md5_list_recognise(file);
    source_release(file);
    return (!is_snapshot && !is_list) ||
           error_set(error, "%s: %s holds no bytes to ship; NEW must be a folder or a package",
                     new_path, is_list ? "an MD5 list" : "a snapshot");
}

bool build_check_outputs(const char *old_path, const char *new_path, const BuildOptions *options,
                         Error *error)
{
    if (!check_has_bytes(new_path, error))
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

bool destination_start(Destination *destination, const char *name, bool as_folder, Error *error)
{
    *destination = (Destination){.name = name, .path = path_resolve(name, error), .folder = -1};
    if (!destination->path)
        return false;
    destination->draft = path_draft_beside(destination->path);
    if (as_folder && mkdir(destination->draft, 0777) == 0)
        destination->folder = open(destination->draft, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return !as_folder || destination->folder >= 0 ||
           error_system(error, errno, "%s: cannot write", name);
}

bool destination_publish(Destination *destination, Error *error)
{
    if (rename(destination->draft, destination->path) == 0)
        return true;
    char *aside = path_draft_beside(destination->path);
    if (rename(destination->path, aside) != 0 ||
        rename(destination->draft, destination->path) != 0) {
        error_system(error, errno, "%s: cannot write", destination->name);
        rename(aside, destination->path);
        free(aside);
        return false;
    }
    free(destination->draft);
    destination->draft = aside;
    return true;
}

bool destination_publish_patch(Destination *destination, Error *error)
{
    char *drafted = string_format("%s" SIGNATURE_SUFFIX, destination->draft);
    char *signature = string_format("%s" SIGNATURE_SUFFIX, destination->path);
    const bool is_signed = access(drafted, F_OK) == 0;
    const bool outdates_signature = !is_signed && compact_recognise(destination->path);
    const bool ok =
        (!is_signed || rename(drafted, signature) == 0 ||
         error_system(error, errno, "%s" SIGNATURE_SUFFIX ": cannot write", destination->name)) &&
        destination_publish(destination, error);
    if (ok && outdates_signature)
        unlink(signature);
    free(signature);
    free(drafted);
    return ok;
}

void destination_free(Destination *destination)
{
    if (!destination->path)
        return;
    Error ignored; /* an earlier error, or the finished patch, is what the user needs to hear of */
    if (destination->folder >= 0)
        close(destination->folder);
    (void)!path_remove_tree(AT_FDCWD, destination->draft, &ignored);
    char *signature = string_format("%s" SIGNATURE_SUFFIX, destination->draft);
    unlink(signature);
    free(signature);
    free(destination->draft);
    free(destination->path);
}
