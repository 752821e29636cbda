/* Compressing to raw deflate, and finding the settings that made a given stream. */
#ifndef SHIPDIFF_CORE_IO_DEFLATE_H
#define SHIPDIFF_CORE_IO_DEFLATE_H

#include "core/base/binary.h"
#include "core/io/source.h"

/* Whose compressor it is. These numbers and the strategies' are stored in patches. */
typedef enum {
    FLAVOUR_ZLIB,
    /* These have levels 1 to 9 and the full window, and no other setting. */
    FLAVOUR_INFO_ZIP,
    FLAVOUR_GZIP /* GNU's, which differs from Info-ZIP only near the end of the content */
} DeflateFlavour;

/* As zlib numbers them. */
typedef enum {
    STRATEGY_DEFAULT,
    STRATEGY_FILTERED,
    STRATEGY_HUFFMAN_ONLY,
    STRATEGY_RLE
} DeflateStrategy;

/* The settings that decide which bytes a compressor makes. */
typedef struct {
    uint8_t level;        /* 0 to 9 */
    uint8_t memory_level; /* 1 to 9 */
    uint8_t flavour;      /* DeflateFlavour */
    uint8_t strategy;     /* DeflateStrategy */
    uint8_t window_bits;  /* 8 to 15, or 0 for 15; as in a zlib stream, 8 acts as 9 */
} DeflateSettings;

/* Stored settings take two bytes. Reading fails if they are missing or name no settings. */
void deflate_settings_write(DeflateSettings settings, Buffer *out);
MUST_CHECK bool deflate_settings_read(Cursor *cursor, DeflateSettings *settings);

/* What zlib does unless it is told otherwise. */
#define DEFLATE_USUAL ((DeflateSettings){.level = 6, .memory_level = 8})

MUST_CHECK bool deflate_write(Source *content, DeflateSettings settings, Sink sink, Work *work,
                              Error *error);

/* Whether `settings` turn `content` into exactly `compressed`. Stops at the first other byte. */
MUST_CHECK bool deflate_try_settings(Source *content, Source *compressed, DeflateSettings settings,
                                     bool *same, Work *work, Error *error);

/*
 * Looks for settings that turn `content` into exactly the bytes of `compressed`. `*settings` come
 * in as the first guess, which should be the last one found. Its window is kept, and strategies
 * other than the default are tried only if it has one; other flavours than zlib, only if not.
 */
MUST_CHECK bool deflate_find_settings(Source *content, Source *compressed,
                                      DeflateSettings *settings, bool *found, Work *work,
                                      Error *error);

#endif
