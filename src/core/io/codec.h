/* Content that lies, perhaps compressed, inside another file. */
#ifndef SHIPDIFF_CORE_IO_CODEC_H
#define SHIPDIFF_CORE_IO_CODEC_H

#include "core/io/source.h"

typedef enum {
    CODEC_NONE,
    CODEC_DEFLATE, /* raw, as in zip */
    CODEC_SUPPLIED /* one that a player lacks: see Stored's `decoder` */
} Codec;

typedef struct Decompressor Decompressor;

typedef struct {
    uint64_t offset, stored_size; /* within the container */
    uint64_t size;                /* of the content */
    uint32_t crc;
    bool has_crc;
    uint8_t codec; /* Codec */
    bool wrapped;  /* the container is not the package's file, but a stream decoded from it */
    const Decompressor *decoder; /* for CODEC_SUPPLIED, else NULL */
} Stored;

/* What a decoder has yet to take and to fill. It moves the pointers and lowers the sizes. */
typedef struct {
    const uint8_t *in;
    size_t in_size;
    bool in_is_last;
    uint8_t *out;
    size_t out_size;
    bool ended; /* set once the compressed data has no more to give */
} Flow;

/* A way to decompress. Lengths and the CRC are checked for it. */
struct Decompressor {
    size_t state_bytes; /* its state starts zeroed */
    /* Both give NULL, or the cause of a failure. */
    const char *(*start)(void *state, const Stored *stored);
    const char *(*step)(void *state, Flow *flow);
    void (*stop)(void *state); /* also after a failed start */
};

#define UNDECODABLE "damaged: its compressed data cannot be decoded"

/* Moves on to where a library has this much input and room left. */
void flow_advance(Flow *flow, size_t in_left, size_t out_left);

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

#endif
