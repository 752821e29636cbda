/* The headers of one entry in a tar. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/binary.h"
#include "studio/formats/tar.h"

#define USTAR_SIGNATURE "ustar"
#define GNU_SIGNATURE "ustar  "
#define MOST_EXTENSION_BYTES MIB(1) /* of all that precede one header */

enum {
    NAME_BYTES = 100, /* of a link's target too */
    MODE = 100,
    MODE_BYTES = 8,
    SIZE = 124,
    SIZE_BYTES = 12,
    CHECKSUM = 148,
    CHECKSUM_BYTES = 8,
    TYPE = 156,
    LINK = 157,
    SIGNATURE = 257,
    PREFIX = 345,
    PREFIX_BYTES = 155,

    BINARY_NUMBER = 0x80, /* its first byte; the others are big-endian */
};

typedef struct {
    Source *source;
    TarEntry *entry;
    uint8_t header[TAR_BLOCK_BYTES];
    TarRange long_name;
    uint64_t pax_size;
} Reader;

bool tar_header_has_signature(const uint8_t *header)
{
    return memcmp(header + SIGNATURE, USTAR_SIGNATURE, sizeof USTAR_SIGNATURE) == 0 ||
           memcmp(header + SIGNATURE, GNU_SIGNATURE, sizeof GNU_SIGNATURE) == 0;
}

static unsigned checksum_of(const uint8_t *header)
{
    unsigned sum = 0;
    for (size_t i = 0; i < TAR_BLOCK_BYTES; i++)
        sum += i >= CHECKSUM && i < CHECKSUM + CHECKSUM_BYTES ? ' ' : header[i];
    return sum;
}

void tar_header_set_size(uint8_t *header, uint64_t size)
{
    if (size >> 3 * (SIZE_BYTES - 1) == 0) {
        snprintf((char *)header + SIZE, SIZE_BYTES, "%011" PRIo64, size);
    } else {
        memset(header + SIZE, 0, SIZE_BYTES);
        header[SIZE] = BINARY_NUMBER;
        binary_store_be(header + SIZE + SIZE_BYTES - sizeof size, sizeof size, size);
    }
    snprintf((char *)header + CHECKSUM, CHECKSUM_BYTES, "%06o", checksum_of(header));
    header[CHECKSUM + CHECKSUM_BYTES - 1] = ' ';
}

static bool parse_number(const uint8_t *field, size_t width, uint64_t *number)
{
    *number = 0;
    size_t i = 0;
    if (field[0] == BINARY_NUMBER) {
        for (i = 1; i < width && *number <= UINT64_MAX >> 8; i++)
            *number = *number << 8 | field[i];
        return i == width;
    }
    while (i < width && field[i] == ' ')
        i++;
    for (; i < width && field[i] >= '0' && field[i] <= '7'; i++)
        *number = *number * 8 + (field[i] - '0');
    return i == width || field[i] == ' ' || field[i] == '\0';
}

/* Returns how many digits there are. It stops short of a number that could overflow. */
static size_t parse_decimal(const char *text, uint64_t *number)
{
    size_t i = 0;
    for (*number = 0; text[i] >= '0' && text[i] <= '9' && *number < UINT64_MAX / 100; i++)
        *number = *number * 10 + (uint64_t)(text[i] - '0');
    return i;
}

static bool cut_short(Error *error)
{
    return error_format(error, "damaged: it ends within an entry");
}

/* Takes the content to start at `entry->end`, and moves that past it. */
static bool take_content(Reader *reader, uint64_t size, Error *error)
{
    TarEntry *entry = reader->entry;
    const uint64_t left = reader->source->size - entry->end;
    if (size > left || binary_aligned(size, TAR_BLOCK_BYTES) > left)
        return cut_short(error);
    entry->content = (TarRange){entry->end, size};
    entry->end += binary_aligned(size, TAR_BLOCK_BYTES);
    return true;
}

static bool has_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* A record is its own length, a space, KEY=VALUE and a newline. Leaves that length in `place`. */
static bool read_pax_record(Reader *reader, const char *text, TarRange *place, Error *error)
{
    const uint64_t left = place->size;
    const size_t digits = parse_decimal(text, &place->size);
    const char *key = text + digits + 1, *equals = NULL;
    if (place->size <= left && place->size > digits + 1 && text[digits] == ' ' &&
        text[place->size - 1] == '\n')
        equals = memchr(key, '=', place->size - digits - 1);
    if (!equals)
        return error_format(error, "damaged: a pax record is malformed");
    const uint64_t before = (uint64_t)(equals + 1 - text);
    const TarRange value = {place->offset + before, place->size - before - 1};
    if (has_prefix(key, "GNU.sparse."))
        return error_format(error, "sparse files are not supported");
    if (has_prefix(key, "path="))
        reader->long_name = value;
    if (has_prefix(key, "linkpath="))
        reader->entry->link_text = value;
    if (!has_prefix(key, "size="))
        return true;
    const bool is_first = reader->entry->pax_size_record.size == 0;
    reader->entry->pax_size_record = *place;
    return (is_first && value.size > 0 &&
            parse_decimal(equals + 1, &reader->pax_size) == value.size) ||
           error_format(error, "damaged: a pax size is malformed");
}

static bool read_extension(Reader *reader, Error *error)
{
    TarEntry *entry = reader->entry;
    const TarRange content = entry->content;
    const uint8_t type = reader->header[TYPE];
    Buffer bytes = {0};
    bool ok = source_append(reader->source, content.offset, content.size, &bytes, error);
    const char *text = buffer_text(&bytes);
    if (ok && (type == 'L' || type == 'K')) {
        *(type == 'L' ? &reader->long_name : &entry->link_text) =
            (TarRange){content.offset, strlen(text)};
    } else if (ok) {
        ok = entry->pax.size == 0 || error_format(error, "an entry has two pax headers");
        entry->pax = content;
        for (uint64_t at = 0; ok && at < content.size;) {
            TarRange record = {content.offset + at, content.size - at};
            ok = read_pax_record(reader, text + at, &record, error);
            at += record.size;
        }
    }
    buffer_free(&bytes);
    return ok;
}

static void drop_leading_dots(Buffer *name)
{
    size_t size = 0;
    while (has_prefix(buffer_text(name) + size, "./"))
        size += 2;
    if (size > 0) {
        memmove(name->bytes, name->bytes + size, name->size - size);
        buffer_truncate(name, name->size - size);
    }
}

static bool read_name(Reader *reader, Error *error)
{
    const char *header = (const char *)reader->header;
    Buffer *name = &reader->entry->name;
    if (reader->long_name.size > 0)
        return source_append(reader->source, reader->long_name.offset, reader->long_name.size, name,
                             error);
    if (header[PREFIX] && memcmp(header + SIGNATURE, USTAR_SIGNATURE, sizeof USTAR_SIGNATURE) == 0)
        buffer_printf(name, "%.*s/", PREFIX_BYTES, header + PREFIX);
    buffer_append(name, header, strnlen(header, NAME_BYTES));
    return true;
}

static bool read_kind(Reader *reader, Error *error)
{
    TarEntry *entry = reader->entry;
    const bool has_slash = entry->name.size > 0 && entry->name.bytes[entry->name.size - 1] == '/';
    const uint8_t type = reader->header[TYPE];
    if (type == '0' || type == '\0' || type == '7')
        entry->kind = has_slash ? TAR_FOLDER : TAR_FILE;
    else if (type == '5')
        entry->kind = TAR_FOLDER;
    else if ((type == '1' || type == '2') && !has_slash)
        entry->kind = type == '1' ? TAR_HARD_LINK : TAR_SYMLINK;
    else if (type == 'S')
        return error_format(error, "sparse files are not supported");
    else
        return error_format(error, "\"%s\" is not a file, a folder or a link",
                            buffer_text(&entry->name));
    if (entry->kind == TAR_FOLDER && !has_slash)
        buffer_append_byte(&entry->name, '/');
    drop_leading_dots(&entry->name);
    if (entry->kind == TAR_FOLDER && entry->name.size == 0)
        entry->kind = TAR_PREAMBLE;
    return true;
}

static bool read_main_header(Reader *reader, uint64_t size, Error *error)
{
    TarEntry *entry = reader->entry;
    if (entry->link_text.size == 0)
        entry->link_text = (TarRange){entry->end - TAR_BLOCK_BYTES + LINK,
                                      strnlen((const char *)reader->header + LINK, NAME_BYTES)};
    if (!read_name(reader, error) || !read_kind(reader, error) ||
        !take_content(reader, entry->pax_size_record.size > 0 ? reader->pax_size : size, error))
        return false;
    if (entry->kind != TAR_FILE && entry->content.size > 0)
        return error_format(error, "\"%s\" is no file, but has content", buffer_text(&entry->name));
    if (entry->kind != TAR_HARD_LINK)
        return true;
    const bool ok = source_append(reader->source, entry->link_text.offset, entry->link_text.size,
                                  &entry->link, error);
    drop_leading_dots(&entry->link);
    return ok;
}

/* Reads the block at `entry->end`, and moves that past it. The file's end reads as zeros. */
static bool read_header(Reader *reader, bool *is_end, uint64_t *size, Error *error)
{
    static const uint8_t zeros[TAR_BLOCK_BYTES];
    TarEntry *entry = reader->entry;
    uint8_t *header = reader->header;
    const uint64_t left = reader->source->size - entry->end;
    if (left > 0 && left < TAR_BLOCK_BYTES)
        return cut_short(error);
    if (left > 0 && !source_read(reader->source, entry->end, header, TAR_BLOCK_BYTES, error))
        return false;
    *is_end = left == 0 || memcmp(header, zeros, sizeof zeros) == 0;
    if (*is_end)
        return true;
    uint64_t checksum = 0;
    if (!parse_number(header + CHECKSUM, CHECKSUM_BYTES, &checksum) ||
        checksum != checksum_of(header) || !parse_number(header + SIZE, SIZE_BYTES, size) ||
        !parse_number(header + MODE, MODE_BYTES, &entry->mode))
        return error_format(error, "damaged: the header at byte %" PRIu64 " is wrong", entry->end);
    entry->end += TAR_BLOCK_BYTES;
    return true;
}

static bool finish_global_header(const Reader *reader, Error *error)
{
    TarEntry *entry = reader->entry;
    entry->kind = TAR_PREAMBLE;
    return reader->long_name.size + entry->link_text.size + entry->pax_size_record.size == 0 ||
           error_format(error, "a name or a size in a global pax header is not supported");
}

bool tar_entry_read(Source *source, uint64_t position, TarEntry *entry, Error *error)
{
    *entry = (TarEntry){.kind = TAR_END, .name = entry->name, .link = entry->link, .end = position};
    buffer_truncate(&entry->name, 0);
    buffer_truncate(&entry->link, 0);
    Reader reader = {.source = source, .entry = entry};
    for (;;) {
        bool is_end = false;
        uint64_t size = 0;
        if (!read_header(&reader, &is_end, &size, error))
            return false;
        if (is_end)
            return entry->end == position || cut_short(error);
        const uint8_t type = reader.header[TYPE];
        if (type != 'L' && type != 'K' && type != 'x' && type != 'g')
            return read_main_header(&reader, size, error);
        if (!take_content(&reader, size, error))
            return false;
        if (entry->end - position > MOST_EXTENSION_BYTES)
            return error_format(error, "an entry has more than 1 MiB of headers");
        if (!read_extension(&reader, error))
            return false;
        if (type == 'g')
            return finish_global_header(&reader, error);
    }
}

void tar_entry_free(TarEntry *entry)
{
    buffer_free(&entry->name);
    buffer_free(&entry->link);
}
