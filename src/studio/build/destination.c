#include "studio/build/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "core/os/folders.h"
#include "core/patch/compact.h"
#include "studio/files/paths.h"

bool destination_start(Destination *destination, const char *name, bool as_folder, Error *error)
{
    *destination = (Destination){.name = name, .path = path_resolve(name, error), .folder = -1};
    if (!destination->path ||
        !drafts_claim(&destination->claim, destination->path, DRAFT_FOLDER, name, error))
        return false;
    destination->draft = string_format("%s/new", destination->claim.path);
    if (as_folder && mkdir(destination->draft, 0777) == 0)
        destination->folder = open(destination->draft, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return !as_folder || destination->folder >= 0 ||
           error_system(error, errno, "%s: cannot write", name);
}

bool destination_publish(Destination *destination, Error *error)
{
    if (os_rename(CURRENT_FOLDER, destination->draft, CURRENT_FOLDER, destination->path))
        return true;
    if (errno != ENOTEMPTY && errno != EEXIST && errno != EISDIR && errno != ENOTDIR)
        return error_system(error, errno, "%s: cannot write", destination->name);
    /* No one rename replaces a full folder or changes the type: the old one steps aside. */
    char *aside = string_format("%s/old", destination->claim.path);
    if (!os_rename(CURRENT_FOLDER, destination->path, CURRENT_FOLDER, aside) ||
        !os_rename(CURRENT_FOLDER, destination->draft, CURRENT_FOLDER, destination->path)) {
        error_system(error, errno, "%s: cannot write", destination->name);
        rename(aside, destination->path);
        free(aside);
        return false;
    }
    free(aside);
    return true;
}

bool destination_publish_patch(Destination *destination, Error *error)
{
    char *drafted = string_format("%s" SIGNATURE_SUFFIX, destination->draft);
    char *signature = string_format("%s" SIGNATURE_SUFFIX, destination->path);
    const bool is_signed = access(drafted, F_OK) == 0;
    const bool outdates_signature = !is_signed && compact_recognise(destination->path);
    const bool ok =
        (!is_signed || os_rename(CURRENT_FOLDER, drafted, CURRENT_FOLDER, signature) ||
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
    if (destination->folder >= 0)
        close(destination->folder);
    drafts_release(&destination->claim);
    free(destination->draft);
    free(destination->path);
}
