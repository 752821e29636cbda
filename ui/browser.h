/* The browser: all that the command line needs to know of it. */
#ifndef SHIPDIFF_UI_BROWSER_H
#define SHIPDIFF_UI_BROWSER_H

#include "build/build.h"
#include "releases/releases.h"

typedef struct {
    const char *old_path, *new_path;
    const char *patch_path;  /* to show read-only; then `old_path` may be NULL, and `new_path` is */
    const char *review_path; /* NULL for the default place; the file need not exist yet */
    const Rules *flag_rules; /* appended to the review file once, at the start */
    BuildOptions build;      /* what the write screen starts with; `output` may be NULL */
    unsigned jobs;
} BrowserOptions;

/* Starts zeroed. */
typedef struct {
    /* The words of the `build` command that replays the decisions; none if the scan did not end. */
    Notes replay;
    Notes notes; /* what to say once the terminal is restored */
} BrowserOutcome;

/* Takes over the terminal until the user quits, and restores it on every way out. */
MUST_CHECK bool browser_run(const BrowserOptions *options, BrowserOutcome *outcome, Error *error);
/* The same for each pair that the user picks, in place of the options' two paths. */
MUST_CHECK bool browser_run_releases(const Releases *releases, const BrowserOptions *options,
                                     BrowserOutcome *outcome, Error *error);

#endif
