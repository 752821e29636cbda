/* Junk that was built into a Unity bundle. */
#ifndef SHIPDIFF_STUDIO_AUDIT_BUNDLE_JUNK_H
#define SHIPDIFF_STUDIO_AUDIT_BUNDLE_JUNK_H

#include "studio/plan/warnings.h"

/* Finds it in the bundles that are added or replaced, whether or not they ship. */
MUST_CHECK bool bundle_junk_find(const Plan *plan, Warnings *findings, Work *work, Error *error);

#endif
