/*
 * Reading tar and 7z through libarchive. The tree's `package` is the archive's file, followed by
 * all that was unpacked from it; so what a plain tar holds as it is needs no copy.
 */
#include "studio/tree/solid.h"

#include <archive.h>
#include <archive_entry.h>
#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <locale.h>
#include <string.h>
#include <zlib.h>

#include "core/base/arithmetic.h"
#include "core/base/limits.h"
#include "core/io/scratch.h"
#include "core/package/format.h"
#include "studio/formats/formats.h"
#include "studio/tree/decompressor.h"
#include "studio/tree/disk.h"
#include "studio/tree/solid_members.h"

enum {
    TAR_BLOCK_BYTES = 512,
    TAR_END_BYTES = 2 * TAR_BLOCK_BYTES,
    TAR_RECORD_BYTES = 20 * TAR_BLOCK_BYTES,
    MEMBER_OVERHEAD_BYTES = 4 * TAR_BLOCK_BYTES, /* its headers and padding, not charged for */
    SEVEN_ZIP_CRC_AT = 8,
    SEVEN_ZIP_PLACE_BYTES = 20, /* where its directory is, and that one's CRC */
    WRITE_BYTES = 64 * 1024
};

static const uint8_t zeros[WRITE_BYTES];

typedef struct {
    Source *file;
    SolidFormat format;
    Work *work;
    Decompressor *stream;
    StreamBlock block; /* the last one read */
    uint64_t position; /* in the stream, of that block's end */
    uint64_t most_decoded;
    struct archive *reader;
    Error *error; /* for libarchive's callbacks */
    bool stream_failed;
    SolidMembers members;
    bool states_modes;
    Sink sink;
    Buffer unwritten;
    uint64_t end; /* of the tree's `package` so far */
} Unpacking;

typedef struct {
    Source *file, *unpacked;
} Contents;

static bool read_block(Unpacking *unpacking, Error *error)
{
    if (!decompressor_read(unpacking->stream, &unpacking->block, error))
        return false;
    unpacking->position += unpacking->block.size;
    const PackageBudget most = {.content_bytes = unpacking->most_decoded};
    return package_check_content_size(&current_reading, unpacking->position, &most, error);
}

static la_ssize_t on_read(struct archive *reader, void *context, const void **bytes)
{
    (void)reader;
    Unpacking *unpacking = context;
    unpacking->stream_failed = unpacking->stream_failed || !read_block(unpacking, unpacking->error);
    *bytes = unpacking->block.bytes;
    return unpacking->stream_failed ? ARCHIVE_FATAL : (la_ssize_t)unpacking->block.size;
}

static la_int64_t on_seek(struct archive *reader, void *context, la_int64_t offset, int whence)
{
    (void)reader;
    Unpacking *unpacking = context;
    unpacking->block.size = 0;
    unpacking->position = decompressor_seek(unpacking->stream, offset, whence);
    return (la_int64_t)unpacking->position;
}

static la_int64_t on_skip(struct archive *reader, void *context, la_int64_t size)
{
    const la_int64_t from = (la_int64_t)((const Unpacking *)context)->position;
    return on_seek(reader, context, size, SEEK_CUR) - from;
}

static bool refuse_password(Error *error)
{
    return error_format(error, "it is encrypted, and needs a password");
}

static bool check(const Unpacking *unpacking, int status, Error *error)
{
    if (unpacking->stream_failed || status == ARCHIVE_OK)
        return !unpacking->stream_failed;
    /* Until a format has taken the file, asking about encryption crashes. */
    return archive_format(unpacking->reader) == ARCHIVE_FORMAT_7ZIP &&
                   archive_read_has_encrypted_entries(unpacking->reader) > 0
               ? refuse_password(error)
               : decompressor_explain(unpacking->reader, error);
}

static bool flush(Unpacking *unpacking, Error *error)
{
    Buffer *unwritten = &unpacking->unwritten;
    if (unwritten->size > 0 &&
        !sink_write(unpacking->sink, unwritten->bytes, unwritten->size, error))
        return false;
    buffer_truncate(unwritten, 0);
    return work_advance(unpacking->work, 0, 0, error);
}

static bool store(Unpacking *unpacking, const void *bytes, size_t size, Error *error)
{
    unpacking->end += size;
    if (size >= WRITE_BYTES)
        return flush(unpacking, error) && sink_write(unpacking->sink, bytes, size, error);
    buffer_append(&unpacking->unwritten, bytes, size);
    return unpacking->unwritten.size < WRITE_BYTES || flush(unpacking, error);
}

static bool store_hole(Unpacking *unpacking, uint64_t until, Error *error)
{
    while (unpacking->end < until)
        if (!store(unpacking, zeros, MIN(until - unpacking->end, sizeof zeros), error))
            return false;
    return true;
}

static bool refuse_size(const SolidMember *member, Error *error)
{
    return error_format(error, "damaged: \"%s\" does not have the size that it states",
                        member->name);
}

static bool store_file(Unpacking *unpacking, const SolidMember *member, Error *error)
{
    const uint64_t end = member->offset + member->node.size;
    for (;;) {
        const void *bytes = NULL;
        size_t size = 0;
        la_int64_t offset = 0;
        const int status = archive_read_data_block(unpacking->reader, &bytes, &size, &offset);
        if (status == ARCHIVE_EOF)
            break;
        if (!check(unpacking, status, error))
            return false;
        const uint64_t start = member->offset + (uint64_t)offset;
        if (size > 0 && (start < unpacking->end || start > end || size > end - start))
            return refuse_size(member, error);
        if (size > 0 &&
            !(store_hole(unpacking, start, error) && store(unpacking, bytes, size, error)))
            return false;
    }
    return unpacking->format == SOLID_TAR ? store_hole(unpacking, end, error)
                                          : unpacking->end == end || refuse_size(member, error);
}

static uint64_t consumed(const Unpacking *unpacking)
{
    return (uint64_t)archive_filter_bytes(unpacking->reader, 0);
}

static bool leave_in_place(Unpacking *unpacking, SolidMember *member, Error *error)
{
    member->offset = consumed(unpacking);
    return check(unpacking, archive_read_data_skip(unpacking->reader), error) &&
           (consumed(unpacking) - member->offset >= member->node.size ||
            refuse_size(member, error));
}

static bool store_content(Unpacking *unpacking, struct archive_entry *entry, SolidMember *member,
                          Error *error)
{
    if (member->node.kind == NODE_LINK)
        return store(unpacking, archive_entry_symlink(entry), member->node.size, error);
    if (member->node.size == 0)
        return true;
    return unpacking->format == SOLID_TAR && decompressor_is_plain(unpacking->stream) &&
                   archive_entry_sparse_count(entry) == 0
               ? leave_in_place(unpacking, member, error)
               : store_file(unpacking, member, error);
}

static void describe_file(Unpacking *unpacking, struct archive_entry *entry, Node *node)
{
    const mode_t mode = archive_entry_perm(entry);
    node->size = (uint64_t)archive_entry_size(entry);
    node->executable = (mode & S_IXUSR) != 0;
    node->setuid = (mode & S_ISUID) != 0;
    node->setgid = (mode & S_ISGID) != 0;
    /* These two are what libarchive makes up for a file from Windows. */
    unpacking->states_modes |= mode != 0666 && mode != 0444;
}

static bool describe(Unpacking *unpacking, struct archive_entry *entry, SolidMember *member,
                     Error *error)
{
    const char *target = archive_entry_symlink(entry);
    switch (archive_entry_filetype(entry)) {
    case AE_IFREG:
        describe_file(unpacking, entry, &member->node);
        return true;
    case AE_IFDIR:
        member->node.kind = NODE_FOLDER;
        return true;
    case AE_IFLNK:
        member->node.kind = NODE_LINK;
        member->node.size = target ? strlen(target) : 0;
        return (member->node.size > 0 && member->node.size <= LIMIT_PATH_BYTES) ||
               error_format(error, "\"%.200s\": no symlink can have this target", member->name);
    default:
        return error_format(
            error, "\"%.200s\" is %s; a build holds only files, folders and symlinks", member->name,
            disk_special_kind_name(IFTODT(archive_entry_filetype(entry))));
    }
}

static bool unpack_entry(Unpacking *unpacking, struct archive_entry *entry, Error *error)
{
    SolidMember *added = NULL, member = {.name = archive_entry_pathname(entry),
                                         .linked_to = archive_entry_hardlink(entry),
                                         .offset = unpacking->end};
    if (archive_entry_is_encrypted(entry))
        return refuse_password(error);
    if (!member.name)
        return error_format(error, "a member has no name that can be read");
    unpacking->most_decoded += MEMBER_OVERHEAD_BYTES;
    return (member.linked_to || describe(unpacking, entry, &member, error)) &&
           solid_members_add(&unpacking->members, member, &added, error) &&
           (!added || store_content(unpacking, entry, added, error));
}

/*
 * libarchive is content with a tar that stops between two members, or that has a header zeroed. It
 * also stops short of the compressor's last checksum. The rest of the last record may be anything.
 */
static bool check_tar_end(Unpacking *unpacking, Error *error)
{
    const uint64_t end = consumed(unpacking);
    const uint64_t mark = end - (uint64_t)archive_read_header_position(unpacking->reader);
    if (mark < TAR_BLOCK_BYTES)
        return error_format(error, "damaged: it is cut short");
    const uint64_t padding =
        mark < TAR_END_BYTES ? end : DIVIDE_UP(end, TAR_RECORD_BYTES) * TAR_RECORD_BYTES;
    do {
        const StreamBlock block = unpacking->block;
        const uint64_t start = unpacking->position - block.size;
        for (uint64_t i = MAX(start, padding) - start; i < block.size; i += sizeof zeros)
            if (memcmp(block.bytes + i, zeros, MIN(block.size - i, sizeof zeros)) != 0)
                return error_format(error, "damaged: there is more after the mark of its end");
        if (!read_block(unpacking, error))
            return false;
    } while (unpacking->block.size > 0);
    return true;
}

/* libarchive would take the start of a 7z whose writer was stopped for that of an empty one. */
static bool check_7z_start(Source *file, Error *error)
{
    uint32_t stated = 0;
    uint8_t place[SEVEN_ZIP_PLACE_BYTES];
    if (file->size < SEVEN_ZIP_CRC_AT + sizeof stated + sizeof place)
        return error_format(error, "damaged: it is cut short");
    return source_read(file, SEVEN_ZIP_CRC_AT, &stated, sizeof stated, error) &&
           source_read(file, SEVEN_ZIP_CRC_AT + sizeof stated, place, sizeof place, error) &&
           (crc32(0, place, sizeof place) == le32toh(stated) ||
            error_format(error, "damaged: the CRC of its first header is wrong"));
}

static int open_reader(Unpacking *unpacking)
{
    struct archive *reader = unpacking->reader;
    const bool is_tar = unpacking->format == SOLID_TAR;
    archive_read_support_format_by_code(reader, is_tar ? ARCHIVE_FORMAT_TAR : ARCHIVE_FORMAT_7ZIP);
    if (!is_tar)
        archive_read_set_seek_callback(reader, on_seek);
    return archive_read_open2(reader, unpacking, NULL, on_read,
                              decompressor_is_plain(unpacking->stream) ? on_skip : NULL, NULL);
}

static bool unpack_entries(void *context, Sink sink, Error *error)
{
    Unpacking *unpacking = context;
    const bool is_tar = unpacking->format == SOLID_TAR;
    unpacking->sink = sink;
    unpacking->error = error;
    if ((!is_tar && !check_7z_start(unpacking->file, error)) ||
        !check(unpacking, open_reader(unpacking), error))
        return false;
    for (;;) {
        struct archive_entry *entry = NULL;
        int status = archive_read_next_header(unpacking->reader, &entry);
        if (status == ARCHIVE_EOF)
            break;
        if (is_tar && status == ARCHIVE_WARN && archive_errno(unpacking->reader) == EILSEQ)
            status = ARCHIVE_OK; /* a name was left as bytes */
        if (!check(unpacking, status, error) || !unpack_entry(unpacking, entry, error))
            return false;
    }
    return !unpacking->stream_failed && (!is_tar || check_tar_end(unpacking, error)) &&
           flush(unpacking, error);
}

/*
 * libarchive turns names into the thread's locale. Into ASCII it cannot, and then leaves a tar's as
 * they are; into UTF-8 it would compose their accents.
 */
static bool unpack_in_locale(Unpacking *unpacking, Source **unpacked, Error *error)
{
    const char *name = unpacking->format == SOLID_TAR ? "C" : "C.UTF-8";
    locale_t locale = newlocale(LC_CTYPE_MASK, name, (locale_t)0);
    if (!locale)
        return error_system(error, errno, "%s: needs the locale %s", unpacking->file->name, name);
    locale_t earlier = uselocale(locale);
    unpacking->reader = archive_read_new();
    const bool ok = scratch_spool(unpacking->file->name, unpack_entries, unpacking, unpacked,
                                  unpacking->work, error);
    archive_read_free(unpacking->reader);
    uselocale(earlier);
    freelocale(locale);
    return ok;
}

/* No member lies across the two parts. */
static bool read_contents(Source *source, uint64_t offset, void *bytes, size_t size, Error *error)
{
    const Contents *contents = source->state;
    return offset < contents->file->size
               ? source_read(contents->file, offset, bytes, size, error)
               : source_read(contents->unpacked, offset - contents->file->size, bytes, size, error);
}

static void free_contents(void *state)
{
    Contents *contents = state;
    source_release(contents->file);
    source_release(contents->unpacked);
    free(contents);
}

/* Takes over `unpacked`. */
static Source *join_contents(Source *file, Source *unpacked)
{
    static const SourceType type = {read_contents, free_contents};
    Contents *contents = memory_alloc(sizeof *contents);
    *contents = (Contents){source_retain(file), unpacked};
    return source_new(&type, contents, file->size + unpacked->size, file->name);
}

bool solid_unpack(Source *file, SolidFormat format, Tree *tree, Work *work, Error *error)
{
    const PackageBudget budget = package_budget(&current_reading, file->size);
    Unpacking unpacking = {.file = file,
                           .format = format,
                           .work = work,
                           .most_decoded = budget.content_bytes,
                           .members = {.budget = budget, .allows_duplicates = format == SOLID_TAR},
                           .states_modes = format == SOLID_TAR,
                           .end = file->size};
    Source *unpacked = NULL;
    bool ok = decompressor_open(file, &unpacking.stream, work, error) &&
              unpack_in_locale(&unpacking, &unpacked, error);
    if (ok) {
        tree->package = join_contents(file, unpacked);
        for (size_t i = 0; !unpacking.states_modes && i < unpacking.members.list.count; i++)
            unpacking.members.list.items[i].node.mode_unknown = true;
        ok = solid_members_graft(&unpacking.members, tree, error);
    }
    decompressor_free(unpacking.stream);
    solid_members_free(&unpacking.members);
    buffer_free(&unpacking.unwritten);
    return ok;
}
