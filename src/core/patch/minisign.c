#include "core/patch/minisign.h"

#include <ctype.h>
#include <sodium.h>
#include <string.h>

#define UNTRUSTED "untrusted comment:"
#define TRUSTED "trusted comment: "
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    TAG_BYTES = 2,
    PUBLIC_RECORD_BYTES = TAG_BYTES + MINISIGN_ID_BYTES + MINISIGN_KEY_BYTES,
    SIGNATURE_RECORD_BYTES = TAG_BYTES + MINISIGN_ID_BYTES + MINISIGN_SIGNATURE_BYTES,
    BASE64_BYTES = 256,
};

typedef struct {
    const char *start;
    size_t size;
} Text;

/* A line of base64, decoded. It is empty if the line was anything else. */
typedef struct {
    uint8_t bytes[BASE64_BYTES];
    size_t size;
} Record;

static bool skip_prefix(Text *text, const char *prefix)
{
    const size_t size = strlen(prefix);
    if (text->size < size || memcmp(text->start, prefix, size) != 0)
        return false;
    *text = (Text){text->start + size, text->size - size};
    return true;
}

/* The next line that is not blank, without its indent and its end; empty if there is none. */
static Text take_line(Text *rest)
{
    while (rest->size > 0 && isspace((uint8_t)*rest->start))
        *rest = (Text){rest->start + 1, rest->size - 1};
    Text line = {rest->start, 0};
    while (line.size < rest->size && line.start[line.size] != '\n' && line.start[line.size] != '\r')
        line.size++;
    *rest = (Text){rest->start + line.size, rest->size - line.size};
    return line;
}

/* libsodium 1.0.18 would skip a NUL, and take a byte past ASCII for a slash. */
static bool is_ascii(Text text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.start[i] == '\0' || (uint8_t)text.start[i] > 0x7F)
            return false;
    return true;
}

static void decode_base64(Text line, Record *record)
{
    if (!is_ascii(line) ||
        sodium_base642bin(record->bytes, sizeof record->bytes, line.start, line.size, " \t\v\f",
                          &record->size, NULL, sodium_base64_VARIANT_ORIGINAL) != 0)
        record->size = 0;
}

/* Decodes the line after the untrusted comment, and returns what follows it. */
static Text take_first_record(const uint8_t *bytes, size_t size, Record *record)
{
    Text rest = {size > 0 ? (const char *)bytes : "", size};
    skip_prefix(&rest, BYTE_ORDER_MARK);
    Text line = take_line(&rest);
    decode_base64(skip_prefix(&line, UNTRUSTED) ? take_line(&rest) : line, record);
    return rest;
}

static bool check_kind(const Record *record, size_t size, const char *kind, Error *error)
{
    if (record->size == size)
        return true;
    const char *found = "its base64 line is missing or damaged, or the file is not UTF-8";
    if (record->size == PUBLIC_RECORD_BYTES)
        found = "it is a public key";
    else if (record->size == MINISIGN_SECRET_RECORD_BYTES)
        found = "it is a secret key";
    else if (record->size == SIGNATURE_RECORD_BYTES)
        found = "it is a signature";
    return error_format(error, "not a minisign %s: %s", kind, found);
}

static bool check_end(Text rest, const char *kind, Error *error)
{
    return take_line(&rest).size == 0 || error_format(error, "more text follows the %s", kind);
}

static bool is_tag(const uint8_t *bytes, const char *tag)
{
    return memcmp(bytes, tag, TAG_BYTES) == 0;
}

bool minisign_refuse_algorithm(Error *error)
{
    return error_format(error, "damaged, or made with an unknown algorithm");
}

/* Copies out a key's record of `record_size` bytes, which may be secret. */
static bool parse_key(const uint8_t *bytes, size_t size, const char *kind, uint8_t *out,
                      size_t record_size, Error *error)
{
    Record record;
    const Text rest = take_first_record(bytes, size, &record);
    const bool ok = check_kind(&record, record_size, kind, error) &&
                    (is_tag(record.bytes, "Ed") || minisign_refuse_algorithm(error)) &&
                    check_end(rest, "key", error);
    if (ok)
        memcpy(out, record.bytes, record_size);
    sodium_memzero(&record, sizeof record);
    return ok;
}

bool minisign_parse_public_key(const uint8_t *bytes, size_t size, PublicKey *key, Error *error)
{
    uint8_t record[PUBLIC_RECORD_BYTES];
    if (!parse_key(bytes, size, "public key", record, sizeof record, error))
        return false;
    memcpy(key, record + TAG_BYTES, sizeof *key);
    return true;
}

bool minisign_parse_secret_record(const uint8_t *bytes, size_t size,
                                  uint8_t record[MINISIGN_SECRET_RECORD_BYTES], Error *error)
{
    return parse_key(bytes, size, "secret key", record, MINISIGN_SECRET_RECORD_BYTES, error);
}

bool minisign_parse_signature(const uint8_t *bytes, size_t size, Signature *signature, Error *error)
{
    Record record;
    Text rest = take_first_record(bytes, size, &record);
    if (!check_kind(&record, SIGNATURE_RECORD_BYTES, "signature", error))
        return false;
    *signature = (Signature){.prehashed = is_tag(record.bytes, "ED")};
    if (!signature->prehashed && !is_tag(record.bytes, "Ed"))
        return minisign_refuse_algorithm(error);
    memcpy(signature->key_id, record.bytes + TAG_BYTES, MINISIGN_ID_BYTES);
    memcpy(signature->of_file, record.bytes + TAG_BYTES + MINISIGN_ID_BYTES,
           MINISIGN_SIGNATURE_BYTES);
    Text comment = take_line(&rest);
    if (!skip_prefix(&comment, TRUSTED) || comment.size >= sizeof signature->comment ||
        memchr(comment.start, '\0', comment.size))
        return error_format(error, "its trusted comment is missing or damaged");
    memcpy(signature->comment, comment.start, comment.size);
    decode_base64(take_line(&rest), &record);
    if (record.size != MINISIGN_SIGNATURE_BYTES)
        return error_format(error, "the signature of its trusted comment is missing or damaged");
    memcpy(signature->of_comment, record.bytes, record.size);
    return check_end(rest, "signature", error);
}

static void append_base64_line(Buffer *out, const uint8_t *bytes, size_t size)
{
    char text[BASE64_BYTES];
    sodium_bin2base64(text, sizeof text, bytes, size, sodium_base64_VARIANT_ORIGINAL);
    buffer_printf(out, "%s\n", text);
}

void minisign_format_signature(const Signature *signature, Buffer *out)
{
    uint8_t record[SIGNATURE_RECORD_BYTES] = {'E', signature->prehashed ? 'D' : 'd'};
    memcpy(record + TAG_BYTES, signature->key_id, MINISIGN_ID_BYTES);
    memcpy(record + TAG_BYTES + MINISIGN_ID_BYTES, signature->of_file, MINISIGN_SIGNATURE_BYTES);
    buffer_append_text(out, UNTRUSTED " signature from minisign secret key\n");
    append_base64_line(out, record, sizeof record);
    buffer_printf(out, TRUSTED "%s\n", signature->comment);
    append_base64_line(out, signature->of_comment, sizeof signature->of_comment);
}
