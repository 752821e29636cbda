/*
 * Quake's PAK: "PACK", the directory's offset and its size; then the members, and the directory.
 * A record there is a name of 56 bytes, an offset and a size. Numbers are 32-bit little-endian.
 */
#include <string.h>

#include "core/base/binary.h"
#include "core/base/memory.h"
#include "core/io/buffered.h"
#include "core/package/raw_members.h"

#define SIGNATURE "PACK"

enum {
    NUMBER_BYTES = 4,
    HEADER_DIRECTORY = 4,
    HEADER_DIRECTORY_SIZE = 8,
    HEADER_BYTES = 12,
    NAME_BYTES = 56, /* with its NUL */
    RECORD_OFFSET = 56,
    RECORD_SIZE = 60,
    RECORD_BYTES = 64,
};

typedef struct {
    uint64_t start, end;
} Directory;

/* Text can start with the signature too, but no character of it is as low as a size's top byte. */
static bool recognise(Source *source, const PackageReading *reading,
                      const uint8_t peek[FORMAT_PEEK_BYTES], bool *recognised, Error *error)
{
    (void)reading, (void)error;
    *recognised = source->size >= HEADER_BYTES && memcmp(peek, SIGNATURE, strlen(SIGNATURE)) == 0 &&
                  peek[HEADER_BYTES - 1] < '\t';
    return true;
}

static bool find_directory(Source *source, Directory *directory, Error *error)
{
    uint8_t header[HEADER_BYTES];
    if (!source_read(source, 0, header, sizeof header, error))
        return false;
    const uint64_t start = binary_load_le(header + HEADER_DIRECTORY, NUMBER_BYTES);
    const uint64_t size = binary_load_le(header + HEADER_DIRECTORY_SIZE, NUMBER_BYTES);
    if (start < HEADER_BYTES || start + size > source->size)
        return error_format(error, "damaged: its directory is not within the file");
    if (size % RECORD_BYTES != 0)
        return error_format(error, "its directory is not made of Quake's 64-byte records");
    *directory = (Directory){start, start + size};
    return true;
}

static bool read_member(Package *package, Source *window, Directory directory, uint64_t position,
                        PackageBudget *budget, Error *error)
{
    uint8_t record[RECORD_BYTES];
    if (!source_read(window, position, record, sizeof record, error))
        return false;
    const RawMember member = {
        .name = (const char *)record,
        .name_size = strnlen((const char *)record, NAME_BYTES),
        .offset = binary_load_le(record + RECORD_OFFSET, NUMBER_BYTES),
        .size = binary_load_le(record + RECORD_SIZE, NUMBER_BYTES),
        .record = position,
        .offset_field = position + RECORD_OFFSET,
        .offset_width = NUMBER_BYTES,
    };
    if (member.name_size == NAME_BYTES)
        return error_format(error, "damaged: a member's name has no end");
    const bool in_directory =
        member.offset < directory.end && member.offset + member.size > directory.start;
    if (member.size > 0 && (member.offset < HEADER_BYTES || in_directory))
        return error_format(error, "damaged: \"%s\" overlaps the header or the directory",
                            member.name);
    return raw_member_add(package, member, budget, error);
}

static bool read_directory(Package *package, PackageBudget *budget, Work *work, Error *error)
{
    Directory directory;
    if (!find_directory(package->source, &directory, error))
        return false;
    Source *window = window_open(package->source);
    bool ok = true;
    for (uint64_t at = directory.start; ok && at < directory.end; at += RECORD_BYTES)
        ok = read_member(package, window, directory, at, budget, error) &&
             work_advance(work, 0, 0, error);
    source_release(window);
    return ok;
}

static bool list_names(Source *source, const PackageReading *reading, NameVisitor visitor,
                       Error *error)
{
    (void)reading;
    Directory directory = {0};
    char name[NAME_BYTES];
    bool ok = find_directory(source, &directory, error);
    for (uint64_t at = directory.start; ok && at < directory.end; at += RECORD_BYTES)
        ok = source_read(source, at, name, sizeof name, error) &&
             visitor.visit(visitor.context, name, strnlen(name, sizeof name), error);
    return ok;
}

/* An old name is copied with whatever follows its NUL, so that a Layout need not describe it. */
static bool write_name(const Pick *pick, uint8_t *record, Error *error)
{
    const Member *member = raw_pick_member(pick);
    if (member)
        return source_read(pick->package->source, member->record, record, NAME_BYTES, error);
    if (strlen(pick->name) >= NAME_BYTES)
        return error_format(error, "\"%s\" is longer than the %d bytes that a name in a PAK can be",
                            pick->name, NAME_BYTES - 1);
    memcpy(record, pick->name, strlen(pick->name) + 1);
    return true;
}

/* Puts the member at `*end`, and moves that past it. */
static bool write_record(const RawPicks *picks, size_t index, uint64_t *end, uint8_t *record,
                         Error *error)
{
    Source *content = NULL;
    if (!write_name(&picks->picks[index], record, error) ||
        !raw_pick_open(picks, index, &content, error))
        return false;
    binary_store_le(record + RECORD_OFFSET, NUMBER_BYTES, *end);
    binary_store_le(record + RECORD_SIZE, NUMBER_BYTES, content->size);
    *end += content->size;
    source_release(content);
    return *end <= INT32_MAX || error_format(error, "a PAK cannot hold more than 2 GiB");
}

static bool compose(const Package *model, const Pick *list, size_t count, ContentOpener contents,
                    Sink sink, Work *work, Error *error)
{
    (void)model;
    const RawPicks picks = {list, count, contents, work};
    uint8_t *records = memory_zeroed(count, RECORD_BYTES);
    uint64_t end = HEADER_BYTES;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = write_record(&picks, i, &end, records + i * RECORD_BYTES, error);

    uint8_t header[HEADER_BYTES] = SIGNATURE;
    binary_store_le(header + HEADER_DIRECTORY, NUMBER_BYTES, end);
    binary_store_le(header + HEADER_DIRECTORY_SIZE, NUMBER_BYTES, count * RECORD_BYTES);
    Gatherer gatherer = {.next = sink};
    const Sink out = gatherer_sink(&gatherer);
    ok = ok && sink_write(out, header, sizeof header, error);
    for (size_t i = 0; ok && i < count; i++) {
        const uint8_t *size = records + i * RECORD_BYTES + RECORD_SIZE;
        ok = raw_pick_copy(&picks, i, binary_load_le(size, NUMBER_BYTES), out, error);
    }
    ok = ok && sink_write(out, records, count * RECORD_BYTES, error);
    memory_free(records);
    return gatherer_finish(&gatherer, ok, error);
}

const PackageFormat pak_format = {
    .name = "Quake PAK",
    .recognise = recognise,
    .read_directory = read_directory,
    .list_names = list_names,
    .compose = compose,
};
