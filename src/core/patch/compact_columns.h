/* The manifest of the compact form: the actions in columns, like with like, to compress well. */
#ifndef SHIPDIFF_CORE_PATCH_COMPACT_COLUMNS_H
#define SHIPDIFF_CORE_PATCH_COMPACT_COLUMNS_H

#include "core/patch/compact.h"

typedef enum {
    COLUMN_GENERAL,
    COLUMN_KINDS,
    COLUMN_FLAGS,
    COLUMN_SHARED, /* how much of each path is the start of the one before */
    COLUMN_TEXT,
    COLUMN_SIZES,
    COLUMN_REFERENCES,
    COLUMN_SPAN_CHOICES,
    COLUMNS_OF_FORMAT_1,
    COLUMN_COSTS = COLUMNS_OF_FORMAT_1,
    COLUMN_EXTENTS,
    COLUMN_COUNT
} Column;

static inline Column columns_in(CompactFormat format)
{
    return format == COMPACT_FORMAT_1 ? COLUMNS_OF_FORMAT_1 : COLUMN_COUNT;
}

enum {
    FLAG_EXECUTABLE = 1 << 0,
    FLAG_FORCED = 1 << 1,
    FLAG_KEPT = 1 << 2,
    FLAG_OLD_TARGET = 1 << 3,
    FLAG_OLD_SHORT = 1 << 4,
    FLAG_OLD_MD5 = 1 << 5,
    FLAG_BASE = 1 << 6,
    FLAG_KEEPS_MODE = 1 << 7, /* format 1 marks the path instead */
    PROVENANCE_SHIFT = 4,     /* it shares a byte with the kind */
    KIND_MASK = (1 << PROVENANCE_SHIFT) - 1,
    VARINT_CONTINUES = 0x80,
};

#define LIMIT_EXTENT_BYTES (UINT64_C(1) << 43) /* so that no sum of them overflows */

static inline bool has_new_content(const Action *action)
{
    return action_has_output(action) || action->kind == ACTION_MODE;
}

static inline bool refers_to_action(const CompactOrigin *origin)
{
    return origin->from == FROM_OLD_FILE || origin->from == FROM_TWIN;
}

/* A copy has the hash of what it copies. */
static inline DigestKind stored_new_hash(const Action *action, const CompactOrigin *origin)
{
    if (!has_new_content(action))
        return DIGEST_NONE;
    if (compact_stands_alone(action))
        return DIGEST_SHA256;
    return refers_to_action(origin) ? DIGEST_NONE : DIGEST_SHORT;
}

static inline DigestKind stored_old_hash(uint64_t flags)
{
    if (flags & FLAG_OLD_SHORT)
        return DIGEST_SHORT;
    return flags & FLAG_OLD_MD5 ? DIGEST_MD5 : DIGEST_NONE;
}

#endif
