/* What the marks have against shipping a plan. */
#ifndef SHIPDIFF_STUDIO_PLAN_GATE_H
#define SHIPDIFF_STUDIO_PLAN_GATE_H

#include "studio/plan/plan.h"

/*
 * Adds a line for each rejected change that would ship and, if review is required, for each other
 * one that is not reviewed. Past a screenful of either, one line counts the rest.
 */
void gate_find_objections(const Plan *plan, bool requires_review, Notes *objections);

#endif
