/* A choice of hunks that leaves a file malformed, although both builds have it well-formed. */
#ifndef SHIPDIFF_STUDIO_AUDIT_HUNK_SYNTAX_H
#define SHIPDIFF_STUDIO_AUDIT_HUNK_SYNTAX_H

#include "studio/plan/warnings.h"

MUST_CHECK bool hunk_syntax_warn(const Plan *plan, Warnings *warnings, Work *work, Error *error);

#endif
