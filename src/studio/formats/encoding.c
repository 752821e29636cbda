#include "studio/formats/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

/* A slash would start one of iconv's own options, such as that to drop what is invalid. */
bool encoding_is_known(const char *encoding)
{
    Buffer nothing = {0};
    const bool known = !strchr(encoding, '/') && encoding_decode(encoding, "", 0, &nothing);
    buffer_free(&nothing);
    return known;
}

/* Without `in`, it writes what the converter still holds back. */
static bool convert(iconv_t converter, char **in, size_t *in_left, Buffer *out)
{
    for (;;) {
        char chunk[4096], *next = chunk;
        size_t room = sizeof chunk;
        const bool done = iconv(converter, in, in_left, &next, &room) != SIZE_MAX;
        if (!done && errno != E2BIG)
            return false;
        buffer_append(out, chunk, sizeof chunk - room);
        if (done)
            return true;
    }
}

bool encoding_decode(const char *encoding, const void *text, size_t size, Buffer *out)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    const size_t size_before = out->size;
    char *in = (char *)text;
    const bool ok = convert(converter, &in, &size, out) && convert(converter, NULL, NULL, out);
    iconv_close(converter);
    if (!ok)
        buffer_truncate(out, size_before);
    return ok;
}
