/* Downloading the blocks that an install lacks, and putting its files together. */
#include "player/update/pieces_input.h"

#include "core/base/arithmetic.h"
#include "core/feed/blocks.h"
#include "player/update/pieces_state.h"

/* Each lane writes one file at a time, and has its own blocks: so these bound the memory. */
enum {
    MOST_LANES = 3,
    LANE_CACHE_MIB = 12
};

/* One file to write. */
typedef struct {
    const ListingEntry *entry;
    uint32_t action;
    uint32_t block; /* of its first piece */
} Task;

typedef struct {
    PiecesInput *input;
    Staging *staging;
    ARRAY(Task) tasks;  /* by block, so that a block of small files is unpacked once */
    ARRAY(size_t) runs; /* where the tasks of each block begin, and the last ones end */
    atomic_size_t next_run;
    HeldBlocks held;
} Assembly;

typedef struct {
    Assembly *assembly;
    unsigned thread;
    BlockCache blocks;
    const ListingEntry *entry; /* the file that is being written */
    const char *base_path;     /* of the install's file that is open, or NULL */
    Source *base;
    Buffer copied;
} Lane;

RemotePart pieces_part_of(const Listing *listing, const ListingBlock *block)
{
    return (RemotePart){listing->packs.items[block->pack], block->offset, block->stored_size,
                        block->sha256};
}

static void list_parts(PiecesInput *input)
{
    const Listing *listing = input->request.listing;
    bool *is_needed = memory_zeroed(listing->blocks.count + 1, sizeof *is_needed);
    for (size_t i = 0; i < input->wanted.count; i++)
        if (!input->local[i].path)
            is_needed[input->wanted.items[i].block] = true;
    for (size_t i = 0; i < listing->blocks.count; i++)
        if (is_needed[i])
            array_push(&input->parts, pieces_part_of(listing, &listing->blocks.items[i]));
    memory_free(is_needed);
}

bool pieces_input_new(const PiecesRequest *request, PiecesInput **input, Error *error)
{
    *input = memory_zeroed(1, sizeof **input);
    (*input)->request = *request;
    if (!pieces_survey(*input, error) || !pieces_find_local(*input, error)) {
        pieces_input_free(*input);
        *input = NULL;
        return false;
    }
    list_parts(*input);
    return true;
}

void pieces_input_free(PiecesInput *input)
{
    if (!input)
        return;
    memory_free(input->found);
    memory_free(input->local);
    array_free(&input->actions);
    array_free(&input->wanted);
    array_free(&input->parts);
    memory_free(input);
}

size_t pieces_input_changes(const PiecesInput *input)
{
    return input->changes;
}

uint64_t pieces_input_download_bytes(const PiecesInput *input)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < input->parts.count; i++)
        bytes += input->parts.items[i].size;
    return bytes;
}

static bool download(void *context, Error *error)
{
    const PiecesInput *input = context;
    if (input->parts.count == 0 || remote_is_folder(input->request.remote))
        return true;
    work_begin(input->request.work, "downloading", 0, pieces_input_download_bytes(input));
    return remote_fetch(input->request.remote, input->parts.items, input->parts.count, error);
}

static bool read_block(void *context, const ListingBlock *block, Buffer *stored, Error *error)
{
    const PiecesRequest *request = context;
    const RemotePart part = pieces_part_of(request->listing, block);
    return remote_read_part(request->remote, &part, stored, error);
}

static bool read_local(Lane *lane, const LocalPiece *local, size_t size, Error *error)
{
    if (lane->base_path != local->path) {
        source_release(lane->base);
        lane->base = NULL;
        lane->base_path = NULL;
        if (!staging_open_base(lane->assembly->staging, local->path, lane->thread, &lane->base,
                               error))
            return false;
        lane->base_path = local->path;
    }
    buffer_truncate(&lane->copied, 0);
    return source_append(lane->base, local->offset, size, &lane->copied, error);
}

static bool write_piece(Lane *lane, const ListingPiece *listed, Sink sink, Error *error)
{
    const PiecesInput *input = lane->assembly->input;
    const LocalPiece *local = pieces_local(input, listed);
    const uint8_t *bytes = NULL;
    /* Of equal pieces in different blocks, only the wanted one's was downloaded. */
    const bool ok = local ? read_local(lane, local, listed->size, error)
                          : block_cache_piece(&lane->blocks, pieces_find(&input->wanted, listed),
                                              &bytes, error);
    return ok && pieces_use_up(input, &lane->assembly->held, listed, error) &&
           sink_write(sink, local ? lane->copied.bytes : bytes, listed->size, error) &&
           work_advance(input->request.work, 0, listed->size, error);
}

static bool produce_file(void *context, Sink sink, Error *error)
{
    Lane *lane = context;
    const PiecesRequest *request = &lane->assembly->input->request;
    for (uint32_t i = 0; i < lane->entry->piece_count; i++)
        if (!write_piece(lane, &request->listing->pieces.items[lane->entry->first_piece + i], sink,
                         error))
            return false;
    return work_advance(request->work, 1, 0, error);
}

static bool write_run(Lane *lane, size_t run, Error *error)
{
    const Assembly *assembly = lane->assembly;
    for (size_t i = assembly->runs.items[run]; i < assembly->runs.items[run + 1]; i++) {
        const Task *task = &assembly->tasks.items[i];
        const Output output = {&assembly->input->actions.items[task->action],
                               "the pieces from the feed and the install", produce_file, lane};
        lane->entry = task->entry;
        if (!staging_write(assembly->staging, task->action, &output, error))
            return false;
    }
    return true;
}

static bool run_lane(void *context, size_t index, unsigned thread, Error *error)
{
    (void)index;
    Assembly *assembly = context;
    PiecesRequest *request = &assembly->input->request;
    Lane lane = {.assembly = assembly,
                 .thread = thread,
                 .blocks = {.listing = request->listing,
                            .read = read_block,
                            .context = request,
                            .most_bytes = MIB(LANE_CACHE_MIB)}};
    const size_t runs = assembly->runs.count - 1;
    bool ok = true;
    for (size_t run; ok && (run = atomic_fetch_add(&assembly->next_run, 1)) < runs;)
        ok = write_run(&lane, run, error);
    if (!ok)
        atomic_store(&assembly->next_run, runs);
    block_cache_free(&lane.blocks);
    source_release(lane.base);
    buffer_free(&lane.copied);
    return ok;
}

static int order_tasks(const void *left, const void *right)
{
    return ORDER_OF(((const Task *)left)->block, ((const Task *)right)->block);
}

static void list_tasks(Assembly *assembly, const bool *wanted)
{
    const PiecesInput *input = assembly->input;
    const Listing *listing = input->request.listing;
    for (uint32_t action = 0; action < input->actions.count; action++) {
        if (!wanted[action])
            continue;
        const ListingEntry *entry = listing_find(listing, input->actions.items[action].path);
        const uint32_t block =
            entry->piece_count > 0 ? listing->pieces.items[entry->first_piece].block : 0;
        array_push(&assembly->tasks, (Task){entry, action, block});
    }
    array_sort(&assembly->tasks, order_tasks);
    for (size_t i = 0; i < assembly->tasks.count; i++)
        if (i == 0 || assembly->tasks.items[i].block != assembly->tasks.items[i - 1].block)
            array_push(&assembly->runs, i);
    array_push(&assembly->runs, assembly->tasks.count);
}

static bool yield_files(void *context, const bool *wanted, Staging *staging, Error *error)
{
    Assembly assembly = {.input = context, .staging = staging};
    Work *work = assembly.input->request.work;
    list_tasks(&assembly, wanted);
    const bool ok =
        pieces_plan_room(assembly.input, wanted, &assembly.held, error) &&
        work_each(work, MIN(work_threads(work), MOST_LANES), run_lane, &assembly, error);
    array_free(&assembly.tasks);
    array_free(&assembly.runs);
    array_free(&assembly.held);
    return ok;
}

UpdateInput pieces_input_for_update(PiecesInput *input)
{
    return (UpdateInput){.actions = &input->actions,
                         .outputs = {.context = input, .prepare = download, .yield = yield_files},
                         .old_version = "",
                         .new_version = "",
                         .has_no_patch = true,
                         .freed_bytes = remote_kept_bytes(input->request.remote, input->parts.items,
                                                          input->parts.count)};
}
