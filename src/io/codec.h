/* Content that lies, perhaps compressed, inside another file. */
#ifndef SHIPDIFF_IO_CODEC_H
#define SHIPDIFF_IO_CODEC_H

#include "base/binary.h"
#include "io/source.h"

typedef enum {
    CODEC_NONE,
    CODEC_DEFLATE /* raw, as in zip */
} Codec;

typedef struct {
    uint64_t offset, stored_size; /* within the container */
    uint64_t size;                /* of the content */
    uint32_t crc;
    bool has_crc;
    uint8_t codec; /* Codec */
    bool wrapped;  /* the container is not the package's file, but a stream decoded from it */
} Stored;

/*
 * The content, decoded as it is read. Retains `container`. Compressed content is sequential; once
 * its last byte is read, its length and CRC have been checked. Damage is an ERROR_FORMAT.
 */
NEVER_NULL Source *stored_open(Source *container, const Stored *stored, const char *name);

/* Decodes all of the content, compressed or not, and checks its length and CRC. */
MUST_CHECK bool stored_verify(Source *container, const Stored *stored, const char *name, Work *work,
                              Error *error);

/* The CRC-32 and the count of the bytes that pass through it on their way to `next`. */
typedef struct {
    Sink next;
    uint32_t crc;
    uint64_t size;
} CrcCounter;

Sink crc_start(CrcCounter *counter, Sink next);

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
} DeflateRecipe;

/* A stored recipe takes two bytes. Reading fails if they are missing or name no recipe. */
void deflate_recipe_write(DeflateRecipe recipe, Buffer *out);
MUST_CHECK bool deflate_recipe_read(Cursor *cursor, DeflateRecipe *recipe);

/* What zlib does unless it is told otherwise. */
#define DEFLATE_USUAL ((DeflateRecipe){.level = 6, .memory_level = 8})

MUST_CHECK bool deflate_write(Source *content, DeflateRecipe recipe, Sink sink, Work *work,
                              Error *error);

/* Whether `recipe` turns `content` into exactly `compressed`. Stops at the first other byte. */
MUST_CHECK bool deflate_try_recipe(Source *content, Source *compressed, DeflateRecipe recipe,
                                   bool *same, Work *work, Error *error);

/*
 * Looks for a recipe that turns `content` into exactly the bytes of `compressed`. `*recipe` comes
 * in as the first guess, which should be the last one found. Its window is kept, and strategies
 * other than the default are tried only if it has one; other flavours than zlib, only if not.
 */
MUST_CHECK bool deflate_find_recipe(Source *content, Source *compressed, DeflateRecipe *recipe,
                                    bool *found, Work *work, Error *error);

#endif
