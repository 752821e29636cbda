/* Compressed blocks whose sizes are known, as in a Unity bundle. Damage is an ERROR_FORMAT. */
#ifndef SHIPDIFF_CORE_IO_PACKED_BLOCK_H
#define SHIPDIFF_CORE_IO_PACKED_BLOCK_H

#include "core/io/source.h"

/* Five bytes of properties, then raw LZMA. */
typedef struct {
    uint64_t offset;
    uint32_t stored_size, plain_size;
    bool states_size;  /* eight bytes of size follow the properties */
    unsigned most_mib; /* for the dictionary */
} LzmaBlock;

/* Writes exactly the block's `plain_size` bytes. */
MUST_CHECK bool packed_block_decode_lzma(Source *file, const LzmaBlock *block, Sink sink,
                                         Work *work, Error *error);

/* Always false. */
MUST_CHECK bool packed_block_refuse(uint64_t offset, Error *error);
MUST_CHECK bool packed_block_check_memory(unsigned most_mib, uint64_t size, Error *error);

#endif
