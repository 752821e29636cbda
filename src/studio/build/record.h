/* Recording a tree as a snapshot. */
#ifndef SHIPDIFF_STUDIO_BUILD_RECORD_H
#define SHIPDIFF_STUDIO_BUILD_RECORD_H

#include "core/base/work.h"

/* Starts zeroed. */
typedef struct {
    uint64_t files, bytes;
} RecordReport;

/*
 * Writes a snapshot of the folder or package at `tree_path`, or leaves `output` as it was. It
 * replaces only an earlier snapshot.
 */
MUST_CHECK bool record_snapshot(const char *tree_path, const char *output, RecordReport *report,
                                Work *work, Error *error);

#endif
