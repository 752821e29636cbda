/* Writing a Godot PCK in the manner of another. */
#include <string.h>

#include "core/base/binary.h"
#include "core/base/memory.h"
#include "core/io/buffered.h"
#include "core/package/pck_records.h"

enum {
    USUAL_ALIGNMENT = 16,
    MOST_ALIGNMENT = 4096,
};

/* Where a member will be. */
typedef struct {
    size_t offset_field; /* in the composer's `directory` */
    uint64_t offset, size;
} Place;

typedef struct {
    RawPicks picks;
    PckHeader header;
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
    if (!pck_read_header(model->source, place, model->reading, &composer->header, error) ||
        !pck_settle_origin(model->source, model->reading, &composer->header, error))
        return false;
    PckRecord first = {0};
    uint64_t position = composer->header.directory + WORD_BYTES;
    const bool ok = composer->header.count == 0 ||
                    pck_read_record(model->source, model->reading, &position, &first, error);
    composer->uses_scheme = composer->header.count == 0 || pck_has_scheme(&first);
    buffer_free(&first.path);
    return ok;
}

static bool measure_content(const Composer *composer, size_t index, PckRecord *record, Error *error)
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

static bool make_record(const Composer *composer, size_t index, PckRecord *record, Error *error)
{
    const Pick *pick = &composer->picks.picks[index];
    const Member *member = raw_pick_member(pick);
    if (member) {
        uint64_t position = member->record;
        return pck_read_record(pick->package->source, pick->package->reading, &position, record,
                               error) &&
               (!pick->replaced || measure_content(composer, index, record, error));
    }
    buffer_printf(&record->path, "%s%s", composer->uses_scheme ? SCHEME : "", pick->name);
    buffer_align(&record->path, WORD_BYTES);
    return measure_content(composer, index, record, error);
}

/* Returns where its offset is, which it leaves 0. */
static size_t append_record(Composer *composer, const PckRecord *record)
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
    PckRecord record = {0};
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

/* The model's removals stay, but for those of files that the pack is to hold. */
static bool append_removals(Composer *composer, const Package *model, Error *error)
{
    const PckHeader *header = &composer->header;
    if (header->count == model->members.count)
        return true;
    const size_t count = composer->picks.count;
    const char **picked = memory_zeroed(count, sizeof *picked);
    for (size_t i = 0; i < count; i++) {
        const Pick *pick = &composer->picks.picks[i];
        picked[i] = pick->package ? raw_pick_member(pick)->name : pick->name;
    }
    sort_items(picked, count, sizeof *picked, order_texts);
    Source *window = window_open(model->source);
    PckRecord record = {0};
    uint64_t position = header->directory + WORD_BYTES;
    bool ok = true;
    for (uint64_t i = 0; ok && i < header->count; i++) {
        ok = pck_read_whole_record(window, model->reading, header, &position, &record, error);
        const char *name = ok && record.is_removal ? pck_record_name(&record) : NULL;
        if (name && package_find(model, name) == NO_MEMBER &&
            !bsearch(&name, picked, count, sizeof *picked, order_texts))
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
    const PckHeader *header = &composer->header;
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
