#include "core/feed/words.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/text.h"

enum {
    NUMBER_DIGITS = 18 /* so that a sum of a few never overflows */
};

typedef struct {
    char text[FEED_NAME_BYTES + 1]; /* a hash in hex is as long */
} Word;

static bool take_byte(Words *words, uint8_t byte)
{
    const bool found = words_remain(words) && words->bytes[words->at] == byte;
    words->at += found;
    return found;
}

static Word take_word(Words *words)
{
    Word word = {0};
    size_t size = 0;
    while (words_remain(words) && words->bytes[words->at] > ' ' && size + 1 < sizeof word.text)
        word.text[size++] = (char)words->bytes[words->at++];
    return word;
}

static Word take_value(Words *words)
{
    words->damaged |= !take_byte(words, ' ');
    return take_word(words);
}

bool words_start(Words *words, const char *kind, Error *error)
{
    words_expect(words, kind);
    const uint64_t format = words_number(words);
    if (!words->damaged && format > FEED_FORMAT)
        return error_format(error,
                            "has feed format %" PRIu64 ", and this program reads only format %d; "
                            "it needs a newer shipdiff",
                            format, FEED_FORMAT);
    words->damaged |= format == 0;
    words_end_line(words);
    return words_check(words, error);
}

bool words_remain(const Words *words)
{
    return !words->damaged && words->at < words->size;
}

bool words_check(const Words *words, Error *error)
{
    return !words->damaged || error_format(error, "is damaged in line %zu", words->lines_read + 1);
}

bool words_accept(Words *words, const char *keyword)
{
    const size_t start = words->at;
    if (strcmp(take_word(words).text, keyword) == 0)
        return true;
    words->at = start;
    return false;
}

void words_expect(Words *words, const char *keyword)
{
    words->damaged |= !words_accept(words, keyword);
}

void words_end_line(Words *words)
{
    if (take_byte(words, '\n'))
        words->lines_read++;
    else
        words->damaged = true;
}

void words_skip_line(Words *words)
{
    while (words_remain(words) && words->bytes[words->at] != '\n')
        words->at++;
    words_end_line(words);
}

uint64_t words_number(Words *words)
{
    const Word word = take_value(words);
    const size_t digits = strspn(word.text, "0123456789");
    words->damaged |= digits == 0 || digits > NUMBER_DIGITS || word.text[digits] != '\0';
    return words->damaged ? 0 : strtoull(word.text, NULL, 10);
}

void words_hex(Words *words, uint8_t *bytes, size_t size)
{
    const Word word = take_value(words);
    words->damaged |= strlen(word.text) != 2 * size;
    for (size_t i = 0; i < size && !words->damaged; i++) {
        const int byte = text_hex_byte(word.text + 2 * i);
        words->damaged |= byte < 0;
        bytes[i] = (uint8_t)byte;
    }
}

static FeedName take_name(Words *words, bool (*read)(const char *, FeedName *, Error *))
{
    FeedName name = {0};
    Error ignored;
    const Word word = take_value(words);
    words->damaged |= !read(word.text, &name, &ignored);
    return name;
}

FeedName words_channel_name(Words *words)
{
    return take_name(words, feed_name_channel);
}

ObjectRef words_object(Words *words)
{
    ObjectRef object = {.hash.kind = DIGEST_SHA256};
    words_hex(words, object.hash.bytes, DIGEST_BYTES);
    object.size = words_number(words);
    return object;
}

FeedVersion words_version(Words *words)
{
    FeedVersion version = {.name = take_name(words, feed_name_version)};
    version.date = words_number(words);
    version.bytes = words_number(words);
    version.files = words_number(words);
    version.download_bytes = words_number(words);
    if (words_remain(words) && words->bytes[words->at] == ' ')
        version.listing = words_object(words);
    return version;
}

FeedPatch words_patch(Words *words)
{
    FeedPatch patch = {.from = take_name(words, feed_name_version)};
    patch.to = take_name(words, feed_name_version);
    patch.object = words_object(words);
    return patch;
}
