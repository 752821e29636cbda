#include "core/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/io/drafts.h"
#include "core/io/path.h"

typedef struct {
    const void *bytes;
    size_t size;
} Bytes;

bool file_create(FileWriter *writer, int folder, const char *path, mode_t mode, const char *name,
                 Error *error)
{
    *writer =
        (FileWriter){openat(folder, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), name};
    return writer->descriptor >= 0 || error_system(error, errno, "%s: cannot write", name);
}

static bool write_file(void *state, const void *bytes, size_t size, Error *error)
{
    const FileWriter *writer = state;
    for (size_t done = 0; done < size;) {
        const ssize_t put = write(writer->descriptor, (const uint8_t *)bytes + done, size - done);
        if (put < 0 && errno != EINTR)
            return error_system(error, errno, "%s: cannot write", writer->name);
        done += put < 0 ? 0 : (size_t)put;
    }
    return true;
}

Sink file_sink(FileWriter *writer)
{
    return (Sink){write_file, writer};
}

bool file_close(FileWriter *writer, bool ok, Error *error)
{
    if (close(writer->descriptor) != 0 && ok)
        ok = error_system(error, errno, "%s: cannot write", writer->name);
    writer->descriptor = -1;
    return ok;
}

static bool write_draft(int draft, const char *path, FileProducer *produce, void *context,
                        Error *error)
{
    FileWriter writer = {draft, path};
    struct stat earlier;
    if (stat(path, &earlier) == 0)
        fchmod(draft, earlier.st_mode & 0777);
    return produce(context, file_sink(&writer), error) &&
           (path_sync(draft) || error_system(error, errno, "%s: cannot write", path));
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
    const bool ok =
        drafts_claim(&draft, real, DRAFT_FILE, path, error) &&
        write_draft(draft.descriptor, path, produce, context, error) &&
        (rename(draft.path, real) == 0 || error_system(error, errno, "%s: cannot write", path)) &&
        path_sync_parent(real, error);
    drafts_release(&draft);
    free(real);
    return ok;
}

static bool produce_bytes(void *context, Sink sink, Error *error)
{
    const Bytes *contents = context;
    return sink_write(sink, contents->bytes, contents->size, error);
}

bool file_replace_with_bytes(const char *path, const void *bytes, size_t size, Error *error)
{
    return file_replace(path, produce_bytes, &(Bytes){bytes, size}, error);
}

bool file_read(const char *path, size_t limit, Buffer *contents, Error *error)
{
    Source *source = NULL;
    if (!source_open(path, &source, error))
        return false;
    const bool ok = source->size <= limit ? source_append(source, 0, source->size, contents, error)
                                          : error_set(error, "%s: larger than the limit of %s",
                                                      path, text_size(limit).text);
    source_release(source);
    return ok;
}
