/* Opens the same spans of the bases as the builder of the patch chose. */
#include "core/split/span_choices.h"

#include "core/expand/outline.h"
#include "core/split/splitters.h"

static bool refuse_span_choices(Error *error)
{
    return error_format(error, "damaged: the old files do not expand as the patch says");
}

static bool follow_span_choices(Outline *base, Cursor *span_choices, Work *work, Error *error)
{
    bool open = true;
    uint64_t run = 0;
    while (outline_descend(base, work, error)) {
        if (!outline_has_new_level(base))
            return run == 0 || refuse_span_choices(error);
        for (size_t i = base->level_start; i < base->parts.count; i++, run--) {
            for (; run == 0 && !span_choices->overrun; open = !open)
                run = cursor_varint(span_choices);
            if (span_choices->overrun)
                return refuse_span_choices(error);
            base->parts.items[i].open = open;
        }
    }
    return false;
}

bool span_choices_expand(FileList bases, const Buffer *span_choices, Source **base, Work *work,
                         Error *error)
{
    Outline outline;
    outline_start(&outline, COMPACT_FORMAT_1, bases, split_any, false, work);
    Cursor cursor = {.bytes = span_choices->bytes, .size = span_choices->size};
    Source *stream = NULL;
    bool ok = follow_span_choices(&outline, &cursor, work, error) &&
              outline_to_stream(&outline, &stream, work, error);
    if (ok && (cursor_varint(&cursor) != stream->size || cursor.overrun || cursor.at < cursor.size))
        ok = refuse_span_choices(error);
    if (ok)
        *base = stream;
    else
        source_release(stream);
    outline_free(&outline);
    return ok;
}
