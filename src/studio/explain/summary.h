/* A change in one line, for people. */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_SUMMARY_H
#define SHIPDIFF_STUDIO_EXPLAIN_SUMMARY_H

#include "studio/explain/explanation.h"

/* Appends what an explanation, which is complete but for its summary, comes to. */
MUST_CHECK bool summary_write(const Plan *plan, EntryId entry, const Explanation *explanation,
                              Buffer *out, Work *work, Error *error);

#endif
