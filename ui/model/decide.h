/*
 * Turning what the operator wants for some entries into as few rules as will do it. The functions
 * that take a Session decide the plan afresh. Their targets do not lie within one another.
 */
#ifndef SHIPDIFF_UI_MODEL_DECIDE_H
#define SHIPDIFF_UI_MODEL_DECIDE_H

#include "ui/model/session.h"
#include "ui/model/walk.h"

typedef enum {
    WISH_NONE, /* there is nothing to decide */
    WISH_INCLUDE,
    WISH_EXCLUDE,
    WISH_FORCE,
    WISH_UNFORCE,
    WISH_KEEP,
    WISH_UNKEEP,
    WISH_REVIEW,
    WISH_UNREVIEW,
    WISH_REJECT,
    WISH_UNREJECT
} Wish;

/* What a key means on an entry. */
typedef Wish WishOf(const Plan *plan, EntryId entry);

/* Holds back an entry of which anything ships; else includes it. */
Wish decide_toggle_wish(const Plan *plan, EntryId entry);
Wish decide_force_wish(const Plan *plan, EntryId entry);
Wish decide_keep_wish(const Plan *plan, EntryId entry);
Wish decide_review_wish(const Plan *plan, EntryId entry);
Wish decide_reject_wish(const Plan *plan, EntryId entry);
/* What the key means on them all: it takes something back only if it would on each. */
Wish decide_common_wish(const Plan *plan, const EntryList *targets, WishOf *wish_of);

/*
 * Applies the wish to the targets and all beneath them. Including, excluding and marking take
 * along the other end of each move and joined pair. It begins no undo step.
 */
MUST_CHECK bool decide_entries(Session *session, const EntryList *targets, Wish wish, Error *error);
/* The rule whose reason is the entry's: its own rejection while it would ship, else plan_rule. */
const Rule *decide_reason_rule(const Plan *plan, EntryId entry);
/* Gives the targets' decisions a reason, or with "" none. It begins no undo step. */
MUST_CHECK bool decide_reason(Session *session, const EntryList *targets, const char *reason,
                              Error *error);
/* Appends a rule as an undo step at `cursor`, unless it decides no change. Counts those it does. */
MUST_CHECK bool decide_pattern(Session *session, RuleKind kind, const char *pattern, EntryId cursor,
                               size_t *count, Error *error);

#endif
