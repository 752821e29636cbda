#include "core/io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"

/* Two of these fit in a core's cache, so comparing never waits for memory twice. */
#define CHUNK_BYTES KIB(64)

typedef struct {
    Source *whole;
    uint64_t offset;
} Slice;

Source *source_new(const SourceType *type, void *state, uint64_t size, const char *name)
{
    Source *source = memory_alloc(sizeof *source);
    *source = (Source){
        .size = size, .name = string_copy(name), .type = type, .state = state, .references = 1};
    return source;
}

Source *source_retain(Source *source)
{
    source->references++;
    return source;
}

void source_release(Source *source)
{
    if (!source || --source->references > 0)
        return;
    source->type->destroy(source->state);
    free(source->name);
    free(source);
}

static bool read_file(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    const int *descriptor = source->state;
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            pread(*descriptor, (uint8_t *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return error_set(error, "%s: the file shrank while it was being read", source->name);
        if (got < 0 && errno != EINTR)
            return error_system(error, errno, "%s: cannot read", source->name);
        done += got < 0 ? 0 : (size_t)got;
    }
    return true;
}

static void close_file(void *state)
{
    close(*(int *)state);
    free(state);
}

Source *source_from_descriptor(int descriptor, uint64_t size, const char *name)
{
    static const SourceType type = {read_file, close_file};
    int *state = memory_alloc(sizeof *state);
    *state = descriptor;
    return source_new(&type, state, size, name);
}

static bool open_regular(int folder, const char *path, int flags, const char *name, Source **source,
                         struct stat *status, Error *error)
{
    const int descriptor =
        openat(folder, path, flags | O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return error_system(error, errno, "%s: cannot read", name);
    if (fstat(descriptor, status) != 0 || !S_ISREG(status->st_mode)) {
        close(descriptor);
        errno = EINVAL;
        return error_set(error, "%s: not a regular file", name);
    }
    *source = source_from_descriptor(descriptor, (uint64_t)status->st_size, name);
    return true;
}

bool source_open(const char *path, Source **source, Error *error)
{
    struct stat status;
    return open_regular(AT_FDCWD, path, 0, path, source, &status, error);
}

bool source_open_at(int folder, const char *path, const char *name, Source **source,
                    struct stat *status, Error *error)
{
    return open_regular(folder, path, O_NOFOLLOW, name, source, status, error);
}

static bool read_memory(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    (void)error;
    memcpy(bytes, (const uint8_t *)source->state + offset, size);
    return true;
}

Source *source_from_buffer(Buffer *buffer, const char *name)
{
    static const SourceType type = {read_memory, free};
    Source *source = source_new(&type, buffer->bytes, buffer->size, name);
    *buffer = (Buffer){0};
    return source;
}

Source *source_from_copy(const void *bytes, size_t size, const char *name)
{
    Buffer copy = {0};
    buffer_append(&copy, bytes, size);
    return source_from_buffer(&copy, name);
}

static bool read_slice(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    const Slice *slice = source->state;
    return source_read(slice->whole, slice->offset + offset, bytes, size, error);
}

static void free_slice(void *state)
{
    Slice *slice = state;
    source_release(slice->whole);
    free(slice);
}

Source *source_slice(Source *whole, uint64_t offset, uint64_t size, const char *name)
{
    static const SourceType type = {read_slice, free_slice};
    Slice *slice = memory_alloc(sizeof *slice);
    *slice = (Slice){source_retain(whole), offset};
    Source *source = source_new(&type, slice, size, name);
    source->sequential = whole->sequential;
    return source;
}

static bool check_range(const Source *source, uint64_t offset, uint64_t size, Error *error)
{
    return (offset <= source->size && size <= source->size - offset) ||
           error_format(error, "%s: cut short or damaged", source->name);
}

bool source_read(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    return check_range(source, offset, size, error) &&
           (size == 0 || source->type->read(source, offset, bytes, size, error));
}

bool source_append(Source *source, uint64_t offset, size_t size, Buffer *out, Error *error)
{
    return check_range(source, offset, size, error) &&
           source_read(source, offset, buffer_extend(out, size), size, error);
}

bool source_copy(Source *source, Sink sink, Work *work, Error *error)
{
    return source_copy_range(source, 0, source->size, sink, work, error);
}

bool source_copy_range(Source *source, uint64_t offset, uint64_t size, Sink sink, Work *work,
                       Error *error)
{
    uint8_t chunk[CHUNK_BYTES];
    for (uint64_t done = 0; done < size; done += CHUNK_BYTES) {
        const size_t step = MIN(size - done, CHUNK_BYTES);
        if (!source_read(source, offset + done, chunk, step, error) ||
            !sink_write(sink, chunk, step, error) || !work_advance(work, 0, step, error))
            return false;
    }
    return true;
}

bool source_equal(Source *left, Source *right, bool *equal, Work *work, Error *error)
{
    *equal = left->size == right->size;
    return !*equal || source_ranges_equal(left, 0, right, 0, left->size, equal, work, error);
}

bool source_ranges_equal(Source *left, uint64_t left_offset, Source *right, uint64_t right_offset,
                         uint64_t size, bool *equal, Work *work, Error *error)
{
    uint8_t left_chunk[CHUNK_BYTES], right_chunk[CHUNK_BYTES];
    *equal = true;
    for (uint64_t done = 0; done < size && *equal; done += CHUNK_BYTES) {
        const size_t step = MIN(size - done, CHUNK_BYTES);
        if (!source_read(left, left_offset + done, left_chunk, step, error) ||
            !source_read(right, right_offset + done, right_chunk, step, error) ||
            !work_advance(work, 0, step, error))
            return false;
        *equal = memcmp(left_chunk, right_chunk, step) == 0;
    }
    return true;
}
