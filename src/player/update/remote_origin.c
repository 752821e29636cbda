#include "player/update/remote_origin.h"

#include <errno.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/io/source.h"
#include "core/os/folders.h"

static const char *explain_missing(const char *location)
{
    /* The studio's commands take FEED@CHANNEL, so it gets tried here too. */
    const char *at = strrchr(location, '@');
    return at && !strpbrk(at, "/\\")
               ? "no such folder; give the feed without @, and a channel with --channel"
               : "no such folder; a URL begins with http:// or https://";
}

bool feed_origin_open(const char *location, DownloadOptions options, Work *work, FeedOrigin *origin,
                      Error *error)
{
    if (strstr(location, "://")) {
        if (!server_open(location, options, work, &origin->server, error))
            return false;
        origin->name = string_copy(server_name(origin->server));
        origin->retries = options.retries > 0;
        return true;
    }
    OsStatus status;
    if (!os_status(CURRENT_FOLDER, location, OS_FOLLOW_LINK, &status))
        return error_set(error, "%s: %s", strpbrk(location, "?") ? "the feed" : location,
                         errno == ENOENT ? explain_missing(location)
                                         : "the folder cannot be reached");
    if (status.kind != OS_FOLDER)
        return error_set(error, "%s: a feed is a folder or a URL, and not a file", location);
    origin->name = string_format("%s%s", location, text_ends_with(location, "/") ? "" : "/");
    return true;
}

void feed_origin_close(FeedOrigin *origin)
{
    server_close(origin->server);
    memory_free(origin->name);
}

static DownloadResult read_range(Source *file, const Download *download, Error *error)
{
    const uint64_t end = download->end > 0 ? MIN(download->end, file->size) : file->size;
    const uint64_t start = MIN(download->offset, end);
    const DownloadReply reply = {.is_range = true, .length = end - start, .total = file->size};
    if (download->begin(download->sink.state, &reply, error) &&
        source_copy_range(file, start, end - start, download->sink, NULL, error))
        return DOWNLOAD_DONE;
    if (error->kind != ERROR_CANCELLED)
        error_write_prefix(error, "%s", file->name);
    return DOWNLOAD_FAILED;
}

DownloadResult feed_origin_try(FeedOrigin *origin, unsigned lane, const Download *download,
                               Error *error)
{
    if (origin->server)
        return download_try(origin->server, lane, download, error);
    char *path = string_format("%s%s", origin->name, download->name);
    Source *file = NULL;
    DownloadResult result = DOWNLOAD_FAILED;
    if (source_open(path, &file, error)) {
        result = read_range(file, download, error);
    } else if (error->system_code == ENOENT) {
        error_write(error, ERROR_FORMAT, 0, "%s: no such file", path);
        result = DOWNLOAD_MISSING;
    }
    source_release(file);
    memory_free(path);
    return result;
}

bool feed_origin_may_retry(const FeedOrigin *origin, Tries *tries, uint64_t reached, Error *error)
{
    return origin->server && download_may_retry(origin->server, tries, reached, error);
}

bool feed_origin_refuse_page(const FeedOrigin *origin, const char *name, Error *error)
{
    return error_format(error,
                        "%s%s: a web page came in its place; this network may want you to sign in "
                        "with a browser first, or the address is not a feed's",
                        origin->name, name);
}
