/* Recording a tree as a snapshot. */
#ifndef SHIPDIFF_STUDIO_BUILD_RECORD_H
#define SHIPDIFF_STUDIO_BUILD_RECORD_H

#include "core/base/work.h"
#include "core/package/reading.h"

/* Starts zeroed. */
typedef struct {
    uint64_t files, bytes;
    bool has_doubts; /* of some names: see NameDoubt */
} RecordReport;

/*
 * Writes a snapshot of the folder or package at `tree_path`, or leaves `output` as it was. It
 * replaces only an earlier snapshot.
 */
MUST_CHECK bool record_snapshot(const char *tree_path, const PackageReading *reading,
                                const char *output, RecordReport *report, Work *work, Error *error);

#endif
