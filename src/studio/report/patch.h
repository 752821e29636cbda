/* What --patch shows of a change. The page shows the same. */
#ifndef SHIPDIFF_STUDIO_REPORT_PATCH_H
#define SHIPDIFF_STUDIO_REPORT_PATCH_H

#include "studio/report/line.h"

/* The lines that get a view. */
LineFormat report_view_format(LineWriter *write);

/* Whether both sides have the same content, as those of a move do. */
bool report_keeps_content(const ReportLine *line);
/* Whether the explanation has lines that are worth showing. */
bool report_has_passages(const ReportLine *line);

#endif
