/* Where a patch, a shipped tree or a snapshot may be written. */
#ifndef SHIPDIFF_STUDIO_BUILD_PLACES_H
#define SHIPDIFF_STUDIO_BUILD_PLACES_H

#include "core/base/error.h"

/* Refuses the output `name`, resolved as `real`, if it lies in a tree that is being `used` so. */
MUST_CHECK bool place_check_outside(const char *real, const char *name, const char *tree,
                                    const char *used, Error *error);

/* Refuses a snapshot or an MD5 list as the new side. */
MUST_CHECK bool place_check_has_bytes(const char *new_path, Error *error);

#endif
