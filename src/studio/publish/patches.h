/* Adding a patch between two versions to a feed. */
#ifndef SHIPDIFF_STUDIO_PUBLISH_PATCHES_H
#define SHIPDIFF_STUDIO_PUBLISH_PATCHES_H

#include "studio/build/build.h"
#include "studio/publish/change.h"

/* Builds the plan's compact patch, and sets `patch->object`. */
MUST_CHECK bool patches_build(const char *feed, FeedPatch *patch, const Plan *plan,
                              BuildOptions build, Notes *notes, Work *work, Error *error);
/* Also lists it in the change's catalog. */
MUST_CHECK bool patches_add(FeedChange *change, FeedPatch *patch, const Plan *plan,
                            BuildOptions build, Notes *notes, Work *work, Error *error);

#endif
