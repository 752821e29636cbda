/* The main view: the old tree, the new tree and the plan. */
#ifndef SHIPDIFF_UI_VIEWS_PANES_H
#define SHIPDIFF_UI_VIEWS_PANES_H

#include "ui/views/browser_state.h"

void panes_open(BrowserState *browser);
/* In the wide, the stacked or the tiny layout, as the area allows. */
void panes_draw(BrowserState *browser, Area area);

#endif
