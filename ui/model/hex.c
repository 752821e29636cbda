#include "ui/model/hex.h"

#include "core/base/arithmetic.h"

/* Read on both sides of the screen, since going back starts a compressed member over. */
#define MARGIN_BYTES KIB(128)

static bool run(void *context, Work *work, Error *error)
{
    Hex *hex = context;
    ByteDiff *diff = &hex->diff;
    switch (hex->running) {
    case HEX_SEARCH_NONE:
        return byte_diff_read(diff, &hex->loading, work, error);
    case HEX_SEARCH_OFFSET:
        return byte_diff_locate(diff, hex->leading, hex->from, &hex->found, work, error);
    case HEX_SEARCH_NEXT_MATCH:
    case HEX_SEARCH_PREVIOUS_MATCH:
        return byte_search(diff, &hex->query, hex->from, hex->running == HEX_SEARCH_NEXT_MATCH,
                           &hex->found, work, error);
    default:
        return byte_diff_find(diff, hex->from, hex->running != HEX_SEARCH_PREVIOUS, &hex->found,
                              work, error);
    }
}

static void end_search(Hex *hex)
{
    static const char *const misses[] = {[HEX_SEARCH_FIRST] = "the same bytes",
                                         [HEX_SEARCH_NEXT] = "no later difference",
                                         [HEX_SEARCH_PREVIOUS] = "no earlier difference",
                                         [HEX_SEARCH_NEXT_MATCH] = "no later match",
                                         [HEX_SEARCH_PREVIOUS_MATCH] = "no earlier match",
                                         [HEX_SEARCH_OFFSET] = NULL};
    hex->search = HEX_SEARCH_NONE;
    hex->landed = hex->found != NO_OFFSET;
    if (hex->landed)
        hex->mark = (HexMark){hex->found, byte_diff_offset(&hex->diff, hex->leading, hex->found),
                              hex->running};
    else
        hex->remark = misses[hex->running];
    if (!hex->window.is_aligned)
        byte_window_free(&hex->window);
}

/* After a cancel, the next hex_get starts again. */
static void done(void *context, const Error *error)
{
    Hex *hex = context;
    hex->size = byte_diff_size(&hex->diff);
    if (error) {
        if (error->kind != ERROR_CANCELLED)
            hex->failure = string_copy(error->message);
    } else if (hex->running != HEX_SEARCH_NONE) {
        end_search(hex);
    } else {
        byte_window_free(&hex->window);
        hex->window = hex->loading;
        hex->loading = (ByteWindow){0};
    }
}

void hex_init(Hex *hex, Jobs *jobs, Source *const sides[SIDE_COUNT])
{
    *hex = (Hex){.jobs = jobs,
                 .leading = sides[SIDE_NEW] ? SIDE_NEW : SIDE_OLD,
                 .mark.position = NO_OFFSET,
                 .diff.sides = {sides[SIDE_OLD], sides[SIDE_NEW]},
                 .job = {.run = run, .done = done, .context = hex}};
    hex->size = byte_diff_size(&hex->diff);
    if (sides[SIDE_OLD] && sides[SIDE_NEW])
        hex->search = HEX_SEARCH_FIRST;
}

void hex_free(Hex *hex)
{
    jobs_drop(hex->jobs, &hex->job);
    byte_window_free(&hex->window);
    byte_window_free(&hex->loading);
    byte_diff_free(&hex->diff);
    byte_query_free(&hex->query);
    free(hex->failure);
    *hex = (Hex){0};
}

static bool covers(const ByteWindow *window, uint64_t start, uint64_t size)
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

void hex_set_query(Hex *hex, const char *typed)
{
    hex_search(hex, HEX_SEARCH_NONE, 0);
    byte_query_parse(&hex->query, typed);
}
