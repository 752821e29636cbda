/* Opening the compact form: its checksum and its signature, and then its manifest. */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/base/limits.h"
#include "core/base/memory.h"
#include "core/io/path.h"
#include "core/patch/compact.h"

enum {
    TRAILER_BYTES = COMPACT_LENGTH_BYTES + COMPACT_CHECKSUM_BYTES
};

/* The file with its manifest held in memory, so that what is parsed is what was verified. */
typedef struct {
    Source *file;
    uint64_t offset;
    Buffer manifest;
} Held;

bool compact_recognise(const char *path)
{
    Source *file = NULL;
    Error no_patch;
    char magic[COMPACT_MAGIC_BYTES];
    const bool found = source_open(path, &file, &no_patch) &&
                       source_read(file, 0, magic, sizeof magic, &no_patch) &&
                       memcmp(magic, COMPACT_MAGIC, sizeof magic) == 0;
    source_release(file);
    return found;
}

static bool refuse_damage(const Source *file, Error *error)
{
    return error_format(error, "%s: damaged or cut short: its checksum is wrong; get it again",
                        file->name);
}

static bool check_whole(Compact *compact, Work *work, Error *error)
{
    Source *file = compact->file;
    if (file->size < COMPACT_HEADER_BYTES + TRAILER_BYTES)
        return refuse_damage(file, error);
    uint8_t format = 0, checksum[COMPACT_CHECKSUM_BYTES];
    const uint64_t covered = file->size - sizeof checksum;
    Source *content = source_slice(file, 0, covered, file->name);
    Digest found;
    const bool ok =
        source_read(file, COMPACT_MAGIC_BYTES, &format, 1, error) &&
        ((format >= COMPACT_FORMAT_1 && format <= COMPACT_FORMAT_NEWEST) ||
         error_format(error, "%s: has compact format %u: it is damaged, or needs a newer shipdiff",
                      file->name, format)) &&
        source_read(file, covered, checksum, sizeof checksum, error) &&
        digest_of_source(DIGEST_SHA256, content, &found, work, error) &&
        (memcmp(found.bytes, checksum, sizeof checksum) == 0 || refuse_damage(file, error));
    compact->format = (CompactFormat)format;
    source_release(content);
    return ok;
}

static bool hold_manifest(Held *held, Error *error)
{
    Source *file = held->file;
    const uint64_t end = file->size - TRAILER_BYTES;
    uint8_t length[COMPACT_LENGTH_BYTES];
    if (!source_read(file, end, length, sizeof length, error))
        return false;
    const uint64_t size = binary_load_le(length, sizeof length);
    if (size == 0 || size > end - COMPACT_HEADER_BYTES || size > MIB(LIMIT_XML_MIB))
        return error_format(error, "%s: damaged: its manifest has an impossible size", file->name);
    held->offset = end - size;
    return source_append(file, held->offset, size, &held->manifest, error);
}

static bool read_held(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    const Held *held = source->state;
    if (!source_read(held->file, offset, bytes, size, error))
        return false;
    const uint64_t start = MAX(offset, held->offset);
    const uint64_t end = MIN(offset + size, held->offset + held->manifest.size);
    if (start < end)
        memcpy((uint8_t *)bytes + (start - offset), held->manifest.bytes + (start - held->offset),
               end - start);
    return true;
}

static void leave_held(void *state)
{
    (void)state;
}

/* The deltas may change afterwards, but then their outputs break the manifest's hashes. */
static bool check_signature(Held *held, const PublicKey *key, Work *work, Error *error)
{
    static const SourceType type = {read_held, leave_held};
    const char *name = held->file->name;
    char *path = string_format("%s" SIGNATURE_SUFFIX, name);
    Source *content = source_new(&type, held, held->file->size, name), *signature = NULL;
    const bool ok = (!path_is_absent(path) ||
                     error_set(error, "%s: not signed: there is no %s beside it", name, path)) &&
                    source_open(path, &signature, error) &&
                    signature_check(key, content, signature, work, error);
    source_release(signature);
    source_release(content);
    memory_free(path);
    return ok;
}

static bool check_delta_sizes(const Compact *compact, uint64_t room, Error *error)
{
    const uint64_t first = compact->deltas[FROM_MAIN_DELTA].stored_size;
    return (first <= room && compact->deltas[FROM_BASELESS_DELTA].stored_size == room - first) ||
           error_format(error, "damaged: its deltas do not have the sizes that it lists");
}

bool compact_open_source(Source *file, const PublicKey *key, Patch *patch, Work *work, Error *error)
{
    Compact *compact = patch->compact = memory_zeroed(1, sizeof *compact);
    const char *path = patch->script_path = string_copy(file->name);
    compact->file = source_retain(file);
    Held held = {.file = compact->file};
    const bool ok = check_whole(compact, work, error) && hold_manifest(&held, error) &&
                    (!key || check_signature(&held, key, work, error)) &&
                    ((compact_read_manifest(&held.manifest, &patch->script, compact, error) &&
                      check_delta_sizes(compact, held.offset - COMPACT_HEADER_BYTES, error)) ||
                     error_prefix(error, "%s", path));
    buffer_free(&held.manifest);
    return ok;
}

bool compact_open(const char *path, const PublicKey *key, Patch *patch, Work *work, Error *error)
{
    Source *file = NULL;
    const bool ok =
        source_open(path, &file, error) && compact_open_source(file, key, patch, work, error);
    source_release(file);
    return ok;
}
