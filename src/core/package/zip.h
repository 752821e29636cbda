/* The records of a zip file, shared by its reader and its writer. PKWARE's APPNOTE defines them. */
#ifndef SHIPDIFF_CORE_PACKAGE_ZIP_H
#define SHIPDIFF_CORE_PACKAGE_ZIP_H

#include "core/base/binary.h"
#include "core/package/format.h"

/* A Unix mode as a zip stores it, whichever system reads it. */
enum {
    ZIP_MODE_TYPE = 0170000,
    ZIP_MODE_LINK = 0120000,
    ZIP_MODE_FILE = 0100000,
    ZIP_MODE_FOLDER = 0040000,
    ZIP_MODE_SETUID = 04000,
    ZIP_MODE_SETGID = 02000,
    ZIP_MODE_EXECUTABLE = 0100,
};

enum {
    ZIP_LOCAL_SIGNATURE = 0x04034b50,
    ZIP_CENTRAL_SIGNATURE = 0x02014b50,
    ZIP_END_SIGNATURE = 0x06054b50,
    ZIP_END64_SIGNATURE = 0x06064b50,
    ZIP_LOCATOR_SIGNATURE = 0x07064b50,
    ZIP_SPLIT_SIGNATURE = 0x08074b50,

    /* The parts of fixed size. */
    ZIP_LOCAL_BYTES = 30,
    ZIP_CENTRAL_BYTES = 46,
    ZIP_END_BYTES = 22,
    ZIP_END64_BYTES = 56,
    ZIP_LOCATOR_BYTES = 20,
    ZIP_EXTRA_HEADER_BYTES = 4,

    ZIP_METHOD_STORED = 0,
    ZIP_METHOD_DEFLATE = 8,

    ZIP_FLAGS_ENCRYPTED = 0x2041, /* at all, strongly, or with masked local headers */
    ZIP_FLAGS_LEVEL = 0x0006,
    ZIP_FLAG_DESCRIPTOR = 0x0008,
    ZIP_FLAG_PATCHED = 0x0020,
    ZIP_FLAG_UTF8 = 0x0800,

    ZIP_EXTRA_ZIP64 = 0x0001,

    ZIP_HOST_UNIX = 3,
    ZIP_HOST_MACOS = 19,
};

/* What the end records say. Positions count from the start of the file. */
typedef struct {
    uint64_t directory, directory_size, member_count;
    uint64_t shift; /* what the file's offsets lack, when a stub was put in front afterwards */
    uint64_t comment;
    size_t comment_size;
    bool is_zip64;
} ZipEnd;

typedef struct {
    const uint8_t *bytes;
    size_t size;
} ZipText;

/* A local header or a central record, with the values from a zip64 field filled in. */
typedef struct {
    uint16_t needed_version, flags, method;
    uint32_t time, crc;
    uint64_t stored_size, size;
    ZipText name, extra;
    /* Only in a central record: */
    ZipText comment;
    uint16_t made_by, internal_attributes;
    uint32_t disk, attributes;
    uint64_t local_offset, offset_field;
    uint8_t offset_width;
} ZipHeader;

/* What a reading knows of zips beyond format 1. */
struct ZipDialect {
    /* NULL for a method that it lacks. */
    const Decompressor *(*find_decoder)(uint16_t method);
    /* Fills the empty `name` as an unzipper would name the member; for the root, with nothing. */
    bool (*unzip_name)(const ZipHeader *central, const char *encoding, Buffer *name,
                       NameDoubt *doubt, Error *error);
};

/* With more bytes after it, a zip behind a stub is rather a tar or the like that holds one. */
#define ZIP_JUNK_WITH_STUB 511

/* `*position` is that of the end record, or UINT64_MAX if there is none. */
MUST_CHECK bool zip_find_end(Source *source, size_t most_junk, uint64_t *position, Error *error);
MUST_CHECK bool zip_read_end(Source *source, ZipEnd *end, Error *error);

/* Each replaces the contents of `raw` with the header's bytes, into which `header` then points. */
MUST_CHECK bool zip_read_central(Source *source, uint64_t position, Buffer *raw, ZipHeader *header,
                                 Error *error);
/* Its sizes are not to be trusted: they may follow the data instead. */
MUST_CHECK bool zip_read_local(Source *source, uint64_t position, Buffer *raw, ZipHeader *header,
                               Error *error);

/* Steps through extra fields. False at their end, or where they stop making sense. */
bool zip_next_extra(Cursor *fields, uint16_t *tag, ZipText *data);

MUST_CHECK bool zip_compose(const Package *model, const Pick *picks, size_t count,
                            ContentOpener contents, Sink sink, Work *work, Error *error);

#endif
