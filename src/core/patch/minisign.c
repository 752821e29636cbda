#include "core/patch/minisign.h"

#include <ctype.h>
#include <resolv.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"

#define UNTRUSTED "untrusted comment:"
#define TRUSTED "trusted comment: "
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    TAG_BYTES = 2,
    PUBLIC_RECORD_BYTES = TAG_BYTES + MINISIGN_ID_BYTES + MINISIGN_KEY_BYTES,
    SIGNATURE_RECORD_BYTES = TAG_BYTES + MINISIGN_ID_BYTES + MINISIGN_SIGNATURE_BYTES,
    SECRET_RECORD_BYTES = 158,
    BASE64_BYTES = 256,
    /* What `minisign -G` asks of scrypt. A key that asks for more could stall the machine. */
    MOST_OPERATIONS = 1 << 25,
    MOST_MEMORY = 1 << 30,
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

static void decode_base64(Text line, Record *record)
{
    char text[BASE64_BYTES] = "";
    if (line.size < sizeof text && !memchr(line.start, '\0', line.size))
        memcpy(text, line.start, line.size);
    const int size = b64_pton(text, record->bytes, sizeof record->bytes);
    record->size = size < 0 ? 0 : (size_t)size;
    explicit_bzero(text, sizeof text);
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
    else if (record->size == SECRET_RECORD_BYTES)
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

static bool refuse_algorithm(Error *error)
{
    return error_format(error, "damaged, or made with an unknown algorithm");
}

bool minisign_parse_public_key(const uint8_t *bytes, size_t size, PublicKey *key, Error *error)
{
    Record record;
    const Text rest = take_first_record(bytes, size, &record);
    const bool ok = check_kind(&record, PUBLIC_RECORD_BYTES, "public key", error) &&
                    (is_tag(record.bytes, "Ed") || refuse_algorithm(error)) &&
                    check_end(rest, "key", error);
    if (ok)
        memcpy(key, record.bytes + TAG_BYTES, sizeof *key);
    explicit_bzero(&record, sizeof record); /* it may be a secret key, given by mistake */
    return ok;
}

/* The file states budgets of work and memory. scrypt's N is the most that fits both. */
static bool choose_scrypt(uint64_t operations, uint64_t memory, SecretKey *key, Error *error)
{
    enum {
        LEAST_OPERATIONS = 32768,
        OPERATIONS_PER_COST = 32,
        MEMORY_PER_COST = 1024
    };
    if (operations > MOST_OPERATIONS || memory > MOST_MEMORY)
        return error_format(error, "its encryption asks for more work or memory than minisign's");
    const uint64_t work = MAX(operations, LEAST_OPERATIONS) / OPERATIONS_PER_COST;
    const uint64_t room = memory / MEMORY_PER_COST;
    key->cost = 2;
    while (key->cost <= MIN(work, room) / 2)
        key->cost *= 2;
    key->lanes = (uint32_t)(work / key->cost);
    return true;
}

static bool read_secret_record(const Record *record, SecretKey *key, Error *error)
{
    Cursor cursor = {.bytes = record->bytes, .size = record->size};
    const uint8_t *signing = cursor_bytes(&cursor, TAG_BYTES);
    const uint8_t *encryption = cursor_bytes(&cursor, TAG_BYTES);
    const uint8_t *checksum = cursor_bytes(&cursor, TAG_BYTES);
    *key = (SecretKey){.encrypted = is_tag(encryption, "Sc")};
    if (!is_tag(signing, "Ed") || !is_tag(checksum, "B2") ||
        !(key->encrypted || is_tag(encryption, "\0\0")))
        return refuse_algorithm(error);
    memcpy(key->salt, cursor_bytes(&cursor, sizeof key->salt), sizeof key->salt);
    const uint64_t operations = cursor_le(&cursor, 8);
    const uint64_t memory = cursor_le(&cursor, 8);
    memcpy(&key->pair, cursor_bytes(&cursor, sizeof key->pair), sizeof key->pair);
    return !key->encrypted || choose_scrypt(operations, memory, key, error);
}

bool minisign_parse_secret_key(const uint8_t *bytes, size_t size, SecretKey *key, Error *error)
{
    Record record;
    const Text rest = take_first_record(bytes, size, &record);
    const bool ok = check_kind(&record, SECRET_RECORD_BYTES, "secret key", error) &&
                    check_end(rest, "key", error) && read_secret_record(&record, key, error);
    explicit_bzero(&record, sizeof record);
    return ok;
}

bool minisign_parse_signature(const uint8_t *bytes, size_t size, Signature *signature, Error *error)
{
    Record record;
    Text rest = take_first_record(bytes, size, &record);
    if (!check_kind(&record, SIGNATURE_RECORD_BYTES, "signature", error))
        return false;
    *signature = (Signature){.prehashed = is_tag(record.bytes, "ED")};
    if (!signature->prehashed && !is_tag(record.bytes, "Ed"))
        return refuse_algorithm(error);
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
    b64_ntop(bytes, size, text, sizeof text);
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
