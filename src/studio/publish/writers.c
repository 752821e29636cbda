#include "studio/publish/writers.h"

#include <inttypes.h>

static void write_hex(const uint8_t *bytes, size_t size, Buffer *out)
{
    buffer_append_byte(out, ' ');
    for (size_t i = 0; i < size; i++)
        buffer_printf(out, "%02x", bytes[i]);
}

static void write_object(const ObjectRef *object, Buffer *out)
{
    buffer_printf(out, " %s %" PRIu64, digest_hex(&object->hash).text, object->size);
}

static void end_line_with(const ObjectRef *object, Buffer *out)
{
    if (object_is_set(object))
        write_object(object, out);
    buffer_append_byte(out, '\n');
}

static void write_version(const FeedVersion *version, Buffer *out)
{
    buffer_printf(out, "version %s %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64,
                  version->name.text, version->date, version->bytes, version->files,
                  version->download_bytes);
    end_line_with(&version->listing, out);
}

static void write_patch(const char *keyword, const FeedPatch *patch, Buffer *out)
{
    buffer_printf(out, "%s %s %s", keyword, patch->from.text, patch->to.text);
    end_line_with(&patch->object, out);
}

void catalog_write(const Catalog *catalog, Buffer *out)
{
    buffer_printf(out, CATALOG_KIND " %d\ncounter %" PRIu64 "\n", FEED_FORMAT, catalog->counter);
    for (size_t i = 0; i < catalog->versions.count; i++)
        write_version(&catalog->versions.items[i], out);
    for (size_t i = 0; i < catalog->patches.count; i++)
        write_patch(catalog->patches.items[i].goes_back ? "back" : "patch",
                    &catalog->patches.items[i], out);
    for (size_t i = 0; i < catalog->pruned.count; i++) {
        buffer_append_text(out, "pruned");
        write_object(&catalog->pruned.items[i].listing, out);
        end_line_with(&catalog->pruned.items[i].paths, out);
    }
    if (object_is_set(&catalog->owned)) {
        buffer_append_text(out, "owned");
        end_line_with(&catalog->owned, out);
    }
}

void channel_write_fields(const Channel *channel, Buffer *out)
{
    buffer_printf(out, CHANNEL_KIND " %d\nchannel %s\nkey", FEED_FORMAT, channel->name.text);
    write_hex(channel->key.id, sizeof channel->key.id, out);
    write_hex(channel->key.point, sizeof channel->key.point, out);
    buffer_printf(out, "\ncounter %" PRIu64 "\n", channel->counter);
    write_version(&channel->version, out);
    buffer_append_text(out, "catalog");
    end_line_with(&channel->catalog, out);
    if (object_is_set(&channel->retired)) {
        buffer_append_text(out, "retired");
        end_line_with(&channel->retired, out);
    }
    if (object_is_set(&channel->patch.object))
        write_patch("patch", &channel->patch, out);
}

bool channel_write(const Channel *channel, const Signer *signer, Buffer *out, Error *error)
{
    channel_write_fields(channel, out);
    Source *fields = source_from_copy(out->bytes, out->size, channel->name.text);
    Signature signature;
    const bool ok = secret_key_sign(&signer->key, fields, CHANNEL_COMMENT, &signature, NULL, error);
    if (ok)
        minisign_format_signature(&signature, out);
    source_release(fields);
    return ok;
}
