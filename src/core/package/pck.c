/*
 * Godot's PCK. Formats 1 (Godot 3) and 2 (4.0 to 4.4) are a header, the directory, then the
 * members. A record is a path's length, the path, an offset, a size and an MD5. Format 2 adds flags
 * to the header and to each record, and counts offsets from a base. In 3 and 4 the header says
 * where the directory is: after the members. Numbers are little-endian.
 */
#include "core/package/pck.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/base/memory.h"
#include "core/io/buffered.h"

#define SCHEME "res://"

enum {
    WORD_BYTES = 4,
    OFFSET_BYTES = 8, /* sizes too */
    SCHEME_BYTES = sizeof SCHEME - 1,

    HEADER_FORMAT = 4,
    HEADER_FLAGS = 20,
    HEADER_BASE = 24,
    HEADER_DIRECTORY = 32,
    HEADER_1_BYTES = 84,
    HEADER_2_BYTES = 96,
    HEADER_3_BYTES = 40, /* without the reserved bytes, whose number it does not depend on */
    RESERVED_BYTES = 64,

    FLAG_ENCRYPTED = 1,     /* in the header and in a record */
    FLAG_RELATIVE_BASE = 2, /* in the header */
    FLAG_REMOVAL = 2,       /* in a record: it hides the file of a pack that was loaded earlier */

    USUAL_ALIGNMENT = 16,
    MOST_ALIGNMENT = 4096,
};

typedef struct {
    uint8_t bytes[HEADER_2_BYTES];
    size_t size;
    PckPlace place;
    bool has_flags, directory_is_last;
    uint64_t origin; /* from which the stored base counts, or in format 1 each offset */
    uint64_t base, directory, count;
} Header;

typedef struct {
    Buffer path; /* as it is stored: with its scheme, and the NULs that pad it */
    uint64_t offset, size;
    uint8_t md5[DIGEST_MD5_BYTES];
    bool is_removal;
} Record;

/* It knows formats 1 and 2 alone, without removals or repeated names. */
static bool is_frozen(const PackageReading *reading)
{
    return reading == &format_1_reading;
}

/* The format's top byte tells a pack from text that starts with the signature. */
static bool recognise(Source *source, const PackageReading *reading,
                      const uint8_t peek[FORMAT_PEEK_BYTES], bool *recognised, Error *error)
{
    (void)reading, (void)error;
    *recognised = source->size >= HEADER_FORMAT + WORD_BYTES &&
                  memcmp(peek, PCK_SIGNATURE, strlen(PCK_SIGNATURE)) == 0 &&
                  peek[HEADER_FORMAT + WORD_BYTES - 1] == 0;
    return true;
}

static bool read_part(Source *source, uint64_t position, void *bytes, size_t size, Error *error)
{
    if (position + size > source->size)
        return error_format(error, "damaged: it ends within its directory");
    return source_read(source, position, bytes, size, error);
}

static bool check_flags(const uint8_t *word, uint64_t harmless, Error *error)
{
    const uint64_t flags = binary_load_le(word, WORD_BYTES) & ~harmless;
    if (flags & FLAG_ENCRYPTED)
        return error_format(error, "encrypted");
    return flags == 0 || error_format(error, "PCK flags 0x%" PRIx64 " are not supported", flags);
}

static bool read_format(Source *source, const PackageReading *reading, Header *header, Error *error)
{
    if (!read_part(source, header->place.start, header->bytes, HEADER_FORMAT + WORD_BYTES, error))
        return false;
    const uint64_t format = binary_load_le(header->bytes + HEADER_FORMAT, WORD_BYTES);
    if (format < 1 || format > (is_frozen(reading) ? 2 : 4))
        return error_format(error, "PCK format %" PRIu64 " is not supported, only %s", format,
                            is_frozen(reading) ? "1 and 2" : "1 to 4");
    header->has_flags = format >= 2;
    header->directory_is_last = format >= 3;
    header->size = format == 1 ? HEADER_1_BYTES : format == 2 ? HEADER_2_BYTES : HEADER_3_BYTES;
    return true;
}

/* An offset too large for the file stays so, and does not wrap around. */
static uint64_t load_offset(const uint8_t *field, uint64_t origin)
{
    const uint64_t offset = binary_load_le(field, OFFSET_BYTES);
    return origin + MIN(offset, (uint64_t)INT64_MAX);
}

static bool read_header(Source *source, PckPlace place, const PackageReading *reading,
                        Header *header, Error *error)
{
    *header = (Header){.place = place};
    if (!read_format(source, reading, header, error) ||
        !read_part(source, place.start, header->bytes, header->size, error))
        return false;
    if (header->has_flags) {
        if (header->directory_is_last || header->bytes[HEADER_FLAGS] & FLAG_RELATIVE_BASE)
            header->origin = place.start;
        header->base = load_offset(header->bytes + HEADER_BASE, header->origin);
        if (!check_flags(header->bytes + HEADER_FLAGS, FLAG_RELATIVE_BASE, error))
            return false;
    }
    header->directory = header->directory_is_last
                            ? load_offset(header->bytes + HEADER_DIRECTORY, place.start)
                            : place.start + header->size;
    if (header->directory < place.start + header->size)
        return error_format(error, "damaged: its directory overlaps its header");
    uint8_t count[WORD_BYTES];
    if (!read_part(source, header->directory, count, sizeof count, error))
        return false;
    header->count = binary_load_le(count, WORD_BYTES);
    return true;
}

/* Reads the part that all formats have, and moves `*position` past it. */
static bool read_record(Source *source, const PackageReading *reading, uint64_t *position,
                        Record *record, Error *error)
{
    uint8_t length[WORD_BYTES], rest[2 * OFFSET_BYTES + DIGEST_MD5_BYTES];
    if (!read_part(source, *position, length, sizeof length, error))
        return false;
    const size_t path_size = binary_load_le(length, WORD_BYTES);
    if (path_size == 0 || path_size > SCHEME_BYTES + reading->limits.name_bytes + WORD_BYTES)
        return error_format(error, "damaged: a member's path has %zu bytes", path_size);
    const uint64_t path = *position + WORD_BYTES;
    buffer_truncate(&record->path, 0);
    if (!read_part(source, path, buffer_extend(&record->path, path_size), path_size, error) ||
        !read_part(source, path + path_size, rest, sizeof rest, error))
        return false;
    record->offset = binary_load_le(rest, OFFSET_BYTES);
    record->size = binary_load_le(rest + OFFSET_BYTES, OFFSET_BYTES);
    memcpy(record->md5, rest + sizeof rest - DIGEST_MD5_BYTES, DIGEST_MD5_BYTES);
    *position = path + path_size + sizeof rest;
    return true;
}

static bool has_scheme(const Record *record)
{
    return strncmp(buffer_text(&record->path), SCHEME, SCHEME_BYTES) == 0;
}

static const char *record_name(const Record *record)
{
    return buffer_text(&record->path) + (has_scheme(record) ? SCHEME_BYTES : 0);
}

/* As read_record, with the flags that follow. */
static bool read_whole_record(Source *source, const PackageReading *reading, const Header *header,
                              uint64_t *position, Record *record, Error *error)
{
    uint8_t flags[WORD_BYTES] = {0};
    const size_t size = header->has_flags ? sizeof flags : 0;
    if (!read_record(source, reading, position, record, error) ||
        !read_part(source, *position, flags, size, error))
        return false;
    *position += size;
    record->is_removal = flags[0] & FLAG_REMOVAL;
    return check_flags(flags, is_frozen(reading) ? 0 : FLAG_REMOVAL, error);
}

/*
 * Without the flag that says otherwise, the exporter counts from the file's start. A pack that was
 * appended as it is counts from its own, and tells by members that would precede its directory's
 * end.
 */
static bool settle_origin(Source *source, const PackageReading *reading, Header *header,
                          Error *error)
{
    if (header->origin == header->place.start)
        return true;
    Source *window = window_open(source);
    Record record = {0};
    uint64_t position = header->directory + WORD_BYTES, lowest = UINT64_MAX;
    bool ok = true;
    for (uint64_t i = 0; ok && i < MIN(header->count, reading->limits.members); i++) {
        ok = read_whole_record(window, reading, header, &position, &record, error);
        if (record.size > 0 && !record.is_removal)
            lowest = MIN(lowest, header->base + record.offset);
    }
    if (lowest < position) {
        header->origin = header->place.start;
        header->base += header->origin;
    }
    buffer_free(&record.path);
    source_release(window);
    return ok;
}

/* A removal is added too, without an offset field, so that it can supersede an earlier record. */
static bool add_member(Package *package, const Header *header, const Record *record,
                       uint64_t position, PackageBudget *budget, Error *error)
{
    const char *name = record_name(record);
    RawMember member = {.name = name, .name_size = strlen(name), .record = position};
    if (!record->is_removal) {
        const uint64_t end = header->place.end;
        member.offset = header->base + record->offset;
        member.size = record->size;
        member.offset_field = position + WORD_BYTES + record->path.size;
        member.offset_width = OFFSET_BYTES;
        if (MAX(header->base, record->offset) > end || member.size > end ||
            member.offset + member.size > end)
            return error_format(error, "damaged: \"%s\" runs past the end", name);
    }
    return raw_member_add(package, member, budget, error);
}

static void drop_removals(Package *package)
{
    size_t kept = 0;
    for (size_t i = 0; i < package->members.count; i++)
        if (package->members.items[i].offset_width > 0)
            package->members.items[kept++] = package->members.items[i];
    package->members.count = kept;
}

static bool check_places(const Package *package, const Header *header, uint64_t directory_end,
                         Error *error)
{
    if (directory_end > header->place.end)
        return error_format(error, "damaged: it ends within its directory");
    for (size_t i = 0; i < package->members.count; i++) {
        const Member *member = &package->members.items[i];
        const uint64_t start = member->start, end = start + member->stored.size;
        if (end > start && (start < header->place.start + header->size ||
                            (start < directory_end && end > header->directory)))
            return error_format(error, "damaged: \"%s\" overlaps the directory", member->name);
    }
    return true;
}

bool pck_read_directory(Package *package, PckPlace place, PackageBudget *budget, Work *work,
                        Error *error)
{
    const PackageReading *reading = package->reading;
    Header header;
    if (!read_header(package->source, place, reading, &header, error) ||
        !settle_origin(package->source, reading, &header, error))
        return false;
    Source *window = window_open(package->source);
    Record record = {0};
    uint64_t position = header.directory + WORD_BYTES;
    bool ok = true;
    for (uint64_t i = 0; ok && i < header.count; i++) {
        const uint64_t start = position;
        ok = read_whole_record(window, reading, &header, &position, &record, error) &&
             add_member(package, &header, &record, start, budget, error) &&
             package_check_frame_size(reading, header.size + position - header.directory, error) &&
             work_advance(work, 0, 0, error);
    }
    buffer_free(&record.path);
    source_release(window);
    if (ok && !is_frozen(reading)) {
        package_drop_superseded(package);
        drop_removals(package);
    }
    return ok && check_places(package, &header, position, error);
}

bool pck_list_names(Source *source, PckPlace place, const PackageReading *reading,
                    NameVisitor visitor, Error *error)
{
    Header header;
    Record record = {0};
    bool ok = read_header(source, place, reading, &header, error);
    uint64_t position = header.directory + WORD_BYTES;
    for (uint64_t i = 0; ok && i < header.count; i++) {
        ok = read_record(source, reading, &position, &record, error) &&
             visitor.visit(visitor.context, record_name(&record), strlen(record_name(&record)),
                           error);
        position += header.has_flags ? WORD_BYTES : 0;
    }
    buffer_free(&record.path);
    return ok;
}

/* Where a member will be. */
typedef struct {
    size_t offset_field; /* in the composer's `directory` */
    uint64_t offset, size;
} Place;

typedef struct {
    RawPicks picks;
    Header header;
    uint64_t alignment;
    bool uses_scheme;
    Buffer head; /* all that precedes the members */
    Buffer directory;
    uint64_t records;
    uint64_t end; /* of the members so far, counted from the first */
    Place *places;
} Composer;

/* A pack does not record its alignment, nor whether its paths have a scheme: its members tell. */
static bool follow_model(Composer *composer, const Package *model, PckPlace place, Error *error)
{
    uint64_t offsets = model->members.count > 0 ? MOST_ALIGNMENT : USUAL_ALIGNMENT;
    for (size_t i = 0; i < model->members.count; i++)
        offsets |= model->members.items[i].start;
    composer->alignment = offsets & -offsets;
    if (!read_header(model->source, place, model->reading, &composer->header, error) ||
        !settle_origin(model->source, model->reading, &composer->header, error))
        return false;
    Record first = {0};
    uint64_t position = composer->header.directory + WORD_BYTES;
    const bool ok = composer->header.count == 0 ||
                    read_record(model->source, model->reading, &position, &first, error);
    composer->uses_scheme = composer->header.count == 0 || has_scheme(&first);
    buffer_free(&first.path);
    return ok;
}

static bool measure_content(const Composer *composer, size_t index, Record *record, Error *error)
{
    Source *content = NULL;
    Digest md5 = {0};
    const bool ok = raw_pick_open(&composer->picks, index, &content, error) &&
                    digest_of_source(DIGEST_MD5, content, &md5, composer->picks.work, error);
    record->size = ok ? content->size : 0;
    memcpy(record->md5, md5.bytes, DIGEST_MD5_BYTES);
    source_release(content);
    return ok;
}

static bool make_record(const Composer *composer, size_t index, Record *record, Error *error)
{
    const Pick *pick = &composer->picks.picks[index];
    const Member *member = raw_pick_member(pick);
    if (member) {
        uint64_t position = member->record;
        return read_record(pick->package->source, pick->package->reading, &position, record,
                           error) &&
               (!pick->replaced || measure_content(composer, index, record, error));
    }
    buffer_printf(&record->path, "%s%s", composer->uses_scheme ? SCHEME : "", pick->name);
    buffer_align(&record->path, WORD_BYTES);
    return measure_content(composer, index, record, error);
}

/* Returns where its offset is, which it leaves 0. */
static size_t append_record(Composer *composer, const Record *record)
{
    Buffer *directory = &composer->directory;
    binary_append_le(directory, WORD_BYTES, record->path.size);
    buffer_append(directory, record->path.bytes, record->path.size);
    const size_t offset_field = directory->size;
    binary_append_le(directory, OFFSET_BYTES, 0);
    binary_append_le(directory, OFFSET_BYTES, record->size);
    buffer_append(directory, record->md5, DIGEST_MD5_BYTES);
    if (composer->header.has_flags)
        binary_append_le(directory, WORD_BYTES, record->is_removal ? FLAG_REMOVAL : 0);
    composer->records++;
    return offset_field;
}

static bool append_pick(Composer *composer, size_t index, Error *error)
{
    Record record = {0};
    const bool ok = make_record(composer, index, &record, error);
    if (ok) {
        composer->places[index] = (Place){.offset_field = append_record(composer, &record),
                                          .offset = composer->end,
                                          .size = record.size};
        composer->end += binary_aligned(record.size, composer->alignment);
    }
    buffer_free(&record.path);
    return ok;
}

static int order_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* The model's removals stay, but for those of files that the pack is to hold. */
static bool append_removals(Composer *composer, const Package *model, Error *error)
{
    const Header *header = &composer->header;
    if (header->count == model->members.count)
        return true;
    const size_t count = composer->picks.count;
    const char **picked = memory_zeroed(count, sizeof *picked);
    for (size_t i = 0; i < count; i++) {
        const Pick *pick = &composer->picks.picks[i];
        picked[i] = pick->package ? raw_pick_member(pick)->name : pick->name;
    }
    sort_items(picked, count, sizeof *picked, order_names);
    Source *window = window_open(model->source);
    Record record = {0};
    uint64_t position = header->directory + WORD_BYTES;
    bool ok = true;
    for (uint64_t i = 0; ok && i < header->count; i++) {
        ok = read_whole_record(window, model->reading, header, &position, &record, error);
        const char *name = ok && record.is_removal ? record_name(&record) : NULL;
        if (name && package_find(model, name) == NO_MEMBER &&
            !bsearch(&name, picked, count, sizeof *picked, order_names))
            append_record(composer, &record);
    }
    buffer_free(&record.path);
    source_release(window);
    memory_free(picked);
    return ok;
}

static bool make_directory(Composer *composer, const Package *model, Error *error)
{
    binary_append_le(&composer->directory, WORD_BYTES, 0);
    for (size_t i = 0; i < composer->picks.count; i++)
        if (!append_pick(composer, i, error))
            return false;
    if (!append_removals(composer, model, error))
        return false;
    binary_store_le(composer->directory.bytes, WORD_BYTES, composer->records);
    return true;
}

/* Fills in the offsets, and leaves in `directory` what is to follow the members. */
static void make_head(Composer *composer)
{
    const Header *header = &composer->header;
    Buffer *head = &composer->head, *directory = &composer->directory;
    const uint64_t start = header->place.start;
    const size_t between = header->directory_is_last ? RESERVED_BYTES : directory->size;
    const uint64_t first = binary_aligned(start + header->size + between, composer->alignment);
    for (size_t i = 0; i < composer->picks.count; i++)
        binary_store_le(directory->bytes + composer->places[i].offset_field, OFFSET_BYTES,
                        composer->places[i].offset +
                            (header->has_flags ? 0 : first - header->origin));
    memset(buffer_extend(head, first - start), 0, first - start);
    memcpy(head->bytes, header->bytes, header->size);
    if (header->has_flags)
        binary_store_le(head->bytes + HEADER_BASE, OFFSET_BYTES, first - header->origin);
    if (header->directory_is_last) {
        binary_store_le(head->bytes + HEADER_DIRECTORY, OFFSET_BYTES, head->size + composer->end);
    } else {
        memcpy(head->bytes + header->size, directory->bytes, directory->size);
        buffer_truncate(directory, 0);
    }
}

static bool write_pack(const Composer *composer, PckPrelude prelude, Sink sink, Error *error)
{
    static const uint8_t zeros[MOST_ALIGNMENT];
    const Buffer *head = &composer->head, *directory = &composer->directory;
    const uint64_t end =
        composer->header.place.start + head->size + composer->end + directory->size;
    Gatherer gatherer = {.next = sink};
    const Sink out = gatherer_sink(&gatherer);
    bool ok = (!prelude.write || prelude.write(prelude.context, end, out, error)) &&
              sink_write(out, head->bytes, head->size, error);
    for (size_t i = 0; ok && i < composer->picks.count; i++) {
        const uint64_t size = composer->places[i].size;
        ok = raw_pick_copy(&composer->picks, i, size, out, error) &&
             sink_write(out, zeros, binary_aligned(size, composer->alignment) - size, error);
    }
    ok = ok && sink_write(out, directory->bytes, directory->size, error);
    return gatherer_finish(&gatherer, ok, error);
}

bool pck_compose(const Package *model, PckPlace place, const RawPicks *picks, PckPrelude prelude,
                 Sink sink, Error *error)
{
    Composer composer = {.picks = *picks, .places = memory_zeroed(picks->count, sizeof(Place))};
    bool ok =
        follow_model(&composer, model, place, error) && make_directory(&composer, model, error);
    if (ok) {
        make_head(&composer);
        ok = write_pack(&composer, prelude, sink, error);
    }
    buffer_free(&composer.head);
    buffer_free(&composer.directory);
    memory_free(composer.places);
    return ok;
}

static bool read_directory(Package *package, PackageBudget *budget, Work *work, Error *error)
{
    return pck_read_directory(package, (PckPlace){0, package->source->size}, budget, work, error);
}

static bool list_names(Source *source, const PackageReading *reading, NameVisitor visitor,
                       Error *error)
{
    return pck_list_names(source, (PckPlace){0, source->size}, reading, visitor, error);
}

static bool compose(const Package *model, const Pick *picks, size_t count, ContentOpener contents,
                    Sink sink, Work *work, Error *error)
{
    return pck_compose(model, (PckPlace){0, model->source->size},
                       &(RawPicks){picks, count, contents, work}, (PckPrelude){0}, sink, error);
}

const PackageFormat pck_format = {
    .name = "Godot PCK",
    .recognise = recognise,
    .read_directory = read_directory,
    .list_names = list_names,
    .compose = compose,
};
