#include "ui/model/hex.h"

#include "core/base/arithmetic.h"

/* Read on both sides of the screen, since going back starts a compressed member over. */
#define MARGIN_BYTES KIB(128)

static void window_free(HexWindow *window)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        buffer_free(&window->bytes[side]);
    *window = (HexWindow){0};
}

static bool run(void *context, Work *work, Error *error)
{
    Hex *hex = context;
    HexWindow *window = &hex->loading;
    if (hex->running != HEX_SEARCH_NONE)
        return byte_diff_find(&hex->diff, hex->from, hex->running != HEX_SEARCH_PREVIOUS,
                              &hex->found, work, error);
    return byte_diff_read(&hex->diff, window->start, (size_t)(window->end - window->start),
                          window->bytes, work, error);
}

static void end_search(Hex *hex)
{
    static const char *const misses[] = {[HEX_SEARCH_FIRST] = "the same bytes",
                                         [HEX_SEARCH_NEXT] = "no later difference",
                                         [HEX_SEARCH_PREVIOUS] = "no earlier difference"};
    hex->search = HEX_SEARCH_NONE;
    hex->landed = hex->found != NO_OFFSET;
    if (hex->landed)
        hex->mark = hex->found;
    else
        hex->remark = misses[hex->running];
}

/* After a cancel, the next hex_get starts again. */
static void done(void *context, const Error *error)
{
    Hex *hex = context;
    if (error) {
        if (error->kind != ERROR_CANCELLED)
            hex->failure = string_copy(error->message);
    } else if (hex->running != HEX_SEARCH_NONE) {
        end_search(hex);
    } else {
        window_free(&hex->window);
        hex->window = hex->loading;
        hex->loading = (HexWindow){0};
    }
}

void hex_init(Hex *hex, Jobs *jobs, Source *const sides[SIDE_COUNT])
{
    *hex = (Hex){.jobs = jobs,
                 .mark = NO_OFFSET,
                 .diff.sides = {sides[SIDE_OLD], sides[SIDE_NEW]},
                 .job = {.run = run, .done = done, .context = hex}};
    hex->size = byte_diff_size(&hex->diff);
    if (sides[SIDE_OLD] && sides[SIDE_NEW])
        hex->search = HEX_SEARCH_FIRST;
}

void hex_free(Hex *hex)
{
    jobs_drop(hex->jobs, &hex->job);
    window_free(&hex->window);
    window_free(&hex->loading);
    free(hex->failure);
    *hex = (Hex){0};
}

static bool covers(const HexWindow *window, uint64_t start, uint64_t size)
{
    return window->start <= start && start + size <= window->end;
}

bool hex_get(Hex *hex, uint64_t size)
{
    const bool ready = covers(&hex->window, hex->top, size);
    if (hex->job.active) {
        if (hex->running == HEX_SEARCH_NONE && !covers(&hex->loading, hex->top, size))
            job_cancel(&hex->job);
    } else if (!hex->failure && (!ready || hex->search != HEX_SEARCH_NONE)) {
        hex->running = ready ? hex->search : HEX_SEARCH_NONE;
        hex->loading.start = hex->top - MIN(hex->top, MARGIN_BYTES);
        hex->loading.end = hex->top + size + MARGIN_BYTES;
        jobs_start(hex->jobs, &hex->job);
    }
    return ready;
}

void hex_search(Hex *hex, HexSearch search, uint64_t from)
{
    if (hex->running != HEX_SEARCH_NONE)
        jobs_drop(hex->jobs, &hex->job);
    hex->search = search;
    hex->from = from;
    hex->remark = NULL;
}
