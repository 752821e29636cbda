/* The keys that change what the panes show, and never the rules: filter, sort, warnings, rescan. */
#ifndef SHIPDIFF_UI_VIEWS_SURVEY_H
#define SHIPDIFF_UI_VIEWS_SURVEY_H

#include "ui/views/desk.h"

/* False for any other action. */
bool survey_act(Desk *desk, KeyAction action);
/* Draws the range's size or the current entry's warning or note. False if there is none. */
bool survey_draw_status(const Desk *desk, Pen pen);

#endif
