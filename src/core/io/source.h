/* Bytes that are read by offset: a file, memory, a slice, or a stream being decoded. */
#ifndef SHIPDIFF_CORE_IO_SOURCE_H
#define SHIPDIFF_CORE_IO_SOURCE_H

#include "core/base/work.h"
#include "core/io/sink.h"
#include "core/os/files.h"

typedef struct Source Source;

typedef struct {
    /* The range is not empty, and lies within the source. */
    bool (*read)(Source *source, uint64_t offset, void *bytes, size_t size, Error *error);
    void (*destroy)(void *state);
} SourceType;

struct Source {
    uint64_t size;
    char *name; /* for messages */
    /* Reading backwards starts it over, and only one thread may read. Others allow any number. */
    bool sequential;
    const SourceType *type;
    void *state;
    atomic_uint references;
};

/* Opens the content for item `index` of a list. The caller releases it. */
typedef struct {
    bool (*open)(void *context, size_t index, Source **content, Error *error);
    void *context;
} ContentOpener;

NEVER_NULL Source *source_new(const SourceType *type, void *state, uint64_t size, const char *name);
NEVER_NULL Source *source_retain(Source *source);
void source_release(Source *source);

/* Opens a regular file that the user named; a symlink is followed, and a FIFO does not block. */
MUST_CHECK bool source_open(const char *path, Source **source, Error *error);
/*
 * Opens a regular file in the folder `folder`, not following a symlink in the last place.
 * Messages call it `name`. On failure, errno tells a missing file from other trouble.
 */
MUST_CHECK bool source_open_at(Handle folder, const char *path, const char *name, Source **source,
                               Error *error);
/* Takes over the handle. */
NEVER_NULL Source *source_from_handle(Handle file, uint64_t size, const char *name);
/* Takes over the contents, and leaves `buffer` empty. */
NEVER_NULL Source *source_from_buffer(Buffer *buffer, const char *name);
NEVER_NULL Source *source_from_copy(const void *bytes, size_t size, const char *name);
/* Retains `whole`. What lies outside it fails when it is read. */
NEVER_NULL Source *source_slice(Source *whole, uint64_t offset, uint64_t size, const char *name);

/* Reads exactly `size` bytes. A range outside the source is an ERROR_FORMAT. */
MUST_CHECK bool source_read(Source *source, uint64_t offset, void *bytes, size_t size,
                            Error *error);
/* Appends a range to `out`. The caller has checked `size` against a limit. */
MUST_CHECK bool source_append(Source *source, uint64_t offset, size_t size, Buffer *out,
                              Error *error);

/* These stream, count bytes into `work`, and stop when it is cancelled. */
MUST_CHECK bool source_copy(Source *source, Sink sink, Work *work, Error *error);
MUST_CHECK bool source_copy_range(Source *source, uint64_t offset, uint64_t size, Sink sink,
                                  Work *work, Error *error);
MUST_CHECK bool source_equal(Source *left, Source *right, bool *equal, Work *work, Error *error);
MUST_CHECK bool source_ranges_equal(Source *left, uint64_t left_offset, Source *right,
                                    uint64_t right_offset, uint64_t size, bool *equal, Work *work,
                                    Error *error);

#endif
