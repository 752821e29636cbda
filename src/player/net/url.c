#include "player/net/url.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

enum {
    PORT_HTTP = 80,
    PORT_HTTPS = 443,
    PORT_MAX = 65535
};

static void escape(Buffer *out, const char *text, size_t size, const char *plain)
{
    for (size_t i = 0; i < size; i++) {
        if (strchr(LETTERS DIGITS "-._~/", text[i]) || strchr(plain, text[i]))
            buffer_append_byte(out, (uint8_t)text[i]);
        else
            buffer_printf(out, "%%%02X", (uint8_t)text[i]);
    }
}

void url_escape_path(Buffer *out, const char *path)
{
    escape(out, path, strlen(path), "");
}

/* What is escaped already stays so. */
static char *tidied(const char *text, size_t size)
{
    Buffer out = {0};
    escape(&out, text, size, "%!$&'()*+,;=:@?[]");
    return buffer_take_text(&out);
}

/* Strict, so that the HTTP library cannot see another host in it than this code does. */
static size_t host_size(const char *host)
{
    size_t size = 0;
    if (*host == '[') {
        size = 1 + strspn(host + 1, DIGITS "abcdefABCDEF:.");
        return host[size] == ']' ? size + 1 : 0;
    }
    while (host[size] && (strchr(LETTERS DIGITS "-._", host[size]) || (uint8_t)host[size] > 0x7F))
        size++;
    return size;
}

static bool read_origin(const char *host, const char *end, bool secure, Url *url, Error *error)
{
    const size_t size = host_size(host);
    const char *rest = host + size;
    const unsigned long usual = secure ? PORT_HTTPS : PORT_HTTP;
    unsigned long port = usual;
    if (*rest == ':') {
        const size_t digits = strspn(++rest, DIGITS);
        port = digits > 0 ? strtoul(rest, NULL, 10) : usual;
        rest += digits;
    }
    if (size == 0 || rest != end || port > PORT_MAX)
        return error_set(error, "not a URL: its host or port is malformed");
    Buffer origin = {0};
    buffer_append_text(&origin, secure ? "https://" : "http://");
    for (const char *c = host; c < host + size; c++)
        buffer_append_byte(&origin, (uint8_t)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c));
    if (port != usual)
        buffer_printf(&origin, ":%lu", port);
    url->origin = buffer_take_text(&origin);
    return true;
}

bool url_parse(const char *text, Url *url, Error *error)
{
    const bool secure = text_starts_with(text, "https://");
    if (!secure && !text_starts_with(text, "http://"))
        return error_set(error, "the URL must begin with http:// or https://");
    const char *login = text + strlen(secure ? "https://" : "http://");
    const char *path = login + strcspn(login, "/?#"), *host = path;
    while (host > login && host[-1] != '@')
        host--;
    if (!read_origin(host, path, secure, url, error))
        return false;
    const char *query = path + strcspn(path, "?#");
    url->login = string_copy_bytes(login, host > login ? (size_t)(host - login) - 1 : 0);
    url->path = query > path ? tidied(path, (size_t)(query - path)) : string_copy("/");
    url->query = tidied(query, strcspn(query, "#"));
    return true;
}

static bool is_secure(const Url *url)
{
    return text_starts_with(url->origin, "https:");
}

static char *resolve(const Url *url, const char *location)
{
    if (location[strspn(location, LETTERS DIGITS "+-.")] == ':')
        return string_copy(location);
    if (text_starts_with(location, "//"))
        return string_format("%s:%s", is_secure(url) ? "https" : "http", location);
    const size_t kept = *location == '/'   ? 0
                        : *location == '?' ? strlen(url->path)
                                           : (size_t)(strrchr(url->path, '/') + 1 - url->path);
    return string_format("%s%.*s%s", url->origin, (int)kept, url->path, location);
}

bool url_follow(Url *url, const char *location, Error *error)
{
    Url next = {0};
    char *text = resolve(url, location);
    bool ok = text_starts_with(text, "https:") ||
              (text_starts_with(text, "http:") && !is_secure(url)) ||
              error_set(error, "redirected to another protocol; only http and https are "
                               "followed, and from https only https");
    ok = ok && (url_parse(text, &next, error) || error_prefix(error, "redirected"));
    memory_free(text);
    if (ok) {
        url_free(url);
        *url = next;
    }
    return ok;
}

void url_free(Url *url)
{
    memory_free(url->origin);
    memory_free(url->login);
    memory_free(url->path);
    memory_free(url->query);
    *url = (Url){0};
}

bool url_shares_secrets(const Url *url, const Url *other)
{
    return strcmp(strchr(url->origin, ':'), strchr(other->origin, ':')) == 0 &&
           (is_secure(other) || !is_secure(url));
}
