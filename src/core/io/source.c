#include "core/io/source.h"

#include <errno.h>
#include <string.h>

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
    memory_free(source->name);
    memory_free(source);
}

static bool read_file(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    size_t got = 0;
    if (!os_read_at(*(const Handle *)source->state, offset, bytes, size, &got))
        return error_system(error, errno, "%s: cannot read", source->name);
    return got == size ||
           error_set(error, "%s: the file shrank while it was being read", source->name);
}

static void close_file(void *state)
{
    os_close(*(Handle *)state);
    memory_free(state);
}

Source *source_from_handle(Handle file, uint64_t size, const char *name)
{
    static const SourceType type = {read_file, close_file};
    Handle *state = memory_alloc(sizeof *state);
    *state = file;
    return source_new(&type, state, size, name);
}

static bool open_regular(Handle folder, const char *path, OsLinks links, const char *name,
                         Source **source, Error *error)
{
    OsStatus status;
    const Handle file = os_open_file(folder, path, links);
    if (file == NO_HANDLE)
        return error_system(error, errno, "%s: cannot read", name);
    if (!os_status_of(file, &status) || status.kind != OS_FILE) {
        os_close(file);
        errno = EINVAL;
        return error_set(error, "%s: not a regular file", name);
    }
    *source = source_from_handle(file, status.size, name);
    return true;
}

bool source_open(const char *path, Source **source, Error *error)
{
    return open_regular(CURRENT_FOLDER, path, OS_FOLLOW_LINK, path, source, error);
}

bool source_open_at(Handle folder, const char *path, const char *name, Source **source,
                    Error *error)
{
    return open_regular(folder, path, OS_STOP_AT_LINK, name, source, error);
}

static bool read_memory(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    (void)error;
    memcpy(bytes, (const uint8_t *)source->state + offset, size);
    return true;
}

Source *source_from_buffer(Buffer *buffer, const char *name)
{
    static const SourceType type = {read_memory, memory_free};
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
    memory_free(slice);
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
