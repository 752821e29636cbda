#include "studio/report/report.h"

#include "studio/report/line.h"

#define FLUSH_BYTES KIB(64)

typedef void LineWriter(const ReportLine *line, Buffer *out);

static LineWriter *const line_writers[] = {
    [REPORT_PLAIN] = report_plain_line,
    [REPORT_STAT] = report_stat_line,
    [REPORT_JSON] = report_json_line,
};

static void append_line(const Plan *plan, EntryId entry, ReportFormat format, Charset charset,
                        Buffer *out)
{
    const Change action = plan_action(plan, entry);
    const EntryId origin = action == CHANGE_MOVE ? plan_entry(plan, entry)->partner : entry;
    char *path = plan_path_text(plan, entry);
    char *from = action == CHANGE_MOVE ? plan_path_text(plan, origin) : NULL;
    const ReportLine line = {
        .plan = plan,
        .entry = entry,
        .action = action,
        .decision = plan_entry(plan, entry)->decision,
        .path = path,
        .from = from,
        .node = {plan_node(plan, origin, SIDE_OLD), plan_node(plan, entry, SIDE_NEW)},
        .charset = charset,
    };
    line_writers[format](&line, out);
    free(from);
    free(path);
}

static bool flush(Buffer *text, Sink sink, Error *error)
{
    const bool ok = text->size == 0 || sink_write(sink, text->bytes, text->size, error);
    buffer_free(text);
    return ok;
}

bool report_write(const Plan *plan, const Warnings *warnings, ReportFormat format, Charset charset,
                  Sink sink, Error *error)
{
    Buffer text = {0};
    if (format == REPORT_MARKDOWN) {
        report_markdown(plan, warnings, &text);
        return flush(&text, sink, error);
    }
    for (EntryId entry = plan_next_listed(plan, ROOT_ENTRY); entry != NO_ENTRY;
         entry = plan_next_listed(plan, entry)) {
        append_line(plan, entry, format, charset, &text);
        if (text.size >= FLUSH_BYTES && !flush(&text, sink, error))
            return false;
    }
    if (format == REPORT_STAT)
        report_stat_end(plan, charset, &text);
    return flush(&text, sink, error);
}
