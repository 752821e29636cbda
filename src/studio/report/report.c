#include "studio/report/report.h"

#include <string.h>

#include "studio/report/html.h"
#include "studio/report/patch.h"

static bool write_stat(const Report *report, Error *error)
{
    if (!report_lines(report,
                      (LineFormat){report_stat_line, .explained = report->options.explains,
                                   .folds_moves = true},
                      error))
        return false;
    Buffer end = {0};
    if (report->options.since) {
        const char *label = since_label(report->options.since);
        buffer_append_text(&end, "\nOnly what differs from ");
        text_display(&end, label, strlen(label), report->options.charset);
        buffer_append_text(&end, " is listed. The totals are of the whole patch.\n");
    }
    report_stat_end(report->plan, report->options.charset, &end);
    return report_flush(report, &end, error);
}

static bool write_format(const Report *report, Error *error)
{
    const bool explains = report->options.explains;
    switch (report->options.format) {
    case REPORT_STAT:
        return write_stat(report, error);
    case REPORT_JSON:
        return report_lines(report, (LineFormat){report_json_line, .explained = explains}, error);
    case REPORT_MARKDOWN:
        return report_markdown(report, error);
    case REPORT_PATCH:
        return report_lines(report, report_view_format(report_patch_line), error);
    case REPORT_HTML:
        return report_html(report, error);
    default:
        return report_lines(
            report, (LineFormat){report_plain_line, .only_shipped = true, .explained = explains},
            error);
    }
}

bool report_write(Plan *plan, const Warnings *warnings, ReportOptions options, Sink sink,
                  Work *work, Error *error)
{
    Report report = {
        .plan = plan, .warnings = warnings, .options = options, .sink = sink, .work = work};
    const bool reads_files = options.explains || options.format >= REPORT_MARKDOWN;
    bool ok = !reads_files || explainer_open(&report.explainer, plan, error);
    report.explainer.shows_target = true;
    ok = ok && write_format(&report, error);
    explainer_close(&report.explainer);
    return ok;
}
