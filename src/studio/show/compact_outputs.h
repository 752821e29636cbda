/* A compact patch's files, all decoded for browsing: a delta cannot be entered in the middle. */
#ifndef SHIPDIFF_STUDIO_SHOW_COMPACT_OUTPUTS_H
#define SHIPDIFF_STUDIO_SHOW_COMPACT_OUTPUTS_H

#include "core/base/notes.h"
#include "core/patch/patch.h"
#include "studio/tree/tree.h"

/* Starts zeroed. */
typedef struct {
    Source *all;
    uint64_t *offsets; /* by action, into `all` */
    bool *present;     /* by action */
} CompactOutputs;

/*
 * Decodes the outputs whose bases `old` has. A wrong base that no action names earns a line in
 * `mismatches`.
 */
MUST_CHECK bool compact_outputs_decode(const Patch *patch, Tree *old, CompactOutputs *outputs,
                                       Notes *mismatches, Work *work, Error *error);
void compact_outputs_free(CompactOutputs *outputs);

#endif
