/* What the report formats share: a line of the plan, looked up once. */
#ifndef SHIPDIFF_STUDIO_REPORT_LINE_H
#define SHIPDIFF_STUDIO_REPORT_LINE_H

#include "studio/report/report.h"

typedef struct {
    const Plan *plan;
    EntryId entry;
    Change action;
    Decision decision;
    const char *path;
    const char *from;             /* NULL unless it is a move */
    const Node *node[SIDE_COUNT]; /* a move has both */
    Charset charset;
} ReportLine;

/* NULL on a side that has no size: a missing entry, a folder, or one that is unknown. */
static inline const uint64_t *report_line_size(const ReportLine *line, Side side)
{
    const Node *node = line->node[side];
    return node && node->kind != NODE_FOLDER && plan_knows_size(line->plan, side, node)
               ? &node->size
               : NULL;
}

void report_plain_line(const ReportLine *line, Buffer *out);
void report_json_line(const ReportLine *line, Buffer *out);
void report_stat_line(const ReportLine *line, Buffer *out);
void report_stat_end(const Plan *plan, Charset charset, Buffer *out);
void report_markdown(const Plan *plan, const Warnings *warnings, Buffer *out);

#endif
