#include "studio/formats/containers.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/io/buffered.h"
#include "core/split/splitters.h"
#include "studio/formats/formats.h"

/* From this size on, it is worth looking at a member's end too, to see what it is. */
#define LARGE_MEMBER_BYTES MIB(1)
/* A smaller stored member is opened if it changed, just to take its sums out of the frame. */
#define LARGEST_SUMMED_BYTES MIB(16)

enum {
    HEAD_BYTES = 4096,
    FRAME_MIB = 1024, /* what is no member is read only if it makes a frame */
    FRAME_TABLE_ROW_BYTES = 16,
};

/* In the local header, in a data descriptor without or with a signature, and in the directory. */
static const SumsPlace zip_sums[MARKS_PER_SPAN] = {{MARK_ZIP_SUMS, ROW_HEADER, 14},
                                                   {MARK_ZIP_SUMS, ROW_END, 0},
                                                   {MARK_ZIP_SUMS, ROW_END, 4},
                                                   {MARK_ZIP_SUMS, ROW_RECORD, 16}};

static void add_row(SpanMap *map, uint64_t start, uint64_t stored_size, uint64_t size, uint8_t tag)
{
    const SpanRow row = {
        .values = {[ROW_START] = start, [ROW_END] = start + stored_size, [ROW_SIZE] = size},
        .tag = tag};
    array_push(&map->rows, row);
}

/* Maps what a Splitter finds in `file`, which starts `prefix` bytes into the container. */
static bool map_split(Splitter *splitter, Source *file, uint64_t prefix, SpanMap *map, Work *work,
                      Error *error)
{
    uint8_t peek[SPLIT_PEEK_BYTES] = {0};
    Split split = {.format = COMPACT_FORMAT_2};
    const bool ok = source_read(file, 0, peek, MIN(file->size, sizeof peek), error) &&
                    splitter(file, peek, &split, work, error);
    for (size_t i = 0; ok && i < split.spans.count; i++) {
        const SplitSpan *span = &split.spans.items[i];
        add_row(map, prefix + span->offset, span->stored_size, span->size, span->tag);
    }
    split_free(&split);
    return ok;
}

static bool split_bundle(Source *file, const uint8_t *peek, Split *split, Work *work, Error *error)
{
    (void)peek, (void)work;
    return unity_split_by(&current_reading, file, split, error);
}

static bool map_bundle(Source *file, SpanMap *map, Work *work, Error *error)
{
    Source *bundle = NULL;
    const bool ok = unity_skip_prefix(file, &bundle, error) &&
                    map_split(split_bundle, bundle, file->size - bundle->size, map, work, error);
    source_release(bundle);
    return ok;
}

static void add_block(void *map, const Stored *block)
{
    add_row(map, block->offset, block->stored_size, block->size, TAG_DEFLATE);
}

/* One in a method that no SpanCoder has stays closed, but its offset still counts. */
static void add_member(SpanMap *map, const Member *member)
{
    const Stored *stored = &member->stored;
    const SpanRow row = {
        .values = {[ROW_RECORD] = member->record,
                   [ROW_FIELD] = member->offset_field,
                   [ROW_HEADER] = member->start,
                   [ROW_START] = stored->offset,
                   [ROW_END] = stored->offset + stored->stored_size,
                   [ROW_FIELD_WIDTH] = member->offset_width,
                   [ROW_SIZE] = stored->codec == CODEC_SUPPLIED ? 0 : stored->size},
        .crc = stored->crc,
        .has_crc = stored->has_crc && stored->codec == CODEC_NONE,
        .tag = stored->codec == CODEC_DEFLATE ? TAG_DEFLATE : TAG_STORED};
    array_push(&map->rows, row);
    map->framed |= member->offset_width > 0;
}

static bool map_members(const Package *package, SpanMap *map, Error *error)
{
    const PackageFormat *format = package->format;
    Source *window = window_open_of(package->source, HEAD_BYTES);
    bool ok = true;
    for (size_t i = 0; ok && i < package->members.count; i++) {
        const Member *member = &package->members.items[i];
        if (format->list_blocks && member->stored.codec == CODEC_SUPPLIED)
            ok = format->list_blocks(window, member, (BlockVisitor){add_block, map}, error);
        else
            add_member(map, member);
    }
    source_release(window);
    if (format == &zip_format) {
        memcpy(map->sums, zip_sums, sizeof zip_sums);
        map->sums_count = COUNT_OF(zip_sums);
    }
    return ok;
}

static bool map_package(Source *file, SpanMap *map, Work *work, Error *error)
{
    PackageReading reading = current_reading;
    reading.limits.frame_mib = FRAME_MIB;
    const PackageFormat *format = NULL;
    if (!package_recognise(file, &reading, &format, error))
        return false;
    if (!format || format == &unity_file_format) /* its objects are neither compressed nor files */
        return true;
    if (format->unwrap)
        return map_bundle(file, map, work, error);
    Package *package = NULL;
    const bool ok = formats_open_in_tree(file, &reading, NULL, &package, work, error) &&
                    map_members(package, map, error);
    package_free(package);
    return ok;
}

static bool map_any(Source *file, SpanMap *map, Work *work, Error *error)
{
    if (!map_split(gzip_split, file, 0, map, work, error))
        return false;
    if (map->rows.count > 0) {
        map->framed = true;
        map->sums[map->sums_count++] = (SumsPlace){MARK_GZIP_SUMS, ROW_END, 0};
        return true;
    }
    return map_split(png_split, file, 0, map, work, error) &&
           (map->rows.count > 0 || map_package(file, map, work, error)) &&
           (map->rows.count > 0 || map_split(text_split, file, 0, map, work, error));
}

bool container_map(Source *file, SpanMap *map, Work *work, Error *error)
{
    if (map_any(file, map, work, error))
        return true;
    array_free(&map->rows);
    return error->kind == ERROR_FORMAT;
}

/* A small member is judged by its start, as a sequential source is. */
static bool may_be_container(Source *member, bool *may, Error *error)
{
    Source *head = window_open_of(member, HEAD_BYTES);
    uint8_t peek[HEAD_BYTES / 2 + 1] = {0};
    const size_t size = MIN(member->size, sizeof peek - 1);
    const PackageFormat *format = NULL;
    const bool ok = source_read(head, 0, peek, size, error) &&
                    package_recognise(member->size < LARGE_MEMBER_BYTES ? head : member,
                                      &current_reading, &format, error);
    const char *text = (const char *)peek;
    *may = format || (strlen(text) == size && strstr(text, "\r\n")) ||
           memcmp(peek, PNG_SIGNATURE, strlen(PNG_SIGNATURE)) == 0 ||
           memcmp(peek, GZIP_SIGNATURE, strlen(GZIP_SIGNATURE)) == 0;
    source_release(head);
    return ok || error->kind == ERROR_FORMAT;
}

/* Opening a stored span that holds no others gains nothing, and costs a pass over its bytes. */
static bool close_plain_rows(Source *file, SpanMap *map, Work *work, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < map->rows.count; i++) {
        SpanRow *row = &map->rows.items[i];
        const uint64_t size = row->values[ROW_SIZE];
        if (row->tag != TAG_STORED || size == 0 || (row->has_crc && size <= LARGEST_SUMMED_BYTES))
            continue;
        Source *member = source_slice(file, row->values[ROW_START], size, file->name);
        bool may = false;
        ok = may_be_container(member, &may, error) && work_advance(work, 0, 0, error);
        row->values[ROW_SIZE] = may ? size : 0;
        source_release(member);
    }
    return ok;
}

static bool frame_fits(const SpanMap *map, uint64_t file_size, unsigned depth)
{
    uint64_t bytes = file_size + map->rows.count * FRAME_TABLE_ROW_BYTES;
    for (size_t i = 0; i < map->rows.count; i++)
        bytes -= map->rows.items[i].values[ROW_END] - map->rows.items[i].values[ROW_START];
    return map->rows.count <= FRAME_LIMIT_SPANS >> depth && bytes <= FRAME_LIMIT_BYTES >> depth;
}

static void drop_closed_rows(SpanMap *map)
{
    size_t kept = 0;
    for (size_t i = 0; i < map->rows.count; i++)
        if (map->rows.items[i].values[ROW_SIZE] > 0)
            map->rows.items[kept++] = map->rows.items[i];
    map->rows.count = kept;
}

bool container_split(Source *file, unsigned depth, Split *split, Work *work, Error *error)
{
    SpanMap map = {0};
    bool ok = container_map(file, &map, work, error) &&
              (map.rows.count == 0 || close_plain_rows(file, &map, work, error));
    map.framed &= frame_fits(&map, file->size, depth);
    if (!map.framed)
        drop_closed_rows(&map);
    if (ok && map.rows.count > 0 && !span_map_split(&map, file, split, error)) {
        split_free(split);
        ok = error->kind == ERROR_FORMAT;
    }
    array_free(&map.rows);
    return ok;
}
