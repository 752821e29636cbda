/* Applying a patch: the install ends wholly new or wholly old, whatever happens on the way. */
#ifndef SHIPDIFF_APPLY_APPLY_H
#define SHIPDIFF_APPLY_APPLY_H

#include "base/notes.h"
#include "base/work.h"

/* Starts zeroed. */
typedef struct {
    char *old_version, *new_version; /* the patch's labels, once it has been read; else NULL */
    size_t written, removed;         /* both 0 if the install was already up to date */
    Notes notes;                     /* with ERROR_MISMATCH, a line for each path that is wrong */
} ApplyReport;

void apply_report_free(ApplyReport *report);

/* Cancelling `work` stops it up to the commit point; after that it runs to its end. */
MUST_CHECK bool apply_patch(const char *patch_path, const char *install_path, ApplyReport *report,
                            Work *work, Error *error);

#endif
