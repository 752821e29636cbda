/* The summary for people. Paths come last, so that the columns need no measuring. */
#include <inttypes.h>
#include <string.h>

#include "studio/plan/estimate.h"
#include "studio/report/line.h"

static SizeText size_column(const ReportLine *line, Side side)
{
    if (line->node[side] && !plan_knows_size(line->plan, side, line->node[side]))
        return (SizeText){"?"};
    const uint64_t *size = report_line_size(line, side);
    return size ? text_size(*size) : (SizeText){"-"};
}

static const char *remark(const ReportLine *line)
{
    switch (line->decision) {
    case DECISION_EXCLUDE:
        return "  (held)";
    case DECISION_FORCE:
        return "  (forced)";
    case DECISION_KEEP:
        return "  (player-owned)";
    default:
        break;
    }
    const Entry *entry = plan_entry(line->plan, line->entry);
    if (entry->decided.composed)
        return "  (partly held)";
    return entry->opened.repacked ? "  (repacked)" : "";
}

void report_stat_line(const ReportLine *line, Buffer *out)
{
    buffer_printf(out, "%-7s %8s %8s  ", change_name(line->action),
                  size_column(line, SIDE_OLD).text, size_column(line, SIDE_NEW).text);
    if (line->from) {
        text_display(out, line->from, strlen(line->from), line->options.charset);
        buffer_append_text(out, " -> ");
    }
    text_display(out, line->path, strlen(line->path), line->options.charset);
    const bool is_folder = plan_entry(line->plan, line->entry)->kind == NODE_FOLDER;
    buffer_printf(out, "%s%s", is_folder ? "/" : "", remark(line));
    if (line->moved_files > 0) {
        buffer_printf(out, "  (%" PRIu32 " files)", line->moved_files);
    } else if (line->explanation) {
        buffer_append_text(out, "  | ");
        report_append_summary(line, out);
    }
    buffer_append_byte(out, '\n');
}

void report_totals(const Tally *tally, Buffer *out)
{
    static const char *const verbs[CHANGE_COUNT] = {
        [CHANGE_ADD] = "added",  [CHANGE_DELETE] = "deleted",       [CHANGE_REPLACE] = "replaced",
        [CHANGE_MOVE] = "moved", [CHANGE_MODE] = "changed in mode",
    };
    const size_t start = out->size;
    for (Change change = CHANGE_ADD; change < CHANGE_COUNT; change++)
        if (tally->shipped[change] > 0)
            buffer_printf(out, "%s%" PRIu32 " %s", out->size > start ? ", " : "",
                          tally->shipped[change], verbs[change]);
    if (out->size == start)
        buffer_append_text(out, "no changes");
    if (tally->held > 0 || tally->forced > 0 || tally->kept > 0)
        buffer_printf(out, "; %" PRIu32 " held, %" PRIu32 " forced", tally->held, tally->forced);
    if (tally->kept > 0)
        buffer_printf(out, ", %" PRIu32 " player-owned", tally->kept);
}

void report_stat_end(const Plan *plan, Charset charset, Buffer *out)
{
    const Tally tally = plan_tally(plan, ROOT_ENTRY);
    if (tally.lines > 0)
        buffer_append_byte(out, '\n');
    if (plan->finished) {
        char *versions = string_format("%s -> %s: ", tree_label(plan->tree[SIDE_OLD]),
                                       tree_label(plan->tree[SIDE_NEW]));
        text_display(out, versions, strlen(versions), charset);
        free(versions);
    }
    report_totals(&tally, out);
    if (tally.lines > 0)
        buffer_printf(out, "; patch %s",
                      estimate_long(&tally, plan->finished ? "" : "about ").text);
    buffer_append_byte(out, '\n');
}
