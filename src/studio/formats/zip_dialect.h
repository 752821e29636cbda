/* What the studio knows of zips and a player does not: see ZipDialect in core/package/zip.h. */
#ifndef SHIPDIFF_STUDIO_FORMATS_ZIP_DIALECT_H
#define SHIPDIFF_STUDIO_FORMATS_ZIP_DIALECT_H

#include "core/package/zip.h"

enum {
    ZIP_METHOD_DEFLATE64 = 9,
    ZIP_METHOD_BZIP2 = 12,
    ZIP_METHOD_LZMA = 14,
    ZIP_METHOD_EARLY_ZSTD = 20,
    ZIP_METHOD_ZSTD = 93,
    ZIP_METHOD_XZ = 95,
};

extern const Decompressor deflate64_decoder;

const Decompressor *zip_find_decoder(uint16_t method);
MUST_CHECK bool zip_unzip_name(const ZipHeader *central, const char *encoding, Buffer *name,
                               NameDoubt *doubt, Error *error);

#endif
