#include "ui/views/text_layout.h"

#include <string.h>

#include "core/base/arithmetic.h"

typedef struct {
    TextLayout *layout;
    const TextDiff *diff;
    const Canvas *canvas;
} Cutting;

static bool is_continuation(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

/* Where the part that starts at `start` ends. It takes one character at least. */
static uint32_t part_end(const Cutting *cutting, TextLine line, uint32_t start)
{
    const int room = cutting->layout->shape.room;
    int column = 0;
    for (size_t at = start, size = 1; room > 0 && at < line.size; at += size) {
        const char byte = line.bytes[at];
        size = 1;
        if (byte == '\t') {
            column += TAB_WIDTH - column % TAB_WIDTH;
        } else if (byte >= ' ' && byte <= '~') {
            column++;
        } else {
            while (size < sizeof(int32_t) && at + size < line.size &&
                   is_continuation(line.bytes[at + size]))
                size++;
            column += canvas_measure_bytes(cutting->canvas, line.bytes + at, size);
        }
        if (column > room && at > start)
            return (uint32_t)at;
    }
    return (uint32_t)line.size;
}

static void add_parts(const Cutting *cutting, ScreenLine next)
{
    const TextRow *row = &cutting->diff->rows.items[next.row];
    while (next.shows[SIDE_OLD] || next.shows[SIDE_NEW]) {
        bool has_more[SIDE_COUNT] = {false, false};
        for (Side side = 0; side < SIDE_COUNT; side++) {
            if (!next.shows[side])
                continue;
            const TextLine line = text_diff_line(cutting->diff, side, row->line[side]);
            const uint32_t start = next.parts[side].end;
            next.parts[side] = (LinePart){start, part_end(cutting, line, start)};
            has_more[side] = next.parts[side].end < line.size;
        }
        array_push(&cutting->layout->lines, next);
        memcpy(next.shows, has_more, sizeof has_more);
        next.continues = true;
    }
}

static void add_rows(const Cutting *cutting, uint32_t first, uint32_t end)
{
    const TextRow *rows = cutting->diff->rows.items;
    if (!cutting->layout->shape.unified) {
        for (uint32_t row = first; row < end; row++)
            add_parts(cutting, (ScreenLine){.row = row,
                                            .shows = {rows[row].line[SIDE_OLD] != NO_LINE,
                                                      rows[row].line[SIDE_NEW] != NO_LINE}});
        return;
    }
    UnifiedLines lines = {0};
    passage_unify(cutting->diff, first, end, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        const UnifiedLine line = lines.items[i];
        add_parts(cutting, (ScreenLine){.row = line.row,
                                        .shows = {line.side == SIDE_OLD, line.side == SIDE_NEW}});
    }
    array_free(&lines);
}

/* Where lines are left out, even a heading without words says so. */
static bool needs_heading(const TextShape *shape, const Passages *passages, size_t index)
{
    const Passage *passage = &passages->items[index];
    if (!*passage->places)
        return shape->folded && index > 0;
    return index == 0 || !passage->is_bare || strcmp(passage[-1].places, passage->places) != 0;
}

/* In a whole file the heading goes here, where wrapped lines above cannot push it out of sight. */
static uint32_t first_change(const TextDiff *diff, const Passage *passage)
{
    uint32_t row = passage->first;
    while (!diff->rows.items[row].changed)
        row++;
    return row;
}

void text_layout_make(TextLayout *layout, const TextDiff *diff, const Passages *passages,
                      TextShape shape, const Canvas *canvas)
{
    const Cutting cutting = {layout, diff, canvas};
    layout->shape = shape;
    layout->lines.count = 0;
    uint32_t next = 0;
    for (size_t i = 0; i < passages->count; i++) {
        const Passage *passage = &passages->items[i];
        const uint32_t first = shape.folded ? passage->first : first_change(diff, passage);
        if (!shape.folded)
            add_rows(&cutting, next, first);
        if (needs_heading(&shape, passages, i))
            array_push(&layout->lines, (ScreenLine){.row = first, .heading = (uint32_t)i + 1});
        add_rows(&cutting, first, passage->end);
        next = passage->end;
    }
    if (!shape.folded)
        add_rows(&cutting, next, (uint32_t)diff->rows.count);
}

size_t text_layout_find(const TextLayout *layout, uint32_t row, Side side, size_t offset)
{
    size_t nearest = SIZE_MAX;
    for (size_t i = 0; i < layout->lines.count; i++) {
        const ScreenLine *line = &layout->lines.items[i];
        if (line->row == row && line->shows[side] && offset < line->parts[side].end)
            return i;
        if (line->row >= row && nearest == SIZE_MAX && !line->heading)
            nearest = i;
    }
    return MIN(nearest, layout->lines.count - (layout->lines.count > 0));
}
