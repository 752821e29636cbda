/* The keys that change the rules. Each is one undo step, decides the plan afresh, and saves. */
#ifndef SHIPDIFF_UI_VIEWS_RULE_KEYS_H
#define SHIPDIFF_UI_VIEWS_RULE_KEYS_H

#include "ui/views/browser_state.h"

/* Any view may pass its actions on to this. False for one that does not change the rules. */
bool rule_keys_act(BrowserState *browser, KeyAction action);
/* The key r for the inspector, which goes on to a file, also beneath a row that is folded. */
void rule_keys_review_file(BrowserState *browser);

#endif
