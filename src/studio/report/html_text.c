#include <string.h>

#include "studio/report/html.h"

static void append_escaped(Buffer *out, const char *bytes, size_t size)
{
    Buffer shown = {0};
    text_display(&shown, bytes, size, CHARSET_UTF8);
    for (size_t at = 0; at < shown.size; at++) {
        const uint8_t byte = shown.bytes[at];
        if (byte == '<' || byte == '>' || byte == '&')
            buffer_append_text(out, byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : "&amp;");
        else
            buffer_append_byte(out, byte);
    }
    buffer_free(&shown);
}

/* Tabs stay, as they are what a file is indented with. */
void html_append_bytes(Buffer *out, const char *bytes, size_t size)
{
    for (const char *tab; size > 0 && (tab = memchr(bytes, '\t', size)); bytes = tab + 1) {
        append_escaped(out, bytes, (size_t)(tab - bytes));
        buffer_append_byte(out, '\t');
        size -= (size_t)(tab + 1 - bytes);
    }
    append_escaped(out, bytes, size);
}

void html_append_ends(Buffer *out, const char *from, const char *to)
{
    if (from) {
        html_append_text(out, from);
        buffer_append_text(out, " → ");
    }
    html_append_text(out, to);
}

void html_append_text(Buffer *out, const char *text)
{
    append_escaped(out, text, strlen(text));
}
