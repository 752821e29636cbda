/* Getting files from one folder on a web server. The only code that knows libcurl. */
#ifndef SHIPDIFF_PLAYER_NET_DOWNLOAD_H
#define SHIPDIFF_PLAYER_NET_DOWNLOAD_H

#include "core/base/work.h"
#include "core/io/sink.h"

typedef struct {
    unsigned retries;       /* for each file, and for a server that changes meanwhile */
    unsigned stall_seconds; /* how long a try may bring no byte */
} DownloadOptions;

#define DOWNLOAD_USUAL ((DownloadOptions){.retries = 5, .stall_seconds = 30})

/*
 * Readies libcurl. Call it before server_open, while the process has one thread. The process must
 * also ignore SIGPIPE, which a TLS library can raise.
 */
MUST_CHECK bool download_start_library(Error *error);

/* It keeps a connection for each thread of its `work`. */
typedef struct Server Server;

/* Checks the URL, and does not connect yet. */
MUST_CHECK bool server_open(const char *url, DownloadOptions options, Work *work, Server **server,
                            Error *error);
void server_close(Server *server);
/* For messages: the URL without its password and query, and with a slash at its end. */
const char *server_name(const Server *server);

typedef struct {
    const char *name; /* a path beneath the URL, as raw bytes */
    uint64_t offset;  /* how much the caller has already */
    bool uncached;    /* caches on the way must ask the server */
    /*
     * Comes once, before the bytes. Unless `resumed`, they are the whole file. `length` is how
     * many are to come, or 0 if the server does not say. Its `state` is the sink's.
     */
    bool (*begin)(void *state, bool resumed, uint64_t length, Error *error);
    Sink sink;
} Download;

typedef enum {
    DOWNLOAD_DONE,
    DOWNLOAD_MISSING,   /* the server has no such file: an ERROR_FORMAT */
    DOWNLOAD_BAD_RANGE, /* its file is no longer than `offset` */
    DOWNLOAD_BROKEN,    /* another try may work */
    DOWNLOAD_FAILED,
} DownloadResult;

/* One try. Any result but DOWNLOAD_DONE comes with an error. `thread` is as for work_each. */
MUST_CHECK DownloadResult download_try(Server *server, unsigned thread, const Download *download,
                                       Error *error);

/*
 * Counts a failure, whose cause is in `error`, and waits before the next try. False if no retry
 * is left, or the work is cancelled.
 */
MUST_CHECK bool download_may_retry(const Server *server, unsigned *failures, Error *error);

#endif
