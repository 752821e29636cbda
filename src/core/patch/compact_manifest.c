/* Reads the manifest of the compact form. */
#include <string.h>

#include "core/base/limits.h"
#include "core/delta/stream.h"
#include "core/io/path.h"
#include "core/patch/compact_columns.h"

typedef struct {
    CompactFormat format;
    Cursor columns[COLUMN_COUNT];
    Cursor *hashes;
    Script *script;
    Buffer path;
    uint64_t path_bytes, reference;
    bool damaged;
} Reader;

/* The mark is a needless zero byte at its end. */
static uint64_t take_marked_varint(Cursor *column, bool *marked)
{
    const size_t start = column->at;
    const uint64_t value = cursor_varint(column);
    *marked = column->at - start > 1 && column->bytes[column->at - 1] == 0;
    return value;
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

static bool is_safe_base(const char *path)
{
    return !path_fault(path, strlen(path)) && !path_is_within(path, PATH_STATE_FOLDER);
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
           (!origin->path || is_safe_base(origin->path));
}

static void take_measures(Reader *reader, const Action *action, CompactOrigin *origin)
{
    Cursor *extents = &reader->columns[COLUMN_EXTENTS];
    const uint64_t cost =
        origin->from < COMPACT_DELTAS ? cursor_varint(&reader->columns[COLUMN_COSTS]) : 0;
    origin->cost = (uint32_t)cost;
    if (origin->from == FROM_MAIN_DELTA)
        origin->output_extent = action->new_size + (uint64_t)cursor_signed(extents);
    if (origin->is_base)
        origin->base_extent = origin->output_extent + (uint64_t)cursor_signed(extents);
    reader->damaged |= cost > UINT32_MAX || origin->output_extent > LIMIT_EXTENT_BYTES ||
                       origin->base_extent > LIMIT_EXTENT_BYTES;
}

static Action take_action(Reader *reader, CompactOrigin *origin)
{
    Cursor *columns = reader->columns;
    const uint64_t kinds = cursor_le(&columns[COLUMN_KINDS], 1);
    const uint64_t flags = cursor_le(&columns[COLUMN_FLAGS], 1);
    bool keeps_mode = false;
    Action action = action_new((ActionKind)(kinds & KIND_MASK), take_path(reader, &keeps_mode));
    if (reader->format == COMPACT_FORMAT_1)
        reader->damaged |= flags & FLAG_KEEPS_MODE;
    else
        keeps_mode = flags & FLAG_KEEPS_MODE;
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
    if (reader->format != COMPACT_FORMAT_1)
        take_measures(reader, &action, origin);
    action.old_hash = take_hash(reader, stored_old_hash(flags));
    action.new_hash = take_hash(reader, stored_new_hash(&action, origin));
    reader->damaged |= !is_coherent(&action, origin);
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

/* Files that no action names. Each has a hash, so the manifest's size bounds their number. */
static void take_known_files(Reader *reader, DigestKind kind, KnownFiles *files)
{
    const uint64_t count = cursor_varint(&reader->columns[COLUMN_GENERAL]);
    reader->damaged |= count > LIMIT_SCRIPT_ACTIONS;
    for (uint64_t i = 0; !reader->damaged && !reader->hashes->overrun && i < count; i++) {
        bool marked = false;
        const char *path = take_path(reader, &marked);
        reader->damaged |= !is_safe_base(path);
        array_push(files, (KnownFile){path, take_hash(reader, kind)});
    }
}

static void take_additions_of_format_2(Reader *reader, Compact *compact)
{
    Script *script = reader->script;
    take_known_files(reader, DIGEST_SHORT, &compact->unchanged_bases);
    take_known_files(reader, DIGEST_SHA256, &script->required);
    take_known_files(reader, DIGEST_MD5, &script->required);
    const uint64_t stated = cursor_varint(&reader->columns[COLUMN_GENERAL]);
    reader->damaged |= stated >> TREE_ROLE_COUNT != 0;
    for (TreeRole role = 0; role < TREE_ROLE_COUNT; role++)
        if (stated >> role & 1)
            script->digests.of[role] = take_hash(reader, DIGEST_SHA256);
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
    if (reader->format != COMPACT_FORMAT_1)
        take_additions_of_format_2(reader, compact);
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
    for (Column column = 0; column < columns_in(reader->format); column++) {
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
    Reader reader = {.format = compact->format, .hashes = &cursor, .script = script};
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
