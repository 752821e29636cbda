/* The manifest of the compact form: the actions in columns, like with like, to compress well. */
#include <string.h>

#include "core/base/limits.h"
#include "core/delta/stream.h"
#include "core/io/path.h"
#include "core/patch/compact.h"

typedef enum {
    COLUMN_GENERAL,
    COLUMN_KINDS,
    COLUMN_FLAGS,
    COLUMN_SHARED, /* how much of each path is the start of the one before */
    COLUMN_TEXT,
    COLUMN_SIZES,
    COLUMN_REFERENCES,
    COLUMN_SPAN_CHOICES,
    COLUMN_COUNT
} Column;

enum {
    FLAG_EXECUTABLE = 1 << 0,
    FLAG_FORCED = 1 << 1,
    FLAG_KEPT = 1 << 2,
    FLAG_OLD_TARGET = 1 << 3,
    FLAG_OLD_SHORT = 1 << 4,
    FLAG_OLD_MD5 = 1 << 5,
    FLAG_BASE = 1 << 6,
    FLAGS_ALL = (1 << 7) - 1,
    PROVENANCE_SHIFT = 4, /* it shares a byte with the kind */
    KIND_MASK = (1 << PROVENANCE_SHIFT) - 1,
    VARINT_CONTINUES = 0x80,
};

typedef struct {
    Buffer columns[COLUMN_COUNT];
    Buffer hashes; /* they do not compress, so they follow the packed columns */
    const char *path;
    int64_t reference;
} Writer;

typedef struct {
    Cursor columns[COLUMN_COUNT];
    Cursor *hashes;
    Script *script;
    Buffer path;
    uint64_t path_bytes, reference;
    bool damaged;
} Reader;

static bool has_new_content(const Action *action)
{
    return action_has_output(action) || action->kind == ACTION_MODE;
}

static bool refers_to_action(const CompactOrigin *origin)
{
    return origin->from == FROM_OLD_FILE || origin->from == FROM_TWIN;
}

/* A copy has the hash of what it copies. */
static DigestKind stored_new_hash(const Action *action, const CompactOrigin *origin)
{
    if (!has_new_content(action))
        return DIGEST_NONE;
    if (compact_stands_alone(action))
        return DIGEST_SHA256;
    return refers_to_action(origin) ? DIGEST_NONE : DIGEST_SHORT;
}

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

static uint64_t take_marked_varint(Cursor *column, bool *marked)
{
    const size_t start = column->at;
    const uint64_t value = cursor_varint(column);
    *marked = column->at - start > 1 && column->bytes[column->at - 1] == 0;
    return value;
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

static DigestKind stored_old_hash(uint64_t flags)
{
    if (flags & FLAG_OLD_SHORT)
        return DIGEST_SHORT;
    return flags & FLAG_OLD_MD5 ? DIGEST_MD5 : DIGEST_NONE;
}

static void put_action(Writer *writer, const Action *action, const CompactOrigin *origin)
{
    Buffer *columns = writer->columns;
    const uint8_t flags = flags_of(action, origin);
    buffer_append_byte(&columns[COLUMN_KINDS],
                       (uint8_t)(action->kind | origin->from << PROVENANCE_SHIFT));
    buffer_append_byte(&columns[COLUMN_FLAGS], flags);
    put_path(writer, action->path, action->keeps_mode);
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

void compact_write_manifest(const Script *script, const Compact *compact, Buffer *out)
{
    Writer writer = {.path = ""};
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
    Buffer plain = {0};
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        binary_append_varint(&plain, writer.columns[column].size);
        buffer_append(&plain, buffer_text(&writer.columns[column]), writer.columns[column].size);
        buffer_free(&writer.columns[column]);
    }
    stream_pack(&plain, out);
    buffer_append(out, writer.hashes.bytes, writer.hashes.size);
    buffer_free(&writer.hashes);
    buffer_free(&plain);
}

static const char *take_text(Reader *reader)
{
    return arena_copy(&reader->script->strings, cursor_text(&reader->columns[COLUMN_TEXT]));
}

static const char *take_target(Reader *reader)
{
    const char *target = take_text(reader);
    reader->damaged |= !*target || strlen(target) > LIMIT_PATH_BYTES;
    return target;
}

static const char *take_path(Reader *reader, bool *keeps_mode)
{
    const uint64_t shared = take_marked_varint(&reader->columns[COLUMN_SHARED], keeps_mode);
    if (shared > reader->path.size)
        reader->damaged = true;
    else
        buffer_truncate(&reader->path, shared);
    buffer_append_text(&reader->path, cursor_text(&reader->columns[COLUMN_TEXT]));
    reader->path_bytes += reader->path.size;
    reader->damaged |= reader->path.size == 0 || reader->path_bytes > MIB(LIMIT_XML_MIB);
    return arena_copy(&reader->script->strings, buffer_text(&reader->path));
}

static Digest take_hash(Reader *reader, DigestKind kind)
{
    Digest digest = {.kind = (uint8_t)kind};
    const uint8_t *bytes = cursor_bytes(reader->hashes, digest_size(kind));
    if (bytes)
        memcpy(digest.bytes, bytes, digest_size(kind));
    return digest;
}

/* Whether a script could say the same, and no forced or kept file is a base. */
static bool is_coherent(const Action *action, const CompactOrigin *origin)
{
    const bool is_link = action->kind == ACTION_LINK, is_delete = action->kind == ACTION_DELETE;
    const bool has_old_file = action->kind == ACTION_REPLACE || (is_delete && !action->old_target);
    return action->kind < ACTION_PACKAGE && origin->from <= FROM_NOWHERE &&
           action_has_output(action) == (origin->from != FROM_NOWHERE) &&
           (is_link || action->kind == ACTION_FOLDER ||
            action->kept == (action->kind == ACTION_KEEP)) &&
           !(action->forced && (action->kept || action->kind == ACTION_MODE)) &&
           (is_link || is_delete || !action->old_target) &&
           (action->old_hash.kind != DIGEST_NONE) == (has_old_file && !action->forced) &&
           (!origin->is_base || action->old_hash.kind == DIGEST_SHORT) &&
           (!origin->path || (!path_fault(origin->path, strlen(origin->path)) &&
                              !path_is_within(origin->path, PATH_STATE_FOLDER)));
}

static Action take_action(Reader *reader, CompactOrigin *origin)
{
    Cursor *columns = reader->columns;
    const uint64_t kinds = cursor_le(&columns[COLUMN_KINDS], 1);
    const uint64_t flags = cursor_le(&columns[COLUMN_FLAGS], 1);
    bool keeps_mode = false;
    Action action = action_new((ActionKind)(kinds & KIND_MASK), take_path(reader, &keeps_mode));
    action.keeps_mode = keeps_mode && action_has_output(&action);
    action.line = (uint32_t)columns[COLUMN_KINDS].at;
    action.executable = flags & FLAG_EXECUTABLE;
    action.forced = flags & FLAG_FORCED;
    action.kept = flags & FLAG_KEPT;
    *origin =
        (CompactOrigin){.from = (uint8_t)(kinds >> PROVENANCE_SHIFT), .is_base = flags & FLAG_BASE};
    if (action.kind == ACTION_LINK)
        action.target = take_target(reader);
    if (flags & FLAG_OLD_TARGET)
        action.old_target = take_target(reader);
    if (origin->from == FROM_UNCHANGED_FILE)
        origin->path = take_text(reader);
    if (refers_to_action(origin)) {
        reader->reference += (uint64_t)cursor_signed(&columns[COLUMN_REFERENCES]);
        reader->damaged |= reader->reference >= columns[COLUMN_KINDS].size;
        origin->action = (uint32_t)reader->reference;
    }
    if (has_new_content(&action) && origin->from != FROM_TWIN) {
        action.new_size = cursor_varint(&columns[COLUMN_SIZES]);
        reader->damaged |= action.new_size > INT64_MAX;
    }
    action.old_hash = take_hash(reader, stored_old_hash(flags));
    action.new_hash = take_hash(reader, stored_new_hash(&action, origin));
    reader->damaged |= flags > FLAGS_ALL || !is_coherent(&action, origin);
    return action;
}

static bool resolve_reference(Action *actions, CompactOrigin *origins, size_t index)
{
    Action *action = &actions[index];
    CompactOrigin *origin = &origins[index];
    const Action *other = &actions[origin->action];
    if (origin->from == FROM_OLD_FILE) {
        origin->path = other->path;
        action->new_hash = other->old_hash;
        return !compact_stands_alone(action) && other->old_hash.kind == DIGEST_SHORT;
    }
    action->new_size = other->new_size;
    if (!compact_stands_alone(action))
        action->new_hash = digest_shorten(&other->new_hash);
    return origins[origin->action].from < COMPACT_DELTAS;
}

static void take_delta(Reader *reader, CompactDelta *delta)
{
    Cursor *general = &reader->columns[COLUMN_GENERAL];
    delta->stored_size = cursor_varint(general);
    delta->target_size = cursor_varint(general);
    const uint64_t size = cursor_varint(general);
    const uint8_t *span_choices = cursor_bytes(&reader->columns[COLUMN_SPAN_CHOICES], size);
    if (span_choices)
        buffer_append(&delta->span_choices, span_choices, size);
}

static bool is_used_up(const Cursor *cursor)
{
    return !cursor->overrun && cursor->at == cursor->size;
}

static bool take_columns(Reader *reader, Compact *compact)
{
    Script *script = reader->script;
    const size_t count = reader->columns[COLUMN_KINDS].size;
    script->format = SCRIPT_FORMAT;
    script->resources = "";
    script->old_version = take_text(reader);
    script->new_version = take_text(reader);
    for (size_t i = 0; i < COMPACT_DELTAS; i++)
        take_delta(reader, &compact->deltas[i]);
    for (JointSide side = 0; side < JOINT_COUNT; side++)
        compact->joint_hashes[side] = take_hash(reader, DIGEST_SHA256);
    compact->origins = memory_zeroed(count, sizeof(CompactOrigin));
    for (size_t i = 0; !reader->damaged && !reader->hashes->overrun && i < count; i++) {
        const Action action = take_action(reader, &compact->origins[i]);
        array_push(&script->actions, action);
    }
    bool ok = !reader->damaged && is_used_up(reader->hashes);
    for (Column column = 0; column < COLUMN_COUNT; column++)
        ok = ok && is_used_up(&reader->columns[column]);
    for (size_t i = 0; ok && i < script->actions.count; i++)
        ok = !refers_to_action(&compact->origins[i]) ||
             resolve_reference(script->actions.items, compact->origins, i);
    return ok;
}

static bool split_columns(const Buffer *plain, Reader *reader)
{
    Cursor all = {.bytes = plain->bytes, .size = plain->size};
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        const uint64_t size = cursor_varint(&all);
        reader->columns[column] = (Cursor){.bytes = cursor_bytes(&all, size), .size = size};
    }
    return is_used_up(&all);
}

static bool refuse_manifest(Error *error)
{
    return error_format(error, "damaged: its manifest cannot be read");
}

bool compact_read_manifest(const Buffer *bytes, Script *script, Compact *compact, Error *error)
{
    Cursor cursor = {.bytes = bytes->bytes, .size = bytes->size};
    Reader reader = {.hashes = &cursor, .script = script};
    Buffer plain = {0};
    const bool ok =
        ((stream_unpack(&cursor, MIB(LIMIT_XML_MIB), &plain) && split_columns(&plain, &reader)) ||
         refuse_manifest(error)) &&
        (reader.columns[COLUMN_KINDS].size <= LIMIT_SCRIPT_ACTIONS ||
         error_format(error, "has more than the limit of %d actions", LIMIT_SCRIPT_ACTIONS)) &&
        (take_columns(&reader, compact) || refuse_manifest(error)) && script_check(script, error);
    if (ok)
        script_find_moves(script);
    buffer_free(&reader.path);
    buffer_free(&plain);
    return ok;
}
