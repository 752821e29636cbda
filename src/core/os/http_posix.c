/* libcurl is not linked, so that a program starts, and applies patches, where it is absent. */
#include "core/os/http.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <signal.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/scope.h"

enum {
    SMALL_READ_BYTES = 4 << 10,
    LARGE_READ_BYTES = 256 << 10
};

/* Written once. The library stays loaded, for a TLS library cannot safely be unloaded. */
static struct {
    const char *fault; /* NULL if all is ready */
    CURLcode (*global_init)(long flags);
    CURL *(*easy_init)(void);
    CURLcode (*easy_setopt)(CURL *handle, CURLoption option, ...);
    CURLcode (*easy_perform)(CURL *handle);
    void (*easy_reset)(CURL *handle);
    void (*easy_cleanup)(CURL *handle);
    const char *(*easy_strerror)(CURLcode code);
    struct curl_slist *(*slist_append)(struct curl_slist *list, const char *text);
    void (*slist_free_all)(struct curl_slist *list);
} curl;

typedef struct {
    const OsHttpRequest *request;
    bool stopped;
    char detail[CURL_ERROR_SIZE];
} Exchange;

static bool find_function(void *library, const char *name, void *pointer)
{
    void *address = dlsym(library, name);
    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}

#define FIND(name) find_function(library, "curl_" #name, (void *)&curl.name)

static void load_curl(void)
{
    void *library = dlopen("libcurl.so.4", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        library = dlopen("libcurl-gnutls.so.4", RTLD_LAZY | RTLD_LOCAL);
    if (!library || !FIND(global_init) || !FIND(easy_init) || !FIND(easy_setopt) ||
        !FIND(easy_perform) || !FIND(easy_reset) || !FIND(easy_cleanup) || !FIND(easy_strerror) ||
        !FIND(slist_append) || !FIND(slist_free_all))
        curl.fault = "downloading needs libcurl.so.4, which cannot be loaded; install libcurl "
                     "(in Debian, the package libcurl4)";
    else if (curl.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        curl.fault = "libcurl cannot start";
}

/* A TLS library may write to a connection that the server has closed. Gives the earlier mask. */
static sigset_t block_sigpipe(void)
{
    sigset_t only, earlier;
    sigemptyset(&only);
    sigaddset(&only, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &only, &earlier);
    return earlier;
}

static void unblock_sigpipe(const sigset_t *earlier)
{
    if (sigismember(earlier, SIGPIPE))
        return;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGPIPE);
    sigtimedwait(&only, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, earlier, NULL);
}

static void release_handle(void *handle)
{
    const sigset_t earlier = block_sigpipe();
    curl.easy_cleanup(handle);
    unblock_sigpipe(&earlier);
}

bool os_http_open(OsHttp **http, Error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_curl);
    if (curl.fault)
        return error_set(error, "%s", curl.fault);
    CURL *handle = curl.easy_init();
    if (!handle)
        scope_out_of_memory();
    scope_hold(handle, release_handle);
    *http = (OsHttp *)handle;
    return true;
}

void os_http_close(OsHttp *http)
{
    if (!http)
        return;
    scope_drop(http, release_handle);
    release_handle(http);
}

static size_t on_header(char *line, size_t one, size_t size, void *context)
{
    const OsHttpRequest *request = ((Exchange *)context)->request;
    request->header(request->context, line, one * size);
    return size;
}

static size_t on_body(char *bytes, size_t one, size_t size, void *context)
{
    Exchange *exchange = context;
    const OsHttpRequest *request = exchange->request;
    exchange->stopped = exchange->stopped || !request->body(request->context, bytes, one * size);
    return exchange->stopped ? 0 : size;
}

static int on_progress(void *context, curl_off_t total, curl_off_t got, curl_off_t to_send,
                       curl_off_t sent)
{
    Exchange *exchange = context;
    (void)total, (void)got, (void)to_send, (void)sent;
    exchange->stopped = exchange->stopped || !exchange->request->tick(exchange->request->context);
    return exchange->stopped;
}

static struct curl_slist *list_headers(const char *headers)
{
    struct curl_slist *list = NULL;
    char *lines = string_copy(headers), *rest = NULL;
    for (char *line = strtok_r(lines, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        struct curl_slist *longer = curl.slist_append(list, line);
        if (!longer) {
            curl.slist_free_all(list);
            scope_out_of_memory();
        }
        list = longer;
    }
    memory_free(lines);
    return list;
}

static CURLcode perform(CURL *handle, Exchange *exchange, struct curl_slist *headers)
{
    const OsHttpRequest *request = exchange->request;
    CURLcode code = curl.easy_setopt(handle, CURLOPT_URL, request->url);
    if (code == CURLE_OK && request->ca_file) {
        code = curl.easy_setopt(handle, CURLOPT_CAINFO, request->ca_file);
        curl.easy_setopt(handle, CURLOPT_CAPATH, (char *)NULL);
    }
    if (code != CURLE_OK)
        return code;
    curl.easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl.easy_setopt(handle, CURLOPT_USERAGENT, "shipdiff");
    curl.easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl.easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl.easy_setopt(handle, CURLOPT_BUFFERSIZE,
                     (long)(request->small_reads ? SMALL_READ_BYTES : LARGE_READ_BYTES));
    curl.easy_setopt(handle, CURLOPT_ERRORBUFFER, exchange->detail);
    curl.easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl.easy_setopt(handle, CURLOPT_HEADERDATA, exchange);
    curl.easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl.easy_setopt(handle, CURLOPT_WRITEDATA, exchange);
    curl.easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl.easy_setopt(handle, CURLOPT_XFERINFODATA, exchange);
    curl.easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    return curl.easy_perform(handle);
}

static OsHttpResult judge(const Exchange *exchange, CURLcode code, Error *error)
{
    if (exchange->stopped)
        return OS_HTTP_STOPPED;
    if (code == CURLE_OK)
        return OS_HTTP_DONE;
    error_write(error, ERROR_TROUBLE, 0, "%s",
                *exchange->detail ? exchange->detail : curl.easy_strerror(code));
    switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return OS_HTTP_UNTRUSTED;
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_FAILED_INIT:
    case CURLE_OUT_OF_MEMORY:
        return OS_HTTP_FAILED;
    default:
        return OS_HTTP_BROKEN;
    }
}

OsHttpResult os_http_get(OsHttp *http, const OsHttpRequest *request, Error *error)
{
    CURL *handle = (CURL *)http;
    Exchange exchange = {.request = request};
    struct curl_slist *headers = list_headers(request->headers);
    const sigset_t earlier = block_sigpipe();
    const CURLcode code = perform(handle, &exchange, headers);
    curl.easy_reset(handle); /* it forgets `exchange`, and keeps its connections */
    unblock_sigpipe(&earlier);
    curl.slist_free_all(headers);
    return judge(&exchange, code, error);
}
