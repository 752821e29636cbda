#include "core/expand/span_map.h"

#include "core/io/buffered.h"

/* Sums that come first make a collapse spool the span, which is not worth it for a large one. */
#define LARGEST_SUMMED_BYTES MIB(64)

enum {
    GAP_WINDOW_BYTES = 4096
};

static int order_by_place(uint32_t left, uint32_t right, const void *rows)
{
    const uint64_t *first = ((const SpanRow *)rows)[left].values;
    const uint64_t *second = ((const SpanRow *)rows)[right].values;
    return first[ROW_START] != second[ROW_START] ? ORDER_OF(first[ROW_START], second[ROW_START])
                                                 : ORDER_OF(first[ROW_END], second[ROW_END]);
}

uint32_t *span_map_order(const SpanMap *map)
{
    uint32_t *order = memory_zeroed(map->rows.count, sizeof *order);
    for (size_t i = 0; i < map->rows.count; i++)
        order[i] = (uint32_t)i;
    sort_indices(order, map->rows.count, order_by_place, map->rows.items);
    return order;
}

static bool fits(const Frame *frame, uint64_t position, uint64_t width)
{
    return position <= frame->bytes.size && width <= frame->bytes.size - position;
}

/* A zip's sums stand in some of their places only: there, the middle one is the stored size. */
static bool has_sums_at(const Frame *frame, const Gap *gap, uint8_t type, uint64_t position)
{
    if (!fits(frame, position, frame_mark_width(type)))
        return false;
    return type == MARK_GZIP_SUMS ||
           (gap->stored_size > 0 && gap->stored_size <= LARGEST_SUMMED_BYTES &&
            binary_load_le(frame->bytes.bytes + position + 4, 4) == gap->stored_size);
}

static void mark_row(const SpanMap *map, const SpanRow *row, Split *split, Gap *gap)
{
    Frame *frame = &split->frame;
    for (const SumsPlace *sums = map->sums; sums < map->sums + map->sums_count; sums++) {
        const uint64_t position =
            split_position_in_frame(split, row->values[sums->place]) + sums->distance;
        if (has_sums_at(frame, gap, sums->type, position))
            frame_mark(frame, gap, sums->type, position);
    }
    const uint64_t width = row->values[ROW_FIELD_WIDTH];
    const uint64_t position = split_position_in_frame(split, row->values[ROW_FIELD]);
    if (width > 0 && width <= MARK_WIDEST_OFFSET && fits(frame, position, width))
        frame_mark(frame, gap, (uint8_t)width, position);
}

static bool add_row(const SpanRow *row, Source *file, Split *split, Error *error)
{
    const uint64_t start = row->values[ROW_START], end = row->values[ROW_END];
    if (start < split_spans_end(split) || end < start || end > file->size)
        return error_format(error, "%s: its spans overlap or run past its end", file->name);
    const SplitSpan span = {.offset = start,
                            .stored_size = end - start,
                            .size = row->values[ROW_SIZE],
                            .crc = row->crc,
                            .has_crc = row->has_crc,
                            .tag = row->tag};
    if (!split->frameless)
        return split_add(split, file, span, error);
    array_push(&split->spans, span);
    return true;
}

bool span_map_split(const SpanMap *map, Source *file, Split *split, Error *error)
{
    uint32_t *order = span_map_order(map);
    Source *window = window_open_of(file, GAP_WINDOW_BYTES);
    split->frameless = !map->framed;
    bool ok = true;
    for (size_t i = 0; ok && i < map->rows.count; i++)
        ok = add_row(&map->rows.items[order[i]], window, split, error);
    ok = ok && (!map->framed || split_end(split, window, error));
    for (size_t i = 0; ok && map->framed && i < map->rows.count; i++)
        mark_row(map, &map->rows.items[order[i]], split, &split->frame.gaps.items[i]);
    source_release(window);
    memory_free(order);
    return ok;
}
