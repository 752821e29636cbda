/*
 * A Godot game in one file: the program, a PCK, then a trailer of the pack's size and signature.
 * The exporter also points the program's section "pck" at all that it appended.
 */
#include <string.h>

#include "core/base/binary.h"
#include "core/package/pck.h"
#include "studio/formats/executable.h"
#include "studio/formats/formats.h"

enum {
    SIZE_BYTES = 8,
    SIGNATURE_BYTES = sizeof PCK_SIGNATURE - 1,
    TRAILER_BYTES = SIZE_BYTES + SIGNATURE_BYTES,
    END_ALIGNMENT = 8, /* of the file, as signing a Windows program needs */
};

typedef struct {
    Source *file;
    Work *work;
    PckPlace place;
    uint64_t pack_end, file_end; /* of what is composed */
} Composer;

static bool has_signature_at(Source *source, uint64_t position, bool *found, Error *error)
{
    uint8_t bytes[SIGNATURE_BYTES];
    const bool ok = source_read(source, position, bytes, sizeof bytes, error);
    *found = ok && memcmp(bytes, PCK_SIGNATURE, sizeof bytes) == 0;
    return ok;
}

/* Damage to a compressed source is left for whoever reads its content to report. */
static bool recognise(Source *source, const PackageReading *reading,
                      const uint8_t peek[FORMAT_PEEK_BYTES], bool *recognised, Error *error)
{
    (void)reading;
    *recognised = false;
    return source->size < FORMAT_PEEK_BYTES || !executable_has_signature(peek) ||
           has_signature_at(source, source->size - SIGNATURE_BYTES, recognised, error) ||
           error->kind == ERROR_FORMAT;
}

static bool find_pack(Source *file, PckPlace *place, Error *error)
{
    uint8_t field[SIZE_BYTES];
    const uint64_t end = file->size - TRAILER_BYTES;
    if (!source_read(file, end, field, sizeof field, error))
        return false;
    const uint64_t size = binary_load_le(field, sizeof field);
    bool found = false;
    if (size < end && !has_signature_at(file, end - size, &found, error))
        return false;
    *place = (PckPlace){end - size, end};
    return found || error_format(error, "damaged: no PCK starts where its trailer says");
}

static bool read_directory(Package *package, PackageBudget *budget, Work *work, Error *error)
{
    PckPlace place;
    return find_pack(package->source, &place, error) &&
           pck_read_directory(package, place, budget, work, error);
}

static bool list_names(Source *source, const PackageReading *reading, NameVisitor visitor,
                       Error *error)
{
    PckPlace place;
    return find_pack(source, &place, error) &&
           pck_list_names(source, place, reading, visitor, error);
}

/* A program that was exported without its pack has the section too, with a few bytes of its own. */
static bool holds_pack(const ExecutableSection *section, PckPlace place)
{
    return section->size_width > 0 && section->size_field + section->size_width <= place.start &&
           section->offset <= place.start && section->size > place.start - section->offset;
}

static bool write_program(void *context, uint64_t pack_end, Sink sink, Error *error)
{
    Composer *composer = context;
    Source *file = composer->file;
    const uint64_t end = composer->place.start;
    composer->pack_end = pack_end;
    composer->file_end = binary_aligned(pack_end + TRAILER_BYTES, END_ALIGNMENT);
    ExecutableSection section;
    if (!executable_find_section(file, "pck", &section, error))
        return false;
    if (!holds_pack(&section, composer->place))
        return source_copy_range(file, 0, end, sink, composer->work, error);
    const uint64_t size = composer->file_end - section.offset;
    const uint64_t rest = section.size_field + section.size_width;
    uint8_t field[sizeof size];
    binary_store_le(field, section.size_width, size);
    if (binary_load_le(field, section.size_width) != size)
        return error_format(error, "this program cannot hold a PCK of 4 GiB or more");
    return source_copy_range(file, 0, section.size_field, sink, composer->work, error) &&
           sink_write(sink, field, section.size_width, error) &&
           source_copy_range(file, rest, end - rest, sink, composer->work, error);
}

static bool write_trailer(const Composer *composer, Sink sink, Error *error)
{
    uint8_t bytes[END_ALIGNMENT + TRAILER_BYTES] = {0};
    const size_t size = composer->file_end - composer->pack_end;
    binary_store_le(bytes + size - TRAILER_BYTES, SIZE_BYTES,
                    composer->file_end - TRAILER_BYTES - composer->place.start);
    memcpy(bytes + size - SIGNATURE_BYTES, PCK_SIGNATURE, SIGNATURE_BYTES);
    return sink_write(sink, bytes, size, error);
}

static bool compose(const Package *model, const Pick *picks, size_t count, ContentOpener contents,
                    Sink sink, Work *work, Error *error)
{
    Composer composer = {.file = model->source, .work = work};
    return find_pack(model->source, &composer.place, error) &&
           pck_compose(model, composer.place, &(RawPicks){picks, count, contents, work},
                       (PckPrelude){write_program, &composer}, sink, error) &&
           write_trailer(&composer, sink, error);
}

const PackageFormat godot_executable_format = {
    .name = "Godot executable",
    .recognise = recognise,
    .read_directory = read_directory,
    .list_names = list_names,
    .compose = compose,
    .is_more_than_members = true,
};
