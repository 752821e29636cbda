#include "studio/publish/objects.h"

#include <errno.h>

#include "core/os/folders.h"
#include "studio/files/drafts.h"
#include "studio/files/paths.h"

/* An object that is there stays untouched, so that rsync skips it; a damaged one is replaced. */
static bool is_stored(const char *path, const ObjectRef *object)
{
    Source *source = NULL;
    Digest hash;
    Error ignored;
    const bool same = source_open(path, &source, &ignored) && source->size == object->size &&
                      digest_of_source(DIGEST_SHA256, source, &hash, NULL, &ignored) &&
                      digest_equal(&hash, &object->hash);
    source_release(source);
    return same;
}

static bool move_durably(const char *from, const char *to, Error *error)
{
    const Handle file = os_open_file(CURRENT_FOLDER, from, OS_STOP_AT_LINK);
    const bool ok = (file != NO_HANDLE && os_sync(file) &&
                     os_rename(CURRENT_FOLDER, from, CURRENT_FOLDER, to)) ||
                    error_system(error, errno, "%s: cannot write", to);
    os_close(file);
    return ok;
}

/* The names are synced even if they were there: a run that was killed may have left them. */
static bool place(const char *feed, const char *draft, const ObjectRef *object, Error *error)
{
    char *path = string_format("%s/%s", feed, object_path(object).text);
    char *folder = string_copy_bytes(path, (size_t)(path_leaf(path) - path - 1));
    const bool ok = path_make_folders(folder, error) &&
                    (is_stored(path, object) || move_durably(draft, path, error)) &&
                    path_sync_parent(path, error) && path_sync_parent(folder, error);
    free(folder);
    free(path);
    return ok;
}

bool objects_add(const char *feed, FileProducer *produce, void *context, ObjectRef *object,
                 Error *error)
{
    char *beside = string_format("%s/" FEED_OBJECTS, feed);
    DraftClaim draft = {0};
    bool ok = drafts_claim(&draft, beside, DRAFT_FILE, beside, error);
    if (ok) {
        FileWriter writer = {draft.descriptor, beside};
        Hasher hasher;
        ok = produce(context, hasher_start(&hasher, DIGEST_SHA256, file_sink(&writer)), error);
        object->size = hasher.size;
        object->hash = hasher_finish(&hasher);
    }
    ok = ok && place(feed, draft.path, object, error);
    drafts_release(&draft);
    free(beside);
    return ok;
}

bool objects_add_bytes(const char *feed, const void *bytes, size_t size, ObjectRef *object,
                       Error *error)
{
    return objects_add(feed, file_produce_bytes, &(FileBytes){bytes, size}, object, error);
}

bool objects_adopt(const char *feed, const char *path, ObjectRef *object, Work *work, Error *error)
{
    Source *source = NULL;
    const bool ok = source_open(path, &source, error) &&
                    digest_of_source(DIGEST_SHA256, source, &object->hash, work, error);
    object->size = ok ? source->size : 0;
    source_release(source);
    return ok && place(feed, path, object, error);
}
