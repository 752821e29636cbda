/* What the report formats share: the lines of the plan, each looked up once. */
#ifndef SHIPDIFF_STUDIO_REPORT_LINE_H
#define SHIPDIFF_STUDIO_REPORT_LINE_H

#include "studio/explain/explanation.h"
#include "studio/report/report.h"

/* One report that is being written. */
typedef struct {
    Plan *plan;        /* explained lines find its pairs; nothing is decided */
    const Plan *whole; /* set while `plan` is that of options.since */
    const Warnings *warnings;
    ReportOptions options;
    Explainer explainer; /* zeroed unless the report reads the files */
    Sink sink;
    Work *work;
} Report;

typedef struct {
    const Plan *plan;
    EntryId entry;
    /* Where its decision and marks are: the same two, but with --since. There it may be the root.
     */
    const Plan *whole;
    EntryId whole_entry;
    Change action;
    Decision decision;
    const char *path;
    const char *from;               /* NULL unless it is a move, or a pair that is joined */
    const char *pair;               /* the other end of a pair that is not joined, or NULL */
    const Node *node[SIDE_COUNT];   /* with `from`, it has both */
    const Explanation *explanation; /* NULL unless the lines are explained */
    uint32_t moved_files;           /* of a line that stands for a moved folder, else 0 */
    ReportOptions options;
} ReportLine;

/* Any thread may call it, several at once. */
typedef void LineWriter(const ReportLine *line, Buffer *out);

typedef struct {
    LineWriter *write;
    bool only_shipped;
    bool explained;
    /*
     * With `explained`: a pair that ships whole is one line, a replace with `from`. The members in
     * which it differs follow, as lines. The ends of any other pair are a plain delete and add.
     */
    bool joins_pairs;
    bool folds_moves; /* a moved folder is one line, whose paths end in a slash */
} LineFormat;

/* Writes the lines in path order. */
MUST_CHECK bool report_lines(const Report *report, LineFormat format, Error *error);
/* Writes these entries as explained lines. The plan's pairs are taken as they are. */
MUST_CHECK bool report_entries(const Report *report, LineFormat format, const EntryList *entries,
                               Error *error);
/* Writes `text`, and frees it. */
MUST_CHECK bool report_flush(const Report *report, Buffer *text, Error *error);

/* The summary of an explained line, made safe to print, and whether it is cosmetic or paired. */
void report_append_summary(const ReportLine *line, Buffer *out);

/* NULL on a side that has no size: a missing entry, a folder, or one that is unknown. */
static inline const uint64_t *report_line_size(const ReportLine *line, Side side)
{
    const Node *node = line->node[side];
    return node && node->kind != NODE_FOLDER && plan_knows_size(line->plan, side, node)
               ? &node->size
               : NULL;
}

char report_letter(Change action);
void report_plain_line(const ReportLine *line, Buffer *out);
void report_json_line(const ReportLine *line, Buffer *out);
void report_stat_line(const ReportLine *line, Buffer *out);
void report_patch_line(const ReportLine *line, Buffer *out);
void report_stat_end(const Plan *plan, Charset charset, Buffer *out);
MUST_CHECK bool report_markdown(const Report *report, Error *error);

#endif
