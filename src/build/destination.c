#include "build/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "io/path.h"
#include "patch/compact.h"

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
    if (errno != ENOTEMPTY && errno != EEXIST && errno != EISDIR && errno != ENOTDIR)
        return error_system(error, errno, "%s: cannot write", destination->name);
    /* No one rename replaces a full folder or changes the type: the old one becomes the draft. */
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

void destination_withdraw(Destination *destination)
{
    rename(destination->path, destination->draft);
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
