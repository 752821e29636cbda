/* Turning what the operator wants for an entry into as few rules as will do it. */
#ifndef SHIPDIFF_UI_MODEL_DECIDE_H
#define SHIPDIFF_UI_MODEL_DECIDE_H

#include "ui/model/session.h"

typedef enum {
    WISH_NONE, /* there is nothing to decide */
    WISH_INCLUDE,
    WISH_EXCLUDE,
    WISH_FORCE,
    WISH_UNFORCE
} Wish;

/* Holds back an entry of which anything ships; else includes it. */
Wish decide_toggle_wish(const Plan *plan, EntryId entry);
Wish decide_force_wish(const Plan *plan, EntryId entry);

/*
 * Applies the wish to the entry and all beneath it, and decides the plan. Including and excluding
 * take along the other end of each move. It begins no undo step.
 */
MUST_CHECK bool decide_entry(Session *session, EntryId entry, Wish wish, Error *error);

#endif
