/* The outer layer of a Unity bundle: compressed blocks, and the nodes that lie in their content. */
#ifndef SHIPDIFF_CORE_PACKAGE_UNITY_ARCHIVE_H
#define SHIPDIFF_CORE_PACKAGE_UNITY_ARCHIVE_H

#include "core/package/package.h"

/* The numbers are Unity's. Both LZ4 codecs decode alike. */
typedef enum {
    UNITY_STORED,
    UNITY_LZMA,
    UNITY_LZ4,
    UNITY_LZ4HC
} UnityCodec;

typedef struct {
    uint64_t offset;       /* of its stored bytes, in the file */
    uint64_t plain_offset; /* of its content, in the decoded stream */
    uint32_t stored_size, plain_size;
    UnityCodec codec;
    bool states_size; /* LZMA before UnityFS: eight bytes of size follow the properties */
} UnityBlock;

typedef struct {
    const char *name;
    uint64_t offset, size; /* in the decoded stream, and known to lie within it */
    bool serialized;       /* it holds objects; any other node is raw data */
} UnityNode;

typedef struct {
    Source *file;
    const PackageReading *reading;
    uint32_t version;
    UnityBlock directory;     /* zeroed before UnityFS */
    ARRAY(UnityBlock) blocks; /* in order, and known to lie within the file */
    ARRAY(UnityNode) nodes;   /* before UnityFS, empty until unity_archive_decode */
    uint64_t plain_size;      /* of the decoded stream */
    bool legacy;              /* UnityWeb or UnityRaw, from before UnityFS */
    Arena names;
} UnityArchive;

/* Whether a file that starts with these bytes claims to be a bundle. */
bool unity_has_signature(const uint8_t *start, size_t size);

/*
 * Reads the header and the directory of the seekable `file`, and retains it. What is damaged or not
 * understood is an ERROR_FORMAT. Free the archive even after a failure.
 */
MUST_CHECK bool unity_archive_read(Source *file, const PackageReading *reading,
                                   UnityArchive *archive, Error *error);
void unity_archive_free(UnityArchive *archive);

/*
 * Opens the decoded stream, which is seekable and outlives the archive. Small LZ4 blocks are
 * decoded as they are read; LZMA is decoded now, into scratch space, so check `plain_size` first.
 */
MUST_CHECK bool unity_archive_decode(UnityArchive *archive, Source **stream, Work *work,
                                     Error *error);

/* Reads and decodes, if `budget` has room for the stream. Free the archive even after a failure. */
MUST_CHECK bool unity_archive_open(Source *file, const PackageReading *reading,
                                   const PackageBudget *budget, UnityArchive *archive,
                                   Source **stream, Work *work, Error *error);

#endif
