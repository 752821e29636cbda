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

/* With room for just so many bytes, the converter stops where they end in its input. */
static bool skip_decoded(iconv_t converter, char **in, size_t *in_left, size_t wanted)
{
    do {
        char chunk[4096], *next = chunk;
        size_t room = wanted < sizeof chunk ? wanted : sizeof chunk;
        if (iconv(converter, in, in_left, &next, &room) == SIZE_MAX && errno != E2BIG)
            return false;
        if (next == chunk)
            return wanted == 0 || *in_left == 0;
        wanted -= (size_t)(next - chunk);
    } while (wanted > 0);
    return true;
}

bool encoding_locate(const char *encoding, const void *text, size_t size, uint32_t *offsets,
                     size_t count)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    char *in = (char *)text;
    size_t left = size;
    bool ok = true;
    for (size_t i = 0, reached = 0; ok && i < count; i++) {
        ok = skip_decoded(converter, &in, &left, offsets[i] - reached);
        reached = offsets[i];
        offsets[i] = (uint32_t)(size - left);
    }
    iconv_close(converter);
    return ok;
}
