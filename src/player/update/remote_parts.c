/*
 * The parts are finished strictly in order, so a reply may begin anywhere before the next byte that
 * is wanted: what comes earlier is skipped. That is all that a server without ranges needs.
 */
#include "player/update/remote_parts.h"

#include <inttypes.h>

#include "core/base/arithmetic.h"

#define HALF_UPLOADED "the feed may be half uploaded or a cache stale, so try again later"

enum {
    /* Fewer unwanted bytes than this cost less than another request. */
    BRIDGED_GAP_BYTES = 2048
};

typedef struct {
    const PartsOrder *order;
    ObjectRef object;
    ObjectPath path;
    size_t current; /* the first part that is not finished */
    bool is_open;   /* the next four are the current part's */
    FileWriter file;
    Hasher hasher;
    Sink sink;
    bool is_inherited; /* it has bytes of an earlier run */
    uint64_t counted;  /* the most bytes that it has had */
    uint64_t reached;  /* the same of all parts */
    /* Of the reply that is being read: */
    uint64_t position, end; /* in the object */
    bool is_page;
    bool is_wrong;     /* its size or its bytes are not the object's */
    bool is_satisfied; /* no more of it is wanted */
} Getting;

static bool is_finished(const Getting *getting)
{
    return getting->current == getting->order->count;
}

static uint64_t next_wanted(const WantedPart *wanted)
{
    return wanted->part.offset + wanted->present;
}

static bool count_progress(Getting *getting, Error *error)
{
    const PartsOrder *order = getting->order;
    const uint64_t size = getting->hasher.size;
    const uint64_t more = size - MIN(size, getting->counted);
    getting->counted += more;
    getting->reached += more;
    return work_advance(order->work, 0, order->counts_progress ? more : 0, error);
}

static bool take(void *state, const void *bytes, size_t size, Error *error)
{
    Getting *getting = state;
    return sink_write(getting->sink, bytes, size, error) && count_progress(getting, error);
}

static bool hash_inherited(Getting *getting, const WantedPart *wanted, Error *error)
{
    const DownloadStore *store = getting->order->store;
    Source *source = NULL;
    const bool ok =
        download_store_read(store, &wanted->part.sha256, store->name, &source, error) &&
        source_copy_range(source, 0, wanted->present, (Sink){take, getting}, NULL, error);
    source_release(source);
    return ok;
}

static bool open_part(Getting *getting, Error *error)
{
    const PartsOrder *order = getting->order;
    const WantedPart *wanted = &order->parts[getting->current];
    getting->sink = hasher_start(&getting->hasher, DIGEST_SHA256, sink_to_nowhere());
    getting->is_inherited = wanted->present > 0;
    if ((getting->is_inherited && !hash_inherited(getting, wanted, error)) ||
        (!order->memory &&
         !download_store_append(order->store, &wanted->part.sha256, &getting->file, error)))
        return false;
    getting->hasher.next =
        order->memory ? sink_to_buffer(order->memory) : file_sink(&getting->file);
    getting->is_open = true;
    return true;
}

static bool close_part(Getting *getting, bool keep, Error *error)
{
    const PartsOrder *order = getting->order;
    WantedPart *wanted = &order->parts[getting->current];
    getting->is_open = false;
    if (!keep)
        wanted->present = 0;
    if (order->memory) {
        if (!keep)
            buffer_free(order->memory);
        return true;
    }
    return file_close(&getting->file, true, error) &&
           (keep || download_store_remove(order->store, &wanted->part.sha256, error));
}

/* Finishes the parts that have all their bytes, and opens the first that has not. */
static bool advance(Getting *getting, Error *error)
{
    while (!is_finished(getting)) {
        const WantedPart *wanted = &getting->order->parts[getting->current];
        if (!getting->is_open && !open_part(getting, error))
            return false;
        if (wanted->present < wanted->part.size)
            break;
        const Digest found = hasher_finish(&getting->hasher);
        const bool is_right = digest_equal(&found, &wanted->part.sha256);
        if (!close_part(getting, is_right, error))
            return false;
        if (is_right) {
            getting->current++;
            getting->counted = 0;
        } else if (!getting->is_inherited) {
            getting->is_wrong = true;
            return error_format(error, "its bytes are not those that the feed signed for; the "
                                       "feed, or a cache on the way, holds a damaged copy");
        }
    }
    return true;
}

static bool begin(void *state, const DownloadReply *reply, Error *error)
{
    Getting *getting = state;
    const uint64_t size = getting->object.size;
    getting->is_page = reply->is_page;
    if (!reply->is_range) {
        getting->position = 0;
        getting->end = size;
    }
    getting->is_wrong = reply->total > 0 && reply->total != size;
    return !getting->is_wrong ||
           error_format(
               error, "has %" PRIu64 " bytes, and should have %" PRIu64 "; %s", reply->total, size,
               reply->total < size ? HALF_UPLOADED
                                   : "the feed, or a cache on the way, holds another file");
}

/* A spoilt part from an earlier run starts again, and so may lie before `position`. */
static bool wants_more(const Getting *getting)
{
    if (is_finished(getting))
        return false;
    const uint64_t next = next_wanted(&getting->order->parts[getting->current]);
    return getting->position <= next && next < getting->end;
}

static bool receive(void *state, const void *bytes, size_t size, Error *error)
{
    Getting *getting = state;
    getting->order->origin->received += size;
    for (size_t done = 0; done < size;) {
        if (!wants_more(getting)) {
            getting->is_satisfied = true;
            return error_set(error, "the server sent more than was asked for");
        }
        WantedPart *wanted = &getting->order->parts[getting->current];
        const uint64_t unwanted = next_wanted(wanted) - getting->position;
        const size_t step =
            (size_t)MIN(size - done, unwanted > 0 ? unwanted : wanted->part.size - wanted->present);
        if (unwanted == 0) {
            if (!take(getting, (const uint8_t *)bytes + done, step, error))
                return false;
            wanted->present += step;
        }
        getting->position += step;
        done += step;
        if (!advance(getting, error))
            return false;
    }
    return work_advance(getting->order->work, 0, 0, error);
}

/* Where the run of neighbours that begins with the current part ends. */
static uint64_t end_of_run(const Getting *getting)
{
    const PartsOrder *order = getting->order;
    const RemotePart *first = &order->parts[getting->current].part;
    uint64_t end = first->offset + first->size;
    for (size_t i = getting->current + 1; i < order->count; i++) {
        const WantedPart *wanted = &order->parts[i];
        if (next_wanted(wanted) - end > BRIDGED_GAP_BYTES)
            break;
        if (wanted->present < wanted->part.size)
            end = wanted->part.offset + wanted->part.size;
    }
    return end;
}

/* DOWNLOAD_DONE means that the next request, if one is needed, is no retry. */
static DownloadResult request_run(Getting *getting, CacheUse caches, Error *error)
{
    const PartsOrder *order = getting->order;
    getting->position = next_wanted(&order->parts[getting->current]);
    getting->end = end_of_run(getting);
    getting->is_page = getting->is_wrong = getting->is_satisfied = false;
    const uint64_t reached = getting->reached;
    const Download download = {.name = getting->path.text,
                               .offset = getting->position,
                               .end = getting->end < getting->object.size ? getting->end : 0,
                               .caches = caches,
                               .begin = begin,
                               .sink = {receive, getting}};
    const DownloadResult result = feed_origin_try(order->origin, order->lane, &download, error);
    if (getting->is_satisfied || is_finished(getting))
        return DOWNLOAD_DONE;
    if (result != DOWNLOAD_DONE || !wants_more(getting))
        return result;
    /* Some servers cap a range. */
    if (getting->reached > reached && !getting->is_page)
        return DOWNLOAD_DONE;
    error_write(error, ERROR_FORMAT, 0, "%s%s: ends too early; " HALF_UPLOADED, order->origin->name,
                getting->path.text);
    return DOWNLOAD_BAD_RANGE;
}

static bool explain(const Getting *getting, DownloadResult result, Error *error)
{
    const FeedOrigin *origin = getting->order->origin;
    if (getting->is_page)
        return feed_origin_refuse_page(origin, getting->path.text, error);
    if (result == DOWNLOAD_BAD_RANGE)
        return error_format(error, "%s%s: ends too early; " HALF_UPLOADED, origin->name,
                            getting->path.text);
    if (result != DOWNLOAD_MISSING)
        return false;
    const Error cause = *error;
    return error_format(error, "%s; " HALF_UPLOADED, cause.message);
}

/* An object never changes, so only a cache can give another answer the second time. */
static bool get_all(Getting *getting, Error *error)
{
    const FeedOrigin *origin = getting->order->origin;
    Tries tries = {0};
    CacheUse caches = CACHES_USED;
    while (advance(getting, error)) {
        if (is_finished(getting))
            return true;
        tries.furthest = getting->reached;
        const DownloadResult result = request_run(getting, caches, error);
        if (result == DOWNLOAD_DONE) {
            tries.failures = 0;
        } else if (getting->is_wrong || result == DOWNLOAD_MISSING ||
                   result == DOWNLOAD_BAD_RANGE) {
            const bool holds_page = getting->is_page && getting->reached > tries.furthest;
            if (holds_page && getting->is_open && !close_part(getting, false, error))
                return false;
            if (caches == CACHES_AVOIDED || !origin->retries)
                return explain(getting, result, error);
            caches = CACHES_AVOIDED;
        } else if (result == DOWNLOAD_FAILED ||
                   !feed_origin_may_retry(origin, &tries, getting->reached, error)) {
            return false;
        }
    }
    return false;
}

bool remote_get_parts(const PartsOrder *order, Error *error)
{
    const ObjectRef *object = &order->parts[0].part.object;
    Getting getting = {.order = order, .object = *object, .path = object_path(object)};
    const bool ok = get_all(&getting, error);
    Error second;
    if (getting.is_open)
        close_part(&getting, getting.hasher.size > 0, &second);
    return ok;
}
