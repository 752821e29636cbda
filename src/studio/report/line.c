#include "studio/report/line.h"

#include <string.h>

#define FLUSH_BYTES KIB(64)

enum {
    BATCH_LINES = 64
};

/* Lines that are made at once, and then written in order. */
typedef struct {
    const Report *report;
    LineFormat format;
    EntryId entries[BATCH_LINES];
    Buffer texts[BATCH_LINES];
    size_t count;
} Batch;

static void append_line(const Batch *batch, EntryId entry, const Explanation *explanation,
                        Buffer *out)
{
    const Plan *plan = batch->report->plan;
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
        .explanation = explanation,
        .options = batch->report->options,
    };
    batch->format.write(&line, out);
    free(from);
    free(path);
}

static bool explain_line(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    Batch *batch = context;
    const Report *report = batch->report;
    Explanation explanation = {0};
    const bool ok = explanation_make(&report->explainer, batch->entries[index], &explanation,
                                     report->work, error);
    if (ok)
        append_line(batch, batch->entries[index], &explanation, &batch->texts[index]);
    explanation_free(&explanation);
    return ok;
}

void report_append_summary(const ReportLine *line, Buffer *out)
{
    const char *summary = line->explanation->summary;
    text_display(out, summary, strlen(summary), line->options.charset);
    if (line->explanation->cosmetic != COSMETIC_NONE)
        buffer_append_text(out, " (cosmetic)");
}

bool report_flush(const Report *report, Buffer *text, Error *error)
{
    const bool ok = text->size == 0 || sink_write(report->sink, text->bytes, text->size, error);
    buffer_free(text);
    return ok;
}

static bool write_batch(Batch *batch, Error *error)
{
    bool ok = work_each(batch->report->work, batch->count, explain_line, batch, error);
    for (size_t i = 0; i < batch->count; i++) {
        ok = ok && report_flush(batch->report, &batch->texts[i], error);
        buffer_free(&batch->texts[i]);
    }
    batch->count = 0;
    return ok;
}

bool report_lines(const Report *report, LineFormat format, Error *error)
{
    const Plan *plan = report->plan;
    Batch batch = {.report = report, .format = format};
    Buffer text = {0};
    bool ok = true;
    for (EntryId entry = ROOT_ENTRY; ok && (entry = plan_next_listed(plan, entry)) != NO_ENTRY;) {
        if (format.only_shipped && !plan_ships(plan, entry))
            continue;
        if (format.explained)
            batch.entries[batch.count++] = entry;
        else
            append_line(&batch, entry, NULL, &text);
        ok = (batch.count < BATCH_LINES || write_batch(&batch, error)) &&
             (text.size < FLUSH_BYTES || report_flush(report, &text, error));
    }
    return ok && write_batch(&batch, error) && report_flush(report, &text, error);
}
