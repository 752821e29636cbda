/*
 * Godot's PCK, formats 1 (Godot 3) and 2 (4.0 to 4.4): a header, the directory, then the members.
 * A record is a path's length, the path, an offset, a size and an MD5. Format 2 adds flags to the
 * header and to each record, and counts offsets from a base. Numbers are little-endian.
 */
#include <inttypes.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/base/memory.h"
#include "core/package/buffered.h"
#include "core/package/raw_members.h"

#define SIGNATURE "GDPC"
#define SCHEME "res://"

enum {
    WORD_BYTES = 4,
    OFFSET_BYTES = 8, /* sizes too */
    SCHEME_BYTES = sizeof SCHEME - 1,

    HEADER_FORMAT = 4,
    HEADER_FLAGS = 20,
    HEADER_BASE = 24,
    HEADER_1_BYTES = 88, /* the last word of either is the number of records */
    HEADER_2_BYTES = 100,

    FLAG_ENCRYPTED = 1,     /* in the header and in a record */
    FLAG_RELATIVE_BASE = 2, /* no matter to a pack that starts its file */

    USUAL_ALIGNMENT = 16,
    MOST_ALIGNMENT = 4096,
};

typedef struct {
    uint8_t bytes[HEADER_2_BYTES];
    size_t size;
    bool has_flags;
    uint64_t base, count;
} Header;

typedef struct {
    Buffer path; /* as it is stored: with its scheme, and the NULs that pad it */
    uint64_t offset, size;
    uint8_t md5[DIGEST_MD5_BYTES];
} Record;

/* The format's top byte tells a pack from text that starts with the signature. */
static bool recognise(Source *source, const PackageReading *reading,
                      const uint8_t peek[FORMAT_PEEK_BYTES], bool *recognised, Error *error)
{
    (void)reading, (void)error;
    *recognised = source->size >= HEADER_FORMAT + WORD_BYTES &&
                  memcmp(peek, SIGNATURE, strlen(SIGNATURE)) == 0 &&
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

static bool read_header(Source *source, Header *header, Error *error)
{
    *header = (Header){0};
    if (!read_part(source, 0, header->bytes, HEADER_FORMAT + WORD_BYTES, error))
        return false;
    const uint64_t format = binary_load_le(header->bytes + HEADER_FORMAT, WORD_BYTES);
    if (format != 1 && format != 2)
        return error_format(error, "PCK format %" PRIu64 " is not supported, only 1 and 2", format);
    header->has_flags = format == 2;
    header->size = header->has_flags ? HEADER_2_BYTES : HEADER_1_BYTES;
    if (!read_part(source, 0, header->bytes, header->size, error))
        return false;
    header->count = binary_load_le(header->bytes + header->size - WORD_BYTES, WORD_BYTES);
    if (!header->has_flags)
        return true;
    header->base = binary_load_le(header->bytes + HEADER_BASE, OFFSET_BYTES);
    return check_flags(header->bytes + HEADER_FLAGS, FLAG_RELATIVE_BASE, error);
}

/* Reads the part that both formats have, and moves `*position` past it. */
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

static bool read_member(Package *package, Source *window, const Header *header, uint64_t *position,
                        PackageBudget *budget, Error *error)
{
    const uint64_t start = *position;
    Record record = {0};
    uint8_t flags[WORD_BYTES];
    bool ok = read_record(window, package->reading, position, &record, error);
    if (ok && header->has_flags) {
        ok = read_part(window, *position, flags, sizeof flags, error) &&
             check_flags(flags, 0, error);
        *position += sizeof flags;
    }
    const char *name = buffer_text(&record.path) + (ok && has_scheme(&record) ? SCHEME_BYTES : 0);
    if (ok && (MAX(header->base, record.offset) > window->size || record.size > window->size))
        ok = error_format(error, "damaged: \"%s\" runs past the end", name);
    ok = ok && raw_member_add(package,
                              (RawMember){.name = name,
                                          .name_size = strlen(name),
                                          .offset = header->base + record.offset,
                                          .size = record.size,
                                          .record = start,
                                          .offset_field = start + WORD_BYTES + record.path.size,
                                          .offset_width = OFFSET_BYTES},
                              budget, error);
    buffer_free(&record.path);
    return ok;
}

static bool read_directory(Package *package, PackageBudget *budget, Work *work, Error *error)
{
    Header header;
    if (!read_header(package->source, &header, error))
        return false;
    Source *window = window_open(package->source);
    uint64_t position = header.size;
    bool ok = true;
    for (uint64_t i = 0; ok && i < header.count; i++)
        ok = read_member(package, window, &header, &position, budget, error) &&
             package_check_frame_size(package->reading, position, error) &&
             work_advance(work, 0, 0, error);
    source_release(window);
    for (size_t i = 0; ok && i < package->members.count; i++) {
        const Member *member = &package->members.items[i];
        if (member->stored.size > 0 && member->start < position)
            ok = error_format(error, "damaged: \"%s\" overlaps the directory", member->name);
    }
    return ok;
}

static bool list_names(Source *source, const PackageReading *reading, NameVisitor visitor,
                       Error *error)
{
    Header header;
    Record record = {0};
    bool ok = read_header(source, &header, error);
    uint64_t position = header.size;
    for (uint64_t i = 0; ok && i < header.count; i++) {
        ok = read_record(source, reading, &position, &record, error);
        const char *name =
            buffer_text(&record.path) + (ok && has_scheme(&record) ? SCHEME_BYTES : 0);
        ok = ok && visitor.visit(visitor.context, name, strlen(name), error);
        position += header.has_flags ? WORD_BYTES : 0;
    }
    buffer_free(&record.path);
    return ok;
}

/* Where a member will be. */
typedef struct {
    size_t offset_field; /* in the composer's `head` */
    uint64_t offset, size;
} Place;

typedef struct {
    RawPicks picks;
    Header header;
    uint64_t alignment;
    bool uses_scheme;
    Buffer head;  /* the header and the directory */
    uint64_t end; /* of the members so far, counted from the first */
    Place *places;
} Composer;

/* A pack does not record its alignment, nor whether its paths have a scheme: its members tell. */
static bool follow_model(Composer *composer, const Package *model, Error *error)
{
    uint64_t offsets = model->members.count > 0 ? MOST_ALIGNMENT : USUAL_ALIGNMENT;
    for (size_t i = 0; i < model->members.count; i++)
        offsets |= model->members.items[i].start;
    composer->alignment = offsets & -offsets;
    if (!read_header(model->source, &composer->header, error))
        return false;
    Record first = {0};
    uint64_t position = composer->header.size;
    const bool ok = model->members.count == 0 ||
                    read_record(model->source, model->reading, &position, &first, error);
    composer->uses_scheme = model->members.count == 0 || has_scheme(&first);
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

static bool append_record(Composer *composer, size_t index, Error *error)
{
    Buffer *head = &composer->head;
    Record record = {0};
    const bool ok = make_record(composer, index, &record, error);
    if (ok) {
        binary_append_le(head, WORD_BYTES, record.path.size);
        buffer_append(head, record.path.bytes, record.path.size);
        composer->places[index] =
            (Place){.offset_field = head->size, .offset = composer->end, .size = record.size};
        composer->end += binary_aligned(record.size, composer->alignment);
        binary_append_le(head, OFFSET_BYTES, 0);
        binary_append_le(head, OFFSET_BYTES, record.size);
        buffer_append(head, record.md5, DIGEST_MD5_BYTES);
        if (composer->header.has_flags)
            binary_append_le(head, WORD_BYTES, 0);
    }
    buffer_free(&record.path);
    return ok;
}

static bool make_head(Composer *composer, Error *error)
{
    Buffer *head = &composer->head;
    const size_t count = composer->picks.count;
    buffer_append(head, composer->header.bytes, composer->header.size - WORD_BYTES);
    binary_append_le(head, WORD_BYTES, count);
    for (size_t i = 0; i < count; i++)
        if (!append_record(composer, i, error))
            return false;
    buffer_align(head, composer->alignment);
    const uint64_t base = composer->header.has_flags ? head->size : 0;
    if (composer->header.has_flags)
        binary_store_le(head->bytes + HEADER_BASE, OFFSET_BYTES, base);
    for (const Place *place = composer->places; place < composer->places + count; place++)
        binary_store_le(head->bytes + place->offset_field, OFFSET_BYTES,
                        head->size + place->offset - base);
    return true;
}

static bool compose(const Package *model, const Pick *picks, size_t count, ContentOpener contents,
                    Sink sink, Work *work, Error *error)
{
    static const uint8_t zeros[MOST_ALIGNMENT];
    Composer composer = {.picks = {picks, count, contents, work},
                         .places = memory_zeroed(count, sizeof(Place))};
    Gatherer gatherer = {.next = sink};
    const Sink out = gatherer_sink(&gatherer);
    bool ok = follow_model(&composer, model, error) && make_head(&composer, error) &&
              sink_write(out, composer.head.bytes, composer.head.size, error);
    for (size_t i = 0; ok && i < count; i++) {
        const uint64_t size = composer.places[i].size;
        ok = raw_pick_copy(&composer.picks, i, size, out, error) &&
             sink_write(out, zeros, binary_aligned(size, composer.alignment) - size, error);
    }
    buffer_free(&composer.head);
    memory_free(composer.places);
    return gatherer_finish(&gatherer, ok, error);
}

const PackageFormat pck_format = {
    .name = "Godot PCK",
    .recognise = recognise,
    .read_directory = read_directory,
    .list_names = list_names,
    .compose = compose,
};
