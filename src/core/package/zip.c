/* Zip's entry in the format table: recognises an archive, and turns its records into members. */
#include "core/package/zip.h"

#include <string.h>

#include "core/io/buffered.h"

typedef struct {
    Package *package;
    PackageBudget *budget;
    ZipEnd end;
    /* The directory and the local headers are far apart, so each has a window of its own. */
    Source *central_window, *local_window;
    Buffer central_bytes, local_bytes, name;
    uint64_t record_count;
} Reader;

static bool recognise(Source *source, const PackageReading *reading,
                      const uint8_t peek[FORMAT_PEEK_BYTES], bool *recognised, Error *error)
{
    (void)reading;
    const uint64_t signature = binary_load_le(peek, 4);
    *recognised = signature == ZIP_LOCAL_SIGNATURE || signature == ZIP_END_SIGNATURE ||
                  signature == ZIP_SPLIT_SIGNATURE;
    if (*recognised || source->sequential)
        return true;
    uint64_t end = UINT64_MAX;
    const bool ok = zip_find_end(source, ZIP_JUNK_WITH_STUB, &end, error);
    *recognised = end != UINT64_MAX;
    return ok;
}

static const Decompressor *find_decoder(const PackageReading *reading, const ZipHeader *header)
{
    return reading->zip ? reading->zip->find_decoder(header->method) : NULL;
}

static bool check_supported(const PackageReading *reading, const ZipHeader *header, Error *error)
{
    if (header->flags & ZIP_FLAGS_ENCRYPTED)
        return error_format(error, "encrypted");
    if (header->flags & ZIP_FLAG_PATCHED)
        return error_format(error, "holds PKWARE patch data");
    if (header->method != ZIP_METHOD_STORED && header->method != ZIP_METHOD_DEFLATE &&
        !find_decoder(reading, header))
        return error_format(error, "compression method %u is not supported", header->method);
    return true;
}

/* Readers that trust one header must see what those that trust the other see. */
static bool check_agreement(const ZipHeader *central, const ZipHeader *local, Error *error)
{
    const ZipText name = central->name;
    if (local->name.size != name.size || memcmp(local->name.bytes, name.bytes, name.size) != 0)
        return error_format(error, "\"%.*s\" has another name in its local header", (int)name.size,
                            (const char *)name.bytes);
    if (local->method != central->method)
        return error_format(error, "\"%.*s\" has another method in its local header",
                            (int)name.size, (const char *)name.bytes);
    return true;
}

/* Replaces the contents of `name`. */
static bool read_name(const PackageReading *reading, const ZipHeader *central, Buffer *name,
                      NameDoubt *doubt, Error *error)
{
    buffer_truncate(name, 0);
    *doubt = DOUBT_NONE;
    if (reading->zip && central->name.size > 0)
        return reading->zip->unzip_name(central, reading->encoding, name, doubt, error);
    buffer_append(name, central->name.bytes, central->name.size);
    return true;
}

static void set_codec(Stored *stored, const PackageReading *reading, const ZipHeader *header)
{
    /* Some writers call an empty member compressed, and store nothing for it. */
    if (header->method == ZIP_METHOD_STORED || header->stored_size == 0)
        return;
    stored->decoder = find_decoder(reading, header);
    stored->codec = stored->decoder ? CODEC_SUPPLIED : CODEC_DEFLATE;
}

static void set_kind_and_mode(Member *member, const Buffer *name, const ZipHeader *header)
{
    const unsigned host = header->made_by >> 8;
    const uint32_t mode =
        host == ZIP_HOST_UNIX || host == ZIP_HOST_MACOS ? header->attributes >> 16 : 0;
    if (name->size > 0 && name->bytes[name->size - 1] == '/') {
        member->kind = MEMBER_FOLDER;
    } else if ((mode & ZIP_MODE_TYPE) == ZIP_MODE_LINK) {
        member->kind = MEMBER_LINK;
    } else {
        member->kind = MEMBER_FILE;
        member->executable = (mode & ZIP_MODE_EXECUTABLE) != 0;
        member->mode_unknown = mode == 0;
        member->setuid = (mode & ZIP_MODE_SETUID) != 0;
        member->setgid = (mode & ZIP_MODE_SETGID) != 0;
    }
}

static bool add_member(Reader *reader, Member member, const ZipHeader *central, Error *error)
{
    Package *package = reader->package;
    NameDoubt doubt = DOUBT_NONE;
    if (!read_name(package->reading, central, &reader->name, &doubt, error))
        return false;
    member.doubt = (uint8_t)doubt;
    set_codec(&member.stored, package->reading, central);
    if (reader->name.size == 0 && central->name.size > 0) {
        member.name = ".";
        package->root = member;
        return member.stored.size == 0 || error_format(error, "the folder \".\" has content");
    }
    member.name = buffer_text(&reader->name);
    set_kind_and_mode(&member, &reader->name, central);
    return package_add(package, member, reader->name.size, reader->budget, error);
}

static bool read_member(Reader *reader, uint64_t record, Error *error)
{
    const PackageReading *reading = reader->package->reading;
    const ZipEnd *end = &reader->end;
    ZipHeader central, local;
    if (!zip_read_central(reader->central_window, record, &reader->central_bytes, &central,
                          error) ||
        !check_supported(reading, &central, error))
        return false;
    if (central.local_offset >= end->directory - end->shift)
        return error_format(error, "damaged: a member starts after the directory does");
    const uint64_t start = central.local_offset + end->shift;
    if (!zip_read_local(reader->local_window, start, &reader->local_bytes, &local, error) ||
        !check_supported(reading, &local, error) || !check_agreement(&central, &local, error))
        return false;
    const uint64_t data = start + reader->local_bytes.size;
    if (data > end->directory || central.stored_size > end->directory - data)
        return error_format(error, "damaged: a member runs into the directory");
    const Member member = {
        .stored = {.offset = data,
                   .stored_size = central.stored_size,
                   .size = central.size,
                   .crc = central.crc,
                   .has_crc = true},
        .start = start,
        .record = record,
        .offset_field = central.offset_field,
        .offset_width = central.offset_width,
    };
    reader->record_count++;
    return add_member(reader, member, &central, error);
}

static bool read_members(Reader *reader, Work *work, Error *error)
{
    const ZipEnd *end = &reader->end;
    const uint64_t stop = end->directory + end->directory_size;
    uint64_t record = end->directory;
    for (; record < stop; record += reader->central_bytes.size)
        if (!read_member(reader, record, error) || !work_advance(work, 0, 0, error))
            return false;
    /* Writers from before zip64 let the count wrap around, or stick at its largest value. */
    const uint64_t count = reader->record_count;
    const bool count_agrees =
        count == end->member_count ||
        (!end->is_zip64 && count > UINT16_MAX &&
         (end->member_count == (uint16_t)count || end->member_count == UINT16_MAX));
    return (record == stop && count_agrees) ||
           error_format(error, "damaged: its directory does not match its end record");
}

static bool read_directory(Package *package, PackageBudget *budget, Work *work, Error *error)
{
    Reader reader = {.package = package,
                     .budget = budget,
                     .central_window = window_open(package->source),
                     .local_window = window_open(package->source)};
    const bool ok = zip_read_end(package->source, &reader.end, error) &&
                    package_check_frame_size(package->reading, reader.end.directory_size, error) &&
                    read_members(&reader, work, error);
    source_release(reader.central_window);
    source_release(reader.local_window);
    buffer_free(&reader.central_bytes);
    buffer_free(&reader.local_bytes);
    buffer_free(&reader.name);
    return ok;
}

static bool list_names(Source *source, const PackageReading *reading, NameVisitor visitor,
                       Error *error)
{
    ZipEnd end;
    if (!zip_read_end(source, &end, error))
        return false;
    Buffer raw = {0}, name = {0};
    NameDoubt doubt = DOUBT_NONE;
    ZipHeader header;
    bool ok = true;
    for (uint64_t at = end.directory; ok && at < end.directory + end.directory_size; at += raw.size)
        ok = zip_read_central(source, at, &raw, &header, error) &&
             (read_name(reading, &header, &name, &doubt, error)
                  ? visitor.visit(visitor.context, buffer_text(&name), name.size, error)
                  : visitor.visit(visitor.context, (const char *)header.name.bytes,
                                  header.name.size, error));
    buffer_free(&name);
    buffer_free(&raw);
    return ok;
}

const PackageFormat zip_format = {
    .name = "zip",
    .recognise = recognise,
    .read_directory = read_directory,
    .list_names = list_names,
    .compose = zip_compose,
};
