/* The review file on disk. What someone else has changed is never overwritten. */
#ifndef SHIPDIFF_UI_MODEL_REVIEW_FILE_H
#define SHIPDIFF_UI_MODEL_REVIEW_FILE_H

#include "ui/model/options.h"

/* Starts zeroed. One thread at a time may use it. */
typedef struct {
    char *path;
    bool is_default;           /* no --review named it, so its folder is ours to make */
    char *old_path, *new_path; /* the trees' real paths, if they gave a default `path`; or NULL */
    Digest content; /* when it was last read or written here; none if there was no file */
    bool written;   /* by review_file_save */
    Notes forks;    /* for each change of `path`, a line that tells the operator why */
} ReviewFile;

/* Finds the file, which must lie outside the trees, and appends its rules. It need not exist. */
MUST_CHECK bool review_file_open(ReviewFile *file, const BrowserOptions *options, Rules *rules,
                                 Error *error);
/* Whether the file is readable and holds something else by now. */
bool review_file_is_outdated(const ReviewFile *file);
/* If the file was changed from outside, `path` becomes the first free one of PATH.2, PATH.3, ... */
MUST_CHECK bool review_file_save(ReviewFile *file, const Buffer *text, Error *error);
void review_file_free(ReviewFile *file);

#endif
