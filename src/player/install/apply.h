/* Applying a patch: the install ends wholly new or wholly old, whatever happens on the way. */
#ifndef SHIPDIFF_PLAYER_INSTALL_APPLY_H
#define SHIPDIFF_PLAYER_INSTALL_APPLY_H

#include "core/base/notes.h"
#include "core/base/work.h"
#include "core/patch/minisign.h"

/* What became of an earlier update. */
typedef enum {
    SETTLED_NOTHING,
    SETTLED_DISCARDED, /* it had not been committed */
    SETTLED_FINISHED,
    SETTLED_UNDONE,
} Settled;

typedef struct {
    bool dry_run; /* check and decode everything, but change nothing */
    bool keep_backup;
    const char *key_path; /* a public key that must have signed the patch, or NULL */
    const char *key_text; /* or in its place, what such a file holds */
} ApplyOptions;

/* Starts zeroed. */
typedef struct {
    char *old_version, *new_version; /* the labels of the patch or journal, once read; else NULL */
    Settled settled;
    size_t written, removed; /* both 0 if the install was already up to date */
    Notes notes;             /* with ERROR_MISMATCH, a line for each path that is wrong */
} ApplyReport;

/* The options must have a key. */
MUST_CHECK bool apply_load_key(const ApplyOptions *options, PublicKey *key, Error *error);

void apply_report_versions(ApplyReport *report, const char *old_version, const char *new_version);
void apply_report_free(ApplyReport *report);

/* Cancelling `work` stops it up to the commit point; after that it runs to its end. */
MUST_CHECK bool apply_patch(const char *patch_path, const char *install_path,
                            const ApplyOptions *options, ApplyReport *report, Work *work,
                            Error *error);

/* Finishes an interrupted apply that was committed, and discards one that was not. */
MUST_CHECK bool apply_recover(const char *install_path, ApplyReport *report, Error *error);

/* Undoes an interrupted apply, or else the one that kept a backup. */
MUST_CHECK bool apply_rollback(const char *install_path, ApplyReport *report, Work *work,
                               Error *error);

#endif
