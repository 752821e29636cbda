/* The browser: all that the command line needs to know of it. */
#ifndef SHIPDIFF_UI_BROWSER_H
#define SHIPDIFF_UI_BROWSER_H

#include "studio/releases/releases.h"
#include "ui/model/options.h"

/* Starts zeroed. */
typedef struct {
    /* The words of the command that replays the decisions; none if the scan did not end. */
    Notes replay;
    Notes notes; /* what to say once the terminal is restored */
} BrowserOutcome;

/* Takes over the terminal until the user quits, and restores it on every way out. */
MUST_CHECK bool browser_run(const BrowserOptions *options, BrowserOutcome *outcome, Error *error);
/* The same for each pair that the user picks, in place of the options' two paths. */
MUST_CHECK bool browser_run_releases(Releases *releases, const BrowserOptions *options,
                                     BrowserOutcome *outcome, Error *error);

#endif
