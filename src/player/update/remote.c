#include "player/update/remote.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/feed/channel.h"
#include "player/update/remote_parts.h"

struct Remote {
    FeedOrigin origin;
    DownloadStore store;
    Work *work;
    bool avoids_caches; /* for channel files */
};

bool remote_open(const char *location, DownloadOptions options, Work *work, Remote **opened,
                 Error *error)
{
    Remote *remote = memory_alloc(sizeof *remote);
    *remote = (Remote){.store = NO_DOWNLOAD_STORE, .work = work};
    if (!feed_origin_open(location, options, work, &remote->origin, error)) {
        remote_close(remote);
        return false;
    }
    *opened = remote;
    return true;
}

void remote_close(Remote *remote)
{
    if (!remote)
        return;
    download_store_close(&remote->store, false);
    memory_free(remote->store.name);
    feed_origin_close(&remote->origin);
    memory_free(remote);
}

const char *remote_name(const Remote *remote)
{
    return remote->origin.name;
}

uint64_t remote_received(const Remote *remote)
{
    return remote->origin.received;
}

void remote_keep_in(Remote *remote, Handle root, const char *root_name)
{
    download_store_close(&remote->store, false);
    memory_free(remote->store.name);
    remote->store = download_store_in(root, root_name);
}

void remote_discard(Remote *remote)
{
    download_store_close(&remote->store, true);
}

typedef struct {
    FeedOrigin *origin;
    size_t limit;
    Buffer bytes;
} ChannelReply;

static bool begin_channel(void *state, const DownloadReply *reply, Error *error)
{
    (void)reply, (void)error;
    buffer_free(&((ChannelReply *)state)->bytes);
    return true;
}

/* The start of one that is too long is kept, to tell what it is. */
static bool receive_channel(void *state, const void *bytes, size_t size, Error *error)
{
    ChannelReply *reply = state;
    const size_t room = reply->limit - reply->bytes.size;
    reply->origin->received += size;
    buffer_append(&reply->bytes, bytes, MIN(size, room));
    return size <= room || error_format(error, "no channel's file, for it has more than %s",
                                        text_size(reply->limit).text);
}

/* By its bytes, for some servers label any file without a suffix as HTML. */
static bool is_web_page(const char *text)
{
    return text[strspn(text, "\xEF\xBB\xBF \t\r\n")] == '<';
}

bool remote_channel(Remote *remote, const char *channel, size_t limit, Buffer *contents,
                    Error *error)
{
    FeedOrigin *origin = &remote->origin;
    ChannelReply reply = {.origin = origin, .limit = limit};
    char *name = string_format(FEED_CHANNELS "/%s", channel);
    const Download download = {.name = name,
                               .caches = remote->avoids_caches ? CACHES_AVOIDED : CACHES_ASKED,
                               .begin = begin_channel,
                               .sink = {receive_channel, &reply}};
    Tries tries = {0};
    DownloadResult result;
    do
        result = feed_origin_try(origin, 0, &download, error);
    while (result == DOWNLOAD_BROKEN && feed_origin_may_retry(origin, &tries, 0, error));
    bool ok = result == DOWNLOAD_DONE;
    if (result == DOWNLOAD_MISSING) {
        const Error cause = *error;
        error_write(error, ERROR_FORMAT, 0,
                    "%s; there is no feed, or it has no channel \"%s\", or a cache is stale",
                    cause.message, channel);
    } else if ((ok || error->kind == ERROR_FORMAT) && is_web_page(buffer_text(&reply.bytes))) {
        ok = feed_origin_refuse_page(origin, name, error);
    }
    if (ok)
        buffer_append(contents, buffer_text(&reply.bytes), reply.bytes.size);
    buffer_free(&reply.bytes);
    memory_free(name);
    return ok;
}

bool remote_avoid_caches(Remote *remote)
{
    const bool may_help = remote->origin.retries && !remote->avoids_caches;
    remote->avoids_caches = true;
    return may_help;
}

RemotePart remote_whole(const ObjectRef *object)
{
    return (RemotePart){.object = *object, .size = object->size, .sha256 = object->hash};
}

static char *name_of(const Remote *remote, const ObjectRef *object)
{
    return string_format("%s%s", remote->origin.name, object_path(object).text);
}

bool remote_open_part(Remote *remote, const RemotePart *part, Source **source, Error *error)
{
    char *name = name_of(remote, &part->object);
    const bool ok = download_store_read(&remote->store, &part->sha256, name, source, error);
    memory_free(name);
    return ok;
}

uint64_t remote_kept_bytes(Remote *remote, const RemotePart *parts, size_t count)
{
    Error unknown; /* remote_fetch will report it */
    uint64_t bytes = 0, present = 0;
    if (count == 0 || remote_is_folder(remote) || !download_store_open(&remote->store, &unknown))
        return 0;
    for (size_t i = 0; i < count; i++)
        if (download_store_look(&remote->store, &parts[i].sha256, parts[i].size, &present,
                                &unknown))
            bytes += present;
    return bytes;
}

bool remote_drop_part(Remote *remote, const Digest *sha256, Error *error)
{
    return download_store_remove(&remote->store, sha256, error);
}

/* All the parts of one call. Each lane takes the next object that none has taken. */
typedef struct {
    Remote *remote;
    bool counts_progress;
    ARRAY(WantedPart) parts;
    ARRAY(size_t) starts; /* of each object's parts, and the end of the last */
    atomic_size_t next;
    atomic_bool failed;
} Fetch;

static int order_by_place(const void *left_item, const void *right_item)
{
    const RemotePart *left = left_item, *right = right_item;
    const int order = digest_order(&left->object.hash, &right->object.hash);
    return order != 0 ? order : ORDER_OF(left->offset, right->offset);
}

static int order_by_content(const void *left, const void *right)
{
    const int order =
        digest_order(&((const RemotePart *)left)->sha256, &((const RemotePart *)right)->sha256);
    return order != 0 ? order : order_by_place(left, right);
}

/* The same bytes are one file of the store, wherever they lie. */
static void list_distinct(Fetch *fetch, const RemotePart *parts, size_t count, uint64_t *repeated)
{
    for (size_t i = 0; i < count; i++)
        array_push(&fetch->parts, (WantedPart){.part = parts[i]});
    array_sort(&fetch->parts, order_by_content);
    WantedPart *items = fetch->parts.items;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && digest_equal(&items[kept - 1].part.sha256, &items[i].part.sha256))
            *repeated += items[i].part.size;
        else
            items[kept++] = items[i];
    }
    fetch->parts.count = kept;
    array_sort(&fetch->parts, order_by_place);
}

static bool group_by_object(Fetch *fetch, Error *error)
{
    const DownloadStore *store = &fetch->remote->store;
    uint64_t lacking = 0, end = 0;
    for (size_t i = 0; i < fetch->parts.count; i++) {
        WantedPart *wanted = &fetch->parts.items[i];
        const RemotePart *part = &wanted->part;
        if (i == 0 || !object_equal(&part->object, &wanted[-1].part.object)) {
            array_push(&fetch->starts, i);
            end = 0;
        }
        if (part->offset < end || part->offset > part->object.size ||
            part->size > part->object.size - part->offset)
            return error_format(error,
                                "%s%s: the feed names ranges of it that overlap or lie "
                                "outside it",
                                fetch->remote->origin.name, object_path(&part->object).text);
        end = part->offset + part->size;
        if (!download_store_look(store, &part->sha256, part->size, &wanted->present, error))
            return false;
        lacking += MIN(part->size - wanted->present, UINT64_MAX - lacking);
    }
    array_push(&fetch->starts, fetch->parts.count);
    return download_store_check_room(store, lacking, error);
}

static bool run_lane(void *context, size_t lane, unsigned thread, Error *error)
{
    Fetch *fetch = context;
    Remote *remote = fetch->remote;
    (void)thread;
    for (size_t object; !fetch->failed && (object = fetch->next++) < fetch->starts.count - 1;) {
        const size_t start = fetch->starts.items[object];
        const PartsOrder order = {.origin = &remote->origin,
                                  .lane = (unsigned)lane,
                                  .store = &remote->store,
                                  .work = remote->work,
                                  .counts_progress = fetch->counts_progress,
                                  .parts = fetch->parts.items + start,
                                  .count = fetch->starts.items[object + 1] - start};
        if (!remote_get_parts(&order, error)) {
            fetch->failed = true;
            return false;
        }
    }
    return true;
}

static bool fetch_parts(Remote *remote, const RemotePart *parts, size_t count, bool counts_progress,
                        Error *error)
{
    Fetch fetch = {.remote = remote, .counts_progress = counts_progress};
    uint64_t repeated = 0;
    list_distinct(&fetch, parts, count, &repeated);
    const bool ok =
        download_store_open(&remote->store, error) && group_by_object(&fetch, error) &&
        work_advance(remote->work, 0, repeated, error) &&
        work_each_reading(remote->work, MIN(download_lanes(remote->work), fetch.starts.count - 1),
                          run_lane, &fetch, error);
    array_free(&fetch.parts);
    array_free(&fetch.starts);
    return ok;
}

bool remote_fetch(Remote *remote, const RemotePart *parts, size_t count, Error *error)
{
    return count == 0 || fetch_parts(remote, parts, count, true, error);
}

bool remote_get_part(Remote *remote, const RemotePart *part, Buffer *bytes, Error *error)
{
    const PartsOrder order = {.origin = &remote->origin,
                              .memory = bytes,
                              .work = remote->work,
                              .parts = &(WantedPart){.part = *part},
                              .count = 1};
    return remote_get_parts(&order, error);
}

bool remote_is_folder(const Remote *remote)
{
    return !remote->origin.server;
}

/* A folder may change meanwhile, so the very bytes that are handed out are the ones hashed. */
bool remote_read_part(Remote *remote, const RemotePart *part, Buffer *bytes, Error *error)
{
    if (remote_is_folder(remote))
        return remote_get_part(remote, part, bytes, error);
    Source *source = NULL;
    const bool ok = remote_open_part(remote, part, &source, error) &&
                    source_append(source, 0, (size_t)part->size, bytes, error);
    source_release(source);
    return ok;
}

static bool hold_in_memory(Remote *remote, const ObjectRef *object, Source **source, Error *error)
{
    Buffer bytes = {0};
    char *name = name_of(remote, object);
    const RemotePart whole = remote_whole(object);
    const bool ok = object->size <= MIB(LIMIT_HELD_OBJECT_MIB)
                        ? remote_get_part(remote, &whole, &bytes, error)
                        : error_format(error, "%s: larger than the limit of %d MiB", name,
                                       LIMIT_HELD_OBJECT_MIB);
    if (ok)
        *source = source_from_buffer(&bytes, name);
    buffer_free(&bytes);
    memory_free(name);
    return ok;
}

bool remote_object(Remote *remote, const ObjectRef *object, Source **source, Error *error)
{
    if (remote->store.root == NO_HANDLE)
        return hold_in_memory(remote, object, source, error);
    const RemotePart whole = remote_whole(object);
    return fetch_parts(remote, &whole, 1, false, error) &&
           remote_open_part(remote, &whole, source, error);
}
