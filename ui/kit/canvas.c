#include "ui/kit/canvas.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>
#include <wchar.h>

#include "core/base/arithmetic.h"

enum {
    REPLACEMENT_CHARACTER = 0xfffd
};

static const Cell blank = {.points = {' '}};

static const char *const glyphs[][2] = {
    [GLYPH_ACROSS] = {"-", "─"},    [GLYPH_DOWN] = {"|", "│"},       [GLYPH_TEE_DOWN] = {"+", "┬"},
    [GLYPH_TEE_UP] = {"+", "┴"},    [GLYPH_CROSS] = {"+", "┼"},      [GLYPH_UNFOLDED] = {"v", "▾"},
    [GLYPH_FOLDED] = {">", "▸"},    [GLYPH_TO] = {"->", "→"},        [GLYPH_FROM] = {"<-", "←"},
    [GLYPH_MOVED] = {">", "→"},     [GLYPH_ELLIPSIS] = {"...", "…"}, [GLYPH_BAR_FULL] = {"#", "█"},
    [GLYPH_BAR_EMPTY] = {".", "░"}, [GLYPH_ALIKE] = {"=", "≈"},
};

typedef struct {
    int32_t point;
    int width;
} Character;

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~';
}

/* Nearly all that is drawn is such text, which shows as it is, with a column for each byte. */
static bool is_all_plain(const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (!is_plain(bytes[i]))
            return false;
    return true;
}

/* Steps over one character of what text_display wrote, which is always valid UTF-8. */
static Character take_character(const char **text)
{
    if (is_plain(**text))
        return (Character){*(*text)++, 1};
    int32_t point = 0;
    *text += utf8proc_iterate((const uint8_t *)*text, -1, &point);
    const int width = wcwidth((wchar_t)point);
    return width < 0 ? (Character){REPLACEMENT_CHARACTER, 1} : (Character){point, width};
}

static char *displayed(const Canvas *canvas, const char *bytes, size_t size)
{
    Buffer shown = {0};
    text_display(&shown, bytes, size, canvas->charset);
    return buffer_take_text(&shown);
}

Area canvas_area(Canvas *canvas)
{
    return (Area){.canvas = canvas, .width = canvas->width, .height = canvas->height};
}

Area canvas_reset(Canvas *canvas, int width, int height)
{
    const size_t count = (size_t)width * (size_t)height;
    canvas->cells = memory_resize(canvas->cells, count, sizeof *canvas->cells);
    for (size_t i = 0; i < count; i++)
        canvas->cells[i] = blank;
    canvas->width = width;
    canvas->height = height;
    canvas->caret_x = canvas->caret_y = -1;
    return canvas_area(canvas);
}

void canvas_free(Canvas *canvas)
{
    free(canvas->cells);
    *canvas = (Canvas){0};
}

const char *canvas_glyph(const Canvas *canvas, Glyph glyph)
{
    return glyphs[glyph][canvas->charset == CHARSET_UTF8];
}

int canvas_measure(const Canvas *canvas, const char *text)
{
    return canvas_measure_bytes(canvas, text, strlen(text));
}

int canvas_measure_bytes(const Canvas *canvas, const char *bytes, size_t size)
{
    if (is_all_plain(bytes, size))
        return (int)size;
    char *shown = displayed(canvas, bytes, size);
    int width = 0;
    for (const char *at = shown; *at;)
        width += take_character(&at).width;
    free(shown);
    return width;
}

static const char *line_end(const char *start, int width)
{
    const char *at = start, *last_blank = NULL;
    while (*at) {
        const char *before = at;
        if (*at == ' ' && at > start)
            last_blank = at;
        width -= take_character(&at).width;
        if (width < 0 && before > start)
            return last_blank ? last_blank : before;
    }
    return at;
}

void canvas_wrap(const Canvas *canvas, const char *text, int width, Notes *lines)
{
    char *shown = displayed(canvas, text, strlen(text));
    const char *start = shown;
    do {
        const char *end = line_end(start, width);
        array_push(lines, string_copy_bytes(start, (size_t)(end - start)));
        start = end + (*end == ' ');
    } while (*start);
    free(shown);
}

static int clamp(int value, int most)
{
    return value < 0 ? 0 : MIN(value, most);
}

Area area_take_top(Area *area, int height)
{
    Area top = *area;
    top.height = clamp(height, area->height);
    area->y += top.height;
    area->height -= top.height;
    return top;
}

Area area_take_bottom(Area *area, int height)
{
    Area bottom = *area;
    *area = area_take_top(&bottom, area->height - height);
    return bottom;
}

Area area_take_left(Area *area, int width)
{
    Area left = *area;
    left.width = clamp(width, area->width);
    area->x += left.width;
    area->width -= left.width;
    return left;
}

void area_fill(Area area, Style style, Glyph glyph)
{
    const char *text = canvas_glyph(area.canvas, glyph);
    const Cell cell = {.points = {take_character(&text).point}, .style = style};
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            area.canvas->cells[y * area.canvas->width + x] = cell;
}

Pen area_pen(Area area, int row)
{
    if (row < 0 || row >= area.height)
        return (Pen){.canvas = area.canvas};
    return (Pen){.canvas = area.canvas,
                 .x = area.x,
                 .y = area.y + row,
                 .left = area.x,
                 .right = area.x + area.width};
}

void area_take_paragraph(Area *area, int margin, Style style, const char *text)
{
    Notes lines = {0};
    canvas_wrap(area->canvas, text, area->width - 2 * margin, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        Pen pen = area_pen(area_take_top(area, 1), 0);
        pen_skip(&pen, margin);
        pen_text(&pen, style, lines.items[i]);
    }
    notes_free(&lines);
}

static Cell *cell_at(const Pen *pen, int x)
{
    return &pen->canvas->cells[pen->y * pen->canvas->width + x];
}

int pen_room(const Pen *pen)
{
    return MAX(pen->right - pen->x, 0);
}

Pen pen_take_left(Pen *pen, int width)
{
    Pen column = *pen;
    column.right = MIN(pen->right, pen->x + width);
    pen->x += width;
    return column;
}

Pen pen_take_right(Pen *pen, int width)
{
    const int room = pen_room(pen);
    Pen end = *pen;
    pen->right -= clamp(width, room);
    end.x = end.left = pen->right;
    return end;
}

void pen_skip(Pen *pen, int columns)
{
    pen->x += columns;
}

void pen_clear(Pen pen)
{
    for (int x = pen.left; x < pen.right; x++)
        *cell_at(&pen, x) = blank;
}

void pen_restyle(Pen pen, Style style)
{
    for (int x = pen.left; x < pen.right; x++)
        cell_at(&pen, x)->style = style;
}

static void combine(Cell *cell, int32_t mark)
{
    size_t used = 1;
    while (used < CELL_POINTS && cell->points[used])
        used++;
    if (used < CELL_POINTS)
        cell->points[used] = mark;
}

void pen_bytes(Pen *pen, Style style, const char *bytes, size_t size)
{
    char *shown = is_all_plain(bytes, size) ? NULL : displayed(pen->canvas, bytes, size);
    const char *at = shown ? shown : bytes, *end = at + (shown ? strlen(shown) : size);
    Cell *last = NULL;
    while (at < end && pen->x <= pen->right) {
        const Character character = take_character(&at);
        if (character.width == 0 && last) {
            combine(last, character.point);
            continue;
        }
        /* A mark with nothing to sit on gets a blank, so that it cannot hide in a neighbour. */
        const int width = MAX(character.width, 1);
        last = pen->x >= pen->left && pen->x + width <= pen->right ? cell_at(pen, pen->x) : NULL;
        if (last && character.width == 0)
            *last = (Cell){{' ', character.point}, style};
        else if (last)
            *last = (Cell){{character.point}, style};
        if (last && width == 2)
            last[1] = (Cell){.style = style};
        pen->x += width;
    }
    free(shown);
}

void pen_text(Pen *pen, Style style, const char *text)
{
    pen_bytes(pen, style, text, strlen(text));
}

void pen_printf(Pen *pen, Style style, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0)
        return;
    pen_text(pen, style, text);
    free(text);
}

void pen_glyph(Pen *pen, Style style, Glyph glyph)
{
    pen_text(pen, style, canvas_glyph(pen->canvas, glyph));
}

void pen_text_right(Pen *pen, Style style, const char *text)
{
    Pen end = pen_take_right(pen, canvas_measure(pen->canvas, text));
    pen_text(&end, style, text);
}

void pen_text_head(Pen *pen, Style style, const char *text)
{
    Pen head = *pen;
    if (canvas_measure(pen->canvas, text) > pen_room(pen))
        pen_text_right(&head, style, canvas_glyph(pen->canvas, GLYPH_ELLIPSIS));
    pen_text(&head, style, text);
    pen->x = head.right < pen->right ? pen->right : head.x;
}

void pen_text_tail(Pen *pen, Style style, const char *text)
{
    const int width = canvas_measure(pen->canvas, text);
    if (width <= pen_room(pen)) {
        pen_text(pen, style, text);
        return;
    }
    pen_glyph(pen, style, GLYPH_ELLIPSIS);
    Pen tail = *pen;
    tail.left = pen->x;
    tail.x = pen->right - width;
    pen_text(&tail, style, text);
    pen->x = pen->right;
}
