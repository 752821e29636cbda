/* Content that lies, perhaps compressed, inside another file. */
#ifndef SHIPDIFF_CORE_IO_CODEC_H
#define SHIPDIFF_CORE_IO_CODEC_H

#include "core/io/source.h"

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

#endif
