/* A channel file: the signed start of all that a player reads. shipdiff-feed(5) specifies it. */
#ifndef SHIPDIFF_CORE_FEED_CHANNEL_H
#define SHIPDIFF_CORE_FEED_CHANNEL_H

#include "core/feed/catalog.h"
#include "core/patch/minisign.h"

#define FEED_CHANNELS "channels"
#define CHANNEL_KIND "shipdiff-channel"
/* The whole trusted comment of a channel's signature. No patch's signature has it. */
#define CHANNEL_COMMENT "shipdiff channel"

enum {
    CHANNEL_BYTES = 2047
};

/* It holds no memory. */
typedef struct {
    FeedName name;
    PublicKey key;    /* that signed it */
    uint64_t counter; /* from 1; that of `catalog`, so higher in each later file */
    FeedVersion version;
    ObjectRef catalog;
    ObjectRef retired; /* the paths that the channel had and this version lacks; may be not set */
    FeedPatch patch;   /* that leads to `version`; `patch.object` may be not set */
} Channel;

/*
 * Checks that the file is signed by `key` and is the channel `name`'s. With a NULL `key` it is
 * checked against the key that it states, which shows that it is whole, but not who wrote it.
 * A failure is an ERROR_FORMAT that names the cause, such as a web page, but not the file.
 */
MUST_CHECK bool channel_parse(const uint8_t *bytes, size_t size, const PublicKey *key,
                              const char *name, Channel *channel, Error *error);

/* Reads the text before the signature, and trusts it. */
MUST_CHECK bool channel_parse_fields(const uint8_t *bytes, size_t size, Channel *channel,
                                     Error *error);

#endif
