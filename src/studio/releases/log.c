#include "studio/releases/log.h"

#include <jansson.h>

#include "studio/report/json.h"
#include "studio/report/patch.h"

/* One version in which the file changed. The oldest that is known counts as adding it. */
typedef struct {
    const Trail *trail;
    size_t version;
    const Sighting *now;
    TrailStep step;
} Event;

static const char *name_of(const Event *event, size_t version)
{
    return event->trail->releases->versions.items[version].version;
}

static void append_plain(const Event *event, Buffer *out)
{
    const Change change = event->step.change;
    text_quote_like_git(out, name_of(event, event->version));
    buffer_printf(out, "\t%c\t", report_letter(change));
    if (event->step.from) {
        text_quote_like_git(out, event->step.from);
        buffer_append_byte(out, '\t');
    }
    text_quote_like_git(out, event->now->path);
    buffer_append_byte(out, '\n');
}

static void append_json(const Event *event, Buffer *out)
{
    const Sighting *now = event->now;
    const char *from = event->step.from;
    const bool encoded = text_needs_encoding(now->path) || (from && text_needs_encoding(from));
    json_t *object = json_object();
    report_json_set_prose(object, "version", name_of(event, event->version));
    if (event->step.before != NO_VERSION)
        report_json_set_prose(object, "previous", name_of(event, event->step.before));
    report_json_set_prose(object, "action", change_name(event->step.change));
    report_json_set_path(object, "path", now->path, encoded);
    report_json_set_path(object, "from", from, encoded);
    if (encoded)
        json_object_set_new(object, "encoded", json_true());
    if (now->state.present)
        json_object_set_new(object, "size", json_integer((json_int_t)now->state.size));
    if (now->state.present && now->state.kind == NODE_FILE)
        report_json_set_prose(object, "sha256", digest_hex(&now->state.content).text);
    report_json_append(object, out);
}

/* The entry, if it is no folder, and the lines beneath it. */
static void collect(const Plan *plan, EntryId top, bool is_asked_for, EntryList *entries)
{
    const Entry *found = plan_entry(plan, top);
    if (found->decided.listed || (is_asked_for && found->kind != NODE_FOLDER))
        array_push(entries, top);
    if (plan_counterpart(plan, top).is_open)
        return;
    for (uint32_t i = 0; i < found->child_count; i++)
        collect(plan, found->first_child + i, false, entries);
}

static bool write_views(Report *report, const EntryId ends[SIDE_COUNT], Error *error)
{
    const Plan *plan = report->plan;
    const EntryId old = ends[SIDE_OLD], new = ends[SIDE_NEW];
    EntryList entries = {0};
    if (old != NO_ENTRY && old != new &&
        (new == NO_ENTRY || change_end(plan, new, SIDE_OLD) != old))
        collect(plan, old, true, &entries);
    if (new != NO_ENTRY)
        collect(plan, new, true, &entries);
    const bool ok = explainer_open(&report->explainer, plan, error) &&
                    report_entries(report, report_view_format(report_patch_line), &entries, error);
    explainer_close(&report->explainer);
    array_free(&entries);
    return ok;
}

static bool write_patch(const Event *event, Report report, Error *error)
{
    if (event->step.before == NO_VERSION || event->step.change == CHANGE_MOVE)
        return true;
    EntryId ends[SIDE_COUNT];
    const bool ok =
        trail_compare(event->trail, event->version, &report.plan, ends, report.work, error) &&
        write_views(&report, ends, error);
    plan_free(report.plan);
    return ok;
}

bool log_write(const Trail *trail, ReportOptions options, Sink sink, Work *work, Error *error)
{
    const Report report = {.options = options, .sink = sink, .work = work};
    for (size_t version = 0; version < trail->releases->versions.count; version++) {
        Event event = {trail, version, &trail->sightings[version], trail_step(trail, version)};
        if (event.step.before == NO_VERSION && event.now->state.present)
            event.step.change = CHANGE_ADD;
        if (event.step.change == CHANGE_NONE)
            continue;
        Buffer text = {0};
        if (options.format == REPORT_PATCH)
            buffer_append_text(&text, "version ");
        (options.format == REPORT_JSON ? append_json : append_plain)(&event, &text);
        if (!report_flush(&report, &text, error) ||
            (options.format == REPORT_PATCH && !write_patch(&event, report, error)))
            return false;
    }
    return true;
}
