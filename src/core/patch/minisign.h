/* minisign's three file formats, as functions over bytes. No cryptography happens here. */
#ifndef SHIPDIFF_CORE_PATCH_MINISIGN_H
#define SHIPDIFF_CORE_PATCH_MINISIGN_H

#include "core/base/buffer.h"
#include "core/base/error.h"

enum {
    MINISIGN_FILE_BYTES = 16384, /* the most that a key or signature file may have */
    MINISIGN_COMMENT_BYTES = 8192,
    MINISIGN_ID_BYTES = 8,
    MINISIGN_KEY_BYTES = 32,
    MINISIGN_SIGNATURE_BYTES = 64,
    MINISIGN_SECRET_RECORD_BYTES = 158,
};

typedef struct {
    uint8_t id[MINISIGN_ID_BYTES];
    uint8_t point[MINISIGN_KEY_BYTES];
} PublicKey;

typedef struct {
    bool prehashed; /* over the file's BLAKE2b-512; the legacy kind is over the file itself */
    uint8_t key_id[MINISIGN_ID_BYTES];
    uint8_t of_file[MINISIGN_SIGNATURE_BYTES];
    uint8_t of_comment[MINISIGN_SIGNATURE_BYTES]; /* over `of_file` followed by `comment` */
    char comment[MINISIGN_COMMENT_BYTES];         /* the trusted one */
} Signature;

/*
 * Each allows a BOM, CRLF and blank lines, and a key may lack its comment line. A failure is an
 * ERROR_FORMAT that does not name the file.
 */
MUST_CHECK bool minisign_parse_public_key(const uint8_t *bytes, size_t size, PublicKey *key,
                                          Error *error);
MUST_CHECK bool minisign_parse_secret_record(const uint8_t *bytes, size_t size,
                                             uint8_t record[MINISIGN_SECRET_RECORD_BYTES],
                                             Error *error);
MUST_CHECK bool minisign_parse_signature(const uint8_t *bytes, size_t size, Signature *signature,
                                         Error *error);

/* Fails, in the words for a record whose tags are not minisign's. */
MUST_CHECK bool minisign_refuse_algorithm(Error *error);

/* Appends the file that minisign would write, with its default untrusted comment. */
void minisign_format_signature(const Signature *signature, Buffer *out);

#endif
