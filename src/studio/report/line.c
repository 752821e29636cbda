#include "studio/report/line.h"

#include <string.h>

#include "studio/pair/pairs.h"
#include "studio/report/moved_folders.h"

#define FLUSH_BYTES KIB(64)

enum {
    BATCH_LINES = 64
};

/* Lines that are made at once, and then written in order. */
typedef struct {
    const Report *report;
    LineFormat format;
    MovedFolders moved;
    EntryId entries[BATCH_LINES];
    Buffer texts[BATCH_LINES];
    size_t count;
} Batch;

static EntryId decided_entry(const Report *report, EntryId entry)
{
    if (!report->whole)
        return entry;
    const EntryId same = since_decided_entry(report->options.since, report->whole, entry);
    return same != NO_ENTRY ? same : ROOT_ENTRY;
}

static Decision decision_of(const Report *report, EntryId entry)
{
    const EntryId decided = decided_entry(report, entry);
    if (decided == ROOT_ENTRY)
        return DECISION_INCLUDE;
    return plan_entry(report->whole ? report->whole : report->plan, decided)->decision;
}

static bool ships(const Report *report, EntryId entry)
{
    const Decision decision = decision_of(report, entry);
    return decision == DECISION_INCLUDE || decision == DECISION_FORCE;
}

static const MovedFolder *folder_of(const Batch *batch, EntryId entry)
{
    const Plan *plan = batch->report->plan;
    return plan_ships(plan, entry) ? moved_folder_of(&batch->moved, plan, entry) : NULL;
}

static void append_moved_folder(const Batch *batch, const MovedFolder *folder, Buffer *out)
{
    const Plan *plan = batch->report->plan;
    const Node all = {.kind = NODE_FILE, .size = folder->bytes};
    const Explanation explanation = {.summary = string_format("%u files", folder->files)};
    char *from = moved_folder_path(plan, folder->from), *to = moved_folder_path(plan, folder->to);
    const ReportLine line = {
        .plan = plan,
        .entry = folder->first,
        .whole = plan,
        .whole_entry = folder->first,
        .action = CHANGE_MOVE,
        .decision = DECISION_INCLUDE,
        .path = to,
        .from = from,
        .node = {&all, &all},
        .explanation = batch->format.explained ? &explanation : NULL,
        .moved_files = folder->files,
        .options = batch->report->options,
    };
    batch->format.write(&line, out);
    free(explanation.summary);
    free(from);
    free(to);
}

static void append_line(const Batch *batch, EntryId entry, const Explanation *explanation,
                        Buffer *out)
{
    const Plan *plan = batch->report->plan;
    const MovedFolder *folder = folder_of(batch, entry);
    if (folder) {
        append_moved_folder(batch, folder, out);
        return;
    }
    const EntryId other = plan_counterpart(plan, entry).entry;
    const bool is_joined = other != NO_ENTRY && batch->format.joins_pairs;
    const Change action = is_joined ? CHANGE_REPLACE : plan_action(plan, entry);
    const EntryId origin =
        is_joined || action == CHANGE_MOVE ? change_end(plan, entry, SIDE_OLD) : entry;
    char *path = plan_path_text(plan, entry);
    char *from = origin != entry ? plan_path_text(plan, origin) : NULL;
    char *pair = other != NO_ENTRY && !is_joined ? plan_path_text(plan, other) : NULL;
    const ReportLine line = {
        .plan = plan,
        .entry = entry,
        .whole = batch->report->whole ? batch->report->whole : plan,
        .whole_entry = decided_entry(batch->report, entry),
        .action = action,
        .decision = decision_of(batch->report, entry),
        .path = path,
        .from = from,
        .pair = pair,
        .node = {plan_node(plan, origin, SIDE_OLD), plan_node(plan, entry, SIDE_NEW)},
        .explanation = explanation,
        .options = batch->report->options,
    };
    batch->format.write(&line, out);
    free(pair);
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
    if (!line->pair)
        return;
    buffer_append_text(out, line->node[SIDE_NEW] ? " (was " : " (now ");
    text_display(out, line->pair, strlen(line->pair), line->options.charset);
    buffer_append_byte(out, ')');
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

static bool add_to_batch(Batch *batch, EntryId entry, Error *error)
{
    const Plan *plan = batch->report->plan;
    const Counterpart other = plan_counterpart(plan, entry);
    const bool is_joined = other.entry != NO_ENTRY && batch->format.joins_pairs;
    if (is_joined && plan_entry(plan, entry)->change == CHANGE_DELETE)
        return true;
    EntryList entries = {0};
    array_push(&entries, entry);
    if (is_joined && other.is_open)
        pair_list_members(plan, entry, true, &entries);
    bool ok = true;
    for (size_t i = 0; ok && i < entries.count; i++) {
        batch->entries[batch->count++] = entries.items[i];
        ok = batch->count < BATCH_LINES || write_batch(batch, error);
    }
    array_free(&entries);
    return ok;
}

static bool ships_whole(const Report *report, EntryId entry)
{
    return plan_ships(report->plan, entry) && ships(report, entry) &&
           !plan_entry(report->plan, entry)->decided.curated;
}

static bool find_pairs(const Report *report, LineFormat format, Error *error)
{
    Plan *plan = report->plan;
    Work *work = report->work;
    bool ok = pairs_find(plan, work, error);
    EntryList adds = {0};
    for (EntryId entry = ROOT_ENTRY; entry < plan->counterparts.count; entry++) {
        const EntryId other = plan_counterpart(plan, entry).entry;
        if (other == NO_ENTRY || plan_entry(plan, entry)->change != CHANGE_ADD)
            continue;
        if (!format.joins_pairs || (ships_whole(report, entry) && ships_whole(report, other)))
            array_push(&adds, entry);
        else
            plan_set_counterpart(plan, entry, (Counterpart){.entry = NO_ENTRY});
    }
    ok = ok && pairs_open(plan, &adds, work, error);
    array_free(&adds);
    return ok;
}

static bool write_lines(const Report *report, LineFormat format, Error *error)
{
    const Plan *plan = report->plan;
    Batch batch = {.report = report, .format = format};
    Buffer text = {0};
    bool ok = !format.explained || find_pairs(report, format, error);
    /* Under --since the decisions are another plan's, and may differ within a moved folder. */
    if (format.folds_moves && !report->whole)
        batch.moved = moved_folders_find(plan, plan_ships);
    for (EntryId entry = ROOT_ENTRY; ok && (entry = plan_next_listed(plan, entry)) != NO_ENTRY;) {
        const MovedFolder *folder = folder_of(&batch, entry);
        if ((format.only_shipped && !ships(report, entry)) || (folder && folder->first != entry))
            continue;
        if (format.explained)
            ok = add_to_batch(&batch, entry, error);
        else
            append_line(&batch, entry, NULL, &text);
        ok = ok && (text.size < FLUSH_BYTES || report_flush(report, &text, error));
    }
    ok = ok && write_batch(&batch, error) && report_flush(report, &text, error);
    array_free(&batch.moved);
    array_free(&report->plan->counterparts);
    return ok;
}

bool report_lines(const Report *report, LineFormat format, Error *error)
{
    const Since *since = report->options.since;
    Report shown = *report;
    if (since) {
        shown.whole = report->plan;
        shown.plan = since->plan;
        shown.explainer = since->explainer;
    }
    return write_lines(&shown, format, error);
}

bool report_entries(const Report *report, LineFormat format, const EntryList *entries, Error *error)
{
    Batch batch = {.report = report, .format = format};
    for (size_t i = 0; i < entries->count; i++)
        if (!add_to_batch(&batch, entries->items[i], error))
            return false;
    return write_batch(&batch, error);
}
