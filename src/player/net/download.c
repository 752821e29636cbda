#include "player/net/download.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>
#include <time.h>

#include "core/base/arithmetic.h"
#include "core/base/limits.h"
#include "core/base/memory.h"
#include "core/base/scope.h"
#include "core/base/text.h"
#include "core/io/source.h"
#include "core/os/http.h"
#include "player/net/head.h"
#include "player/net/url.h"

enum {
    HTTP_OK = 200,
    HTTP_PARTIAL = 206,
    HTTP_REDIRECT = 300,
    HTTP_CLIENT_FAULT = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_TIMEOUT = 408,
    HTTP_GONE = 410,
    HTTP_BAD_RANGE = 416,
    HTTP_TOO_MANY = 429,
    HTTP_SERVER_FAULT = 500,
    HTTP_NETWORK_LOGIN = 511,
    REDIRECTS_MAX = 10,
    USUAL_LANES = 4,
    CA_FILE_MIB = 16,
    PAUSE_DOUBLINGS = 5,
};

/* Times are in microseconds. */
#define SECOND INT64_C(1000000)
#define PAUSE_STEP (SECOND / 20)
#define FIRST_PAUSE (SECOND / 5)

struct Server {
    DownloadOptions options;
    Work *work;
    Url url;
    char *name;
    Buffer own_headers; /* the user's, and the login */
    Buffer ca_text;
    _Atomic int64_t quiet_until; /* by Retry-After, which holds for all lanes */
    _Atomic int64_t paid_until;  /* when the rate allows all that has come */
    unsigned lane_count;
    OsHttp **lanes; /* each is opened on first use */
};

/* One request and its reply. */
typedef struct {
    Server *server;
    const Download *download;
    ReplyHead head;
    const void *bytes; /* that have just come */
    size_t size;
    uint64_t received;
    int64_t heard; /* when the last byte came */
    bool begun, stalled, ran_out_of_memory;
    bool stopped; /* by the receiver or the user; `error` says why */
    Error *error;
} Transfer;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * SECOND + time.tv_nsec / 1000;
}

static bool wait_until(const Server *server, int64_t time, Error *error)
{
    for (int64_t left; (left = time - now()) > 0;) {
        if (!work_advance(server->work, 0, 0, error))
            return false;
        nanosleep(&(struct timespec){.tv_nsec = (long)MIN(left, PAUSE_STEP) * 1000}, NULL);
    }
    return true;
}

bool download_check_header(const char *header, Error *error)
{
    static const char *const reserved[] = {
        "Range:", "Accept-Encoding:", "Content-Length:", "Transfer-Encoding:"};
    const size_t name = strspn(header, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                       "0123456789!#$%&'*+-.^_`|~");
    if (name == 0 || header[name] != ':' || !header[name + 1 + strspn(header + name + 1, " \t")])
        return error_set(error, "a header must have the form \"Name: value\"");
    for (const char *c = header; *c; c++)
        if ((uint8_t)*c < ' ' && *c != '\t')
            return error_set(error, "the header %.*s holds a line break or a control character",
                             (int)name, header);
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (text_starts_with(header, reserved[i]))
            return error_set(error, "the header %.*s cannot be set", (int)name, header);
    return true;
}

unsigned download_lanes(const Work *work)
{
    return work && work->jobs > 0 ? work->jobs : USUAL_LANES;
}

static void add_login(Buffer *headers, const char *escaped)
{
    Buffer login = {0};
    if (!text_percent_decode(&login, escaped)) {
        buffer_free(&login);
        buffer_append_text(&login, escaped);
    }
    if (!strchr(escaped, ':'))
        buffer_append_byte(&login, ':');
    const size_t size = sodium_base64_encoded_len(login.size, sodium_base64_VARIANT_ORIGINAL);
    char *coded = memory_alloc(size);
    sodium_bin2base64(coded, size, login.bytes, login.size, sodium_base64_VARIANT_ORIGINAL);
    buffer_printf(headers, "Authorization: Basic %s\r\n", coded);
    memory_free(coded);
    buffer_free(&login);
}

static bool gather_headers(Server *server, Error *error)
{
    bool needs_login = *server->url.login != '\0';
    for (size_t i = 0; i < server->options.header_count; i++) {
        const char *header = server->options.headers[i];
        if (!download_check_header(header, error))
            return false;
        buffer_printf(&server->own_headers, "%s\r\n", header);
        needs_login = needs_login && !text_starts_with(header, "Authorization:");
    }
    if (needs_login)
        add_login(&server->own_headers, server->url.login);
    return true;
}

static bool read_authorities(const char *path, Buffer *text, Error *error)
{
    Source *file = NULL;
    const bool ok = source_open(path, &file, error) &&
                    (file->size <= MIB(CA_FILE_MIB) ||
                     error_set(error, "%s: larger than the limit of %d MiB", path, CA_FILE_MIB)) &&
                    source_append(file, 0, (size_t)file->size, text, error);
    source_release(file);
    return ok && (strstr(buffer_text(text), " CERTIFICATE-----") ||
                  error_set(error,
                            "%s: holds no certificate in PEM form, which begins with the "
                            "line -----BEGIN CERTIFICATE-----",
                            path));
}

bool server_open(const char *url, DownloadOptions options, Work *work, Server **opened,
                 Error *error)
{
    /* Messages end up in logs, and a password or a token must not. */
    const char *shown = strpbrk(url, "@?") ? "the server's address" : url;
    Server *server = memory_alloc(sizeof *server);
    *server = (Server){.options = options, .work = work, .lane_count = download_lanes(work)};
    server->lanes = memory_zeroed(server->lane_count, sizeof(OsHttp *));
    if (!(url_parse(url, &server->url, error) || error_prefix(error, "%s", shown)) ||
        !gather_headers(server, error) ||
        (options.ca_file && !read_authorities(options.ca_file, &server->ca_text, error))) {
        server_close(server);
        return false;
    }
    server->name = string_format("%s%s%s", server->url.origin, server->url.path,
                                 text_ends_with(server->url.path, "/") ? "" : "/");
    *opened = server;
    return true;
}

void server_close(Server *server)
{
    if (!server)
        return;
    for (unsigned lane = 0; lane < server->lane_count; lane++)
        os_http_close(server->lanes[lane]);
    memory_free(server->lanes);
    buffer_free(&server->own_headers);
    buffer_free(&server->ca_text);
    url_free(&server->url);
    memory_free(server->name);
    memory_free(server);
}

const char *server_name(const Server *server)
{
    return server->name;
}

static bool url_of(const Server *server, const Download *download, Url *url, Error *error)
{
    Buffer text = {0};
    buffer_append_text(&text, server->name);
    url_escape_path(&text, download->name);
    buffer_append_text(&text, server->url.query);
    if (download->caches == CACHES_AVOIDED && !*server->url.query)
        buffer_printf(&text, "?fresh=%" PRIx64 "-%" PRIx64, (uint64_t)time(NULL), (uint64_t)now());
    const bool ok = url_parse(buffer_text(&text), url, error);
    buffer_free(&text);
    return ok;
}

static bool asks_for_range(const Download *download)
{
    return download->offset > 0 || download->end > 0;
}

static char *headers_for(const Server *server, const Download *download, const Url *url)
{
    Buffer headers = {0};
    /* Hashes and ranges are of the stored bytes. Unless told so, a server may compress them. */
    buffer_append_text(&headers, "Accept-Encoding: identity\r\n");
    if (download->caches != CACHES_USED)
        buffer_append_text(&headers, "Cache-Control: no-cache\r\nPragma: no-cache\r\n");
    if (download->end > 0)
        buffer_printf(&headers, "Range: bytes=%" PRIu64 "-%" PRIu64 "\r\n", download->offset,
                      download->end - 1);
    else if (download->offset > 0)
        buffer_printf(&headers, "Range: bytes=%" PRIu64 "-\r\n", download->offset);
    if (url_shares_secrets(&server->url, url))
        buffer_append_text(&headers, buffer_text(&server->own_headers));
    return buffer_take_text(&headers);
}

static bool brings_file(const Transfer *transfer)
{
    const ReplyHead *head = &transfer->head;
    return head->status == HTTP_OK ||
           (head->status == HTTP_PARTIAL && asks_for_range(transfer->download) && head->has_range &&
            head->range_start == transfer->download->offset);
}

static bool begin(Transfer *transfer)
{
    const ReplyHead *head = &transfer->head;
    const Download *download = transfer->download;
    if (transfer->begun)
        return true;
    transfer->begun = true;
    const bool is_range = head->status == HTTP_PARTIAL;
    const DownloadReply reply = {.is_range = is_range,
                                 .length = head->length,
                                 .total = is_range ? head->range_total : head->length,
                                 .is_page = head->is_page};
    return download->begin(download->sink.state, &reply, transfer->error);
}

/* Time that went unused counts for one step only, so that no burst follows a lull. */
static bool keep_to_rate(Server *server, size_t size, Error *error)
{
    const uint64_t rate = server->options.bytes_per_second;
    if (rate == 0)
        return true;
    const int64_t cost = (int64_t)(size * (uint64_t)SECOND / rate), earliest = now() - PAUSE_STEP;
    int64_t before = server->paid_until, due;
    do
        due = MAX(before, earliest) + cost;
    while (!atomic_compare_exchange_weak(&server->paid_until, &before, due));
    return wait_until(server, due, error);
}

static void deliver(void *context)
{
    Transfer *transfer = context;
    transfer->stopped =
        !begin(transfer) ||
        !sink_write(transfer->download->sink, transfer->bytes, transfer->size, transfer->error) ||
        !keep_to_rate(transfer->server, transfer->size, transfer->error);
}

static void on_header(void *context, const char *line, size_t size)
{
    Transfer *transfer = context;
    if (!transfer->begun)
        head_read_line(&transfer->head, line, size);
}

/* Joining the scope anew makes a lack of memory land here, and not jump through the library. */
static bool on_body(void *context, const void *bytes, size_t size)
{
    Transfer *transfer = context;
    if (!brings_file(transfer))
        return false;
    transfer->bytes = bytes;
    transfer->size = size;
    transfer->received += size;
    transfer->ran_out_of_memory = !scope_join(scope_current(), deliver, transfer);
    transfer->heard = now();
    return !transfer->stopped && !transfer->ran_out_of_memory;
}

static bool on_tick(void *context)
{
    Transfer *transfer = context;
    const Server *server = transfer->server;
    transfer->stopped = transfer->stopped || !work_advance(server->work, 0, 0, transfer->error);
    transfer->stalled = now() - transfer->heard >= server->options.stall_seconds * SECOND;
    return !transfer->stopped && !transfer->stalled;
}

static OsHttpResult perform(Transfer *transfer, OsHttp *http, const Url *url)
{
    const DownloadOptions *options = &transfer->server->options;
    char *address = string_format("%s%s%s", url->origin, url->path, url->query);
    char *headers = headers_for(transfer->server, transfer->download, url);
    const OsHttpRequest request = {.url = address,
                                   .headers = headers,
                                   .ca_file = options->ca_file,
                                   .ca_text = buffer_text(&transfer->server->ca_text),
                                   .small_reads = options->bytes_per_second > 0,
                                   .header = on_header,
                                   .body = on_body,
                                   .tick = on_tick,
                                   .context = transfer};
    transfer->head = (ReplyHead){0};
    transfer->heard = now();
    const OsHttpResult result = os_http_get(http, &request, transfer->error);
    if (transfer->ran_out_of_memory)
        scope_out_of_memory();
    memory_free(address);
    memory_free(headers);
    return result;
}

static DownloadResult refuse(DownloadResult result, const char *words, const Transfer *transfer)
{
    error_write(transfer->error, result == DOWNLOAD_MISSING ? ERROR_FORMAT : ERROR_TROUBLE, 0,
                "%s (HTTP status %u)", words, transfer->head.status);
    return result;
}

static DownloadResult judge_busy(const Transfer *transfer)
{
    const uint64_t seconds = head_wait_seconds(&transfer->head);
    if (seconds > LIMIT_RETRY_AFTER_SECONDS) {
        error_write(transfer->error, ERROR_TROUBLE, 0,
                    "the server is busy, and asks to try again in %" PRIu64
                    " minutes (HTTP status %u)",
                    seconds / 60, transfer->head.status);
        return DOWNLOAD_FAILED;
    }
    _Atomic int64_t *quiet_until = &transfer->server->quiet_until;
    const int64_t until = now() + (int64_t)seconds * SECOND;
    for (int64_t before = *quiet_until; before < until;)
        if (atomic_compare_exchange_weak(quiet_until, &before, until))
            break;
    return refuse(DOWNLOAD_BROKEN, "the server did not send it", transfer);
}

static DownloadResult judge_status(const Transfer *transfer)
{
    const unsigned status = transfer->head.status;
    if (status == HTTP_NOT_FOUND || status == HTTP_GONE)
        return refuse(DOWNLOAD_MISSING, "not on the server", transfer);
    /* S3 says this of a missing file, in a bucket that cannot be listed. */
    if (status == HTTP_FORBIDDEN)
        return refuse(DOWNLOAD_MISSING, "not on the server, or access is denied", transfer);
    if (status == HTTP_UNAUTHORIZED)
        return refuse(DOWNLOAD_FAILED, "the server wants a valid password or token", transfer);
    if (status == HTTP_NETWORK_LOGIN)
        return refuse(DOWNLOAD_FAILED, "this network wants you to sign in with a browser first",
                      transfer);
    if (status == HTTP_BAD_RANGE || (status == HTTP_PARTIAL && asks_for_range(transfer->download)))
        return refuse(DOWNLOAD_BAD_RANGE, "the server did not send the range", transfer);
    if (status >= HTTP_SERVER_FAULT || status == HTTP_TIMEOUT || status == HTTP_TOO_MANY)
        return judge_busy(transfer);
    return refuse(DOWNLOAD_FAILED, "the server did not send it", transfer);
}

static DownloadResult judge_untrusted(const Transfer *transfer)
{
    const char *ca_file = transfer->server->options.ca_file;
    const Error cause = *transfer->error;
    error_write(transfer->error, ERROR_TROUBLE, 0,
                "%s; the server needs a certificate for its name that %s%s vouch for, or this "
                "network wants you to sign in with a browser first",
                cause.message, ca_file ? "the authorities in " : "this system's ",
                ca_file ? ca_file : OS_HTTP_AUTHORITIES);
    return DOWNLOAD_FAILED;
}

static DownloadResult judge(Transfer *transfer, OsHttpResult result)
{
    if (transfer->stopped || result == OS_HTTP_FAILED)
        return DOWNLOAD_FAILED;
    if (result == OS_HTTP_UNTRUSTED)
        return judge_untrusted(transfer);
    if (result == OS_HTTP_BROKEN)
        return DOWNLOAD_BROKEN;
    if (result == OS_HTTP_STOPPED && transfer->stalled) {
        error_write(transfer->error, ERROR_TROUBLE, 0, "the server sent nothing for %u s",
                    transfer->server->options.stall_seconds);
        return DOWNLOAD_BROKEN;
    }
    if (!brings_file(transfer))
        return judge_status(transfer);
    if (transfer->received < transfer->head.length) {
        error_write(transfer->error, ERROR_TROUBLE, 0, "the connection was cut");
        return DOWNLOAD_BROKEN;
    }
    return begin(transfer) ? DOWNLOAD_DONE : DOWNLOAD_FAILED;
}

static bool is_redirect(const Transfer *transfer)
{
    const ReplyHead *head = &transfer->head;
    return !transfer->stopped && head->status >= HTTP_REDIRECT &&
           head->status < HTTP_CLIENT_FAULT && *head->location;
}

/* Redirects are followed here, for the libraries would send the user's headers along. */
static DownloadResult follow(Transfer *transfer, OsHttp *http, Url *url)
{
    for (unsigned redirects = 0; redirects <= REDIRECTS_MAX; redirects++) {
        const OsHttpResult result = perform(transfer, http, url);
        if (!is_redirect(transfer))
            return judge(transfer, result);
        if (!url_follow(url, transfer->head.location, transfer->error))
            return DOWNLOAD_FAILED;
    }
    error_write(transfer->error, ERROR_TROUBLE, 0, "more than %d redirects", REDIRECTS_MAX);
    return DOWNLOAD_FAILED;
}

DownloadResult download_try(Server *server, unsigned lane, const Download *download, Error *error)
{
    OsHttp **http = &server->lanes[lane];
    Url url = {0};
    if (!wait_until(server, server->quiet_until, error) || (!*http && !os_http_open(http, error)) ||
        !url_of(server, download, &url, error))
        return DOWNLOAD_FAILED;
    Transfer transfer = {.server = server, .download = download, .error = error};
    const DownloadResult result = follow(&transfer, *http, &url);
    if (result != DOWNLOAD_DONE && error->kind != ERROR_CANCELLED) {
        if (!url_shares_secrets(&server->url, &url))
            error_write_prefix(error, "redirected to %s", url.origin);
        error_write_prefix(error, "%s%s", server->name, download->name);
    }
    url_free(&url);
    return result;
}

bool download_may_retry(const Server *server, Tries *tries, uint64_t reached, Error *error)
{
    if (reached > tries->furthest && server->options.retries > 0) {
        *tries = (Tries){.furthest = reached};
        return wait_until(server, now() + PAUSE_STEP, error);
    }
    if (tries->failures >= server->options.retries)
        return false;
    const int64_t pause = FIRST_PAUSE << MIN(tries->failures, (unsigned)PAUSE_DOUBLINGS);
    tries->failures++;
    return wait_until(server, now() + pause, error);
}
