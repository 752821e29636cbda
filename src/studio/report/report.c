#include "studio/report/report.h"

#include <string.h>

#include "studio/report/html.h"
#include "studio/report/json.h"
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

static void append_json_requirement(const char *path, Buffer *out)
{
    json_t *object = json_object();
    const bool encoded = text_needs_encoding(path);
    json_object_set_new(object, "action", json_string("require"));
    report_json_set_path(object, "path", path, encoded);
    if (encoded)
        json_object_set_new(object, "encoded", json_true());
    report_json_append(object, out);
}

/* The sign-off has a section for these, and a unified diff no place. */
static bool write_required(const Report *report, Error *error)
{
    const Notes *paths = &report->plan->required;
    const ReportFormat format = report->options.format;
    if (paths->count == 0 ||
        (format != REPORT_PLAIN && format != REPORT_STAT && format != REPORT_JSON))
        return true;
    Buffer out = {0};
    for (size_t i = 0; i < paths->count; i++) {
        if (format == REPORT_JSON) {
            append_json_requirement(paths->items[i], &out);
            continue;
        }
        buffer_append_text(&out, "requires\t");
        text_quote_like_git(&out, paths->items[i]);
        buffer_append_byte(&out, '\n');
    }
    return report_flush(report, &out, error);
}

bool report_write(Plan *plan, const Warnings *warnings, ReportOptions options, Sink sink,
                  Work *work, Error *error)
{
    Report report = {
        .plan = plan, .warnings = warnings, .options = options, .sink = sink, .work = work};
    const bool reads_files = options.explains || options.format >= REPORT_MARKDOWN;
    bool ok = !reads_files || explainer_open(&report.explainer, plan, error);
    report.explainer.shows_target = true;
    ok = ok && write_format(&report, error) && write_required(&report, error);
    explainer_close(&report.explainer);
    return ok;
}
