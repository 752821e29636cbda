/* A grid of cells that views draw on. Drawing is clipped, so a layout may ask for any size. */
#ifndef SHIPDIFF_UI_KIT_CANVAS_H
#define SHIPDIFF_UI_KIT_CANVAS_H

#include "core/base/notes.h"
#include "core/base/text.h"

typedef enum {
    INK_DEFAULT,
    INK_RED,
    INK_GREEN,
    INK_YELLOW,
    INK_BLUE,
    INK_MAGENTA,
    INK_CYAN,
    INK_COUNT
} Ink;

typedef struct {
    uint8_t ink; /* Ink */
    bool bold : 1, dim : 1, reverse : 1, underline : 1;
    uint8_t fore, back; /* if not 0, colours of the 256 in place of `ink`: see paint.h */
} Style;

#define STYLE_PLAIN ((Style){0})
#define STYLE_BOLD ((Style){.bold = true})
#define STYLE_DIM ((Style){.dim = true})
#define STYLE_KEY ((Style){.ink = INK_CYAN, .bold = true})
#define STYLE_CURSOR ((Style){.reverse = true})
#define STYLE_FORCED ((Style){.ink = INK_MAGENTA, .bold = true})
#define STYLE_GOOD ((Style){.ink = INK_GREEN, .bold = true})
#define STYLE_WARNING ((Style){.ink = INK_YELLOW, .bold = true})
#define STYLE_ERROR ((Style){.ink = INK_RED, .bold = true})

/* Marks that have an ASCII form as well. */
typedef enum {
    GLYPH_ACROSS,
    GLYPH_DOWN,
    GLYPH_TEE_DOWN,
    GLYPH_TEE_UP,
    GLYPH_CROSS,
    GLYPH_UNFOLDED,
    GLYPH_FOLDED,
    GLYPH_TO,
    GLYPH_FROM,
    GLYPH_MOVED,
    GLYPH_ALIKE,
    GLYPH_ELLIPSIS,
    GLYPH_BAR_FULL,
    GLYPH_BAR_EMPTY,
} Glyph;

enum {
    CELL_POINTS = 4
};

/* A character and its combining marks. The right half of a wide character has no points. */
typedef struct {
    int32_t points[CELL_POINTS];
    Style style;
} Cell;

typedef struct {
    int width, height;
    Cell *cells;
    Charset charset;
    bool paints;          /* the terminal shows any two of the 256 colours together */
    int caret_x, caret_y; /* where typing goes; negative if nowhere */
} Canvas;

typedef struct {
    Canvas *canvas;
    int x, y, width, height;
} Area;

/* Writes one line from left to right. What falls outside `left` to `right` is dropped. */
typedef struct {
    Canvas *canvas;
    int x, y;
    int left, right;
} Pen;

Area canvas_area(Canvas *canvas);
/* Blanks the canvas at this size, and gives all of it. */
Area canvas_reset(Canvas *canvas, int width, int height);
void canvas_free(Canvas *canvas);
const char *canvas_glyph(const Canvas *canvas, Glyph glyph);
/* The columns that pen_text needs. */
int canvas_measure(const Canvas *canvas, const char *text);
int canvas_measure_bytes(const Canvas *canvas, const char *bytes, size_t size);
/* Adds `text` to `lines`, broken at blanks where it can be. */
void canvas_wrap(const Canvas *canvas, const char *text, int width, Notes *lines);

/* Each cuts a part off `area`, or as much of it as there is. */
Area area_take_top(Area *area, int height);
Area area_take_bottom(Area *area, int height);
Area area_take_left(Area *area, int width);
void area_fill(Area area, Style style, Glyph glyph);
Pen area_pen(Area area, int row);
/* Writes `text`, wrapped between margins, and cuts its lines off the top of `area`. */
void area_take_paragraph(Area *area, int margin, Style style, const char *text);

int pen_room(const Pen *pen);
/* Each cuts the next or the last `width` columns off the line, as a line of their own. */
Pen pen_take_left(Pen *pen, int width);
Pen pen_take_right(Pen *pen, int width);
void pen_skip(Pen *pen, int columns);
void pen_clear(Pen pen);
void pen_restyle(Pen pen, Style style);

/* These take any bytes: what is not safe to show is escaped. */
void pen_bytes(Pen *pen, Style style, const char *bytes, size_t size);
void pen_text(Pen *pen, Style style, const char *text);
PRINTF_LIKE(3, 4) void pen_printf(Pen *pen, Style style, const char *format, ...);
void pen_glyph(Pen *pen, Style style, Glyph glyph);
/* Writes at the right end, which the pen then gives up. */
void pen_text_right(Pen *pen, Style style, const char *text);
/* These put an ellipsis in place of what does not fit. */
void pen_text_head(Pen *pen, Style style, const char *text);
void pen_text_tail(Pen *pen, Style style, const char *text);

#endif
