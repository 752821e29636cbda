/* Text in an encoding that the user names, as iconv does. */
#ifndef SHIPDIFF_STUDIO_FORMATS_ENCODING_H
#define SHIPDIFF_STUDIO_FORMATS_ENCODING_H

#include <stdbool.h>

#include "core/base/buffer.h"

bool encoding_is_known(const char *encoding);

/* Appends the text as UTF-8. If it is not valid in `encoding`, `out` stays as it was. */
MUST_CHECK bool encoding_decode(const char *encoding, const void *text, size_t size, Buffer *out);

#endif
