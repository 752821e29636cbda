#include "studio/inspect/byte_sketch.h"

#include <inttypes.h>

#include "core/base/arithmetic.h"
#include "core/base/text.h"

#define MOST_COUNTED_BYTES MIB(32)
#define GLANCE_BYTES MIB(1)

enum {
    MOST_LINES = 8,
    MOST_LINES_EACH = 3 /* of one range */
};

static char *spell(const ByteWindow *window, Side side)
{
    Buffer digits = {0}, characters = {0};
    bool has_bytes = false;
    for (size_t i = 0; i < window->bytes[side].count; i++) {
        const int byte = window->bytes[side].items[i];
        has_bytes |= byte != NO_BYTE;
        if (byte == NO_BYTE)
            buffer_append_text(&digits, "   ");
        else
            buffer_printf(&digits, "%02x ", (unsigned)byte);
        buffer_append_byte(&characters, byte >= ' ' && byte <= '~' ? (uint8_t)byte
                                        : byte == NO_BYTE          ? ' '
                                                                   : '.');
    }
    char *text = has_bytes ? string_format("%-*s |%s|", 3 * SKETCH_LINE_BYTES, buffer_text(&digits),
                                           buffer_text(&characters))
                           : NULL;
    buffer_free(&digits);
    buffer_free(&characters);
    return text;
}

static bool add_line(ByteDiff *diff, uint64_t start, ByteSketch *sketch, Work *work, Error *error)
{
    ByteWindow window = {.start = start, .end = start + SKETCH_LINE_BYTES};
    const bool ok = byte_diff_read(diff, &window, work, error);
    if (ok)
        array_push(&sketch->lines,
                   (SketchLine){{window.offset[SIDE_OLD], window.offset[SIDE_NEW]},
                                {spell(&window, SIDE_OLD), spell(&window, SIDE_NEW)}});
    byte_window_free(&window);
    return ok;
}

static bool add_lines(ByteDiff *diff, ByteSketch *sketch, Work *work, Error *error)
{
    uint64_t shown = 0;
    for (size_t i = 0; i < diff->ranges.count; i++) {
        const ByteRange range = diff->ranges.items[i];
        const uint64_t end = range.position + MAX(range.size[SIDE_OLD], range.size[SIDE_NEW]);
        shown = MAX(shown, range.position / SKETCH_LINE_BYTES * SKETCH_LINE_BYTES);
        for (int count = 0;
             shown < end && count < MOST_LINES_EACH && sketch->lines.count < MOST_LINES;
             count++, shown += SKETCH_LINE_BYTES)
            if (!add_line(diff, shown, sketch, work, error))
                return false;
        sketch->has_more |= shown < end;
    }
    return true;
}

static void count(const ByteDiff *diff, ByteSketch *sketch)
{
    sketch->is_counted = byte_diff_is_aligned(diff) && !diff->gave_up;
    sketch->has_more = !sketch->is_counted;
    sketch->changed = diff->changed;
    for (size_t i = 0; i < diff->ranges.count; i++) {
        const uint64_t *size = diff->ranges.items[i].size;
        for (Side side = 0; side < SIDE_COUNT; side++)
            sketch->only[side] += size[side] - MIN(size[SIDE_OLD], size[SIDE_NEW]);
        sketch->places += byte_diff_starts_place(diff, i);
    }
}

bool byte_sketch_make(Source *const sides[SIDE_COUNT], ByteSketch *sketch, Work *work, Error *error)
{
    ByteDiff diff = {.sides = {sides[SIDE_OLD], sides[SIDE_NEW]}};
    const bool is_small = byte_diff_size(&diff) <= MOST_COUNTED_BYTES;
    bool ok = byte_diff_align(&diff, is_small ? UINT64_MAX : GLANCE_BYTES, work, error);
    if (ok)
        count(&diff, sketch);
    ok = ok && add_lines(&diff, sketch, work, error);
    byte_diff_free(&diff);
    return ok;
}

void byte_sketch_free(ByteSketch *sketch)
{
    for (size_t i = 0; i < sketch->lines.count; i++)
        for (Side side = 0; side < SIDE_COUNT; side++)
            free(sketch->lines.items[i].text[side]);
    array_free(&sketch->lines);
    *sketch = (ByteSketch){0};
}

void byte_sketch_summarise(const ByteSketch *sketch, Buffer *out)
{
    static const char *const verbs[] = {"changed", "inserted", "removed"};
    const uint64_t counts[] = {sketch->changed, sketch->only[SIDE_NEW], sketch->only[SIDE_OLD]};
    size_t named = 0;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (counts[i] > 0 && named++ == 0)
            buffer_printf(out, "%" PRIu64 " byte%s %s", counts[i], text_plural(counts[i]),
                          verbs[i]);
        else if (counts[i] > 0)
            buffer_printf(out, ", %" PRIu64 " %s", counts[i], verbs[i]);
    }
    if (sketch->places > 1)
        buffer_printf(out, "%s in %" PRIu64 " places", named > 1 ? "," : "", sketch->places);
}
