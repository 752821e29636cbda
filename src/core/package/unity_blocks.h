/* Decoding the blocks of a Unity bundle. Damage is an ERROR_FORMAT. */
#ifndef SHIPDIFF_CORE_PACKAGE_UNITY_BLOCKS_H
#define SHIPDIFF_CORE_PACKAGE_UNITY_BLOCKS_H

#include "core/package/unity_archive.h"

/* Writes exactly the block's `plain_size` bytes. */
MUST_CHECK bool unity_block_decode(Source *file, const PackageReading *reading,
                                   const UnityBlock *block, Sink sink, Work *work, Error *error);

/* The content of all blocks, on the terms of unity_archive_decode. */
MUST_CHECK bool unity_blocks_open(const UnityArchive *archive, Source **stream, Work *work,
                                  Error *error);

#endif
