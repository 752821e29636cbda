/* Telling a solid archive by its first bytes. */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/text.h"
#include "studio/tree/decompressor.h"
#include "studio/tree/solid.h"

enum {
    HEADER_BYTES = 512,
    CHECKSUM_AT = 148,
    CHECKSUM_BYTES = 8,
    MAGIC_AT = 257
};

/* The oldest tars have no magic. */
static bool has_tar_checksum(const uint8_t header[HEADER_BYTES])
{
    char digits[CHECKSUM_BYTES + 1] = {0};
    memcpy(digits, header + CHECKSUM_AT, CHECKSUM_BYTES);
    unsigned long sum = 0;
    for (size_t i = 0; i < HEADER_BYTES; i++)
        sum += i >= CHECKSUM_AT && i < CHECKSUM_AT + CHECKSUM_BYTES ? ' ' : header[i];
    return strtoul(digits, NULL, 8) == sum;
}

static bool is_named_tar(const char *name)
{
    static const char *const endings[] = {".tar", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst",
                                          ".tgz", ".tbz2",   ".txz",     ".tzst"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(name, endings[i]))
            return true;
    return false;
}

/* Only its name can tell of a tar that is empty, or whose first header was decoded wrongly. */
static bool is_tar(const uint8_t header[HEADER_BYTES], const Source *file, bool compressed)
{
    static const uint8_t zeros[HEADER_BYTES];
    return memcmp(header + MAGIC_AT, "ustar\0", 6) == 0 ||
           memcmp(header + MAGIC_AT, "ustar  \0", 8) == 0 || has_tar_checksum(header) ||
           (is_named_tar(file->name) && (compressed || memcmp(header, zeros, HEADER_BYTES) == 0));
}

/* Damage spoils a whole block of bzip2, and shows only at the block's end. */
static bool read_ahead(Decompressor *stream, Error *error)
{
    StreamBlock block = {.size = 1};
    for (uint64_t read = 0; read < MIB(2) && block.size > 0; read += block.size)
        if (!decompressor_read(stream, &block, error))
            return false;
    return true;
}

static bool read_header(Decompressor *stream, uint8_t header[HEADER_BYTES], Error *error)
{
    StreamBlock block;
    for (size_t filled = 0; filled < HEADER_BYTES; filled += block.size) {
        if (!decompressor_read(stream, &block, error))
            return false;
        if (block.size == 0)
            break;
        memcpy(header + filled, block.bytes, MIN(block.size, HEADER_BYTES - filled));
    }
    return true;
}

bool solid_recognise(Source *file, SolidFormat *format, Error *error)
{
    uint8_t header[HEADER_BYTES] = {0};
    Decompressor *stream = NULL;
    if (!decompressor_open(file, &stream, NULL, error))
        return false;
    const bool compressed = !decompressor_is_plain(stream);
    bool decoded = read_header(stream, header, error);
    const bool tar = decoded && is_tar(header, file, compressed);
    decoded = decoded && (tar || !compressed || read_ahead(stream, error));
    decompressor_free(stream);
    if (tar || !decoded)
        *format = SOLID_TAR;
    else
        *format =
            !compressed && memcmp(header, "7z\xbc\xaf\x27\x1c", 6) == 0 ? SOLID_7Z : SOLID_NONE;
    return decoded || error->kind == ERROR_FORMAT;
}
