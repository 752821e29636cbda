/* The view that --since narrows to what differs from an earlier candidate. */
#ifndef SHIPDIFF_UI_VIEWS_SINCE_KEYS_H
#define SHIPDIFF_UI_VIEWS_SINCE_KEYS_H

#include "ui/views/browser_state.h"

/* False for an action that is not one of its own. */
bool since_keys_act(BrowserState *browser, KeyAction action);
/* Says that the view is narrowed, on a line that it takes from the top of `area`. */
void since_draw_banner(const BrowserState *browser, Area *area);

#endif
