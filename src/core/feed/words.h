/* The syntax that channel files and catalogs share: lines of words, with single spaces between. */
#ifndef SHIPDIFF_CORE_FEED_WORDS_H
#define SHIPDIFF_CORE_FEED_WORDS_H

#include "core/feed/catalog.h"

/* A read that does not find what it expects sets `damaged`: check it once, with words_check. */
typedef struct {
    const uint8_t *bytes;
    size_t size, at;
    size_t lines_read;
    bool damaged;
} Words;

/* Reads the first line: `kind`, and a format that this program knows. */
MUST_CHECK bool words_start(Words *words, const char *kind, Error *error);
bool words_remain(const Words *words);
MUST_CHECK bool words_check(const Words *words, Error *error);

/* Takes the first word of a line, if it is `keyword`. */
bool words_accept(Words *words, const char *keyword);
void words_expect(Words *words, const char *keyword);
void words_end_line(Words *words);
void words_skip_line(Words *words);

uint64_t words_number(Words *words);
void words_hex(Words *words, uint8_t *bytes, size_t size);
FeedName words_channel_name(Words *words);
ObjectRef words_object(Words *words);
FeedVersion words_version(Words *words);
FeedPatch words_patch(Words *words);

#endif
