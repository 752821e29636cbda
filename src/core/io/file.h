/* Writing files: new ones, and ones that replace another in a single step. */
#ifndef SHIPDIFF_CORE_IO_FILE_H
#define SHIPDIFF_CORE_IO_FILE_H

#include "core/io/source.h"

/* A file that is being written. Writes are not buffered. */
typedef struct {
    int descriptor;
    const char *name; /* borrowed, for messages */
} FileWriter;

/* Creates `path` in `folder`; it must not exist. The umask applies to `mode`. */
MUST_CHECK bool file_create(FileWriter *writer, int folder, const char *path, mode_t mode,
                            const char *name, Error *error);
Sink file_sink(FileWriter *writer);
/* Closes the file. Returns `ok`, unless closing shows that a write had failed. */
MUST_CHECK bool file_close(FileWriter *writer, bool ok, Error *error);

/* Writes all of a file's contents into `sink`. */
typedef bool FileProducer(void *context, Sink sink, Error *error);

/*
 * Gives `path` new contents, synced, or leaves it as it was. A symlink there is followed, and an
 * existing file's permissions are kept.
 */
MUST_CHECK bool file_replace(const char *path, FileProducer *produce, void *context, Error *error);
MUST_CHECK bool file_replace_with_bytes(const char *path, const void *bytes, size_t size,
                                        Error *error);

/* Appends the contents of the regular file `path`, or refuses one of more than `limit` bytes. */
MUST_CHECK bool file_read(const char *path, size_t limit, Buffer *contents, Error *error);

#endif
