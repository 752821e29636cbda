#include "core/feed/channel.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/binary.h"
#include "core/feed/words.h"
#include "core/patch/minisign_crypto.h"

#define SIGNATURE_START "\nuntrusted comment: "
#define UTF8_BOM "\xEF\xBB\xBF"

static void read_references(Words *words, Channel *channel)
{
    words_expect(words, "version");
    channel->version = words_version(words);
    words->damaged |= !object_is_set(&channel->version.listing);
    words_end_line(words);
    words_expect(words, "catalog");
    channel->catalog = words_object(words);
    words_end_line(words);
    if (words_accept(words, "retired")) {
        channel->retired = words_object(words);
        words_end_line(words);
    }
    if (words_accept(words, "patch")) {
        channel->patch = words_patch(words);
        words->damaged |= strcmp(channel->patch.to.text, channel->version.name.text) != 0;
        words_end_line(words);
    }
}

bool channel_parse_fields(const uint8_t *bytes, size_t size, Channel *channel, Error *error)
{
    *channel = (Channel){0};
    Words words = {.bytes = bytes, .size = size};
    if (!words_start(&words, CHANNEL_KIND, error))
        return false;
    words_expect(&words, "channel");
    channel->name = words_channel_name(&words);
    words_end_line(&words);
    words_expect(&words, "key");
    words_hex(&words, channel->key.id, sizeof channel->key.id);
    words_hex(&words, channel->key.point, sizeof channel->key.point);
    words_end_line(&words);
    words_expect(&words, "counter");
    channel->counter = words_number(&words);
    words.damaged |= channel->counter == 0;
    words_end_line(&words);
    read_references(&words, channel);
    while (words_remain(&words))
        words_skip_line(&words);
    return words_check(&words, error);
}

/* Undoes what git or an upload in text mode may have done. A longer file stays too long. */
static void restore_text(const uint8_t *bytes, size_t size, Buffer *text)
{
    const size_t mark = strlen(UTF8_BOM);
    const size_t start = size >= mark && memcmp(bytes, UTF8_BOM, mark) == 0 ? mark : 0;
    for (size_t i = start; i < size && text->size <= CHANNEL_BYTES; i++)
        if (bytes[i] != '\r' || i + 1 == size || bytes[i + 1] != '\n')
            buffer_append_byte(text, bytes[i]);
}

static bool check_kind(const Buffer *text, Error *error)
{
    const char *start = buffer_text(text);
    if (text->size == 0)
        return error_format(error, "is empty; the feed may be only partly uploaded");
    if (start[strspn(start, " \t\n")] == '<')
        return error_format(error, "is a web page, not a channel file; the address may be wrong, "
                                   "or the network may want a sign-in");
    if (strncmp(start, CHANNEL_KIND " ", strlen(CHANNEL_KIND " ")) != 0)
        return error_format(error, "is not a shipdiff channel file");
    /* A later format may be signed in another way, so this comes before the signature. */
    Words words = {.bytes = text->bytes, .size = text->size};
    return words_start(&words, CHANNEL_KIND, error) &&
           (text->size <= CHANNEL_BYTES ||
            error_format(error, "is larger than the limit of %d bytes", CHANNEL_BYTES));
}

static bool read_signature(const Buffer *text, size_t *signed_size, Signature *signature,
                           Error *error)
{
    const char *found = strstr(buffer_text(text), SIGNATURE_START);
    *signed_size = found ? (size_t)(found + 1 - buffer_text(text)) : text->size;
    if (!minisign_parse_signature(text->bytes + *signed_size, text->size - *signed_size, signature,
                                  error))
        return error_format(error, "its signature is missing or cut short; the feed may be only "
                                   "partly uploaded");
    return (signature->prehashed && strcmp(signature->comment, CHANNEL_COMMENT) == 0) ||
           error_format(error, "its signature is not that of a channel");
}

static bool verify(const uint8_t *bytes, size_t size, const Signature *signature,
                   const PublicKey *key, Error *error)
{
    if (memcmp(key->id, signature->key_id, sizeof key->id) != 0)
        return error_format(error,
                            "is signed with another key: %016" PRIX64 ", not %016" PRIX64
                            "; check that the public key is this feed's",
                            binary_load_le(signature->key_id, sizeof key->id),
                            binary_load_le(key->id, sizeof key->id));
    Source *content = source_from_copy(bytes, size, "channel");
    const bool ok = minisign_verify(key, content, signature, NULL, error);
    source_release(content);
    return ok || error_format(error, "does not match its signature: it was changed after signing");
}

static bool read_signed(const Buffer *text, const PublicKey *key, Channel *channel, Error *error)
{
    Signature signature;
    size_t size = 0;
    if (!check_kind(text, error) || !read_signature(text, &size, &signature, error) ||
        (key && !verify(text->bytes, size, &signature, key, error)) ||
        !channel_parse_fields(text->bytes, size, channel, error))
        return false;
    if (!key)
        return verify(text->bytes, size, &signature, &channel->key, error);
    return memcmp(key, &channel->key, sizeof *key) == 0 ||
           error_format(error, "states another key than the one that signed it");
}

bool channel_parse(const uint8_t *bytes, size_t size, const PublicKey *key, const char *name,
                   Channel *channel, Error *error)
{
    Buffer text = {0};
    restore_text(bytes, size, &text);
    const bool ok = read_signed(&text, key, channel, error) &&
                    (strcmp(channel->name.text, name) == 0 ||
                     error_format(error,
                                  "is the file of channel %s, not of %s; it was copied, or the "
                                  "server or a cache has mixed them up",
                                  channel->name.text, name));
    buffer_free(&text);
    return ok;
}
