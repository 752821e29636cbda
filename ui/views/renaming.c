#include "ui/views/renaming.h"

#include <ctype.h>
#include <string.h>

#include "core/base/arithmetic.h"

enum {
    LONGEST_WHOLE_HASH = 16,
    CUT_HASH = 8
};

/* Whether a path may be parted at this byte. */
typedef bool IsJoint(const char *path, int at);

static bool is_slash(const char *path, int at)
{
    return path[at] == '/';
}

/* A dot within a version is none. */
static bool is_between_words(const char *path, int at)
{
    if (path[at] != '.')
        return strchr("/-_ ", path[at]) != NULL;
    int first = at;
    while (first > 0 && isdigit((uint8_t)path[first - 1]))
        first--;
    const bool follows_number =
        first < at && (first == 0 || !isalpha((uint8_t)path[first - 1]) || path[first - 1] == 'v');
    return !follows_number || !isdigit((uint8_t)path[at + 1]);
}

static void append_part(Buffer *out, const Canvas *canvas, const char *part, int size, bool cuts)
{
    const bool is_cut =
        cuts && size > LONGEST_WHOLE_HASH && strspn(part, "0123456789abcdefABCDEF") >= (size_t)size;
    buffer_printf(out, "%.*s%s", is_cut ? CUT_HASH : size, part,
                  is_cut ? canvas_glyph(canvas, GLYPH_ELLIPSIS) : "");
}

static char *describe(const Canvas *canvas, const char *from, const char *to, IsJoint *is_joint)
{
    const int from_size = (int)strlen(from), to_size = (int)strlen(to);
    int head = 0, tail = 0;
    for (int i = 0; from[i] && from[i] == to[i]; i++)
        if (is_joint(from, i) && is_joint(to, i))
            head = i + 1;
    for (int i = 1; i <= MIN(from_size, to_size) - head && from[from_size - i] == to[to_size - i];
         i++)
        if (is_joint(from, from_size - i) && is_joint(to, to_size - i))
            tail = i;
    const bool braces = head + tail > 0, cuts = is_joint != is_slash;
    Buffer text = {0};
    buffer_printf(&text, "%.*s%s", head, from, braces ? "{" : "");
    append_part(&text, canvas, from + head, from_size - head - tail, cuts);
    buffer_printf(&text, " %s ", canvas_glyph(canvas, GLYPH_TO));
    append_part(&text, canvas, to + head, to_size - head - tail, cuts);
    buffer_printf(&text, "%s%s", braces ? "}" : "", to + to_size - tail);
    return buffer_take_text(&text);
}

char *renaming_of_move(const Canvas *canvas, const char *from, const char *to)
{
    return describe(canvas, from, to, is_slash);
}

char *renaming_of_pair(const Canvas *canvas, const char *from, const char *to)
{
    return describe(canvas, from, to, is_between_words);
}
