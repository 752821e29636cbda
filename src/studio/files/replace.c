#include "studio/files/replace.h"

#include <errno.h>
#include <stdio.h>

#include "core/base/memory.h"
#include "core/os/folders.h"
#include "studio/files/drafts.h"
#include "studio/files/paths.h"

static bool write_draft(int draft, const char *path, FileProducer *produce, void *context,
                        Error *error)
{
    FileWriter writer = {draft, path};
    struct stat earlier;
    if (stat(path, &earlier) == 0)
        fchmod(draft, earlier.st_mode & 0777);
    return produce(context, file_sink(&writer), error) &&
           (os_sync(draft) || error_system(error, errno, "%s: cannot write", path));
}

bool file_replace(const char *path, FileProducer *produce, void *context, Error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, "%s: not a regular file", path);
    char *real = path_resolve(path, error);
    if (!real)
        return false;
    DraftClaim draft;
    const bool ok = drafts_claim(&draft, real, DRAFT_FILE, path, error) &&
                    write_draft(draft.descriptor, path, produce, context, error) &&
                    (os_rename(CURRENT_FOLDER, draft.path, CURRENT_FOLDER, real) ||
                     error_system(error, errno, "%s: cannot write", path)) &&
                    path_sync_parent(real, error);
    drafts_release(&draft);
    free(real);
    return ok;
}

bool file_replace_with_bytes(const char *path, const void *bytes, size_t size, Error *error)
{
    return file_replace(path, file_produce_bytes, &(FileBytes){bytes, size}, error);
}
