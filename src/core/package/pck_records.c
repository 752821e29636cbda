#include "core/package/pck_records.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/io/buffered.h"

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

static bool read_format(Source *source, const PackageReading *reading, PckHeader *header,
                        Error *error)
{
    if (!read_part(source, header->place.start, header->bytes, HEADER_FORMAT + WORD_BYTES, error))
        return false;
    const uint64_t format = binary_load_le(header->bytes + HEADER_FORMAT, WORD_BYTES);
    if (format < 1 || format > (pck_is_frozen(reading) ? 2 : 4))
        return error_format(error, "PCK format %" PRIu64 " is not supported, only %s", format,
                            pck_is_frozen(reading) ? "1 and 2" : "1 to 4");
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

bool pck_read_header(Source *source, PckPlace place, const PackageReading *reading,
                     PckHeader *header, Error *error)
{
    *header = (PckHeader){.place = place};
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

bool pck_read_record(Source *source, const PackageReading *reading, uint64_t *position,
                     PckRecord *record, Error *error)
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

bool pck_has_scheme(const PckRecord *record)
{
    return strncmp(buffer_text(&record->path), SCHEME, SCHEME_BYTES) == 0;
}

const char *pck_record_name(const PckRecord *record)
{
    return buffer_text(&record->path) + (pck_has_scheme(record) ? SCHEME_BYTES : 0);
}

bool pck_read_whole_record(Source *source, const PackageReading *reading, const PckHeader *header,
                           uint64_t *position, PckRecord *record, Error *error)
{
    uint8_t flags[WORD_BYTES] = {0};
    const size_t size = header->has_flags ? sizeof flags : 0;
    if (!pck_read_record(source, reading, position, record, error) ||
        !read_part(source, *position, flags, size, error))
        return false;
    *position += size;
    record->is_removal = flags[0] & FLAG_REMOVAL;
    return check_flags(flags, pck_is_frozen(reading) ? 0 : FLAG_REMOVAL, error);
}

bool pck_settle_origin(Source *source, const PackageReading *reading, PckHeader *header,
                       Error *error)
{
    if (header->origin == header->place.start)
        return true;
    Source *window = window_open(source);
    PckRecord record = {0};
    uint64_t position = header->directory + WORD_BYTES, lowest = UINT64_MAX;
    bool ok = true;
    for (uint64_t i = 0; ok && i < MIN(header->count, reading->limits.members); i++) {
        ok = pck_read_whole_record(window, reading, header, &position, &record, error);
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
