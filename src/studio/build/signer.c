#include "studio/build/signer.h"

#include <sodium.h>

#include "core/io/file.h"

enum {
    /* Two labels of this size fit a comment even if every byte is escaped. */
    LABEL_BYTES = 1000
};

bool signer_load(const char *path, Signer *signer, Error *error)
{
    Buffer text = {0};
    signer->path = path;
    const bool ok = file_read(path, MINISIGN_FILE_BYTES, &text, error) &&
                    (secret_key_parse(text.bytes, text.size, &signer->key, error) ||
                     error_prefix(error, "%s", path));
    key_text_free(&text);
    return ok;
}

bool signer_unlock(Signer *signer, const char *password, Error *error)
{
    return secret_key_unlock(&signer->key, password, error) ||
           error_prefix(error, "%s", signer->path);
}

void signer_wipe(Signer *signer)
{
    sodium_memzero(&signer->key, sizeof signer->key);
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
    append_label(&comment, SIGNATURE_OWN_COMMENT "old:", old_version);
    append_label(&comment, "\tnew:", new_version);
    Signature signature;
    const bool ok =
        secret_key_sign(&signer->key, content, buffer_text(&comment), &signature, work, error);
    if (ok)
        minisign_format_signature(&signature, out);
    buffer_free(&comment);
    return ok;
}
