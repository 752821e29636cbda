#include "core/io/file.h"

#include <errno.h>

#include "core/base/text.h"

bool file_create(FileWriter *writer, Handle folder, const char *path, uint32_t mode,
                 const char *name, Error *error)
{
    *writer = (FileWriter){os_create_file(folder, path, mode), name};
    return writer->handle != NO_HANDLE || error_system(error, errno, "%s: cannot write", name);
}

static bool write_file(void *state, const void *bytes, size_t size, Error *error)
{
    const FileWriter *writer = state;
    return os_write(writer->handle, bytes, size) ||
           error_system(error, errno, "%s: cannot write", writer->name);
}

Sink file_sink(FileWriter *writer)
{
    return (Sink){write_file, writer};
}

bool file_close(FileWriter *writer, bool ok, Error *error)
{
    if (!os_close_written(writer->handle) && ok)
        ok = error_system(error, errno, "%s: cannot write", writer->name);
    writer->handle = NO_HANDLE;
    return ok;
}

bool file_produce_copy(void *context, Sink sink, Error *error)
{
    const FileCopy *copy = context;
    return source_copy(copy->source, sink, copy->work, error);
}

bool file_produce_bytes(void *context, Sink sink, Error *error)
{
    const FileBytes *contents = context;
    return sink_write(sink, contents->bytes, contents->size, error);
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
