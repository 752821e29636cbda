#include "core/expand/split.h"

void split_free(Split *split)
{
    array_free(&split->spans);
    frame_free(&split->frame);
}

uint64_t split_spans_end(const Split *split)
{
    if (split->spans.count == 0)
        return 0;
    const SplitSpan *last = &split->spans.items[split->spans.count - 1];
    return last->offset + last->stored_size;
}

uint64_t split_position_in_frame(const Split *split, uint64_t offset)
{
    size_t low = 0, high = split->spans.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (split->spans.items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return offset;
    const SplitSpan *before = &split->spans.items[low - 1];
    return split->frame.gaps.items[low - 1].end + (offset - before->offset - before->stored_size);
}

static bool add_to_frame(Split *split, Source *file, uint64_t until, Error *error)
{
    const uint64_t from = split_spans_end(split);
    if (until < from || until - from > FRAME_LIMIT_BYTES - split->frame.bytes.size)
        return error_format(error, "%s: its spans overlap or lie too far apart", file->name);
    return source_append(file, from, until - from, &split->frame.bytes, error);
}

bool split_add(Split *split, Source *file, SplitSpan span, Error *error)
{
    const uint32_t start = (uint32_t)split->frame.bytes.size;
    if (!add_to_frame(split, file, span.offset, error))
        return false;
    array_push(&split->spans, span);
    array_push(&split->frame.gaps, (Gap){.start = start,
                                         .end = (uint32_t)split->frame.bytes.size,
                                         .stored_size = span.stored_size});
    return true;
}

bool split_end(Split *split, Source *file, Error *error)
{
    return add_to_frame(split, file, file->size, error);
}
