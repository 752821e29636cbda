/* Running a platform's bundle steps, and the page that shows what they did. */
#ifndef SHIPDIFF_UI_VIEWS_STEPS_H
#define SHIPDIFF_UI_VIEWS_STEPS_H

#include "studio/bundles/bundles.h"
#include "ui/kit/screen.h"

const char *step_name(BundleStep step);

/* Waits for the steps, then opens their report. Its lines are also added to `done`. */
void steps_run(Screen *screen, const BundleJob *job, BundleStep first, BundleStep last,
               Notes *done);

#endif
