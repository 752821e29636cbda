/* A complete trail as text: the versions in which its file changed, oldest first. */
#ifndef SHIPDIFF_STUDIO_RELEASES_LOG_H
#define SHIPDIFF_STUDIO_RELEASES_LOG_H

#include "studio/releases/trail.h"
#include "studio/report/report.h"

/* The format is plain, JSON or a patch. */
MUST_CHECK bool log_write(const Trail *trail, ReportOptions options, Sink sink, Work *work,
                          Error *error);

#endif
