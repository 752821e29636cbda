/*
 * A tar's entry in the format table. Of entries that share a name the last counts, as it does when
 * they are extracted. A hard link is a link whose text is the other member's name.
 */
#include "studio/formats/tar.h"

#include <string.h>
#include <sys/stat.h>

#include "core/io/buffered.h"
#include "studio/formats/formats.h"

typedef struct {
    const char *target;
    uint64_t record;
} HardLink;

typedef struct {
    Package *package;
    PackageBudget *budget;
    ARRAY(HardLink) hard_links;
    uint64_t content_bytes;
} Reader;

static bool recognise(Source *source, const PackageReading *reading,
                      const uint8_t peek[FORMAT_PEEK_BYTES], bool *recognised, Error *error)
{
    (void)reading, (void)peek;
    uint8_t header[TAR_BLOCK_BYTES];
    *recognised = false;
    if (source->size <= sizeof header)
        return true;
    if (!source_read(source, 0, header, sizeof header, error))
        return error->kind == ERROR_FORMAT; /* whoever reads the content reports the damage */
    *recognised = tar_header_has_signature(header);
    return true;
}

static bool add_member(Reader *reader, const TarEntry *entry, uint64_t position, Error *error)
{
    const char *name = buffer_text(&entry->name), *target = buffer_text(&entry->link);
    if (entry->kind == TAR_PREAMBLE || entry->kind == TAR_END)
        return true;
    if (entry->kind == TAR_HARD_LINK) {
        if (strcmp(name, target) == 0) /* GNU tar's way with a file that it was given twice */
            return true;
        array_push(&reader->hard_links,
                   (HardLink){arena_copy(&reader->package->names, target), position});
    }
    const bool is_file = entry->kind == TAR_FILE, is_folder = entry->kind == TAR_FOLDER;
    const TarRange bytes = is_file || is_folder ? entry->content : entry->link_text;
    const Member member = {
        .name = name,
        .stored = {.offset = bytes.offset, .stored_size = bytes.size, .size = bytes.size},
        .start = position,
        .record = position,
        .kind = is_file     ? MEMBER_FILE
                : is_folder ? MEMBER_FOLDER
                            : MEMBER_LINK,
        .executable = is_file && entry->mode & S_IXUSR,
        .setuid = is_file && entry->mode & S_ISUID,
        .setgid = is_file && entry->mode & S_ISGID,
    };
    reader->content_bytes += bytes.size;
    return package_add(reader->package, member, entry->name.size, reader->budget, error);
}

/* Whatever followed the end would be missing from a composed archive. */
static bool check_padding(const Reader *reader, uint64_t position, Error *error)
{
    const Package *package = reader->package;
    const uint64_t size = package->source->size;
    Buffer rest = {0};
    bool ok = package_check_frame_size(package->reading, size - reader->content_bytes, error) &&
              source_append(package->source, position, size - position, &rest, error);
    for (size_t i = 0; ok && i < rest.size; i++)
        ok = rest.bytes[i] == 0 || error_format(error, "other data follows the tar's end");
    buffer_free(&rest);
    return ok;
}

static int order_by_target(const void *left, const void *right)
{
    return strcmp(((const HardLink *)left)->target, ((const HardLink *)right)->target);
}

/* Such a link holds bytes that no member shows. Of links to one target, the first decides. */
static bool check_hard_links(Reader *reader, Error *error)
{
    HardLink *links = reader->hard_links.items;
    size_t count = 0;
    array_sort(&reader->hard_links, order_by_target);
    for (size_t i = 0; i < reader->hard_links.count; i++)
        if (count == 0 || order_by_target(&links[count - 1], &links[i]) != 0)
            links[count++] = links[i];
    for (size_t i = 0; count > 0 && i < reader->package->members.count; i++) {
        const Member *member = &reader->package->members.items[i];
        const HardLink *link = bsearch(&(HardLink){.target = member->name}, links, count,
                                       sizeof *links, order_by_target);
        if (link && link->record < member->record)
            return error_format(error, "\"%s\" is replaced after a hard link to it", member->name);
    }
    return true;
}

static bool read_directory(Package *package, PackageBudget *budget, Work *work, Error *error)
{
    Reader reader = {.package = package, .budget = budget};
    Source *window = window_open(package->source);
    TarEntry entry = {0};
    bool ok = true;
    while (ok && entry.kind != TAR_END) {
        const uint64_t position = entry.end;
        ok = tar_entry_read(window, position, &entry, error) &&
             add_member(&reader, &entry, position, error) &&
             package_check_frame_size(package->reading, entry.end - reader.content_bytes, error) &&
             work_advance(work, 0, 0, error);
    }
    ok = ok && check_padding(&reader, entry.end, error) && check_hard_links(&reader, error);
    if (ok)
        package_drop_superseded(package);
    array_free(&reader.hard_links);
    tar_entry_free(&entry);
    source_release(window);
    return ok;
}

static bool list_names(Source *source, const PackageReading *reading, NameVisitor visitor,
                       Error *error)
{
    (void)reading;
    TarEntry entry = {0};
    bool ok = true;
    while (ok && entry.kind != TAR_END)
        ok = tar_entry_read(source, entry.end, &entry, error) &&
             (entry.name.size == 0 ||
              visitor.visit(visitor.context, buffer_text(&entry.name), entry.name.size, error));
    tar_entry_free(&entry);
    return ok;
}

const PackageFormat tar_format = {
    .name = "tar",
    .recognise = recognise,
    .read_directory = read_directory,
    .list_names = list_names,
    .compose = tar_compose,
};
