/* Text in an encoding that the user names, as iconv does. */
#ifndef SHIPDIFF_STUDIO_FORMATS_ENCODING_H
#define SHIPDIFF_STUDIO_FORMATS_ENCODING_H

#include <stdbool.h>

#include "core/base/buffer.h"

bool encoding_is_known(const char *encoding);

/* Appends the text as UTF-8. If it is not valid in `encoding`, `out` stays as it was. */
MUST_CHECK bool encoding_decode(const char *encoding, const void *text, size_t size, Buffer *out);
/*
 * Turns rising offsets in what encoding_decode gives into offsets in the text itself. False if one
 * does not lie between two characters.
 */
MUST_CHECK bool encoding_locate(const char *encoding, const void *text, size_t size,
                                uint32_t *offsets, size_t count);

#endif
