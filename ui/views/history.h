/* In which versions an entry was added, changed or removed. */
#ifndef SHIPDIFF_UI_VIEWS_HISTORY_H
#define SHIPDIFF_UI_VIEWS_HISTORY_H

#include "ui/views/browser_state.h"

/* For the current entry. If the trees were not picked from a folder of versions, it says so. */
void history_open(BrowserState *browser);

#endif
