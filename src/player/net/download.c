#include "player/net/download.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "core/base/arithmetic.h"
#include "core/base/array.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum {
    HTTP_OK = 200,
    HTTP_PARTIAL = 206,
    HTTP_NOT_FOUND = 404,
    HTTP_TIMEOUT = 408,
    HTTP_GONE = 410,
    HTTP_BAD_RANGE = 416,
    HTTP_TOO_MANY = 429,
    HTTP_SERVER_FAULT = 500,
    REDIRECTS_MAX = 10,
    PAUSE_STEP_MS = 50,
    PAUSE_FIRST_STEPS = 4,
    PAUSE_DOUBLINGS = 5,
};

struct Server {
    DownloadOptions options;
    Work *work;
    CURLU *url;
    char *path; /* escaped, with a slash at its end */
    char *name;
    struct curl_slist *headers, *uncached_headers;
    ARRAY(CURL *) handles; /* by thread; each is made on first use */
};

typedef struct {
    const Server *server;
    const Download *download;
    CURL *handle;
    int64_t heard_ms; /* when the last byte came */
    bool begun, stalled;
    bool stopped; /* by the receiver or the user; `error` says why */
    Error *error;
    char detail[CURL_ERROR_SIZE];
} Transfer;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* "" if the URL lacks it. */
static char *url_part(CURLU *url, CURLUPart part)
{
    char *text = NULL;
    char *copy = string_copy(curl_url_get(url, part, &text, 0) == CURLUE_OK ? text : "");
    curl_free(text);
    return copy;
}

static bool read_url(Server *server, const char *url, Error *error)
{
    /* Messages end up in logs, and a password or a token must not. */
    const char *shown = strpbrk(url, "@?") ? "the server's address" : url;
    if (!text_starts_with(url, "http://") && !text_starts_with(url, "https://"))
        return error_set(error, "%s: the URL must begin with http:// or https://", shown);
    const CURLUcode code = curl_url_set(server->url, CURLUPART_URL, url, 0);
    if (code != CURLUE_OK)
        return error_set(error, "%s: not a URL: %s", shown, curl_url_strerror(code));
    char *scheme = url_part(server->url, CURLUPART_SCHEME);
    char *host = url_part(server->url, CURLUPART_HOST);
    char *port = url_part(server->url, CURLUPART_PORT);
    char *path = url_part(server->url, CURLUPART_PATH);
    server->path = string_format("%s%s", path, *path && path[strlen(path) - 1] == '/' ? "" : "/");
    server->name =
        string_format("%s://%s%s%s%s", scheme, host, *port ? ":" : "", port, server->path);
    free(scheme);
    free(host);
    free(port);
    free(path);
    return true;
}

bool download_start_library(Error *error)
{
    const CURLcode code = curl_global_init(CURL_GLOBAL_DEFAULT);
    return code == CURLE_OK ||
           error_set(error, "libcurl cannot start: %s", curl_easy_strerror(code));
}

/* MD5s and ranges are of the stored bytes. Unless it is told so, a server may compress them. */
static struct curl_slist *usual_headers(void)
{
    return curl_slist_append(NULL, "Accept-Encoding: identity");
}

bool server_open(const char *url, DownloadOptions options, Work *work, Server **opened,
                 Error *error)
{
    Server *server = memory_alloc(sizeof *server);
    *server =
        (Server){.options = options,
                 .work = work,
                 .url = curl_url(),
                 .headers = usual_headers(),
                 .uncached_headers = curl_slist_append(usual_headers(), "Cache-Control: no-cache")};
    for (unsigned thread = work_threads(work); thread > 0; thread--)
        array_push(&server->handles, NULL);
    if (!read_url(server, url, error)) {
        server_close(server);
        return false;
    }
    *opened = server;
    return true;
}

void server_close(Server *server)
{
    if (!server)
        return;
    for (size_t thread = 0; thread < server->handles.count; thread++)
        curl_easy_cleanup(server->handles.items[thread]);
    array_free(&server->handles);
    curl_slist_free_all(server->headers);
    curl_slist_free_all(server->uncached_headers);
    curl_url_cleanup(server->url);
    free(server->path);
    free(server->name);
    free(server);
}

const char *server_name(const Server *server)
{
    return server->name;
}

/* The server's URL, with its query, and `name` escaped at the end of its path. */
static char *url_of(const Server *server, const char *name)
{
    Buffer path = {0};
    buffer_append_text(&path, server->path);
    while (*name) {
        const size_t size = strcspn(name, "/");
        char *part = curl_easy_escape(NULL, name, (int)size);
        buffer_printf(&path, "%s%s", part, name[size] ? "/" : "");
        curl_free(part);
        name += size + (name[size] != '\0');
    }
    CURLU *url = curl_url_dup(server->url);
    char *text = curl_url_set(url, CURLUPART_PATH, buffer_text(&path), 0) == CURLUE_OK
                     ? url_part(url, CURLUPART_URL)
                     : string_copy("");
    curl_url_cleanup(url);
    buffer_free(&path);
    return text;
}

static long status_of(const Transfer *transfer)
{
    long status = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static bool brings_file(const Transfer *transfer)
{
    const long status = status_of(transfer);
    return status == HTTP_OK || (status == HTTP_PARTIAL && transfer->download->offset > 0);
}

static bool begin(Transfer *transfer)
{
    const Download *download = transfer->download;
    curl_off_t length = 0;
    if (transfer->begun)
        return true;
    transfer->begun = true;
    curl_easy_getinfo(transfer->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    return download->begin(download->sink.state, status_of(transfer) == HTTP_PARTIAL,
                           length > 0 ? (uint64_t)length : 0, transfer->error);
}

static size_t receive(char *bytes, size_t one, size_t size, void *context)
{
    Transfer *transfer = context;
    if (!brings_file(transfer))
        return 0;
    transfer->stopped = !begin(transfer) ||
                        !sink_write(transfer->download->sink, bytes, one * size, transfer->error);
    transfer->heard_ms = now_ms();
    return transfer->stopped ? 0 : size;
}

/* libcurl calls this about once a second. Its own limit on speed averages over several. */
static int watch(void *context, curl_off_t total, curl_off_t got, curl_off_t to_send,
                 curl_off_t sent)
{
    Transfer *transfer = context;
    const Server *server = transfer->server;
    (void)total, (void)got, (void)to_send, (void)sent;
    transfer->stopped = transfer->stopped || !work_advance(server->work, 0, 0, transfer->error);
    transfer->stalled = now_ms() - transfer->heard_ms >= server->options.stall_seconds * 1000L;
    return transfer->stopped || transfer->stalled;
}

/* The list is all that vouches for the bundles, so what began as https stays https. */
static bool limit_protocols(const Server *server, CURL *handle)
{
    const bool secure = text_starts_with(server->name, "https:");
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    return curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, secure ? "https" : "http,https") ==
           CURLE_OK;
#else
    return curl_easy_setopt(handle, CURLOPT_PROTOCOLS,
                            (long)(CURLPROTO_HTTPS | (secure ? 0 : CURLPROTO_HTTP))) == CURLE_OK;
#endif
}

static CURLcode perform(Transfer *transfer)
{
    const Server *server = transfer->server;
    const Download *download = transfer->download;
    CURL *handle = transfer->handle;
    if (!handle || !limit_protocols(server, handle))
        return CURLE_FAILED_INIT;
    char range[24], *url = url_of(server, download->name);
    snprintf(range, sizeof range, "%" PRIu64 "-", download->offset);
    curl_easy_setopt(handle, CURLOPT_URL, url);
    free(url);
    curl_easy_setopt(handle, CURLOPT_RANGE, download->offset > 0 ? range : NULL);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER,
                     download->uncached ? server->uncached_headers : server->headers);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "shipdiff");
    curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(handle, CURLOPT_MAXREDIRS, (long)REDIRECTS_MAX);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, watch);
    curl_easy_setopt(handle, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    return curl_easy_perform(handle);
}

static DownloadResult judge_status(long status, Error *error)
{
    const bool missing = status == HTTP_NOT_FOUND || status == HTTP_GONE;
    error_write(error, missing ? ERROR_FORMAT : ERROR_TROUBLE, 0, "%s (HTTP status %ld)",
                missing ? "not on the server" : "the server did not send it", status);
    if (missing)
        return DOWNLOAD_MISSING;
    if (status == HTTP_BAD_RANGE)
        return DOWNLOAD_BAD_RANGE;
    return status >= HTTP_SERVER_FAULT || status == HTTP_TIMEOUT || status == HTTP_TOO_MANY
               ? DOWNLOAD_BROKEN
               : DOWNLOAD_FAILED;
}

static DownloadResult judge_code(const Transfer *transfer, CURLcode code, Error *error)
{
    const char *detail = *transfer->detail ? transfer->detail : curl_easy_strerror(code);
    char *redirect = NULL;
    long redirects = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_REDIRECT_URL, &redirect);
    curl_easy_getinfo(transfer->handle, CURLINFO_REDIRECT_COUNT, &redirects);
    if (code == CURLE_UNSUPPORTED_PROTOCOL && (redirect || redirects > 0)) {
        error_write(error, ERROR_TROUBLE, 0,
                    "redirected to another protocol; only http and https are followed, and "
                    "from https only https");
        return DOWNLOAD_FAILED;
    }
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
        error_write(error, ERROR_TROUBLE, 0,
                    "%s; the server needs a certificate for its name that this system's "
                    "ca-certificates vouch for",
                    detail);
        return DOWNLOAD_FAILED;
    }
    error_write(error, ERROR_TROUBLE, 0, "%s", detail);
    const bool lasting = code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT ||
                         code == CURLE_TOO_MANY_REDIRECTS || code == CURLE_FAILED_INIT;
    return lasting ? DOWNLOAD_FAILED : DOWNLOAD_BROKEN;
}

static DownloadResult judge(Transfer *transfer, CURLcode code, Error *error)
{
    if (transfer->stopped)
        return DOWNLOAD_FAILED;
    if (code == CURLE_ABORTED_BY_CALLBACK && transfer->stalled) {
        error_write(error, ERROR_TROUBLE, 0, "the server sent nothing for %u s",
                    transfer->server->options.stall_seconds);
        return DOWNLOAD_BROKEN;
    }
    /* The write error is that of `receive`, which turned the body of another reply away. */
    if ((code == CURLE_OK || code == CURLE_WRITE_ERROR) && !brings_file(transfer))
        return judge_status(status_of(transfer), error);
    if (code != CURLE_OK)
        return judge_code(transfer, code, error);
    return begin(transfer) ? DOWNLOAD_DONE : DOWNLOAD_FAILED;
}

DownloadResult download_try(Server *server, unsigned thread, const Download *download, Error *error)
{
    CURL **handle = &server->handles.items[thread];
    if (!*handle)
        *handle = curl_easy_init();
    Transfer transfer = {.server = server,
                         .download = download,
                         .handle = *handle,
                         .heard_ms = now_ms(),
                         .error = error};
    const DownloadResult result = judge(&transfer, perform(&transfer), error);
    if (*handle)
        curl_easy_reset(*handle); /* it forgets `transfer`, and keeps its connection */
    if (result != DOWNLOAD_DONE && error->kind != ERROR_CANCELLED)
        error_write_prefix(error, "%s%s", server->name, download->name);
    return result;
}

bool download_may_retry(const Server *server, unsigned *failures, Error *error)
{
    if (*failures >= server->options.retries)
        return false;
    const unsigned steps = (unsigned)PAUSE_FIRST_STEPS << MIN(*failures, (unsigned)PAUSE_DOUBLINGS);
    ++*failures;
    for (unsigned step = 0; step < steps; step++) {
        if (!work_advance(server->work, 0, 0, error))
            return false;
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_STEP_MS * 1000000L}, NULL);
    }
    return true;
}
