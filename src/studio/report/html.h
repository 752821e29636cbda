/* The sign-off's page, and its parts, which any thread may call. */
#ifndef SHIPDIFF_STUDIO_REPORT_HTML_H
#define SHIPDIFF_STUDIO_REPORT_HTML_H

#include "studio/report/line.h"

MUST_CHECK bool report_html(const Report *report, Error *error);

/* Appends raw bytes so that they show as text, in an element. The result holds no NUL. */
void html_append_bytes(Buffer *out, const char *bytes, size_t size);
void html_append_text(Buffer *out, const char *text);
/* Two names with an arrow between them, or only `to` if `from` is NULL. */
void html_append_ends(Buffer *out, const char *from, const char *to);

/* All up to the body's content. */
void html_append_head(Buffer *out, const char *const labels[SIDE_COUNT]);

/* Each appends nothing if the change has nothing of its kind to show. */
void html_append_lines(const ReportLine *line, Buffer *out);
void html_append_sketch(const ByteSketch *sketch, Buffer *out);
void html_append_pictures(const PictureDiff *diff, Buffer *out);

#endif
