#include "core/package/skeleton.h"

#include "core/base/memory.h"
#include "core/io/buffered.h"

/* A number in the frame that moves with the stored bytes at `data`. */
typedef struct {
    uint64_t position, data;
    size_t width;
} OffsetField;

typedef ARRAY(OffsetField) OffsetFields;

static const Member *member_in_place(const Package *package, size_t place)
{
    return &package->members.items[package->by_offset[place]];
}

static bool lies_within(const OffsetField *field, uint64_t frame_size)
{
    return field->position <= frame_size && field->width <= frame_size - field->position;
}

/* Adds modulo the field's width, which is what lets a subtraction be undone. */
static void add_to_field(uint8_t *frame, const OffsetField *field, uint64_t amount)
{
    uint8_t *bytes = frame + field->position;
    binary_store_le(bytes, field->width, binary_load_le(bytes, field->width) + amount);
}

/* `stored_before[n]` is the total stored size of the first n members in the file. */
static uint64_t position_in_frame(const Package *package, const uint64_t *stored_before,
                                  uint64_t position)
{
    size_t low = 0, high = package->members.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (member_in_place(package, middle)->stored.offset <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return position - stored_before[low];
}

/* Appends the table of extents and the frame's size, and lists the offset fields. */
static void append_extents(const Package *package, Buffer *out, OffsetFields *fields)
{
    const size_t count = package->members.count;
    uint64_t *stored_before = memory_zeroed(count + 1, sizeof *stored_before);
    for (size_t i = 0; i < count; i++)
        stored_before[i + 1] = stored_before[i] + member_in_place(package, i)->stored.stored_size;
    binary_append_varint(out, count);
    uint64_t end = 0, last_position = 0;
    for (size_t i = 0; i < count; i++) {
        const Member *member = member_in_place(package, i);
        binary_append_varint(out, member->stored.offset - end);
        binary_append_varint(out, member->stored.stored_size);
        buffer_append_byte(out, member->offset_width);
        end = member->stored.offset + member->stored.stored_size;
        if (member->offset_width == 0)
            continue;
        const uint64_t position = position_in_frame(package, stored_before, member->offset_field);
        binary_append_signed(out, (int64_t)(position - last_position));
        array_push(fields, (OffsetField){.position = position,
                                         .data = member->stored.offset,
                                         .width = member->offset_width});
        last_position = position;
    }
    binary_append_varint(out, package->source->size - stored_before[count]);
    memory_free(stored_before);
}

static bool append_frame(const Package *package, Buffer *out, Error *error)
{
    Source *window = window_open(package->source);
    uint64_t end = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < package->members.count; i++) {
        const Stored *stored = &member_in_place(package, i)->stored;
        ok = source_append(window, end, stored->offset - end, out, error);
        end = stored->offset + stored->stored_size;
    }
    ok = ok && source_append(window, end, window->size - end, out, error);
    source_release(window);
    return ok;
}

bool skeleton_write(const Package *package, Buffer *out, Error *error)
{
    OffsetFields fields = {0};
    append_extents(package, out, &fields);
    const size_t frame = out->size;
    bool ok = append_frame(package, out, error);
    for (size_t i = 0; ok && i < fields.count; i++) {
        const OffsetField *field = &fields.items[i];
        ok = lies_within(field, out->size - frame) ||
             error_format(error, "%s: an offset field lies outside its frame",
                          package->source->name);
        if (ok)
            add_to_field(out->bytes + frame, field, -field->data);
    }
    array_free(&fields);
    return ok;
}

static bool read_extents(Cursor *cursor, Skeleton *skeleton, OffsetFields *fields, uint64_t *gaps)
{
    const uint64_t count = cursor_varint(cursor);
    if (count > FORMAT_1_MEMBERS)
        return false;
    uint64_t position = 0;
    for (uint64_t i = 0; i < count && !cursor->overrun; i++) {
        Extent extent;
        extent.gap = cursor_varint(cursor);
        extent.stored_size = cursor_varint(cursor);
        const size_t width = cursor_le(cursor, 1);
        if (width > 8 || extent.gap > MIB(FORMAT_1_FRAME_MIB) || extent.stored_size > INT64_MAX)
            return false;
        const uint64_t data = skeleton->size + extent.gap;
        skeleton->size = data + extent.stored_size;
        if (data > INT64_MAX || skeleton->size > INT64_MAX)
            return false;
        *gaps += extent.gap;
        array_push(&skeleton->extents, extent);
        if (width > 0) {
            position += (uint64_t)cursor_signed(cursor);
            array_push(fields, (OffsetField){.position = position, .data = data, .width = width});
        }
    }
    return !cursor->overrun;
}

static bool read_frame(Cursor *cursor, Skeleton *skeleton, const OffsetFields *fields,
                       uint64_t gaps)
{
    const uint64_t size = cursor_varint(cursor);
    const uint8_t *bytes = cursor_bytes(cursor, size);
    if (!bytes || size < gaps || size == 0)
        return false;
    buffer_append(&skeleton->frame, bytes, size);
    skeleton->size += size - gaps;
    for (size_t i = 0; i < fields->count; i++) {
        const OffsetField *field = &fields->items[i];
        if (!lies_within(field, size))
            return false;
        add_to_field(skeleton->frame.bytes, field, field->data);
    }
    return true;
}

bool skeleton_read(Cursor *cursor, Skeleton *skeleton)
{
    OffsetFields fields = {0};
    uint64_t gaps = 0;
    const bool ok = read_extents(cursor, skeleton, &fields, &gaps) &&
                    read_frame(cursor, skeleton, &fields, gaps);
    array_free(&fields);
    return ok;
}

void skeleton_free(Skeleton *skeleton)
{
    array_free(&skeleton->extents);
    buffer_free(&skeleton->frame);
}

bool skeleton_assemble(const Skeleton *skeleton, ExtentWriter *write_extent, void *context,
                       Sink sink, Error *error)
{
    Gatherer gatherer = {.next = sink};
    const Sink out = gatherer_sink(&gatherer);
    const Buffer *frame = &skeleton->frame;
    size_t used = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < skeleton->extents.count; i++) {
        const Extent *extent = &skeleton->extents.items[i];
        ok = sink_write(out, frame->bytes + used, extent->gap, error) &&
             write_extent(context, i, extent->stored_size, out, error);
        used += extent->gap;
    }
    ok = ok && sink_write(out, frame->bytes + used, frame->size - used, error);
    return gatherer_finish(&gatherer, ok, error);
}
