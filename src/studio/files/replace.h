/* Files that replace another in a single step. */
#ifndef SHIPDIFF_STUDIO_FILES_REPLACE_H
#define SHIPDIFF_STUDIO_FILES_REPLACE_H

#include "core/io/file.h"

/*
 * Gives `path` new contents, synced, or leaves it as it was. A symlink there is followed, and an
 * existing file's permissions are kept.
 */
MUST_CHECK bool file_replace(const char *path, FileProducer *produce, void *context, Error *error);
MUST_CHECK bool file_replace_with_bytes(const char *path, const void *bytes, size_t size,
                                        Error *error);

#endif
