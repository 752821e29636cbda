#include "core/feed/names.h"

#include <string.h>

#define DIGITS_AND_SMALL_LETTERS "0123456789abcdefghijklmnopqrstuvwxyz"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool copy_name(const char *text, const char *allowed, FeedName *name)
{
    const size_t size = strlen(text);
    if (size == 0 || size > FEED_NAME_BYTES || strspn(text, allowed) != size ||
        !strchr(DIGITS_AND_SMALL_LETTERS CAPITALS, text[0]))
        return false;
    memcpy(name->text, text, size + 1);
    return true;
}

/* It is a file's name, so it has no capitals, which some disks and servers do not tell apart. */
bool feed_name_channel(const char *text, FeedName *name, Error *error)
{
    return copy_name(text, DIGITS_AND_SMALL_LETTERS "._-", name) ||
           error_set(error,
                     "\"%s\" is no channel's name: use up to %d of a-z, 0-9 and ._- and start "
                     "with a letter or digit",
                     text, FEED_NAME_BYTES);
}

bool feed_name_version(const char *text, FeedName *name, Error *error)
{
    return copy_name(text, DIGITS_AND_SMALL_LETTERS CAPITALS "._-+~", name) ||
           error_set(error,
                     "\"%s\" is no version's name: use up to %d of A-Z, a-z, 0-9 and ._-+~ and "
                     "start with a letter or digit",
                     text, FEED_NAME_BYTES);
}
