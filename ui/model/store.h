/* The review file on disk. What someone else has changed is never overwritten. */
#ifndef SHIPDIFF_UI_MODEL_STORE_H
#define SHIPDIFF_UI_MODEL_STORE_H

#include "plan/rules.h"

/* What the file held when it was last read or written here. Starts zeroed. */
typedef struct {
    Digest content; /* none if there was no file */
    bool written;   /* by store_save */
} Store;

/* Appends the file's rules. A missing file has none. */
MUST_CHECK bool store_load(Store *store, const char *path, Rules *rules, Error *error);
/* Whether the file is readable and holds something else by now. */
bool store_is_outdated(const Store *store, const char *path);
/*
 * Saves to `path`, unless that was changed from outside. Then it saves to the first free name of
 * PATH.2, PATH.3 and so on, and sets `*fork` to it: the caller frees it, and saves there from now.
 */
MUST_CHECK bool store_save(Store *store, const char *path, const Buffer *text, char **fork,
                           Error *error);

#endif
