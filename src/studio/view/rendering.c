#include "studio/view/rendering.h"

#include <string.h>

#include "core/base/text.h"

static bool has_room(Rendering *rendering, size_t size)
{
    const size_t used = rendering->text.bytes.size + rendering->places.size +
                        rendering->sites.count * sizeof(LineSite);
    rendering->overflowed |=
        size > MIB(RENDERING_LIMIT_MIB) || used + size > MIB(RENDERING_LIMIT_MIB);
    return !rendering->overflowed;
}

static void append_within_line(Buffer *out, const char *bytes, size_t size)
{
    size_t start = 0;
    for (size_t at = 0; at < size; at++) {
        if (bytes[at] != '\n' && bytes[at] != '\r' && bytes[at] != '\0')
            continue;
        buffer_append(out, bytes + start, at - start);
        text_display(out, bytes + at, 1, CHARSET_UTF8);
        start = at + 1;
    }
    if (start < size)
        buffer_append(out, bytes + start, size - start);
}

static void set_place(Rendering *rendering, const char *place, size_t size)
{
    size_t start = size > PLACE_MOST_BYTES ? size - PLACE_MOST_BYTES : 0;
    while (start > 0 && ((uint8_t)place[start] & 0xc0) == 0x80)
        start++;
    /* Offset 0 stays the empty place. */
    buffer_append_byte(&rendering->places, '\0');
    rendering->place = (uint32_t)rendering->places.size;
    buffer_append_text(&rendering->places, start > 0 ? "..." : "");
    append_within_line(&rendering->places, place + start, size - start);
}

void rendering_set_place(Rendering *rendering, const char *format, ...)
{
    Buffer place = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&place, format, arguments);
    va_end(arguments);
    if (has_room(rendering, PLACE_MOST_BYTES) &&
        strcmp(buffer_text(&place), buffer_text(&rendering->places) + rendering->place) != 0)
        set_place(rendering, buffer_text(&place), place.size);
    buffer_free(&place);
}

void rendering_add_line(Rendering *rendering, const void *bytes, size_t size)
{
    if (!has_room(rendering, size))
        return;
    array_push(&rendering->text.starts, (uint32_t)rendering->text.bytes.size);
    array_push(&rendering->sites, (LineSite){rendering->place, rendering->origin});
    append_within_line(&rendering->text.bytes, bytes, size);
    buffer_append_byte(&rendering->text.bytes, '\n');
}

void rendering_printf(Rendering *rendering, const char *format, ...)
{
    Buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    rendering_add_line(rendering, buffer_text(&line), line.size);
    buffer_free(&line);
}

const char *rendering_place_of(const Rendering *rendering, uint32_t line)
{
    return buffer_text(&rendering->places) + rendering->sites.items[line].place;
}

void rendering_free(Rendering *rendering)
{
    text_free(&rendering->text);
    picture_free(&rendering->picture);
    if (rendering->free_extra)
        rendering->free_extra(rendering->extra);
    array_free(&rendering->sites);
    buffer_free(&rendering->places);
    *rendering = (Rendering){0};
}
