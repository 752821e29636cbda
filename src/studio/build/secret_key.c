#include "studio/build/secret_key.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"

enum {
    TAG_BYTES = 2,
    SCRYPT_BLOCK_SIZE = 8,
    /* What `minisign -G` asks of scrypt. A key that asks for more could stall the machine. */
    MOST_OPERATIONS = 1 << 25,
    MOST_MEMORY = 1 << 30,
};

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

static bool read_record(const uint8_t record[MINISIGN_SECRET_RECORD_BYTES], SecretKey *key,
                        Error *error)
{
    Cursor cursor = {.bytes = record + TAG_BYTES, .size = MINISIGN_SECRET_RECORD_BYTES - TAG_BYTES};
    const uint8_t *encryption = cursor_bytes(&cursor, TAG_BYTES);
    const uint8_t *checksum = cursor_bytes(&cursor, TAG_BYTES);
    *key = (SecretKey){.encrypted = memcmp(encryption, "Sc", TAG_BYTES) == 0};
    if (memcmp(checksum, "B2", TAG_BYTES) != 0 ||
        !(key->encrypted || memcmp(encryption, "\0\0", TAG_BYTES) == 0))
        return minisign_refuse_algorithm(error);
    memcpy(key->salt, cursor_bytes(&cursor, sizeof key->salt), sizeof key->salt);
    const uint64_t operations = cursor_le(&cursor, 8);
    const uint64_t memory = cursor_le(&cursor, 8);
    memcpy(&key->pair, cursor_bytes(&cursor, sizeof key->pair), sizeof key->pair);
    return !key->encrypted || choose_scrypt(operations, memory, key, error);
}

bool secret_key_parse(const uint8_t *bytes, size_t size, SecretKey *key, Error *error)
{
    uint8_t record[MINISIGN_SECRET_RECORD_BYTES];
    const bool ok =
        minisign_parse_secret_record(bytes, size, record, error) && read_record(record, key, error);
    sodium_memzero(record, sizeof record);
    return ok;
}

static bool has_right_checksum(const KeyPair *pair)
{
    uint8_t checksum[sizeof pair->checksum];
    crypto_generichash_blake2b_state hash;
    crypto_generichash_blake2b_init(&hash, NULL, 0, sizeof checksum);
    crypto_generichash_blake2b_update(&hash, (const uint8_t *)"Ed", TAG_BYTES);
    crypto_generichash_blake2b_update(&hash, (const uint8_t *)pair, offsetof(KeyPair, checksum));
    crypto_generichash_blake2b_final(&hash, checksum, sizeof checksum);
    sodium_memzero(&hash, sizeof hash);
    return memcmp(checksum, pair->checksum, sizeof checksum) == 0;
}

static bool decrypt(SecretKey *key, const char *password, Error *error)
{
    uint8_t stream[sizeof key->pair];
    if (crypto_pwhash_scryptsalsa208sha256_ll(
            (const uint8_t *)password, strlen(password), key->salt, sizeof key->salt, key->cost,
            SCRYPT_BLOCK_SIZE, key->lanes, stream, sizeof stream) != 0)
        return error_set(error, "cannot decrypt, which takes up to 1 GB of memory: %s",
                         strerror(errno));
    for (size_t i = 0; i < sizeof stream; i++)
        ((uint8_t *)&key->pair)[i] ^= stream[i];
    sodium_memzero(stream, sizeof stream);
    key->encrypted = false;
    return has_right_checksum(&key->pair) || error_set(error, "wrong password, or a damaged key");
}

/* A key without a password has no checksum, so only this shows that it is whole. */
static bool check_halves(const KeyPair *pair, Error *error)
{
    uint8_t point[crypto_sign_ed25519_PUBLICKEYBYTES], secret[crypto_sign_ed25519_SECRETKEYBYTES];
    crypto_sign_ed25519_seed_keypair(point, secret, pair->seed);
    sodium_memzero(secret, sizeof secret);
    return memcmp(point, pair->point, sizeof point) == 0 ||
           error_format(error, "damaged: its secret and public halves do not match");
}

bool secret_key_unlock(SecretKey *key, const char *password, Error *error)
{
    if (sodium_init() < 0)
        return error_set(error, "libsodium cannot start");
    return (!key->encrypted || decrypt(key, password, error)) && check_halves(&key->pair, error);
}

PublicKey secret_key_public_half(const SecretKey *key)
{
    PublicKey public;
    memcpy(public.id, key->pair.id, sizeof public.id);
    memcpy(public.point, key->pair.point, sizeof public.point);
    return public;
}

static void sign_message(const KeyPair *pair, const SignedMessage *message, uint8_t *signature)
{
    uint8_t point[crypto_sign_ed25519_PUBLICKEYBYTES], secret[crypto_sign_ed25519_SECRETKEYBYTES];
    crypto_sign_ed25519_seed_keypair(point, secret, pair->seed);
    crypto_sign_ed25519_detached(signature, NULL, message->bytes, message->size, secret);
    sodium_memzero(secret, sizeof secret);
}

bool secret_key_sign(const SecretKey *key, Source *content, const char *comment,
                     Signature *signature, Work *work, Error *error)
{
    *signature = (Signature){.prehashed = true};
    memcpy(signature->key_id, key->pair.id, sizeof signature->key_id);
    snprintf(signature->comment, sizeof signature->comment, "%s", comment);
    SignedMessage message;
    if (!minisign_file_message(content, &message, work, error))
        return false;
    sign_message(&key->pair, &message, signature->of_file);
    minisign_comment_message(signature, &message);
    sign_message(&key->pair, &message, signature->of_comment);
    return true;
}
