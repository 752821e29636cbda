/* An entry's two sides next to each other: as a view of its own, and as the panes' preview. */
#ifndef SHIPDIFF_UI_VIEWS_INSPECTOR_H
#define SHIPDIFF_UI_VIEWS_INSPECTOR_H

#include "ui/views/browser_state.h"

/* Both show the current entry. */
void inspector_open(BrowserState *browser);
/* A summary goes at the right end of `title`. */
void inspector_draw_preview(BrowserState *browser, Area area, Pen title);

#endif
