#include "core/expand/frame.h"

/* What a mark's position is counted from. The choice makes the table the same for every span. */
typedef enum {
    ANCHOR_GAP_START,
    ANCHOR_GAP_END,
    ANCHOR_DIRECTORY /* the last mark with this anchor; records grow with names, as gaps do */
} Anchor;

enum {
    ANCHOR_SHIFT = 4,
    TYPE_MASK = 15,
    LONGEST_SIGNATURE = 4,
    SUM_BYTES = 4,
};

static bool is_offset(uint8_t type)
{
    return type <= MARK_WIDEST_OFFSET;
}

size_t frame_mark_width(uint8_t type)
{
    return is_offset(type) ? type : (size_t)SUM_BYTES * (type == MARK_ZIP_SUMS ? 3 : 2);
}

void frame_mark(Frame *frame, Gap *gap, uint8_t type, uint64_t position)
{
    if (gap->mark_count == MARKS_PER_SPAN || (position < gap->start && !is_offset(type)))
        return;
    frame->sized |= position < gap->start;
    gap->marks[gap->mark_count++] = (Mark){(uint32_t)position, type};
}

static Anchor anchor_for(const Gap *gap, uint32_t position)
{
    if (position < gap->start || position > gap->end + LONGEST_SIGNATURE)
        return ANCHOR_DIRECTORY;
    return position < gap->end ? ANCHOR_GAP_START : ANCHOR_GAP_END;
}

static uint64_t anchor_position(Anchor anchor, const Gap *gap, uint64_t directory)
{
    if (anchor == ANCHOR_DIRECTORY)
        return directory;
    return anchor == ANCHOR_GAP_START ? gap->start : gap->end;
}

void frame_write(const Frame *frame, Buffer *out)
{
    buffer_append_byte(out, frame->sized);
    uint64_t directory = 0;
    for (size_t i = 0; i < frame->gaps.count; i++) {
        const Gap *gap = &frame->gaps.items[i];
        binary_append_varint(out, gap->end - gap->start);
        if (frame->sized)
            binary_append_varint(out, gap->stored_size);
        buffer_append_byte(out, gap->mark_count);
        for (size_t j = 0; j < gap->mark_count; j++) {
            const Mark mark = gap->marks[j];
            const Anchor anchor = anchor_for(gap, mark.position);
            buffer_append_byte(out, (uint8_t)(anchor << ANCHOR_SHIFT | mark.type));
            binary_append_signed(
                out, (int64_t)(mark.position - anchor_position(anchor, gap, directory)));
            if (anchor == ANCHOR_DIRECTORY)
                directory = mark.position;
        }
        directory += gap->end - gap->start;
    }
    buffer_append(out, buffer_text(&frame->bytes), frame->bytes.size);
}

static bool read_marks(Cursor *cursor, Gap *gap, uint64_t *directory)
{
    gap->mark_count = (uint8_t)cursor_le(cursor, 1);
    if (gap->mark_count > MARKS_PER_SPAN)
        return false;
    for (size_t i = 0; i < gap->mark_count; i++) {
        const uint8_t code = (uint8_t)cursor_le(cursor, 1), type = code & TYPE_MASK;
        if (code >> ANCHOR_SHIFT > ANCHOR_DIRECTORY || type == 0 || type > MARK_GZIP_SUMS)
            return false;
        const Anchor anchor = code >> ANCHOR_SHIFT;
        const uint64_t position =
            anchor_position(anchor, gap, *directory) + (uint64_t)cursor_signed(cursor);
        if (position > cursor->size)
            return false;
        gap->marks[i] = (Mark){(uint32_t)position, type};
        if (anchor == ANCHOR_DIRECTORY)
            *directory = position;
    }
    *directory += gap->end - gap->start;
    return true;
}

static bool lies_within(const Gap *gap, size_t size)
{
    for (size_t i = 0; i < gap->mark_count; i++)
        if (gap->marks[i].position + frame_mark_width(gap->marks[i].type) > size)
            return false;
    return gap->end <= size;
}

bool frame_read(const Buffer *written, uint64_t span_count, Frame *frame)
{
    Cursor *cursor = &(Cursor){.bytes = written->bytes, .size = written->size};
    const uint64_t sized = cursor_le(cursor, 1);
    if (sized > 1 || span_count > FRAME_LIMIT_SPANS || cursor->size > FRAME_LIMIT_BYTES)
        return false;
    frame->sized = sized;
    uint64_t directory = 0;
    uint32_t start = 0;
    for (uint64_t i = 0; i < span_count; i++) {
        const uint64_t size = cursor_varint(cursor);
        Gap gap = {.start = start, .end = (uint32_t)(start + size)};
        gap.stored_size = frame->sized ? cursor_varint(cursor) : 0;
        if (size > cursor->size - start || !read_marks(cursor, &gap, &directory) || cursor->overrun)
            return false;
        array_push(&frame->gaps, gap);
        start = gap.end;
    }
    if (cursor->overrun)
        return false;
    buffer_append(&frame->bytes, cursor->bytes + cursor->at, cursor->size - cursor->at);
    for (size_t i = 0; i < frame->gaps.count; i++)
        if (!lies_within(&frame->gaps.items[i], frame->bytes.size))
            return false;
    return true;
}

void frame_free(Frame *frame)
{
    array_free(&frame->gaps);
    buffer_free(&frame->bytes);
    frame->sized = false;
}

void frame_add_offset(Frame *frame, const Gap *gap, uint64_t amount)
{
    for (size_t i = 0; i < gap->mark_count; i++) {
        const Mark mark = gap->marks[i];
        uint8_t *field = frame->bytes.bytes + mark.position;
        if (is_offset(mark.type))
            binary_store_le(field, mark.type, binary_load_le(field, mark.type) + amount);
    }
}

void frame_shift_offsets(Frame *frame, bool add)
{
    uint64_t stored = 0;
    for (size_t i = 0; i < frame->gaps.count; i++) {
        const Gap *gap = &frame->gaps.items[i];
        const uint64_t offset = stored + gap->start;
        frame_add_offset(frame, gap, add ? offset : -offset);
        stored += gap->stored_size;
    }
}

static uint8_t *toggle(uint8_t *field, uint64_t value)
{
    binary_store_le(field, SUM_BYTES, binary_load_le(field, SUM_BYTES) ^ value);
    return field + SUM_BYTES;
}

void frame_toggle_sums(Frame *frame, const Gap *gap, Sums sums)
{
    for (size_t i = 0; i < gap->mark_count; i++) {
        const Mark mark = gap->marks[i];
        if (is_offset(mark.type))
            continue;
        uint8_t *field = toggle(frame->bytes.bytes + mark.position, sums.crc);
        if (mark.type == MARK_ZIP_SUMS)
            field = toggle(field, sums.stored_size);
        toggle(field, sums.size);
    }
}

bool frame_sums_come_first(const Gap *gap)
{
    for (size_t i = 0; i < gap->mark_count; i++)
        if (!is_offset(gap->marks[i].type) && gap->marks[i].position < gap->end)
            return true;
    return false;
}
