#include "core/expand/region_store.h"

#include <errno.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/scope.h"
#include "core/io/codec.h"
#include "core/io/scratch.h"

enum {
    OPEN_FILES = 6
};

typedef struct {
    Source *source;
    uint32_t file;
} OpenFile;

struct RegionStore {
    FileList files;
    Scratch *space;
    Lock lock;                 /* of all that follows */
    OpenFile open[OPEN_FILES]; /* the last used comes first */
    FileWriter writer;
    Source *scratch; /* owns the writer's handle; NULL until it is needed */
    uint64_t reserved;
};

RegionStore *region_store_new(FileList files, const Work *work)
{
    RegionStore *store = memory_zeroed(1, sizeof *store);
    store->files = files;
    store->space = scratch_of(work);
    lock_init(&store->lock);
    return store;
}

void region_store_free(RegionStore *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < OPEN_FILES; i++)
        source_release(store->open[i].source);
    source_release(store->scratch);
    scratch_release(store->space, store->reserved);
    lock_destroy(&store->lock);
    memory_free(store);
}

/* Moves the entry at `place` out of the list, and puts `first` at its front. */
static void put_first(RegionStore *store, size_t place, OpenFile first)
{
    memmove(store->open + 1, store->open, place * sizeof *store->open);
    store->open[0] = first;
}

static Source *find_open(RegionStore *store, uint32_t file)
{
    Source *source = NULL;
    lock_take(&store->lock);
    if (file == IN_SCRATCH)
        source = source_retain(store->scratch);
    for (size_t i = 0; !source && i < OPEN_FILES; i++) {
        if (store->open[i].source && store->open[i].file == file) {
            source = source_retain(store->open[i].source);
            put_first(store, i, store->open[i]);
        }
    }
    lock_release(&store->lock);
    return source;
}

static bool open_file(RegionStore *store, uint32_t file, Source **source, Error *error)
{
    *source = find_open(store, file);
    if (*source)
        return true;
    if (!store->files.opener.open(store->files.opener.context, file, source, error))
        return false;
    lock_take(&store->lock);
    Source *oldest = store->open[OPEN_FILES - 1].source;
    put_first(store, OPEN_FILES - 1, (OpenFile){source_retain(*source), file});
    lock_release(&store->lock);
    source_release(oldest);
    return true;
}

bool region_store_locate(RegionStore *store, size_t file, Region *region, Error *error)
{
    Source *source = NULL;
    if (!open_file(store, (uint32_t)file, &source, error))
        return false;
    *region = (Region){.size = source->size, .file = (uint32_t)file};
    const bool ok =
        !source->sequential ||
        (region_store_reserve(store, source->size, region, error) &&
         source_copy(source, region_sink(&(RegionWriter){store, *region}), NULL, error));
    source_release(source);
    return ok;
}

bool region_store_open(RegionStore *store, Region region, Source **source, Error *error)
{
    Source *whole = NULL;
    if (!open_file(store, region.file, &whole, error))
        return false;
    *source = source_slice(whole, region.offset, region.size, whole->name);
    source_release(whole);
    return true;
}

bool region_store_read(RegionStore *store, Region region, void *bytes, Error *error)
{
    Source *whole = NULL;
    if (!open_file(store, region.file, &whole, error))
        return false;
    const bool ok = source_read(whole, region.offset, bytes, region.size, error);
    source_release(whole);
    return ok;
}

bool region_store_crc(RegionStore *store, Region region, uint32_t *crc, Work *work, Error *error)
{
    Source *source = NULL;
    CrcCounter counter;
    const Sink sink = crc_start(&counter, sink_to_nowhere());
    const bool ok =
        region_store_open(store, region, &source, error) && source_copy(source, sink, work, error);
    source_release(source);
    *crc = counter.crc;
    return ok;
}

bool region_store_reserve(RegionStore *store, uint64_t size, Region *region, Error *error)
{
    if (!scratch_claim(store->space, size, error))
        return false;
    lock_take(&store->lock);
    const bool ok = store->scratch || scratch_create_file(store->space, &store->writer, error);
    if (ok && !store->scratch)
        store->scratch = source_from_handle(store->writer.handle, INT64_MAX, "a scratch file");
    *region = (Region){.offset = store->reserved, .size = size, .file = IN_SCRATCH};
    store->reserved += size;
    lock_release(&store->lock);
    return ok;
}

static bool write_region(void *state, const void *bytes, size_t size, Error *error)
{
    RegionWriter *writer = state;
    const FileWriter *file = &writer->store->writer;
    if (size > writer->left.size)
        return error_format(error, "damaged: content is longer than its stated size");
    if (!os_write_at(file->handle, writer->left.offset, bytes, size))
        return error_system(error, errno, "%s: cannot write a scratch file%s", file->name,
                            writer->store->space ? "" : " (set TMPDIR)");
    writer->left.offset += size;
    writer->left.size -= size;
    return true;
}

Sink region_sink(RegionWriter *writer)
{
    return (Sink){write_region, writer};
}

bool region_store_add(RegionStore *store, const Buffer *bytes, Region *region, Error *error)
{
    return region_store_reserve(store, bytes->size, region, error) &&
           write_region(&(RegionWriter){store, *region}, bytes->bytes, bytes->size, error);
}
