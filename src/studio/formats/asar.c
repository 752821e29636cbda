/*
 * Reading an asar. A link's content is its target as the header spells it. That of an unpacked file
 * is its record, so that its size and hashes can be held along with the file beside the archive.
 */
#include "studio/formats/asar.h"

#include <string.h>

#include "core/base/binary.h"
#include "studio/formats/formats.h"

#define JSON_SPACE " \t\r\n"

enum {
    PREFIX_HEADER_SIZE = 4, /* of all from PREFIX_PAYLOAD_SIZE to the files */
    PREFIX_PAYLOAD_SIZE = 8,
    PREFIX_TEXT_SIZE = 12,
};

/* Jansson tells no positions, but keeps the order: `at` follows it through the text's braces. */
typedef struct {
    AsarHeader header;
    const char *at;
    Buffer path;
    Package *package;
    PackageBudget *budget;
    Work *work;
} Reader;

static bool recognise(Source *source, const PackageReading *reading,
                      const uint8_t peek[FORMAT_PEEK_BYTES], bool *recognised, Error *error)
{
    (void)reading, (void)error;
    const uint64_t header = binary_load_le(peek + PREFIX_HEADER_SIZE, ASAR_WORD_BYTES);
    const uint64_t payload = binary_load_le(peek + PREFIX_PAYLOAD_SIZE, ASAR_WORD_BYTES);
    const uint64_t text = binary_load_le(peek + PREFIX_TEXT_SIZE, ASAR_WORD_BYTES);
    *recognised = source->size > ASAR_PREFIX_BYTES &&
                  binary_load_le(peek, ASAR_WORD_BYTES) == ASAR_WORD_BYTES && text > 0 &&
                  header == payload + ASAR_WORD_BYTES && payload >= text + ASAR_WORD_BYTES &&
                  payload <= binary_aligned(text, ASAR_WORD_BYTES) + ASAR_WORD_BYTES;
    return true;
}

bool asar_header_read(Source *source, const PackageReading *reading, AsarHeader *header,
                      Error *error)
{
    uint8_t prefix[ASAR_PREFIX_BYTES];
    if (!source_read(source, 0, prefix, sizeof prefix, error))
        return false;
    const size_t size = binary_load_le(prefix + PREFIX_TEXT_SIZE, ASAR_WORD_BYTES);
    header->base =
        PREFIX_PAYLOAD_SIZE + binary_load_le(prefix + PREFIX_HEADER_SIZE, ASAR_WORD_BYTES);
    if (header->base > source->size)
        return error_format(error, "damaged: it ends within its directory");
    if (!package_check_frame_size(reading, size, error) ||
        !source_append(source, sizeof prefix, size, &header->text, error))
        return false;
    if (strlen(buffer_text(&header->text)) != size)
        return error_format(error, "damaged: its directory is not JSON: it holds a NUL");
    json_error_t fault;
    header->root = json_loadb(buffer_text(&header->text), size, JSON_REJECT_DUPLICATES, &fault);
    if (!header->root)
        return error_format(error, "damaged: its directory is not JSON: %s", fault.text);
    return json_is_object(json_object_get(header->root, "files")) ||
           error_format(error, "damaged: its directory has no \"files\"");
}

void asar_header_free(AsarHeader *header)
{
    buffer_free(&header->text);
    json_decref(header->root);
}

bool asar_is_packed(const json_t *record)
{
    return !json_object_get(record, "files") && !json_object_get(record, "link") &&
           !json_is_true(json_object_get(record, "unpacked"));
}

/* What follows the string that starts at `quote`. All of these take the text to be valid JSON. */
static const char *skip_string(const char *quote)
{
    const char *at = quote + 1;
    while (*at != '"')
        at += *at == '\\' ? 2 : 1;
    return at + 1;
}

/* Moves from the end of a value, or an opening brace, to the value of the next key. */
static void enter_next_value(Reader *reader)
{
    const char *colon = strchr(skip_string(strchr(reader->at, '"')), ':');
    reader->at = colon + 1 + strspn(colon + 1, JSON_SPACE);
}

/* Moves past a string, an object or an array. Other values hold nothing that could mislead. */
static void skip_value(Reader *reader)
{
    if (!strchr("\"{[", *reader->at))
        return;
    size_t depth = 0;
    do {
        const char next = *reader->at;
        depth += next == '{' || next == '[';
        depth -= next == '}' || next == ']';
        reader->at = next == '"' ? skip_string(reader->at) : reader->at + 1;
    } while (depth > 0);
}

/* Moves from the start of `object` to the value of `wanted`, which it has. */
static void enter_value_of(Reader *reader, json_t *object, const char *wanted)
{
    for (void *item = json_object_iter(object); item; item = json_object_iter_next(object, item)) {
        enter_next_value(reader);
        if (strcmp(json_object_iter_key(item), wanted) == 0)
            return;
        skip_value(reader);
    }
}

/* Moves from the end of a value past the end of the object that it is in. */
static void leave_object(Reader *reader)
{
    while (*(reader->at += strcspn(reader->at, "\"{[}")) != '}')
        skip_value(reader);
    reader->at++;
}

static Stored stored_in_text(const Reader *reader, const char *start, const char *end)
{
    const uint64_t offset =
        ASAR_PREFIX_BYTES + (uint64_t)(start - buffer_text(&reader->header.text));
    const uint64_t size = (uint64_t)(end - start);
    return (Stored){.offset = offset, .stored_size = size, .size = size};
}

static bool add(Reader *reader, Member member, Error *error)
{
    member.name = buffer_text(&reader->path);
    member.start = member.stored.offset;
    return package_add(reader->package, member, reader->path.size, reader->budget, error) &&
           work_advance(reader->work, 0, 0, error);
}

static bool bad_record(const Reader *reader, Error *error)
{
    return error_format(error, "damaged: the record of \"%s\" is not understood",
                        buffer_text(&reader->path));
}

static bool read_link(Reader *reader, json_t *record, Error *error)
{
    if (!json_is_string(json_object_get(record, "link")))
        return bad_record(reader, error);
    enter_value_of(reader, record, "link");
    const Stored target = stored_in_text(reader, reader->at + 1, skip_string(reader->at) - 1);
    leave_object(reader);
    return add(reader, (Member){.kind = MEMBER_LINK, .stored = target}, error);
}

static bool read_file(Reader *reader, const json_t *record, Error *error)
{
    const char *start = reader->at;
    skip_value(reader);
    Member member = {.stored = stored_in_text(reader, start, reader->at),
                     .executable = json_is_true(json_object_get(record, "executable"))};
    if (!asar_is_packed(record))
        return add(reader, member, error);
    const json_t *size = json_object_get(record, "size");
    const char *offset = json_string_value(json_object_get(record, "offset"));
    const size_t most_digits = 18;
    if (!json_is_integer(size) || json_integer_value(size) < 0 || !offset || !*offset ||
        offset[strspn(offset, "0123456789")] || strlen(offset) > most_digits)
        return bad_record(reader, error);
    member.stored.offset = reader->header.base + strtoull(offset, NULL, 10);
    member.stored.size = member.stored.stored_size = (uint64_t)json_integer_value(size);
    return add(reader, member, error);
}

static bool read_children(Reader *reader, json_t *folder, Error *error);

static bool read_record(Reader *reader, const char *name, json_t *record, Error *error)
{
    const json_t *files = json_object_get(record, "files");
    buffer_append_text(&reader->path, name);
    if (!*name || strchr(name, '/') || !json_is_object(record) || (files && !json_is_object(files)))
        return bad_record(reader, error);
    if (json_object_get(record, "link"))
        return files ? bad_record(reader, error) : read_link(reader, record, error);
    if (!files)
        return read_file(reader, record, error);
    buffer_append_byte(&reader->path, '/');
    return add(reader, (Member){.kind = MEMBER_FOLDER}, error) &&
           read_children(reader, record, error);
}

static bool read_children(Reader *reader, json_t *folder, Error *error)
{
    const size_t path_size = reader->path.size;
    json_t *files = json_object_get(folder, "files");
    enter_value_of(reader, folder, "files");
    reader->at++;
    for (void *item = json_object_iter(files); item; item = json_object_iter_next(files, item)) {
        enter_next_value(reader);
        if (!read_record(reader, json_object_iter_key(item), json_object_iter_value(item), error))
            return false;
        buffer_truncate(&reader->path, path_size);
    }
    leave_object(reader);
    leave_object(reader);
    return true;
}

static bool read_directory(Package *package, PackageBudget *budget, Work *work, Error *error)
{
    Reader reader = {.package = package, .budget = budget, .work = work};
    bool ok = asar_header_read(package->source, package->reading, &reader.header, error);
    reader.at = buffer_text(&reader.header.text);
    ok = ok && read_children(&reader, reader.header.root, error);
    asar_header_free(&reader.header);
    buffer_free(&reader.path);
    return ok;
}

static bool visit_children(const json_t *folder, Buffer *path, const PackageReading *reading,
                           NameVisitor visitor, Error *error)
{
    const size_t path_size = path->size;
    json_t *files = json_object_get(folder, "files");
    for (void *item = json_object_iter(files); item; item = json_object_iter_next(files, item)) {
        const json_t *record = json_object_iter_value(item);
        buffer_printf(path, "%s%s", json_object_iter_key(item),
                      json_object_get(record, "files") ? "/" : "");
        if (path->size > reading->limits.name_bytes)
            return error_format(error, "a member's name is too long");
        if (!visitor.visit(visitor.context, buffer_text(path), path->size, error) ||
            !visit_children(record, path, reading, visitor, error))
            return false;
        buffer_truncate(path, path_size);
    }
    return true;
}

static bool list_names(Source *source, const PackageReading *reading, NameVisitor visitor,
                       Error *error)
{
    AsarHeader header = {0};
    Buffer path = {0};
    const bool ok = asar_header_read(source, reading, &header, error) &&
                    visit_children(header.root, &path, reading, visitor, error);
    asar_header_free(&header);
    buffer_free(&path);
    return ok;
}

const PackageFormat asar_format = {
    .name = "Electron asar",
    .recognise = recognise,
    .read_directory = read_directory,
    .list_names = list_names,
    .compose = asar_compose,
};
