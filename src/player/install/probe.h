/*
 * Asking an install's disk what it does with names, modes and links, by trying them in scratch
 * space. Each function fails only if the disk could not answer.
 */
#ifndef SHIPDIFF_PLAYER_INSTALL_PROBE_H
#define SHIPDIFF_PLAYER_INSTALL_PROBE_H

#include "core/io/beneath.h"
#include "core/io/scratch.h"

MUST_CHECK bool probe_keeps_execute_bit(Scratch *scratch, bool *keeps, Error *error);
MUST_CHECK bool probe_holds_links(Scratch *scratch, bool *holds, Error *error);

/* Whether a file that is made as `name` is then listed as `listed`. */
MUST_CHECK bool probe_lists_as(Scratch *scratch, const char *name, const char *listed, bool *same,
                               Error *error);

/* Which of `others` the disk takes for `name`: its index, or `count` for none. */
MUST_CHECK bool probe_find_same(Scratch *scratch, const char *name, const char *const *others,
                                size_t count, size_t *same, Error *error);

typedef enum {
    TRIAL_FITS,
    TRIAL_TAKEN,  /* the disk takes it, or a folder above it, for a file tried earlier */
    TRIAL_REFUSED /* the disk has no such names */
} TrialResult;

/* An empty copy of the paths that an update adds. It lasts until the scratch is cleared. */
typedef struct {
    Scratch *scratch;
    Handle root;
    Beneath beneath;
} TrialTree;

/* The tree starts with the name of the install's state folder taken. Always end it. */
MUST_CHECK bool trial_tree_start(TrialTree *tree, Scratch *scratch, Error *error);
MUST_CHECK bool trial_tree_add(TrialTree *tree, const char *path, bool is_folder,
                               TrialResult *result, Error *error);
/* After TRIAL_TAKEN: the earlier path that is in the way. */
NEVER_NULL char *trial_tree_rival(TrialTree *tree, const char *path);
void trial_tree_end(TrialTree *tree);

#endif
