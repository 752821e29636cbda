#include "core/io/scratch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/io/path.h"
#include "core/os/folders.h"

#define SPOOL_MEMORY_BYTES MIB(8)

typedef struct {
    Scratch *scratch;
    Buffer memory;
    FileWriter file; /* it has no handle while the bytes are in memory */
    Source *on_disk;
    uint64_t size, claimed;
} Spool;

void scratch_start(Scratch *scratch, Handle root, const char *root_name, uint64_t available)
{
    *scratch = (Scratch){
        .root = root, .root_name = root_name, .folder = NO_HANDLE, .available = available};
    lock_init(&scratch->lock);
}

static bool fail(const Scratch *scratch, Error *error)
{
    return error_system(error, errno, "%s/" PATH_STATE_FOLDER ": cannot write", scratch->root_name);
}

/* One that is there was left by a run that was killed. */
static bool make_empty_folder(const Scratch *scratch, Handle state, Error *error)
{
    if (os_make_folder(state, SCRATCH_FOLDER, 0700))
        return true;
    if (errno != EEXIST)
        return fail(scratch, error);
    return path_remove_tree(state, SCRATCH_FOLDER, error) &&
           (os_make_folder(state, SCRATCH_FOLDER, 0700) || fail(scratch, error));
}

static bool make_folder(Scratch *scratch, Error *error)
{
    const Handle state = path_make_and_open_folder(scratch->root, PATH_STATE_FOLDER);
    if (state == NO_HANDLE)
        return fail(scratch, error);
    const bool ok =
        make_empty_folder(scratch, state, error) &&
        ((scratch->folder = os_open_folder(state, SCRATCH_FOLDER, OS_STOP_AT_LINK)) != NO_HANDLE ||
         fail(scratch, error));
    os_close(state);
    if (!ok)
        os_remove_folder(scratch->root, PATH_STATE_FOLDER);
    return ok;
}

bool scratch_folder(Scratch *scratch, Handle *folder, Error *error)
{
    lock_take(&scratch->lock);
    const bool ok = scratch->folder != NO_HANDLE || make_folder(scratch, error);
    *folder = scratch->folder;
    lock_release(&scratch->lock);
    return ok;
}

void scratch_clear(Scratch *scratch)
{
    Error harmless; /* the next apply or recover removes what stays */
    if (scratch->folder == NO_HANDLE)
        return;
    os_close(scratch->folder);
    scratch->folder = NO_HANDLE;
    const Handle state = os_open_folder(scratch->root, PATH_STATE_FOLDER, OS_STOP_AT_LINK);
    if (state == NO_HANDLE)
        return;
    (void)!path_remove_tree(state, SCRATCH_FOLDER, &harmless);
    os_close(state);
    os_remove_folder(scratch->root, PATH_STATE_FOLDER);
}

void scratch_end(Scratch *scratch)
{
    scratch_clear(scratch);
    lock_destroy(&scratch->lock);
}

Scratch *scratch_of(const Work *work)
{
    return work ? work->scratch : NULL;
}

bool scratch_claim(Scratch *scratch, uint64_t bytes, Error *error)
{
    if (!scratch)
        return true;
    uint64_t needed = 0;
    lock_take(&scratch->lock);
    if (__builtin_add_overflow(scratch->claimed, bytes, &needed))
        needed = UINT64_MAX;
    const bool fits = needed <= scratch->available;
    if (fits)
        scratch->claimed = needed;
    lock_release(&scratch->lock);
    return fits || error_set(error,
                             "%s: the update needs at least %s of free space, and there is %s; "
                             "nothing was changed",
                             scratch->root_name, text_size(needed).text,
                             text_size(scratch->available).text);
}

void scratch_release(Scratch *scratch, uint64_t bytes)
{
    if (!scratch)
        return;
    lock_take(&scratch->lock);
    scratch->claimed -= bytes;
    lock_release(&scratch->lock);
}

static bool create_in_temporary_folder(FileWriter *writer, Error *error)
{
    writer->handle = os_create_temporary(&writer->name);
    return writer->handle != NO_HANDLE ||
           error_system(error, errno, "%s: cannot make a scratch file (set TMPDIR)", writer->name);
}

bool scratch_create_file(Scratch *scratch, FileWriter *writer, Error *error)
{
    if (!scratch)
        return create_in_temporary_folder(writer, error);
    Handle folder = NO_HANDLE;
    if (!scratch_folder(scratch, &folder, error))
        return false;
    char name[24];
    lock_take(&scratch->lock);
    snprintf(name, sizeof name, "%" PRIu64, scratch->files_made++);
    lock_release(&scratch->lock);
    *writer = (FileWriter){os_create_scratch(folder, name), scratch->root_name};
    return writer->handle != NO_HANDLE || fail(scratch, error);
}

static bool write_to_disk(Spool *spool, const void *bytes, size_t size, Error *error)
{
    if (!scratch_claim(spool->scratch, size, error))
        return false;
    spool->claimed += size;
    return sink_write(file_sink(&spool->file), bytes, size, error);
}

static bool move_spool_to_disk(Spool *spool, Error *error)
{
    const bool ok = scratch_create_file(spool->scratch, &spool->file, error) &&
                    write_to_disk(spool, spool->memory.bytes, spool->memory.size, error);
    buffer_free(&spool->memory);
    return ok;
}

static bool write_spool(void *state, const void *bytes, size_t size, Error *error)
{
    Spool *spool = state;
    spool->size += size;
    if (spool->size <= SPOOL_MEMORY_BYTES) {
        buffer_append(&spool->memory, bytes, size);
        return true;
    }
    return (spool->file.handle != NO_HANDLE || move_spool_to_disk(spool, error)) &&
           write_to_disk(spool, bytes, size, error);
}

static bool read_spool(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    const Spool *spool = source->state;
    return source_read(spool->on_disk, offset, bytes, size, error);
}

static void free_spool(void *state)
{
    Spool *spool = state;
    source_release(spool->on_disk);
    scratch_release(spool->scratch, spool->claimed);
    memory_free(spool);
}

static Source *open_spool(Spool *spool, const char *name)
{
    static const SourceType type = {read_spool, free_spool};
    if (spool->file.handle == NO_HANDLE)
        return source_from_buffer(&spool->memory, name);
    Spool *kept = memory_alloc(sizeof *kept);
    *kept = *spool;
    kept->on_disk = source_from_handle(spool->file.handle, spool->size, name);
    return source_new(&type, kept, spool->size, name);
}

bool scratch_spool(const char *name, FileProducer *produce, void *context, Source **source,
                   Work *work, Error *error)
{
    Spool spool = {.scratch = scratch_of(work), .file.handle = NO_HANDLE};
    const bool ok = produce(context, (Sink){write_spool, &spool}, error);
    Source *spooled = open_spool(&spool, name);
    if (ok)
        *source = spooled;
    else
        source_release(spooled);
    return ok;
}

bool scratch_make_seekable(Source *source, Source **seekable, Work *work, Error *error)
{
    if (source->sequential)
        return scratch_spool(source->name, file_produce_copy, &(FileCopy){source, work}, seekable,
                             work, error);
    *seekable = source_retain(source);
    return true;
}
