/* Choosing hunks in the inspector. */
#ifndef SHIPDIFF_UI_VIEWS_HUNK_KEYS_H
#define SHIPDIFF_UI_VIEWS_HUNK_KEYS_H

#include "ui/model/hunk_state.h"
#include "ui/views/browser_state.h"

/* Tells the view of the preview's lines which hunks are held. It points into `state`. */
void hunk_keys_mark(const BrowserState *browser, HunkState *state, TextView *view);
/* Does ACTION_HUNK or ACTION_BY_LINE. `view` is NULL if no lines are shown. */
void hunk_keys_act(BrowserState *browser, HunkState *state, TextView *view, KeyAction action);

#endif
