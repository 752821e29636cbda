/* A decided plan as text, for people and for scripts. */
#ifndef SHIPDIFF_STUDIO_REPORT_REPORT_H
#define SHIPDIFF_STUDIO_REPORT_REPORT_H

#include "core/base/text.h"
#include "studio/plan/warnings.h"

typedef enum {
    REPORT_PLAIN,   /* a letter and a path for each line that ships */
    REPORT_STAT,    /* every line with its sizes, then the totals */
    REPORT_JSON,    /* an object for every line */
    REPORT_MARKDOWN /* the sign-off */
} ReportFormat;

/*
 * Only REPORT_MARKDOWN shows `warnings`. Only REPORT_STAT depends on `charset`: the others are the
 * same bytes in every locale.
 */
MUST_CHECK bool report_write(const Plan *plan, const Warnings *warnings, ReportFormat format,
                             Charset charset, Sink sink, Error *error);

/* Appends words such as "2 added, 1 moved; 3 held, 1 forced". */
void report_totals(const Tally *tally, Buffer *out);

#endif
