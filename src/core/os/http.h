/*
 * One GET over HTTP: by libcurl, which is loaded at the first use, or on Windows by WinHTTP. No
 * redirect is followed, and nothing is decompressed.
 */
#ifndef SHIPDIFF_CORE_OS_HTTP_H
#define SHIPDIFF_CORE_OS_HTTP_H

#include <stddef.h>

#include "core/base/error.h"

/* For messages: what the system's own certificate authorities are known as. */
#ifdef _WIN32
#define OS_HTTP_AUTHORITIES "trusted root authorities"
#else
#define OS_HTTP_AUTHORITIES "ca-certificates"
#endif

/* It keeps its connections open between requests. One thread uses it at a time. */
typedef struct OsHttp OsHttp;

/* The callbacks run on the caller's thread, must return, and end the request with false. */
typedef struct {
    const char *url;     /* http or https, escaped, without a password */
    const char *headers; /* lines that each end in CRLF */
    const char *ca_file; /* the only authorities to trust; NULL for the system's */
    const char *ca_text; /* what that file holds */
    bool small_reads;
    /* Is given each line of a reply's head, the status line first. */
    void (*header)(void *context, const char *line, size_t size);
    bool (*body)(void *context, const void *bytes, size_t size);
    bool (*tick)(void *context); /* at least about once a second */
    void *context;
} OsHttpRequest;

typedef enum {
    OS_HTTP_DONE,    /* with any status; the body may fall short of its Content-Length */
    OS_HTTP_STOPPED, /* by a callback; only this one and the first leave `error` alone */
    OS_HTTP_BROKEN,  /* another try may work */
    OS_HTTP_UNTRUSTED,
    OS_HTTP_FAILED
} OsHttpResult;

MUST_CHECK bool os_http_open(OsHttp **http, Error *error);
void os_http_close(OsHttp *http);
MUST_CHECK OsHttpResult os_http_get(OsHttp *http, const OsHttpRequest *request, Error *error);

#endif
