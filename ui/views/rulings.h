/* The keys that change the rules. Each is one undo step, decides the plan afresh, and saves. */
#ifndef SHIPDIFF_UI_VIEWS_RULINGS_H
#define SHIPDIFF_UI_VIEWS_RULINGS_H

#include "ui/views/desk.h"

/* Any view may pass on an action such as ACTION_TOGGLE or ACTION_UNDO. False if it is none of
 * these. */
bool rulings_act(Desk *desk, Action action);

#endif
