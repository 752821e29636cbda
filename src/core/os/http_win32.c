/* WinHTTP is used asynchronously, for a call that blocks could not be cancelled. */
#include "core/os/http.h"

#include <stdatomic.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/scope.h"
#include "core/os/trust_win32.h"

#include <winhttp.h>

enum {
    TICK_MS = 100,
    SMALL_READ_BYTES = 4 << 10,
    READ_BYTES = 64 << 10,
    HEAD_CHARACTERS = 64 << 10, /* WinHTTP's own limit */
    AUTOMATIC_PROXY = 4         /* since Windows 8.1 */
};

/* All is allocated before a handle is open, so that no lack of memory leaves one behind. */
typedef struct {
    const OsHttpRequest *request;
    HINTERNET connection, handle;
    HANDLE completed, closed; /* events that WinHTTP's threads set */
    DWORD failure, bytes_read;
    bool stopped;
    atomic_bool is_closing;  /* whoever sets it closes `handle` */
    atomic_bool needs_trust; /* the server has yet to pass the request's own authorities */
    _Atomic DWORD distrust;  /* why it did not */
    wchar_t *url, *headers, *host;
    wchar_t head[HEAD_CHARACTERS];
    char bytes[READ_BYTES];
} Exchange;

static void release_session(void *session)
{
    WinHttpCloseHandle(session);
}

bool os_http_open(OsHttp **http, Error *error)
{
    HINTERNET session = WinHttpOpen(L"shipdiff", AUTOMATIC_PROXY, NULL, NULL, WINHTTP_FLAG_ASYNC);
    if (!session)
        session = WinHttpOpen(L"shipdiff", WINHTTP_ACCESS_TYPE_DEFAULT_PROXY, NULL, NULL,
                              WINHTTP_FLAG_ASYNC);
    if (!session)
        return error_set(error, "WinHTTP cannot start (error %lu)", GetLastError());
    WinHttpSetTimeouts(session, 0, 0, 0, 0); /* the caller's `tick` keeps the time */
    scope_hold(session, release_session);
    *http = session;
    return true;
}

void os_http_close(OsHttp *http)
{
    if (!http)
        return;
    scope_drop(http, release_session);
    release_session(http);
}

static void close_request(Exchange *exchange)
{
    if (exchange->handle && !atomic_exchange(&exchange->is_closing, true))
        WinHttpCloseHandle(exchange->handle);
}

static bool is_wine(void)
{
    return GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != NULL;
}

/*
 * Closing the handle keeps Windows from sending the request. Wine would send it all the same once
 * the callback returns, so there it never does, at the cost of a thread and a connection.
 */
static void withhold_request(Exchange *exchange, DWORD cause)
{
    exchange->distrust = cause;
    SetEvent(exchange->completed);
    if (!is_wine()) {
        close_request(exchange);
        return;
    }
    SetEvent(exchange->closed);
    for (;;)
        Sleep(INFINITE);
}

/* This runs after the handshake, and before any byte of the request is sent. */
static void check_server(Exchange *exchange, HINTERNET handle)
{
    const CERT_CONTEXT *certificate = NULL;
    DWORD size = sizeof(const CERT_CONTEXT *), cause = ERROR_WINHTTP_SECURE_FAILURE;
    SetLastError(0);
    if (WinHttpQueryOption(handle, WINHTTP_OPTION_SERVER_CERT_CONTEXT, (void *)&certificate,
                           &size)) {
        cause = trust_check(certificate, exchange->host, exchange->request->ca_text);
        CertFreeCertificateContext(certificate);
    } else if (GetLastError() == ERROR_WINHTTP_INCORRECT_HANDLE_STATE) {
        return; /* it is a proxy's CONNECT, and the request itself is announced again */
    }
    if (cause != 0)
        withhold_request(exchange, cause);
    else
        exchange->needs_trust = false;
}

static void CALLBACK on_status(HINTERNET handle, DWORD_PTR context, DWORD status, void *details,
                               DWORD size)
{
    Exchange *exchange = (Exchange *)context; /* NOLINT(performance-no-int-to-ptr): as given */
    if (status == WINHTTP_CALLBACK_STATUS_SENDING_REQUEST)
        check_server(exchange, handle);
    if (status == WINHTTP_CALLBACK_STATUS_HANDLE_CLOSING)
        SetEvent(exchange->closed);
    if (!(status & WINHTTP_CALLBACK_FLAG_ALL_COMPLETIONS))
        return;
    if (status == WINHTTP_CALLBACK_STATUS_REQUEST_ERROR)
        exchange->failure = ((const WINHTTP_ASYNC_RESULT *)details)->dwError;
    if (status == WINHTTP_CALLBACK_STATUS_READ_COMPLETE)
        exchange->bytes_read = size;
    SetEvent(exchange->completed);
}

static bool succeeded(Exchange *exchange, bool ok)
{
    if (!ok)
        exchange->failure = GetLastError();
    return ok;
}

static bool await(Exchange *exchange, bool started)
{
    const OsHttpRequest *request = exchange->request;
    if (!succeeded(exchange, started))
        return false;
    do
        exchange->stopped = !request->tick(request->context);
    while (!exchange->stopped && WaitForSingleObject(exchange->completed, TICK_MS) == WAIT_TIMEOUT);
    return !exchange->stopped && exchange->distrust == 0 && exchange->failure == 0;
}

/* WinHTTP then accepts any authority and name, and leaves the decision to check_server. */
static bool take_over_trust(Exchange *exchange, DWORD *notices)
{
    DWORD ignored = SECURITY_FLAG_IGNORE_UNKNOWN_CA | SECURITY_FLAG_IGNORE_CERT_CN_INVALID;
    exchange->needs_trust = true;
    *notices |= WINHTTP_CALLBACK_STATUS_SENDING_REQUEST;
    return WinHttpSetOption(exchange->handle, WINHTTP_OPTION_SECURITY_FLAGS, &ignored,
                            sizeof ignored);
}

static bool open_request(HINTERNET session, Exchange *exchange)
{
    URL_COMPONENTS parts = {
        .dwStructSize = sizeof parts, .dwHostNameLength = (DWORD)-1, .dwUrlPathLength = (DWORD)-1};
    if (!WinHttpCrackUrl(exchange->url, 0, 0, &parts))
        return false;
    memcpy(exchange->host, parts.lpszHostName, parts.dwHostNameLength * sizeof(wchar_t));
    exchange->connection = WinHttpConnect(session, exchange->host, parts.nPort, 0);
    if (!exchange->connection)
        return false;
    const bool is_secure = parts.nScheme == INTERNET_SCHEME_HTTPS;
    const DWORD flags = WINHTTP_FLAG_ESCAPE_DISABLE | WINHTTP_FLAG_ESCAPE_DISABLE_QUERY |
                        (is_secure ? WINHTTP_FLAG_SECURE : 0);
    exchange->handle = WinHttpOpenRequest(exchange->connection, L"GET", parts.lpszUrlPath, NULL,
                                          NULL, NULL, flags);
    DWORD unwanted = WINHTTP_DISABLE_REDIRECTS | WINHTTP_DISABLE_COOKIES;
    DWORD_PTR context = (DWORD_PTR)exchange;
    DWORD notices = WINHTTP_CALLBACK_FLAG_ALL_COMPLETIONS | WINHTTP_CALLBACK_FLAG_HANDLES;
    return exchange->handle &&
           (!is_secure || !exchange->request->ca_file || take_over_trust(exchange, &notices)) &&
           WinHttpSetOption(exchange->handle, WINHTTP_OPTION_DISABLE_FEATURE, &unwanted,
                            sizeof unwanted) &&
           WinHttpSetOption(exchange->handle, WINHTTP_OPTION_CONTEXT_VALUE, &context,
                            sizeof context) &&
           WinHttpSetStatusCallback(exchange->handle, on_status, notices, 0) !=
               WINHTTP_INVALID_STATUS_CALLBACK;
}

static bool tell_head(Exchange *exchange)
{
    const OsHttpRequest *request = exchange->request;
    DWORD size = sizeof exchange->head;
    if (!succeeded(exchange, WinHttpQueryHeaders(exchange->handle, WINHTTP_QUERY_RAW_HEADERS_CRLF,
                                                 NULL, exchange->head, &size, NULL)))
        return false;
    size_t length = 0;
    for (size_t i = 0; i < size / sizeof(wchar_t); i++) {
        exchange->bytes[length++] = (char)exchange->head[i];
        if (exchange->head[i] == L'\n') {
            request->header(request->context, exchange->bytes, length);
            length = 0;
        }
    }
    return true;
}

static bool converse(Exchange *exchange)
{
    const OsHttpRequest *request = exchange->request;
    HINTERNET handle = exchange->handle;
    if (!await(exchange, WinHttpSendRequest(handle, exchange->headers, (DWORD)-1, NULL, 0, 0,
                                            (DWORD_PTR)exchange)) ||
        !await(exchange, WinHttpReceiveResponse(handle, NULL)))
        return false;
    if (exchange->needs_trust)
        exchange->distrust = ERROR_WINHTTP_SECURE_FAILURE;
    if (exchange->distrust != 0 || !tell_head(exchange))
        return false;
    const DWORD most = request->small_reads ? SMALL_READ_BYTES : READ_BYTES;
    while (await(exchange, WinHttpReadData(handle, exchange->bytes, most, NULL))) {
        if (exchange->bytes_read == 0)
            return true;
        exchange->stopped = !request->body(request->context, exchange->bytes, exchange->bytes_read);
        if (exchange->stopped)
            break;
    }
    return false;
}

static OsHttpResult judge(const Exchange *exchange, Error *error)
{
    const DWORD failure = exchange->distrust != 0 ? exchange->distrust : exchange->failure;
    static const struct {
        DWORD code;
        OsHttpResult result;
        const char *words;
    } causes[] = {
        {ERROR_WINHTTP_NAME_NOT_RESOLVED, OS_HTTP_BROKEN, "the server's name cannot be resolved"},
        {ERROR_WINHTTP_CANNOT_CONNECT, OS_HTTP_BROKEN, "cannot connect to the server"},
        {ERROR_WINHTTP_TIMEOUT, OS_HTTP_BROKEN, "the connection timed out"},
        {ERROR_WINHTTP_INVALID_SERVER_RESPONSE, OS_HTTP_BROKEN, "the reply is not HTTP"},
        {ERROR_WINHTTP_INVALID_URL, OS_HTTP_FAILED, "not a URL"},
        {ERROR_WINHTTP_SECURE_FAILURE, OS_HTTP_UNTRUSTED, "no secure connection"},
        {ERROR_WINHTTP_SECURE_CHANNEL_ERROR, OS_HTTP_UNTRUSTED, "no secure connection"},
        {ERROR_WINHTTP_SECURE_INVALID_CERT, OS_HTTP_UNTRUSTED, "an invalid certificate"},
        {ERROR_WINHTTP_SECURE_INVALID_CA, OS_HTTP_UNTRUSTED, "an unknown certificate authority"},
        {ERROR_WINHTTP_SECURE_CERT_CN_INVALID, OS_HTTP_UNTRUSTED, "another name's certificate"},
        {ERROR_WINHTTP_SECURE_CERT_DATE_INVALID, OS_HTTP_UNTRUSTED, "an expired certificate"},
    };
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (causes[i].code == failure) {
            error_write(error, ERROR_TROUBLE, 0, "%s", causes[i].words);
            return causes[i].result;
        }
    }
    error_write(error, ERROR_TROUBLE, 0, "the connection failed (WinHTTP error %lu)", failure);
    return OS_HTTP_BROKEN;
}

static OsHttpResult run_exchange(HINTERNET session, Exchange *exchange, Error *error)
{
    exchange->completed = CreateEventW(NULL, FALSE, FALSE, NULL);
    exchange->closed = CreateEventW(NULL, FALSE, FALSE, NULL);
    const bool is_open = succeeded(exchange, exchange->completed && exchange->closed &&
                                                 open_request(session, exchange));
    const OsHttpResult result = is_open && converse(exchange) ? OS_HTTP_DONE
                                : exchange->stopped           ? OS_HTTP_STOPPED
                                                              : judge(exchange, error);
    close_request(exchange);
    /* Until it says that the handle is closed, WinHTTP may write to `exchange`. */
    if (is_open)
        WaitForSingleObject(exchange->closed, INFINITE);
    if (exchange->connection)
        WinHttpCloseHandle(exchange->connection);
    if (exchange->completed)
        CloseHandle(exchange->completed);
    if (exchange->closed)
        CloseHandle(exchange->closed);
    return result;
}

OsHttpResult os_http_get(OsHttp *http, const OsHttpRequest *request, Error *error)
{
    Exchange *exchange = memory_zeroed(1, sizeof *exchange);
    exchange->request = request;
    exchange->url = native_wide(request->url);
    exchange->headers = native_wide(request->headers);
    exchange->host = memory_zeroed(strlen(request->url) + 1, sizeof(wchar_t));
    OsHttpResult result = OS_HTTP_FAILED;
    if (exchange->url && exchange->headers)
        result = run_exchange(http, exchange, error);
    else
        error_write(error, ERROR_TROUBLE, 0, "the URL or a header is not UTF-8");
    memory_free(exchange->url);
    memory_free(exchange->headers);
    memory_free(exchange->host);
    memory_free(exchange);
    return result;
}
