/* The platforms of a bundle folder, over the bundles of the one at the cursor. */
#ifndef SHIPDIFF_UI_VIEWS_PLATFORMS_H
#define SHIPDIFF_UI_VIEWS_PLATFORMS_H

#include "studio/bundles/bundles.h"
#include "ui/kit/screen.h"

/* What `job` points to, and `done`, which gets the steps' reports, must outlive the view. */
void platforms_open(Screen *screen, const BundleJob *job, Notes *done);

#endif
