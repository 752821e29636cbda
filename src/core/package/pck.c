/* Godot's PCK as a package: its directory as members. */
#include "core/package/pck.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/io/buffered.h"
#include "core/package/pck_records.h"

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

/* A removal is added too, without an offset field, so that it can supersede an earlier record. */
static bool add_member(Package *package, const PckHeader *header, const PckRecord *record,
                       uint64_t position, PackageBudget *budget, Error *error)
{
    const char *name = pck_record_name(record);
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

static bool check_places(const Package *package, const PckHeader *header, uint64_t directory_end,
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
    PckHeader header;
    if (!pck_read_header(package->source, place, reading, &header, error) ||
        !pck_settle_origin(package->source, reading, &header, error))
        return false;
    Source *window = window_open(package->source);
    PckRecord record = {0};
    uint64_t position = header.directory + WORD_BYTES;
    bool ok = true;
    for (uint64_t i = 0; ok && i < header.count; i++) {
        const uint64_t start = position;
        ok = pck_read_whole_record(window, reading, &header, &position, &record, error) &&
             add_member(package, &header, &record, start, budget, error) &&
             package_check_frame_size(reading, header.size + position - header.directory, error) &&
             work_advance(work, 0, 0, error);
    }
    buffer_free(&record.path);
    source_release(window);
    if (ok && !pck_is_frozen(reading)) {
        package_drop_superseded(package);
        drop_removals(package);
    }
    return ok && check_places(package, &header, position, error);
}

bool pck_list_names(Source *source, PckPlace place, const PackageReading *reading,
                    NameVisitor visitor, Error *error)
{
    PckHeader header;
    PckRecord record = {0};
    bool ok = pck_read_header(source, place, reading, &header, error);
    uint64_t position = header.directory + WORD_BYTES;
    for (uint64_t i = 0; ok && i < header.count; i++) {
        ok = pck_read_record(source, reading, &position, &record, error) &&
             visitor.visit(visitor.context, pck_record_name(&record),
                           strlen(pck_record_name(&record)), error);
        position += header.has_flags ? WORD_BYTES : 0;
    }
    buffer_free(&record.path);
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
