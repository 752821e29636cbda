/* The keys that change what the panes show, and never the rules: filter, sort, warnings, rescan. */
#ifndef SHIPDIFF_UI_VIEWS_VIEW_KEYS_H
#define SHIPDIFF_UI_VIEWS_VIEW_KEYS_H

#include "ui/views/browser_state.h"

/* False for any other action. */
bool view_keys_act(BrowserState *browser, KeyAction action);
/* Draws the range's size or the current entry's warning or note. False if there is none. */
bool view_keys_draw_status(const BrowserState *browser, Pen pen);

#endif
