/*
 * A patch does not record how the files it is made from were taken apart: its reader does that
 * again, and must get the same members. So whoever opens a package says by which rules.
 */
#ifndef SHIPDIFF_CORE_PACKAGE_READING_H
#define SHIPDIFF_CORE_PACKAGE_READING_H

#include <stdbool.h>
#include <stddef.h>

/* Part of the format, so they stay when those of core/base/limits.h change. */
enum {
    FORMAT_1_NAME_BYTES = 4095,
    FORMAT_1_NAME_PARTS = 1000,
    FORMAT_1_NESTING = 8,
    FORMAT_1_FRAME_MIB = 128,
    FORMAT_1_BUNDLE_BLOCK_MIB = 256,
    FORMAT_1_MEMBERS = 1000000,
    FORMAT_1_EXPANSION_FREE_MIB = 512,
    FORMAT_1_EXPANSION_RATIO = 100,
};

/* Each means what its namesake in core/base/limits.h does. */
typedef struct {
    unsigned name_bytes, frame_mib, bundle_block_mib, members, expansion_free_mib, expansion_ratio;
} ReadingLimits;

typedef struct PackageFormat PackageFormat;
typedef struct ZipDialect ZipDialect;

typedef struct {
    const PackageFormat *const *formats; /* in the order in which they are asked; ends with NULL */
    ReadingLimits limits;
    /* As path_fault, for a member's name without a folder's final slash. */
    const char *(*name_fault)(const char *name, size_t size);
    const ZipDialect *zip; /* NULL if names are the stored bytes, and deflate is the only method */
    const char *encoding;  /* iconv's name for that of zip names which state none; or NULL */
} PackageReading;

/*
 * The formats, refusals and limits under PACKAGES in shipdiff-script(5). Under this reading a
 * parser must never take a file that it refused, refuse one that it took, or list other members.
 * It is the only one that a player has; the studio has its own in studio/formats/formats.h.
 */
extern const PackageReading format_1_reading;

#endif
