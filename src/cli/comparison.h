/* From a request's two trees and its rules to a decided plan. */
#ifndef SHIPDIFF_CLI_COMPARISON_H
#define SHIPDIFF_CLI_COMPARISON_H

#include "cli/options.h"
#include "studio/plan/warnings.h"

/* Starts zeroed, and stays in place: the plan borrows the rules. */
typedef struct {
    Rules rules;
    Plan *plan;
    Warnings warnings;
    Since *since;     /* NULL without --since */
    bool only_checks; /* set by the caller; as in Plan */
} Comparison;

/* Shows progress, and afterwards any notes and warnings. */
MUST_CHECK bool comparison_run(Comparison *comparison, const Request *request, Error *error);
/* Says what the marks have against shipping it. True if that is nothing. */
bool comparison_passes_gate(const Comparison *comparison, const Request *request);
/* Before anything is written: the marks, and under --strict the warnings. An ERROR_MISMATCH. */
MUST_CHECK bool comparison_check_gates(const Comparison *comparison, const Request *request,
                                       Error *error);
void comparison_free(Comparison *comparison);

#endif
