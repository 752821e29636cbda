/* The keys that change the rules. Each is one undo step, decides the plan afresh, and saves. */
#ifndef SHIPDIFF_UI_VIEWS_RULINGS_H
#define SHIPDIFF_UI_VIEWS_RULINGS_H

#include "ui/views/desk.h"

/* Any view may pass its actions on to this. False for one that does not change the rules. */
bool rulings_act(Desk *desk, KeyAction action);

#endif
