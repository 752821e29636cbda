/* The screen for a folder of Unity bundles: all that the command line needs to know of it. */
#ifndef SHIPDIFF_UI_BUNDLES_H
#define SHIPDIFF_UI_BUNDLES_H

#include "studio/bundles/bundles.h"

/*
 * Takes over the terminal until the user quits. The platform of `job` is not used. `done` gets the
 * report of each step that was run, to be printed once the terminal is restored.
 */
MUST_CHECK bool bundles_browse(const BundleJob *job, unsigned threads, Notes *done, Error *error);

#endif
