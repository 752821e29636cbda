/*
 * Writes a zip from other zips' members and from new content. Sizes always stand in the local
 * header and offsets count from the start of the file, which every reader accepts.
 */
#include <string.h>
#include <utf8proc.h>

#include "core/base/arithmetic.h"
#include "core/io/buffered.h"
#include "core/io/deflate.h"
#include "core/io/scratch.h"
#include "core/package/zip.h"

enum {
    VERSION_DEFLATE = 20,
    VERSION_ZIP64 = 45,
    EARLIEST_TIME = 0x00210000, /* 1980-01-01 00:00 */
    DOS_FOLDER = 0x10,
    EXTRA_PADDING = 0x0000,
    EXTRA_ALIGNMENT = 0xd935, /* Android's: the alignment in two bytes, then zeros */
    /* Android wants uncompressed members on words, and its libraries on pages of either size. */
    WORD_ALIGNMENT = 4,
    PAGE_ALIGNMENT = 4096,
    LARGE_PAGE_ALIGNMENT = 16384,
};

/* The windows on one of the packages that members are taken from. */
typedef struct {
    const Package *package;
    Source *central_window, *local_window;
} Donor;

typedef struct {
    Gatherer out;
    ContentOpener contents;
    Work *work;
    bool aligns;
    ARRAY(Donor) donors;
    Buffer directory;
    Buffer central_bytes, local_bytes, header, extra; /* reused for each member */
} Composer;

/* The member that is being written. */
typedef struct {
    ZipHeader header;
    ZipText local_extra;
    uint16_t alignment; /* of its bytes, if they are not compressed */
    Source *stored;
} Entry;

typedef struct {
    Source *content;
    Work *work;
} Compression;

static bool is_aligned(const Package *package)
{
    bool any = false;
    for (size_t i = 0; i < package->members.count; i++) {
        const Stored *stored = &package->members.items[i].stored;
        if (stored->codec != CODEC_NONE || stored->size == 0)
            continue;
        if (stored->offset % WORD_ALIGNMENT != 0)
            return false;
        any = true;
    }
    return any;
}

static uint16_t alignment_of(uint64_t offset)
{
    if (offset % LARGE_PAGE_ALIGNMENT == 0)
        return LARGE_PAGE_ALIGNMENT;
    return offset % PAGE_ALIGNMENT == 0 ? PAGE_ALIGNMENT : WORD_ALIGNMENT;
}

static bool wants_utf8_flag(ZipText name)
{
    bool beyond_ascii = false;
    for (size_t at = 0; at < name.size;) {
        utf8proc_int32_t character = 0;
        const utf8proc_ssize_t size =
            utf8proc_iterate(name.bytes + at, (utf8proc_ssize_t)(name.size - at), &character);
        if (size <= 0)
            return false;
        beyond_ascii |= size > 1;
        at += (size_t)size;
    }
    return beyond_ascii;
}

static bool is_folder(const ZipHeader *header)
{
    return header->name.bytes[header->name.size - 1] == '/';
}

static void make_entry(const char *name, Entry *entry)
{
    ZipHeader *header = &entry->header;
    *header = (ZipHeader){.made_by = ZIP_HOST_UNIX << 8 | VERSION_DEFLATE,
                          .needed_version = VERSION_DEFLATE,
                          .time = EARLIEST_TIME,
                          .name = {(const uint8_t *)name, strlen(name)}};
    header->flags = wants_utf8_flag(header->name) ? ZIP_FLAG_UTF8 : 0;
    header->method = is_folder(header) ? ZIP_METHOD_STORED : ZIP_METHOD_DEFLATE;
    header->attributes = is_folder(header) ? (uint32_t)(ZIP_MODE_FOLDER | 0755) << 16 | DOS_FOLDER
                                           : (uint32_t)(ZIP_MODE_FILE | 0644) << 16;
    entry->alignment = WORD_ALIGNMENT;
    entry->stored = source_from_copy("", 0, name);
}

static Donor find_donor(Composer *composer, const Package *package)
{
    for (size_t i = 0; i < composer->donors.count; i++)
        if (composer->donors.items[i].package == package)
            return composer->donors.items[i];
    const Donor donor = {.package = package,
                         .central_window = window_open(package->source),
                         .local_window = window_open(package->source)};
    array_push(&composer->donors, donor);
    return donor;
}

static bool load_entry(Composer *composer, const Package *package, const Member *member,
                       Entry *entry, Error *error)
{
    const Donor donor = find_donor(composer, package);
    ZipHeader local;
    if (!zip_read_central(donor.central_window, member->record, &composer->central_bytes,
                          &entry->header, error) ||
        !zip_read_local(donor.local_window, member->start, &composer->local_bytes, &local, error))
        return error_prefix(error, "%s", package->source->name);
    entry->header.flags &= (uint16_t)~ZIP_FLAG_DESCRIPTOR;
    if (member->stored.codec == CODEC_NONE)
        entry->header.method = ZIP_METHOD_STORED;
    entry->local_extra = local.extra;
    entry->alignment = alignment_of(member->stored.offset);
    entry->stored = source_slice(donor.local_window, member->stored.offset,
                                 member->stored.stored_size, member->name);
    return true;
}

static bool produce_compressed(void *context, Sink sink, Error *error)
{
    const Compression *compression = context;
    return deflate_write(compression->content, DEFLATE_USUAL, sink, compression->work, error);
}

/* A member that was not compressed stays so, as whatever reads it may depend on that. */
static bool replace_content(Composer *composer, size_t index, Entry *entry, Error *error)
{
    ZipHeader *header = &entry->header;
    Source *content = NULL, *compressed = NULL;
    if (!composer->contents.open(composer->contents.context, index, &content, error))
        return false;
    CrcCounter counter;
    const bool ok =
        source_copy(content, crc_start(&counter, sink_to_nowhere()), composer->work, error) &&
        (header->method == ZIP_METHOD_STORED ||
         scratch_spool(content->name, produce_compressed, &(Compression){content, composer->work},
                       &compressed, composer->work, error));
    const bool shrinks = compressed && compressed->size < content->size;
    source_release(entry->stored);
    entry->stored = source_retain(shrinks ? compressed : content);
    if (header->method != ZIP_METHOD_STORED && header->method != ZIP_METHOD_DEFLATE)
        header->needed_version = VERSION_DEFLATE;
    header->method = shrinks ? ZIP_METHOD_DEFLATE : ZIP_METHOD_STORED;
    header->flags &= (uint16_t)~ZIP_FLAGS_LEVEL;
    header->crc = counter.crc;
    header->size = content->size;
    header->stored_size = entry->stored->size;
    source_release(content);
    source_release(compressed);
    return ok;
}

/* Starts `out` with a zip64 field for `wide`, then the old fields that do not tell of a place. */
static void start_extra(Buffer *out, const uint64_t *wide, size_t wide_count, ZipText old)
{
    buffer_truncate(out, 0);
    if (wide_count > 0) {
        binary_append_le(out, 2, ZIP_EXTRA_ZIP64);
        binary_append_le(out, 2, 8 * wide_count);
    }
    for (size_t i = 0; i < wide_count; i++)
        binary_append_le(out, 8, wide[i]);
    Cursor fields = {.bytes = old.bytes, .size = old.size};
    uint16_t tag = 0;
    ZipText data;
    while (zip_next_extra(&fields, &tag, &data))
        if (tag != ZIP_EXTRA_ZIP64 && tag != EXTRA_PADDING && tag != EXTRA_ALIGNMENT)
            buffer_append(out, data.bytes - ZIP_EXTRA_HEADER_BYTES,
                          ZIP_EXTRA_HEADER_BYTES + data.size);
}

static void pad_extra(Buffer *extra, uint64_t extra_offset, uint16_t alignment)
{
    const uint64_t data = extra_offset + extra->size;
    if (data % alignment == 0)
        return;
    const size_t zeros = (alignment - (data + ZIP_EXTRA_HEADER_BYTES + 2) % alignment) % alignment;
    binary_append_le(extra, 2, EXTRA_ALIGNMENT);
    binary_append_le(extra, 2, 2 + zeros);
    binary_append_le(extra, 2, alignment);
    memset(buffer_extend(extra, zeros), 0, zeros);
}

static bool has_wide_sizes(const ZipHeader *header)
{
    return header->size >= UINT32_MAX || header->stored_size >= UINT32_MAX;
}

static bool append_shared(Buffer *out, const ZipHeader *header, size_t extra_size, Error *error)
{
    const bool wide = has_wide_sizes(header);
    const unsigned needed = wide || header->local_offset >= UINT32_MAX ? VERSION_ZIP64 : 0;
    binary_append_le(out, 2, MAX(header->needed_version, needed));
    binary_append_le(out, 2, header->flags);
    binary_append_le(out, 2, header->method);
    binary_append_le(out, 4, header->time);
    binary_append_le(out, 4, header->crc);
    binary_append_le(out, 4, wide ? UINT32_MAX : header->stored_size);
    binary_append_le(out, 4, wide ? UINT32_MAX : header->size);
    binary_append_le(out, 2, header->name.size);
    binary_append_le(out, 2, extra_size);
    return extra_size <= UINT16_MAX ||
           error_format(error, "the extra fields of \"%.*s\" do not fit its header",
                        (int)header->name.size, (const char *)header->name.bytes);
}

static bool write_local(Composer *composer, const Entry *entry, Error *error)
{
    const ZipHeader *header = &entry->header;
    Buffer *out = &composer->header, *extra = &composer->extra;
    const uint64_t sizes[] = {header->size, header->stored_size};
    start_extra(extra, sizes, has_wide_sizes(header) ? 2 : 0, entry->local_extra);
    if (composer->aligns && header->method == ZIP_METHOD_STORED && !is_folder(header))
        pad_extra(extra, header->local_offset + ZIP_LOCAL_BYTES + header->name.size,
                  entry->alignment);
    buffer_truncate(out, 0);
    binary_append_le(out, 4, ZIP_LOCAL_SIGNATURE);
    if (!append_shared(out, header, extra->size, error))
        return false;
    buffer_append(out, header->name.bytes, header->name.size);
    buffer_append(out, extra->bytes, extra->size);
    return sink_write(gatherer_sink(&composer->out), out->bytes, out->size, error);
}

static bool append_central(Composer *composer, const ZipHeader *header, Error *error)
{
    Buffer *out = &composer->directory, *extra = &composer->extra;
    const uint64_t values[] = {header->size, header->stored_size, header->local_offset};
    const size_t first = has_wide_sizes(header) ? 0 : 2;
    const size_t stop = header->local_offset >= UINT32_MAX ? 3 : 2;
    start_extra(extra, values + first, stop - first, header->extra);
    binary_append_le(out, 4, ZIP_CENTRAL_SIGNATURE);
    binary_append_le(out, 2, header->made_by);
    if (!append_shared(out, header, extra->size, error))
        return false;
    binary_append_le(out, 2, header->comment.size);
    binary_append_le(out, 2, header->disk);
    binary_append_le(out, 2, header->internal_attributes);
    binary_append_le(out, 4, header->attributes);
    binary_append_le(out, 4, MIN(header->local_offset, UINT32_MAX));
    buffer_append(out, header->name.bytes, header->name.size);
    buffer_append(out, extra->bytes, extra->size);
    buffer_append(out, header->comment.bytes, header->comment.size);
    return true;
}

static bool write_entry(Composer *composer, Entry *entry, Error *error)
{
    entry->header.local_offset = composer->out.size;
    return write_local(composer, entry, error) &&
           source_copy(entry->stored, gatherer_sink(&composer->out), composer->work, error) &&
           append_central(composer, &entry->header, error);
}

static bool write_member(Composer *composer, const Pick *pick, size_t index, Error *error)
{
    Entry entry = {0};
    if (!pick->package)
        make_entry(pick->name, &entry);
    else if (!load_entry(composer, pick->package, &pick->package->members.items[pick->member],
                         &entry, error))
        return false;
    const bool has_new_content = (pick->replaced || !pick->package) && !is_folder(&entry.header);
    const bool ok = (!has_new_content || replace_content(composer, index, &entry, error)) &&
                    write_entry(composer, &entry, error);
    source_release(entry.stored);
    return ok;
}

static bool write_root(Composer *composer, const Package *model, Error *error)
{
    Entry entry = {0};
    const bool ok = load_entry(composer, model, &model->root, &entry, error) &&
                    write_entry(composer, &entry, error);
    source_release(entry.stored);
    return ok;
}

static void append_end64(Buffer *out, uint64_t count, uint64_t directory, uint64_t size)
{
    binary_append_le(out, 4, ZIP_END64_SIGNATURE);
    binary_append_le(out, 8, ZIP_END64_BYTES - 12); /* what follows this field */
    binary_append_le(out, 2, VERSION_ZIP64);
    binary_append_le(out, 2, VERSION_ZIP64);
    binary_append_le(out, 8, 0); /* two disk numbers */
    binary_append_le(out, 8, count);
    binary_append_le(out, 8, count);
    binary_append_le(out, 8, size);
    binary_append_le(out, 8, directory);
    binary_append_le(out, 4, ZIP_LOCATOR_SIGNATURE);
    binary_append_le(out, 4, 0); /* a disk number */
    binary_append_le(out, 8, directory + size);
    binary_append_le(out, 4, 1); /* the number of disks */
}

static bool write_directory(Composer *composer, uint64_t count, Source *model, const ZipEnd *end,
                            Error *error)
{
    Buffer *out = &composer->directory;
    const uint64_t directory = composer->out.size, size = out->size;
    if (count >= UINT16_MAX || directory >= UINT32_MAX || size >= UINT32_MAX)
        append_end64(out, count, directory, size);
    binary_append_le(out, 4, ZIP_END_SIGNATURE);
    binary_append_le(out, 4, 0); /* two disk numbers */
    binary_append_le(out, 2, MIN(count, UINT16_MAX));
    binary_append_le(out, 2, MIN(count, UINT16_MAX));
    binary_append_le(out, 4, MIN(size, UINT32_MAX));
    binary_append_le(out, 4, MIN(directory, UINT32_MAX));
    binary_append_le(out, 2, end->comment_size);
    return source_append(model, end->comment, end->comment_size, out, error) &&
           sink_write(gatherer_sink(&composer->out), out->bytes, out->size, error);
}

static void composer_free(Composer *composer)
{
    for (size_t i = 0; i < composer->donors.count; i++) {
        source_release(composer->donors.items[i].central_window);
        source_release(composer->donors.items[i].local_window);
    }
    array_free(&composer->donors);
    buffer_free(&composer->directory);
    buffer_free(&composer->central_bytes);
    buffer_free(&composer->local_bytes);
    buffer_free(&composer->header);
    buffer_free(&composer->extra);
}

bool zip_compose(const Package *model, const Pick *picks, size_t count, ContentOpener contents,
                 Sink sink, Work *work, Error *error)
{
    ZipEnd end;
    if (!zip_read_end(model->source, &end, error))
        return error_prefix(error, "%s", model->source->name);
    const bool has_root = model->root.name != NULL;
    const uint64_t first =
        model->members.count > 0 ? model->members.items[model->by_offset[0]].start : end.directory;
    const uint64_t stub_size = has_root ? MIN(first, model->root.start) : first;
    Composer composer = {
        .out.next = sink, .contents = contents, .work = work, .aligns = is_aligned(model)};
    bool ok =
        source_copy_range(model->source, 0, stub_size, gatherer_sink(&composer.out), work, error) &&
        (!has_root || write_root(&composer, model, error));
    for (size_t i = 0; ok && i < count; i++)
        ok = write_member(&composer, &picks[i], i, error);
    ok = ok && write_directory(&composer, count + has_root, model->source, &end, error);
    composer_free(&composer);
    return gatherer_finish(&composer.out, ok, error);
}
