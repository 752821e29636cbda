/* Writing an asar. A member keeps its record, but for its offset and what follows from new bytes.
 */
#include <inttypes.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/base/scope.h"
#include "core/io/buffered.h"
#include "core/package/raw_members.h"
#include "studio/formats/asar.h"

#define INTEGRITY_BLOCK_BYTES MIB(4)
#define NOT_PACKED UINT64_MAX

typedef struct {
    const Package *package;
    AsarHeader header;
} Origin;

typedef struct {
    RawPicks picks;
    ARRAY(Origin) origins;
    json_t *root;
    uint64_t *sizes; /* by pick, or NOT_PACKED */
    uint64_t end;    /* of the files so far */
} Composer;

/* Takes over `value`. Keys come from parsed JSON, so only memory can fail. */
static json_t *set(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        scope_out_of_memory();
    return value;
}

static bool root_of(Composer *composer, const Package *package, json_t **root, Error *error)
{
    size_t i = 0;
    while (i < composer->origins.count && composer->origins.items[i].package != package)
        i++;
    if (i == composer->origins.count) {
        array_push(&composer->origins, (Origin){.package = package});
        if (!asar_header_read(package->source, package->reading, &composer->origins.items[i].header,
                              error))
            return false;
    }
    *root = composer->origins.items[i].header.root;
    return true;
}

/* A copy that may be changed. That of a folder is empty. */
static json_t *copy_record(json_t *record)
{
    json_t *copy = json_copy(record);
    if (!copy)
        scope_out_of_memory();
    if (json_object_get(copy, "files"))
        set(copy, "files", json_object());
    return copy;
}

/* Copies the record at `name` beneath `from`, and those of the folders on its way, beneath `to`. */
static json_t *copy_path(json_t *from, json_t *to, const char *name)
{
    while (*name) {
        const size_t size = strcspn(name, "/");
        char *part = string_copy_bytes(name, size);
        json_t *files = json_object_get(to, "files");
        from = json_object_get(json_object_get(from, "files"), part);
        to = json_object_get(files, part);
        if (!to && from && files)
            to = set(files, part, copy_record(from));
        free(part);
        name += size + (name[size] == '/');
    }
    return to;
}

static bool hash_range(Source *content, uint64_t offset, uint64_t size, DigestText *hex, Work *work,
                       Error *error)
{
    Hasher hasher;
    const Sink sink = hasher_start(&hasher, DIGEST_SHA256, sink_to_nowhere());
    const bool ok = source_copy_range(content, offset, size, sink, work, error);
    const Digest digest = hasher_finish(&hasher);
    *hex = digest_hex(&digest);
    return ok;
}

/* As Electron's packer has it, the last block is never a full one, so it may be empty. */
static bool set_integrity(json_t *record, Source *content, Work *work, Error *error)
{
    DigestText hex;
    if (!hash_range(content, 0, content->size, &hex, work, error))
        return false;
    json_t *integrity = set(record, "integrity", json_object());
    set(integrity, "algorithm", json_string("SHA256"));
    set(integrity, "hash", json_string(hex.text));
    set(integrity, "blockSize", json_integer(INTEGRITY_BLOCK_BYTES));
    json_t *blocks = set(integrity, "blocks", json_array());
    for (uint64_t at = 0; at <= content->size; at += INTEGRITY_BLOCK_BYTES) {
        if (!hash_range(content, at, MIN(content->size - at, INTEGRITY_BLOCK_BYTES), &hex, work,
                        error))
            return false;
        if (json_array_append_new(blocks, json_string(hex.text)) != 0)
            scope_out_of_memory();
    }
    return true;
}

static bool place_file(Composer *composer, size_t index, json_t *record, Error *error)
{
    Source *content = NULL;
    if (!raw_pick_open(&composer->picks, index, &content, error))
        return false;
    set(record, "size", json_integer((json_int_t)content->size));
    set(record, "offset", json_sprintf("%" PRIu64, composer->end));
    composer->sizes[index] = content->size;
    composer->end += content->size;
    const bool stale =
        composer->picks.picks[index].replaced && json_object_get(record, "integrity");
    const bool ok = !stale || set_integrity(record, content, composer->picks.work, error);
    source_release(content);
    return ok;
}

static bool add_pick(Composer *composer, size_t index, Error *error)
{
    const Pick *pick = &composer->picks.picks[index];
    json_t *origin = NULL;
    if (!pick->package)
        return error_format(error, "\"%s\" has no record in an asar", pick->name);
    if (!root_of(composer, pick->package, &origin, error))
        return false;
    json_t *record = copy_path(origin, composer->root, raw_pick_member(pick)->name);
    if (!record)
        return error_set(error, "%s: changed while it was being read", pick->package->source->name);
    composer->sizes[index] = NOT_PACKED;
    return !asar_is_packed(record) || place_file(composer, index, record, error);
}

static bool write_header(const json_t *root, Sink sink, Error *error)
{
    char *text = memory_adopt(json_dumps(root, JSON_COMPACT));
    const size_t size = strlen(text);
    const uint64_t payload = ASAR_WORD_BYTES + binary_aligned(size, ASAR_WORD_BYTES);
    Buffer header = {0};
    binary_append_le(&header, ASAR_WORD_BYTES, ASAR_WORD_BYTES);
    binary_append_le(&header, ASAR_WORD_BYTES, ASAR_WORD_BYTES + payload);
    binary_append_le(&header, ASAR_WORD_BYTES, payload);
    binary_append_le(&header, ASAR_WORD_BYTES, size);
    buffer_append(&header, text, size);
    buffer_align(&header, ASAR_WORD_BYTES);
    const bool ok = sink_write(sink, header.bytes, header.size, error);
    buffer_free(&header);
    memory_free(text);
    return ok;
}

static bool write_archive(const Composer *composer, Sink sink, Error *error)
{
    Gatherer gatherer = {.next = sink};
    const Sink out = gatherer_sink(&gatherer);
    bool ok = write_header(composer->root, out, error);
    for (size_t i = 0; ok && i < composer->picks.count; i++)
        ok = composer->sizes[i] == NOT_PACKED ||
             raw_pick_copy(&composer->picks, i, composer->sizes[i], out, error);
    return gatherer_finish(&gatherer, ok, error);
}

bool asar_compose(const Package *model, const Pick *picks, size_t count, ContentOpener contents,
                  Sink sink, Work *work, Error *error)
{
    Composer composer = {.picks = {picks, count, contents, work},
                         .sizes = memory_zeroed(count, sizeof(uint64_t))};
    json_t *model_root = NULL;
    bool ok = root_of(&composer, model, &model_root, error);
    composer.root = ok ? copy_record(model_root) : NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_pick(&composer, i, error);
    ok = ok && write_archive(&composer, sink, error);
    json_decref(composer.root);
    for (size_t i = 0; i < composer.origins.count; i++)
        asar_header_free(&composer.origins.items[i].header);
    array_free(&composer.origins);
    free(composer.sizes);
    return ok;
}
