/* What a viewer makes of one file: lines, a picture or both. */
#ifndef SHIPDIFF_STUDIO_VIEW_RENDERING_H
#define SHIPDIFF_STUDIO_VIEW_RENDERING_H

#include "studio/inspect/picture.h"
#include "studio/inspect/text.h"

enum {
    RENDERING_LIMIT_MIB = 128, /* of the lines and their places */
    PLACE_MOST_BYTES = 160     /* a longer place keeps its end */
};

typedef struct {
    uint32_t place;  /* offset into `places` */
    uint32_t origin; /* see Rendering */
} LineSite;

/* Starts zeroed. */
typedef struct {
    Text text;
    Picture picture; /* its width is 0 if there is none */
    /* What the viewer's own `relate` or `summarise` needs besides. */
    void *extra;
    void (*free_extra)(void *extra);
    /* A viewer of text keeps this at the file's own line, from 0, that it is rendering. */
    uint32_t origin;

    ARRAY(LineSite) sites; /* by line */
    Buffer places;
    uint32_t place;
    bool overflowed; /* lines past the limit were dropped, so it is not to be shown */
} Rendering;

/*
 * Says where the lines that follow lie, such as "weapons[2].damage" or "imports". A change is shown
 * under its place, and the summary may name it.
 */
PRINTF_LIKE(2, 3) void rendering_set_place(Rendering *rendering, const char *format, ...);
/* Each adds a line. A line end or NUL within it is spelled out. */
PRINTF_LIKE(2, 3) void rendering_printf(Rendering *rendering, const char *format, ...);
void rendering_add_line(Rendering *rendering, const void *bytes, size_t size);

/* "" if it has none. */
const char *rendering_place_of(const Rendering *rendering, uint32_t line);
void rendering_free(Rendering *rendering);

#endif
