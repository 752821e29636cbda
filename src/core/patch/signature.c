#include "core/patch/signature.h"

#include <string.h>

#include "core/io/file.h"

/* How the trusted comment of our own signatures starts. */
#define OWN_COMMENT "shipdiff patch\t"

enum {
    /* Two labels of this size fit a comment even if every byte is escaped. */
    LABEL_BYTES = 1000
};

static void wipe_and_free(Buffer *text)
{
    if (text->bytes)
        explicit_bzero(text->bytes, text->size);
    buffer_free(text);
}

bool signer_load(const char *path, Signer *signer, Error *error)
{
    Buffer text = {0};
    signer->path = path;
    const bool ok = file_read(path, MINISIGN_FILE_BYTES, &text, error) &&
                    (minisign_parse_secret_key(text.bytes, text.size, &signer->key, error) ||
                     error_prefix(error, "%s", path));
    wipe_and_free(&text);
    return ok;
}

bool signer_unlock(Signer *signer, const char *password, Error *error)
{
    return minisign_unlock(&signer->key, password, error) ||
           error_prefix(error, "%s", signer->path);
}

void signer_wipe(Signer *signer)
{
    explicit_bzero(&signer->key, sizeof signer->key);
}

bool public_key_load(const char *path, PublicKey *key, Error *error)
{
    Buffer text = {0};
    const bool ok = file_read(path, MINISIGN_FILE_BYTES, &text, error) &&
                    (minisign_parse_public_key(text.bytes, text.size, key, error) ||
                     error_prefix(error, "%s", path));
    wipe_and_free(&text);
    return ok;
}

/* minisign prints the comment as it is, so nothing but printable ASCII goes into it. */
static void append_label(Buffer *comment, const char *field, const char *label)
{
    buffer_append_text(comment, field);
    size_t at = 0;
    for (; label[at] && at < LABEL_BYTES; at++) {
        const uint8_t byte = (uint8_t)label[at];
        buffer_printf(comment, byte > ' ' && byte <= '~' && byte != '%' ? "%c" : "%%%02X", byte);
    }
    if (label[at])
        buffer_append_text(comment, "...");
}

bool signature_make(const Signer *signer, Source *content, const char *old_version,
                    const char *new_version, Buffer *out, Work *work, Error *error)
{
    Buffer comment = {0};
    append_label(&comment, OWN_COMMENT "old:", old_version);
    append_label(&comment, "\tnew:", new_version);
    Signature signature;
    const bool ok =
        minisign_sign(&signer->key, content, buffer_text(&comment), &signature, work, error);
    if (ok)
        minisign_format_signature(&signature, out);
    buffer_free(&comment);
    return ok;
}

/*
 * Nothing signs the untrusted comment or the line ends, and minisign lets its user choose them.
 * But where the signed comment says that we wrote the file, every byte of it is known.
 */
static bool is_as_written(const Signature *signature, const Buffer *text)
{
    if (strncmp(signature->comment, OWN_COMMENT, strlen(OWN_COMMENT)) != 0)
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
