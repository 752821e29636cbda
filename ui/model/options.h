/* What the command line asks of the browser. */
#ifndef SHIPDIFF_UI_MODEL_OPTIONS_H
#define SHIPDIFF_UI_MODEL_OPTIONS_H

#include "studio/build/build.h"

typedef struct {
    const char *old_path, *new_path;
    const char *patch_path;  /* to show read-only; then `old_path` may be NULL, and `new_path` is */
    const char *key_path;    /* a public key that must have signed that patch, or NULL */
    const char *review_path; /* NULL for the default place; the file need not exist yet */
    const char *since;       /* an earlier candidate, as it was typed; or NULL */
    const Rules *flag_rules; /* appended to the review file once, at the start */
    BuildOptions build;      /* what the write screen starts with; `output` may be NULL */
    const PackageReading *reading;
    unsigned jobs;
} BrowserOptions;

#endif
