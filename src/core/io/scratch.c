#include "core/io/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/io/path.h"

#define SPOOL_MEMORY_BYTES MIB(8)

typedef struct {
    Scratch *scratch;
    Buffer memory;
    FileWriter file; /* its descriptor is negative while the bytes are in memory */
    Source *on_disk;
    uint64_t size, claimed;
} Spool;

typedef struct {
    Source *source;
    Work *work;
} Copy;

void scratch_start(Scratch *scratch, int root, const char *root_name, uint64_t available)
{
    *scratch =
        (Scratch){.root = root, .root_name = root_name, .folder = -1, .available = available};
    pthread_mutex_init(&scratch->lock, NULL);
}

static bool fail(const Scratch *scratch, Error *error)
{
    return error_system(error, errno, "%s/" PATH_STATE_FOLDER ": cannot write", scratch->root_name);
}

/* One that is there was left by a run that was killed. */
static bool make_empty_folder(const Scratch *scratch, int state, Error *error)
{
    if (mkdirat(state, SCRATCH_FOLDER, 0700) == 0)
        return true;
    if (errno != EEXIST)
        return fail(scratch, error);
    return path_remove_tree(state, SCRATCH_FOLDER, error) &&
           (mkdirat(state, SCRATCH_FOLDER, 0700) == 0 || fail(scratch, error));
}

static bool make_folder(Scratch *scratch, Error *error)
{
    const int state = path_make_and_open_folder(scratch->root, PATH_STATE_FOLDER);
    if (state < 0)
        return fail(scratch, error);
    const bool ok =
        make_empty_folder(scratch, state, error) &&
        ((scratch->folder = path_open_folder(state, SCRATCH_FOLDER)) >= 0 || fail(scratch, error));
    close(state);
    if (!ok)
        unlinkat(scratch->root, PATH_STATE_FOLDER, AT_REMOVEDIR);
    return ok;
}

bool scratch_folder(Scratch *scratch, int *folder, Error *error)
{
    pthread_mutex_lock(&scratch->lock);
    const bool ok = scratch->folder >= 0 || make_folder(scratch, error);
    *folder = scratch->folder;
    pthread_mutex_unlock(&scratch->lock);
    return ok;
}

void scratch_clear(Scratch *scratch)
{
    Error harmless; /* the next apply or recover removes what stays */
    if (scratch->folder < 0)
        return;
    close(scratch->folder);
    scratch->folder = -1;
    const int state = path_open_folder(scratch->root, PATH_STATE_FOLDER);
    if (state < 0)
        return;
    (void)!path_remove_tree(state, SCRATCH_FOLDER, &harmless);
    close(state);
    unlinkat(scratch->root, PATH_STATE_FOLDER, AT_REMOVEDIR);
}

void scratch_end(Scratch *scratch)
{
    scratch_clear(scratch);
    pthread_mutex_destroy(&scratch->lock);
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
    pthread_mutex_lock(&scratch->lock);
    if (__builtin_add_overflow(scratch->claimed, bytes, &needed))
        needed = UINT64_MAX;
    const bool fits = needed <= scratch->available;
    if (fits)
        scratch->claimed = needed;
    pthread_mutex_unlock(&scratch->lock);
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
    pthread_mutex_lock(&scratch->lock);
    scratch->claimed -= bytes;
    pthread_mutex_unlock(&scratch->lock);
}

static bool create_in_temporary_folder(FileWriter *writer, Error *error)
{
    const char *folder = getenv("TMPDIR");
    writer->name = folder && *folder ? folder : "/tmp";
    char *path = string_format("%s/shipdiff-XXXXXX", writer->name);
    writer->descriptor = mkostemp(path, O_CLOEXEC);
    const bool ok =
        writer->descriptor >= 0 ||
        error_system(error, errno, "%s: cannot make a scratch file (set TMPDIR)", writer->name);
    if (ok)
        unlink(path);
    free(path);
    return ok;
}

bool scratch_create_file(Scratch *scratch, FileWriter *writer, Error *error)
{
    if (!scratch)
        return create_in_temporary_folder(writer, error);
    int folder = -1;
    if (!scratch_folder(scratch, &folder, error))
        return false;
    char name[24];
    pthread_mutex_lock(&scratch->lock);
    snprintf(name, sizeof name, "%" PRIu64, scratch->files_made++);
    pthread_mutex_unlock(&scratch->lock);
    *writer = (FileWriter){openat(folder, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600),
                           scratch->root_name};
    if (writer->descriptor < 0)
        return fail(scratch, error);
    unlinkat(folder, name, 0);
    return true;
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
    return (spool->file.descriptor >= 0 || move_spool_to_disk(spool, error)) &&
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
    free(spool);
}

static Source *open_spool(Spool *spool, const char *name)
{
    static const SourceType type = {read_spool, free_spool};
    if (spool->file.descriptor < 0)
        return source_from_buffer(&spool->memory, name);
    Spool *kept = memory_alloc(sizeof *kept);
    *kept = *spool;
    kept->on_disk = source_from_descriptor(spool->file.descriptor, spool->size, name);
    return source_new(&type, kept, spool->size, name);
}

bool scratch_spool(const char *name, FileProducer *produce, void *context, Source **source,
                   Work *work, Error *error)
{
    Spool spool = {.scratch = scratch_of(work), .file.descriptor = -1};
    const bool ok = produce(context, (Sink){write_spool, &spool}, error);
    Source *spooled = open_spool(&spool, name);
    if (ok)
        *source = spooled;
    else
        source_release(spooled);
    return ok;
}

static bool produce_copy(void *context, Sink sink, Error *error)
{
    const Copy *copy = context;
    return source_copy(copy->source, sink, copy->work, error);
}

bool scratch_make_seekable(Source *source, Source **seekable, Work *work, Error *error)
{
    if (source->sequential)
        return scratch_spool(source->name, produce_copy, &(Copy){source, work}, seekable, work,
                             error);
    *seekable = source_retain(source);
    return true;
}
