#include "studio/encode/manifest_write.h"

#include <string.h>

#include "core/delta/stream.h"
#include "core/patch/compact_columns.h"

typedef struct {
    CompactFormat format;
    Buffer columns[COLUMN_COUNT];
    Buffer hashes; /* they do not compress, so they follow the packed columns */
    const char *path;
    int64_t reference;
} Writer;

static void put_text(Writer *writer, const char *text)
{
    buffer_append(&writer->columns[COLUMN_TEXT], text, strlen(text) + 1);
}

/*
 * Format 1 refuses any further flag or column, but reads a varint that ends in a needless zero byte
 * as the same number. So that byte is a mark which the first release passes over.
 */
static void put_marked_varint(Buffer *column, uint64_t value, bool marked)
{
    binary_append_varint(column, value);
    if (marked) {
        column->bytes[column->size - 1] |= VARINT_CONTINUES;
        buffer_append_byte(column, 0);
    }
}

static void put_path(Writer *writer, const char *path, bool keeps_mode)
{
    size_t shared = 0;
    while (path[shared] && path[shared] == writer->path[shared])
        shared++;
    put_marked_varint(&writer->columns[COLUMN_SHARED], shared, keeps_mode);
    put_text(writer, path + shared);
    writer->path = path;
}

static void put_hash(Writer *writer, const Digest *hash, DigestKind kind)
{
    if (kind != DIGEST_NONE)
        buffer_append(&writer->hashes, hash->bytes, digest_size(kind));
}

static uint8_t flags_of(const Action *action, const CompactOrigin *origin)
{
    return (uint8_t)((action->executable ? FLAG_EXECUTABLE : 0) |
                     (action->forced ? FLAG_FORCED : 0) | (action->kept ? FLAG_KEPT : 0) |
                     (action->old_target ? FLAG_OLD_TARGET : 0) |
                     (action->old_hash.kind == DIGEST_SHA256 ? FLAG_OLD_SHORT : 0) |
                     (action->old_hash.kind == DIGEST_MD5 ? FLAG_OLD_MD5 : 0) |
                     (origin->is_base ? FLAG_BASE : 0));
}

static void put_measures(Writer *writer, const Action *action, const CompactOrigin *origin)
{
    Buffer *extents = &writer->columns[COLUMN_EXTENTS];
    if (origin->from < COMPACT_DELTAS)
        binary_append_varint(&writer->columns[COLUMN_COSTS], origin->cost);
    if (origin->from == FROM_MAIN_DELTA)
        binary_append_signed(extents, (int64_t)(origin->output_extent - action->new_size));
    if (origin->is_base)
        binary_append_signed(extents, (int64_t)(origin->base_extent - origin->output_extent));
}

static void put_action(Writer *writer, const Action *action, const CompactOrigin *origin)
{
    Buffer *columns = writer->columns;
    const bool is_format_1 = writer->format == COMPACT_FORMAT_1;
    const uint8_t flags =
        flags_of(action, origin) | (action->keeps_mode && !is_format_1 ? FLAG_KEEPS_MODE : 0);
    buffer_append_byte(&columns[COLUMN_KINDS],
                       (uint8_t)(action->kind | origin->from << PROVENANCE_SHIFT));
    buffer_append_byte(&columns[COLUMN_FLAGS], flags);
    put_path(writer, action->path, action->keeps_mode && is_format_1);
    if (action->kind == ACTION_LINK)
        put_text(writer, action->target);
    if (action->old_target)
        put_text(writer, action->old_target);
    if (origin->from == FROM_UNCHANGED_FILE)
        put_text(writer, origin->path);
    if (refers_to_action(origin)) {
        binary_append_signed(&columns[COLUMN_REFERENCES], origin->action - writer->reference);
        writer->reference = origin->action;
    }
    if (has_new_content(action) && origin->from != FROM_TWIN)
        binary_append_varint(&columns[COLUMN_SIZES], action->new_size);
    if (!is_format_1)
        put_measures(writer, action, origin);
    put_hash(writer, &action->old_hash, stored_old_hash(flags));
    put_hash(writer, &action->new_hash, stored_new_hash(action, origin));
}

static void put_delta(Writer *writer, const CompactDelta *delta)
{
    Buffer *general = &writer->columns[COLUMN_GENERAL];
    binary_append_varint(general, delta->stored_size);
    binary_append_varint(general, delta->target_size);
    binary_append_varint(general, delta->span_choices.size);
    buffer_append(&writer->columns[COLUMN_SPAN_CHOICES], buffer_text(&delta->span_choices),
                  delta->span_choices.size);
}

/* Those of the files whose hash is an MD5 or, for any other `kind`, the rest. */
static void put_known_files(Writer *writer, const KnownFiles *files, DigestKind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < files->count; i++) {
        const KnownFile *file = &files->items[i];
        if ((file->hash.kind == DIGEST_MD5) != (kind == DIGEST_MD5))
            continue;
        put_path(writer, file->path, false);
        put_hash(writer, &file->hash, kind);
        count++;
    }
    binary_append_varint(&writer->columns[COLUMN_GENERAL], count);
}

static void put_additions_of_format_2(Writer *writer, const Script *script, const Compact *compact)
{
    put_known_files(writer, &compact->unchanged_bases, DIGEST_SHORT);
    put_known_files(writer, &script->required, DIGEST_SHA256);
    put_known_files(writer, &script->required, DIGEST_MD5);
    unsigned stated = 0;
    for (TreeRole role = 0; role < TREE_ROLE_COUNT; role++) {
        const Digest *digest = &script->digests.of[role];
        stated |= (unsigned)(digest->kind != DIGEST_NONE) << role;
        put_hash(writer, digest, digest->kind);
    }
    binary_append_varint(&writer->columns[COLUMN_GENERAL], stated);
}

void compact_write_manifest(const Script *script, const Compact *compact, Buffer *out)
{
    Writer writer = {.format = compact->format, .path = ""};
    put_text(&writer, script->old_version);
    put_text(&writer, script->new_version);
    for (size_t i = 0; i < COMPACT_DELTAS; i++)
        put_delta(&writer, &compact->deltas[i]);
    for (JointSide side = 0; side < JOINT_COUNT; side++) {
        const Digest digest = compact_joint_hash(script, side, NULL);
        put_hash(&writer, &digest, DIGEST_SHA256);
    }
    for (size_t i = 0; i < script->actions.count; i++)
        put_action(&writer, &script->actions.items[i], &compact->origins[i]);
    if (compact->format != COMPACT_FORMAT_1)
        put_additions_of_format_2(&writer, script, compact);
    Buffer plain = {0};
    for (Column column = 0; column < columns_in(compact->format); column++) {
        binary_append_varint(&plain, writer.columns[column].size);
        buffer_append(&plain, buffer_text(&writer.columns[column]), writer.columns[column].size);
        buffer_free(&writer.columns[column]);
    }
    stream_pack(&plain, out);
    buffer_append(out, writer.hashes.bytes, writer.hashes.size);
    buffer_free(&writer.hashes);
    buffer_free(&plain);
}
