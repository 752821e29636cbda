/*
 * The decisions that were saved in the default place for the same old side and another new one.
 * Those files are named by a hash, so beside them each old side has a list of its new sides.
 */
#ifndef SHIPDIFF_UI_MODEL_EARLIER_H
#define SHIPDIFF_UI_MODEL_EARLIER_H

#include "studio/plan/rules.h"

/* Starts zeroed, which is none. */
typedef struct {
    char *new_path;
    Buffer text;   /* of the review file */
    size_t count;  /* of its rules */
    char *failure; /* why the latest review cannot be offered, or NULL */
} EarlierReview;

/* Both take real paths. Neither fails: the list only saves the operator work. */
void earlier_remember(const char *old_path, const char *new_path);
/* Finds the latest review that has rules, other than this pair's. */
void earlier_find(const char *old_path, const char *new_path, EarlierReview *earlier);

/* Puts its rules before those that are there, which therefore win. */
MUST_CHECK bool earlier_prepend(const EarlierReview *earlier, Rules *rules, Error *error);
/* Leaves it zeroed. */
void earlier_free(EarlierReview *earlier);

#endif
