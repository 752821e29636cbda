/* The review file: rules as plain text, for git and for typing by hand. */
#ifndef SHIPDIFF_STUDIO_PLAN_REVIEW_H
#define SHIPDIFF_STUDIO_PLAN_REVIEW_H

#include "studio/plan/rules.h"

/* A new keyword needs no new format: a reader refuses a file with one that it does not know. */
enum {
    REVIEW_FORMAT = 1
};

/* These append to `rules`. A message names the file and the line. */
MUST_CHECK bool review_parse(const void *bytes, size_t size, const char *name, Rules *rules,
                             Error *error);
MUST_CHECK bool review_load(const char *path, Rules *rules, Error *error);

/* The text that review_parse turns back into these rules, with their comments. */
void review_render(const Rules *rules, Buffer *out);

/*
 * Where the browser saves without --review: under $XDG_STATE_HOME/shipdiff, keyed by the trees'
 * real paths. Creates nothing. The caller frees it. NULL if there is no home folder.
 */
MUST_CHECK char *review_default_path(const char *old_real_path, const char *new_real_path,
                                     Error *error);

/* If the line begins a reviewer's section, its rest, which is the name; else NULL. */
const char *review_section_name(const char *line);

#endif
