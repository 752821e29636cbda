/* Where a feed's files come from. A folder behaves as a web server that never needs a retry. */
#ifndef SHIPDIFF_PLAYER_UPDATE_REMOTE_ORIGIN_H
#define SHIPDIFF_PLAYER_UPDATE_REMOTE_ORIGIN_H

#include "player/net/download.h"

/* Starts zeroed. */
typedef struct {
    Server *server; /* NULL for a folder */
    char *name;     /* with a slash at its end */
    bool retries;   /* whether a second try is allowed at all */
    _Atomic uint64_t received;
} FeedOrigin;

MUST_CHECK bool feed_origin_open(const char *location, DownloadOptions options, Work *work,
                                 FeedOrigin *origin, Error *error);
void feed_origin_close(FeedOrigin *origin);

/* As download_try and download_may_retry. The sink counts what it is given into `received`. */
MUST_CHECK DownloadResult feed_origin_try(FeedOrigin *origin, unsigned lane,
                                          const Download *download, Error *error);
MUST_CHECK bool feed_origin_may_retry(const FeedOrigin *origin, Tries *tries, uint64_t reached,
                                      Error *error);

/* An ERROR_FORMAT for a web page that came in the place of the file `name`. Gives false. */
bool feed_origin_refuse_page(const FeedOrigin *origin, const char *name, Error *error);

#endif
