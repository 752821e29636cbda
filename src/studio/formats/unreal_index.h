/* The footer, the index and the records of an Unreal pak. All numbers are little-endian. */
#ifndef SHIPDIFF_STUDIO_FORMATS_UNREAL_INDEX_H
#define SHIPDIFF_STUDIO_FORMATS_UNREAL_INDEX_H

#include "core/package/format.h"

enum {
    UNREAL_METHODS = 5,
    UNREAL_METHOD_BYTES = 32,
    UNREAL_BLOCK_RANGE_BYTES = 16,
    /* A record's flags. */
    UNREAL_ENCRYPTED = 1,
    UNREAL_DELETED = 2
};

typedef struct {
    uint32_t version;
    bool is_encrypted, is_frozen; /* of the index */
    uint64_t index_offset, index_size;
    /* The names of methods 1 and up. Unreal 4.22 has four, and numbers them in one byte. */
    uint32_t method_count;
    char methods[UNREAL_METHODS][UNREAL_METHOD_BYTES + 1];
} UnrealFooter;

/* Finds one of any version, also those that are not read. */
MUST_CHECK bool unreal_footer_find(Source *file, UnrealFooter *footer, bool *found, Error *error);
/* The same, but refuses a pak whose index cannot be read. */
MUST_CHECK bool unreal_footer_read(Source *file, UnrealFooter *footer, Error *error);

/* It stands before a member's bytes and, up to version 9, again in the index. */
typedef struct {
    uint64_t offset; /* of the one before the bytes; 0 in that itself */
    uint64_t stored_size, content_size;
    uint32_t method; /* 0 for none */
    uint32_t block_count;
    uint64_t blocks_at, size; /* where the blocks' ranges are in the record, and its own size */
    uint8_t flags;
} UnrealRecord;

MUST_CHECK bool unreal_record_read(Source *file, const UnrealFooter *footer, uint64_t position,
                                   UnrealRecord *record, Error *error);

/* Is given a member's path beneath the mount point, in UTF-8, and the position of its record. */
typedef struct {
    bool (*visit)(void *context, const char *name, uint64_t start, Error *error);
    void *context;
} UnrealVisitor;

/* Skips the entries by which a patch pak deletes another's files. */
MUST_CHECK bool unreal_index_visit(Source *file, const PackageReading *reading,
                                   const UnrealFooter *footer, UnrealVisitor visitor, Error *error);

#endif
