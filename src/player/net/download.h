/* Getting files from one folder on a web server. */
#ifndef SHIPDIFF_PLAYER_NET_DOWNLOAD_H
#define SHIPDIFF_PLAYER_NET_DOWNLOAD_H

#include "core/base/work.h"
#include "core/io/sink.h"

typedef struct {
    unsigned retries;           /* for each file, and for a server that changes meanwhile */
    unsigned stall_seconds;     /* how long a try may bring no byte */
    uint64_t bytes_per_second;  /* of all connections together; 0 for no limit */
    const char *ca_file;        /* the only authorities to trust; NULL for the system's */
    const char *const *headers; /* each "Name: value"; no other host is sent them */
    size_t header_count;
} DownloadOptions;

#define DOWNLOAD_USUAL ((DownloadOptions){.retries = 5, .stall_seconds = 30})

/* The message never quotes the value, which may be a secret. server_open checks this too. */
MUST_CHECK bool download_check_header(const char *header, Error *error);

/* How many downloads run at a time: the work's `jobs`, or else a few. */
unsigned download_lanes(const Work *work);

/* It keeps a connection for each lane. */
typedef struct Server Server;

/* Checks the URL, and does not connect yet. It borrows `work` and the options' `ca_file`. */
MUST_CHECK bool server_open(const char *url, DownloadOptions options, Work *work, Server **server,
                            Error *error);
void server_close(Server *server);
/* For messages: the URL without its password and query, and with a slash at its end. */
const char *server_name(const Server *server);

typedef enum {
    CACHES_USED,
    CACHES_ASKED,  /* to ask the server, which some ignore */
    CACHES_AVOIDED /* also by a query that none has seen, unless the URL has one: it may be signed
                    */
} CacheUse;

/* A size that the server does not give is 0. */
typedef struct {
    bool is_range;   /* the bytes begin at the download's `offset`, and not at the file's start */
    uint64_t length; /* of the bytes to come */
    uint64_t total;  /* of the file */
    bool is_page;    /* it is labelled as HTML */
} DownloadReply;

typedef struct {
    const char *name;     /* a path beneath the URL, as raw bytes */
    uint64_t offset, end; /* the range to ask for; an `end` of 0 is the file's */
    CacheUse caches;
    /* Comes once, before the bytes. Its `state` is the sink's. Both may allocate. */
    bool (*begin)(void *state, const DownloadReply *reply, Error *error);
    Sink sink;
} Download;

typedef enum {
    DOWNLOAD_DONE,
    DOWNLOAD_MISSING,   /* the server has no such file, or denies it: an ERROR_FORMAT */
    DOWNLOAD_BAD_RANGE, /* its file is no longer than `offset`, or it sent another range */
    DOWNLOAD_BROKEN,    /* another try may work */
    DOWNLOAD_FAILED,
} DownloadResult;

/* One try. Any result but DOWNLOAD_DONE comes with an error. One thread uses a `lane` at a time. */
MUST_CHECK DownloadResult download_try(Server *server, unsigned lane, const Download *download,
                                       Error *error);

/* The failures of one download. Starts zeroed. */
typedef struct {
    unsigned failures; /* in a row */
    uint64_t furthest; /* the most bytes that it has had */
} Tries;

/*
 * Counts a failure, whose cause is in `error`, and waits before the next try. One that `reached`
 * more bytes than any before starts the count again. False if no retry is left, or the work is
 * cancelled.
 */
MUST_CHECK bool download_may_retry(const Server *server, Tries *tries, uint64_t reached,
                                   Error *error);

#endif
