/* The order in which people expect versions. */
#ifndef SHIPDIFF_STUDIO_RELEASES_ORDER_H
#define SHIPDIFF_STUDIO_RELEASES_ORDER_H

#include <stddef.h>

/*
 * Compares as strcmp does, by numbers and words: 1.9, 1.10-beta, 1.10-rc1, 1.10, 1.10a, 1.10.1.
 * Punctuation, letter case, leading zeros and a "v" before a number make no difference.
 */
int version_order(const char *left, const char *right);

/* How much of a file's name is its version: all but an extension such as ".pk3" or ".tar.gz". */
size_t version_stem_size(const char *file_name);

#endif
