/* Printing a plan in the format that a request asks for. */
#ifndef SHIPDIFF_CLI_REPORTING_H
#define SHIPDIFF_CLI_REPORTING_H

#include "cli/comparison.h"

ReportOptions reporting_options(const Request *request);
MUST_CHECK bool reporting_print(const Comparison *comparison, const Request *request, Error *error);

#endif
