/* What the bundles in a platform's folder say about how they were made. */
#ifndef SHIPDIFF_STUDIO_BUNDLES_ORIGIN_H
#define SHIPDIFF_STUDIO_BUNDLES_ORIGIN_H

#include "studio/bundles/bundles.h"
#include "studio/bundles/unity_profile.h"

/* Whether pack or seal wrote this file; if so, `profile` is the one that it was written with. */
bool origin_profile(const char *folder, const char *name, UnityProfile *profile);

/* That of the first bundle by name that states one, else BUILD_TARGET_NONE. */
int32_t origin_build_target(const char *folder);

#endif
