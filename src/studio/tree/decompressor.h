/* A file as a stream of blocks: decoded if it is gzip, bzip2, xz or zstd, else as it is. */
#ifndef SHIPDIFF_STUDIO_TREE_DECOMPRESSOR_H
#define SHIPDIFF_STUDIO_TREE_DECOMPRESSOR_H

#include "core/io/source.h"

typedef struct Decompressor Decompressor;
struct archive;

/* Borrowed until the next call on the Decompressor. It is empty only at the end. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
} StreamBlock;

/* Borrows `file`, and counts its bytes into `work` as they are used. */
MUST_CHECK bool decompressor_open(Source *file, Decompressor **stream, Work *work, Error *error);
void decompressor_free(Decompressor *stream);

/* Damage is an ERROR_FORMAT. Only at the end have all of the file's checksums been checked. */
MUST_CHECK bool decompressor_read(Decompressor *stream, StreamBlock *block, Error *error);

bool decompressor_is_plain(const Decompressor *stream);
/* For a plain file: moves as lseek does, but never outside the file, and gives the new offset. */
uint64_t decompressor_seek(Decompressor *stream, int64_t offset, int whence);

/* Says what a reader of libarchive's has failed at, as an ERROR_FORMAT. Returns false. */
bool decompressor_explain(struct archive *reader, Error *error);

#endif
