/* Hands the current entry to the user's own diff program. It gets copies, never the trees. */
#ifndef SHIPDIFF_UI_VIEWS_DIFF_TOOL_H
#define SHIPDIFF_UI_VIEWS_DIFF_TOOL_H

#include "ui/views/browser_state.h"

void diff_tool_run(BrowserState *browser);

#endif
