/*
 * Where in the review file an operator's new rules go. Git cannot merge two additions at one place,
 * so each reviewer needs another.
 */
#ifndef SHIPDIFF_UI_MODEL_PLACES_H
#define SHIPDIFF_UI_MODEL_PLACES_H

#include "studio/plan/plan.h"

/*
 * Moves the rules from `first` on to the end of the section that a line `# reviewer-section: NAME`
 * begins. False if there is none, or if a decision would then be overruled by one that it must
 * follow.
 */
bool places_move_to_section(const Plan *plan, Rules *rules, size_t first, const char *name);

/*
 * Moves the marks from `first` on behind that reviewer's last. A reviewer's first go between two
 * rules that the name picks if the file is `shared`, and else stay at the end.
 */
void places_move_to_run(Rules *rules, size_t first, const char *name, bool shared);

#endif
