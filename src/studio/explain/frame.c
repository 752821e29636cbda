#include "studio/explain/frame.h"

#include <string.h>

#include "core/base/binary.h"
#include "core/package/format.h"

void frame_account(Frame *frame, uint64_t start, uint64_t size)
{
    if (size > 0)
        array_push(&frame->accounted, (FramePart){start, start + size});
}

void frame_keep_number(Frame *frame, uint64_t number)
{
    binary_append_varint(&frame->kept, number);
}

void frame_keep(Frame *frame, const void *bytes, size_t size)
{
    frame_keep_number(frame, size);
    buffer_append(&frame->kept, bytes, size);
}

bool frame_keep_part(Frame *frame, uint64_t start, uint64_t size, Error *error)
{
    frame_account(frame, start, size);
    frame_keep_number(frame, size);
    return package_check_frame_size(frame->package->reading, size, error) &&
           source_append(frame->file, start, (size_t)size, &frame->kept, error);
}

const Member *frame_member(const Frame *frame, size_t rank)
{
    return &frame->package->members.items[frame->package->by_name[rank]];
}

bool frame_is_padding(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

bool frame_not_understood(Error *error)
{
    return error_format(error, "it has bytes whose meaning is not known");
}
