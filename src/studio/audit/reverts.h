/* Changes that take back what an earlier version brought, as when a hotfix was never merged. */
#ifndef SHIPDIFF_STUDIO_AUDIT_REVERTS_H
#define SHIPDIFF_STUDIO_AUDIT_REVERTS_H

#include "studio/plan/warnings.h"

/*
 * Finds them whether or not they ship, if both sides are versions in one folder of versions, or
 * the old side is in a feed. An earlier version that cannot be read tells nothing.
 */
MUST_CHECK bool reverts_find(const Plan *plan, Warnings *findings, Work *work, Error *error);

#endif
