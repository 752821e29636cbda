/* Whether a text lacks an earlier edit, although it has others of its own. */
#ifndef SHIPDIFF_STUDIO_AUDIT_LINE_REVERT_H
#define SHIPDIFF_STUDIO_AUDIT_LINE_REVERT_H

#include "core/io/source.h"

/*
 * Sets `reverted` if `after` has every line that the edit from `before` to `edited` took out, and
 * none that it put in. An edit that took none out, and files that are large or no text, do not.
 */
MUST_CHECK bool line_revert_find(Source *before, Source *edited, Source *after, bool *reverted,
                                 Error *error);

#endif
