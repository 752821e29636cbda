/* The cursor and the scrolling of any list. The rows themselves are the caller's. */
#ifndef SHIPDIFF_UI_KIT_LIST_H
#define SHIPDIFF_UI_KIT_LIST_H

#include "ui/kit/actions.h"

typedef struct {
    size_t count, cursor, top;
    size_t height; /* as last drawn */
    bool pager;    /* it has no cursor: the keys scroll it */
    bool led;      /* its cursor follows another list's, so it scrolls as little as it can */
} List;

typedef void ListRow(void *context, size_t row, Pen pen);

/* Does a movement. False for any other action. */
bool list_act(List *list, KeyAction action);
/* Scrolls the cursor into view, and draws the rows that show. */
void list_draw(List *list, size_t count, Area area, ListRow *draw_row, void *context);
/* Writes "6 of 28", or a pager's "1-20 of 28" if it has more than shows, at the right end. */
void list_draw_position(const List *list, Pen *pen);
/* Draws a rule with `title`, then `name`, and the position of `list`. Those two may be NULL. */
void list_draw_title(const List *list, Area line, const char *title, const char *name);

#endif
