#include "core/expand/split.h"

#include "core/base/arithmetic.h"

static bool add_to_frame(Split *split, Source *file, uint64_t until, Error *error)
{
    const SplitSpan *last =
        split->spans.count > 0 ? &split->spans.items[split->spans.count - 1] : NULL;
    const uint64_t from = last ? last->offset + last->stored_size : 0;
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

/* Released patches depend on this list, on its order, and on what each of them takes. */
static Splitter *const splitters[] = {png_split, gzip_split, unity_split, package_split,
                                      text_split};

bool split_any(Source *file, Split *split, Work *work, Error *error)
{
    uint8_t peek[SPLIT_PEEK_BYTES] = {0};
    if (!source_read(file, 0, peek, MIN(file->size, sizeof peek), error))
        return false;
    for (size_t i = 0; i < COUNT_OF(splitters) && split->spans.count == 0; i++) {
        if (!splitters[i](file, peek, split, work, error)) {
            array_free(&split->spans);
            frame_free(&split->frame);
            return error->kind == ERROR_FORMAT;
        }
    }
    return true;
}
