/* An http or https URL, in the parts that decide where a request goes and what it may carry. */
#ifndef SHIPDIFF_PLAYER_NET_URL_H
#define SHIPDIFF_PLAYER_NET_URL_H

#include "core/base/buffer.h"
#include "core/base/error.h"

/* Starts zeroed. No part is NULL after a success, and each is escaped. */
typedef struct {
    char *origin; /* "https://host:port" in lower case, without the scheme's usual port */
    char *login;  /* "user:password", or "" */
    char *path;   /* begins with a slash */
    char *query;  /* with its question mark, or "" */
} Url;

/* The message does not quote `text`, which may hold a secret. */
MUST_CHECK bool url_parse(const char *text, Url *url, Error *error);
/* Moves `url` to where a redirect's Location leads, unless that leaves https, or the web. */
MUST_CHECK bool url_follow(Url *url, const char *location, Error *error);
void url_free(Url *url);

/* Whether `other` may be sent what is meant for `url`: it is the same server, or its https. */
bool url_shares_secrets(const Url *url, const Url *other);
/* Appends a path that is given as raw bytes. */
void url_escape_path(Buffer *out, const char *path);

#endif
