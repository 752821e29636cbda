/* A decided plan as text, for people and for scripts. */
#ifndef SHIPDIFF_STUDIO_REPORT_REPORT_H
#define SHIPDIFF_STUDIO_REPORT_REPORT_H

#include "core/base/text.h"
#include "studio/explain/since.h"
#include "studio/plan/warnings.h"

typedef enum {
    REPORT_PLAIN,    /* a letter and a path for each line that ships */
    REPORT_STAT,     /* every line with its sizes, then the totals */
    REPORT_JSON,     /* an object for every line */
    REPORT_MARKDOWN, /* the sign-off */
    REPORT_PATCH,    /* a unified diff of each line that ships */
    REPORT_HTML      /* the sign-off as a page, with a view of each line that ships */
} ReportFormat;

typedef struct {
    ReportFormat format;
    bool explains;      /* each line also says what changed inside it */
    const Since *since; /* or NULL; its lines stand in for the plan's, but not its totals */
    /* These two bear only on what is for people: the rest is the same bytes everywhere. */
    Charset charset;
    bool is_on_terminal;
} ReportOptions;

/* Only the sign-off shows `warnings`. Explaining reads the files, on the threads of `work`, and
 * opens the deleted ends of pairs. */
MUST_CHECK bool report_write(Plan *plan, const Warnings *warnings, ReportOptions options, Sink sink,
                             Work *work, Error *error);

/* Appends words such as "2 added, 1 moved; 3 held, 1 forced". */
void report_totals(const Tally *tally, Buffer *out);

#endif
