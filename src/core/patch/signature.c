#include "core/patch/signature.h"

#include <sodium.h>
#include <string.h>

#include "core/io/file.h"

void key_text_free(Buffer *text)
{
    if (text->bytes)
        sodium_memzero(text->bytes, text->size);
    buffer_free(text);
}

bool public_key_load(const char *path, PublicKey *key, Error *error)
{
    /* minisign prints the key itself, and people paste that. */
    if (minisign_parse_public_key((const uint8_t *)path, strlen(path), key, error))
        return true;
    Buffer text = {0};
    const bool ok = file_read(path, MINISIGN_FILE_BYTES, &text, error) &&
                    (minisign_parse_public_key(text.bytes, text.size, key, error) ||
                     error_prefix(error, "%s", path));
    key_text_free(&text);
    return ok;
}

/*
 * Nothing signs the untrusted comment or the line ends, and minisign lets its user choose them.
 * But where the signed comment says that we wrote the file, every byte of it is known.
 */
static bool is_as_written(const Signature *signature, const Buffer *text)
{
    if (strncmp(signature->comment, SIGNATURE_OWN_COMMENT, strlen(SIGNATURE_OWN_COMMENT)) != 0)
        return true;
    Buffer written = {0};
    minisign_format_signature(signature, &written);
    const bool same =
        written.size == text->size && memcmp(written.bytes, text->bytes, text->size) == 0;
    buffer_free(&written);
    return same;
}

bool signature_check(const PublicKey *key, Source *content, Source *signature_file, Work *work,
                     Error *error)
{
    const char *name = signature_file->name;
    if (signature_file->size > MINISIGN_FILE_BYTES)
        return error_format(error, "%s: too large to be a minisign signature", name);
    Buffer text = {0};
    Signature signature;
    const bool ok =
        source_append(signature_file, 0, signature_file->size, &text, error) &&
        (minisign_parse_signature(text.bytes, text.size, &signature, error) ||
         error_prefix(error, "%s", name)) &&
        minisign_verify(key, content, &signature, work, error) &&
        (is_as_written(&signature, &text) ||
         error_format(error, "%s: its first line or its line ends were changed after signing",
                      name));
    buffer_free(&text);
    return ok;
}
