/* A Unity object's fields as lines. */
#ifndef SHIPDIFF_STUDIO_VIEW_ENGINE_UNITY_LINES_H
#define SHIPDIFF_STUDIO_VIEW_ENGINE_UNITY_LINES_H

#include "studio/view/engine/unity_values.h"

/* References go by name in `rendering`, and by their numbers in `ids`. */
MUST_CHECK bool unity_write_fields(UnityAsset asset, const UnityValues *values,
                                   Rendering *rendering, Rendering *ids, Work *work, Error *error);

#endif
