/* Writing a new file, and reading a small one whole. */
#ifndef SHIPDIFF_CORE_IO_FILE_H
#define SHIPDIFF_CORE_IO_FILE_H

#include "core/io/source.h"

/* A file that is being written. Writes are not buffered. */
typedef struct {
    Handle handle;
    const char *name; /* borrowed, for messages */
} FileWriter;

/* Creates `path` in `folder`; it must not exist. The umask applies to `mode`. */
MUST_CHECK bool file_create(FileWriter *writer, Handle folder, const char *path, uint32_t mode,
                            const char *name, Error *error);
Sink file_sink(FileWriter *writer);
/* Closes the file. Returns `ok`, unless closing shows that a write had failed. */
MUST_CHECK bool file_close(FileWriter *writer, bool ok, Error *error);

/* Writes all of a file's contents into `sink`. */
typedef bool FileProducer(void *context, Sink sink, Error *error);

/* The context of file_produce_copy, a FileProducer that copies a source. */
typedef struct {
    Source *source;
    Work *work;
} FileCopy;

MUST_CHECK bool file_produce_copy(void *context, Sink sink, Error *error);

/* The context of file_produce_bytes, a FileProducer of what is in memory. */
typedef struct {
    const void *bytes;
    size_t size;
} FileBytes;

MUST_CHECK bool file_produce_bytes(void *context, Sink sink, Error *error);

/* Appends the contents of the regular file `path`, or refuses one of more than `limit` bytes. */
MUST_CHECK bool file_read(const char *path, size_t limit, Buffer *contents, Error *error);

#endif
