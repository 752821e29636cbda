#include "ui/views/writer.h"
#include "studio/plan/gate.h"
#include "studio/plan/hunks.h"

#include <string.h>

#include "core/io/path.h"
#include "studio/audit/audit.h"
#include "studio/plan/estimate.h"
#include "ui/kit/list.h"
#include "ui/kit/prompt.h"
#include "ui/kit/wait.h"
#include "ui/model/shipped.h"
#include "ui/views/entry.h"
#include "ui/views/publisher.h"

enum {
    LABEL_WIDTH = 14,
    HEIGHT_FOR_SPACING = 16
};

typedef struct {
    Screen *screen;
    Session *session;
    BuildOptions options; /* of the write in hand */
    char *proposal;       /* a place for the shipped tree, where none was chosen; or NULL */
    BuildReport report;
    Job measuring; /* builds the compact form to nowhere, for its size */
    BuildOptions measured_options;
    BuildReport measured;
    bool is_measured;
    EntryList exceptions; /* see list_exceptions */
    bool objections;      /* see gate_find_objections */
    Notes remarks;        /* conflicts, or what came of the last write */
    Warnings warnings;
    Notes wrapped;           /* remarks, warnings and notes, as last drawn; they head the list */
    size_t wrapped_remarks;  /* how many of those lines are remarks */
    size_t wrapped_warnings; /* and how many are remarks or warnings */
    Style remark_style;
    bool conflicts, written;
    const char **edited; /* the option that the prompt is for */
    List list;
} Writer;

static const char *shipped_path(const Writer *writer)
{
    return writer->proposal ? writer->proposal : writer->session->build.shipped;
}

static void propose(Writer *writer)
{
    free(writer->proposal);
    writer->proposal = shipped_propose(writer->session);
}

static BuildOptions options_to_build(const Writer *writer)
{
    BuildOptions options = writer->session->build;
    options.shipped = shipped_path(writer);
    options.format = options.form == FORM_FOLDER ? 0 : options.format;
    options.reports_costs = true;
    return options;
}

/* From now on the panes show these costs; with none, the folder form's. */
static void show_costs(Writer *writer, MeasuredCosts *costs)
{
    if (costs->count == 0 && writer->session->plan->measured.count == 0)
        return;
    jobs_interrupt(&writer->screen->jobs);
    plan_take_costs(writer->session->plan, costs);
}

static bool run_measuring(void *context, Work *work, Error *error)
{
    Writer *writer = context;
    return build_measure(writer->session->plan, &writer->measured_options, &writer->measured, work,
                         error);
}

static void stop_measuring(Writer *writer)
{
    jobs_drop(&writer->screen->jobs, &writer->measuring);
    notes_free(&writer->measured.notes);
    array_free(&writer->measured.costs);
}

static void start_measuring(Writer *writer)
{
    stop_measuring(writer);
    writer->measured = (BuildReport){0};
    writer->is_measured = false;
    writer->measured_options = options_to_build(writer);
    if (writer->measured_options.form == FORM_FOLDER)
        show_costs(writer, &(MeasuredCosts){0});
    else if (!writer->conflicts)
        jobs_start(&writer->screen->jobs, &writer->measuring);
}

static void finish_measuring(void *context, const Error *error)
{
    Writer *writer = context;
    writer->is_measured = !error;
    if (!error)
        show_costs(writer, &writer->measured.costs);
    else if (error->kind == ERROR_CANCELLED)
        start_measuring(writer);
    else
        screen_report(writer->screen, error);
}

static void draw_row(void *context, size_t row, Pen pen)
{
    const Writer *writer = context;
    pen_skip(&pen, 1);
    pen_take_right(&pen, 1);
    if (row + 1 == writer->wrapped.count)
        pen_text(&pen, STYLE_BOLD, writer->wrapped.items[row]);
    else if (row >= writer->wrapped_warnings && row < writer->wrapped.count)
        pen_text(&pen, STYLE_PLAIN, writer->wrapped.items[row]);
    else if (row < writer->wrapped.count)
        pen_text(&pen, row < writer->wrapped_remarks ? writer->remark_style : STYLE_WARNING,
                 writer->wrapped.items[row]);
    else
        entry_draw_line(writer->session->plan,
                        writer->exceptions.items[row - writer->wrapped.count], NULL, pen);
}

static Pen start_field(Area *area, const char *key, const char *label)
{
    Pen pen = area_pen(area_take_top(area, 1), 0);
    pen_printf(&pen, STYLE_KEY, " %1s ", key);
    pen_printf(&pen, STYLE_PLAIN, "%-*s", LABEL_WIDTH, label);
    return pen;
}

static void draw_option(const Writer *writer, Area *area, const char *key, const char *label,
                        const char *value)
{
    Pen pen = start_field(area, writer->written ? "" : key, label);
    pen_text_tail(&pen, value ? STYLE_BOLD : STYLE_DIM, value ? value : "not written");
}

static void draw_counts(const Tally *tally, Area *area)
{
    static const char *const words[CHANGE_COUNT] = {[CHANGE_ADD] = "added",
                                                    [CHANGE_DELETE] = "deleted",
                                                    [CHANGE_REPLACE] = "replaced",
                                                    [CHANGE_MOVE] = "moved",
                                                    [CHANGE_MODE] = "mode"};
    Pen pen = start_field(area, "", "Ships");
    for (Change change = CHANGE_ADD; change < CHANGE_COUNT; change++)
        if (tally->shipped[change] > 0)
            pen_printf(&pen, entry_change_style(change), "%u %s  ", tally->shipped[change],
                       words[change]);
    if (entry_shipped_lines(tally) == 0)
        pen_text(&pen, STYLE_WARNING, "no change");
}

static void wrap_notes(Writer *writer, Area area)
{
    Notes *wrapped = &writer->wrapped;
    notes_free(wrapped);
    for (size_t i = 0; i < writer->remarks.count; i++) {
        canvas_wrap(area.canvas, writer->remarks.items[i], area.width - 2, wrapped);
        notes_add(wrapped, "%s", "");
    }
    writer->wrapped_remarks = wrapped->count;
    if (!writer->written && writer->warnings.lacking.count > 0)
        canvas_wrap(area.canvas, "In the panes, ! goes to a warning and m ships what is missing.",
                    area.width - 2, wrapped);
    for (size_t i = 0; !writer->written && i < writer->warnings.count; i++) {
        char *text = string_format("warning: %s", writer->warnings.items[i].text);
        canvas_wrap(area.canvas, text, area.width - 2, wrapped);
        free(text);
    }
    writer->wrapped_warnings = wrapped->count;
    for (size_t i = 0; !writer->written && i < writer->warnings.notes.count; i++)
        canvas_wrap(area.canvas, writer->warnings.notes.items[i].text, area.width - 2, wrapped);
    if (wrapped->count > writer->wrapped_remarks)
        notes_add(wrapped, "%s", "");
}

/* The exceptions' heading is the list's title, or where notes come first, the line after them. */
static void draw_list(Writer *writer, const Tally *tally, Area area)
{
    const Area line = area_take_top(&area, 1);
    char *heading = writer->exceptions.count == 0
                        ? string_copy("Nothing is held back or forced")
                        : string_format(tally->kept > 0 ? "%u held back, %u forced, %u player-owned"
                                                        : "%u held back, %u forced",
                                        tally->held, tally->forced, tally->kept);
    wrap_notes(writer, area);
    const bool has_notes = writer->wrapped.count > 0;
    if (has_notes)
        notes_add(&writer->wrapped, "%s", heading);
    list_draw(&writer->list, writer->wrapped.count + writer->exceptions.count, area, draw_row,
              writer);
    list_draw_title(&writer->list, line, has_notes ? "Notes" : heading, NULL);
    free(heading);
}

static void draw_size(const Writer *writer, const Tally *tally, Area *area)
{
    Pen pen = start_field(area, "", "Size");
    if (writer->written || writer->is_measured)
        pen_text(
            &pen, STYLE_PLAIN,
            text_size(writer->written ? writer->report.patch_bytes : writer->measured.patch_bytes)
                .text);
    else if (writer->session->build.form == FORM_FOLDER)
        pen_text(&pen, STYLE_PLAIN, estimate_long(tally, "about ").text);
    else
        pen_text(&pen, STYLE_DIM,
                 writer->measuring.active ? "being measured; writing need not wait" : "unknown");
}

static void draw_required(const Writer *writer, Area *area)
{
    const RequiredPatterns *patterns = &writer->session->build.required;
    Pen pen = start_field(area, writer->written ? "" : "r", "Requires");
    for (size_t i = 0; i < patterns->count; i++) {
        pen_text(&pen, STYLE_BOLD, patterns->items[i]);
        pen_skip(&pen, 2);
    }
    if (patterns->count == 0)
        pen_text(&pen, STYLE_DIM, "no unchanged files");
}

static void draw(void *state, Area area)
{
    static const char *const forms[FORM_COUNT] = {
        [FORM_FOLDER] = "folder", [FORM_COMPACT] = "compact", [FORM_COMPACT_MAX] = "compact, max"};
    Writer *writer = state;
    const BuildOptions *build = &writer->session->build;
    const Tally tally = plan_tally(writer->session->plan, ROOT_ENTRY);
    const int spacing = area.height >= HEIGHT_FOR_SPACING;
    list_draw_title(NULL, area_take_top(&area, 1),
                    writer->written ? "The patch is written" : "Write the patch", NULL);
    area_take_top(&area, spacing);
    draw_option(writer, &area, "o", "Output", build->output);
    draw_option(writer, &area, "1", "Old version", build->old_version);
    draw_option(writer, &area, "2", "New version", build->new_version);
    draw_option(writer, &area, "t", "Shipped tree", shipped_path(writer));
    draw_option(writer, &area, "c", "Form", forms[build->form]);
    if (build->form != FORM_FOLDER)
        draw_option(writer, &area, "f", "Format",
                    build->format == COMPACT_FORMAT_1 ? "1, which every updater reads"
                                                      : "2, which the first release cannot read");
    draw_required(writer, &area);
    if (build->signer)
        draw_option(writer, &area, "", "Signed with", build->signer->path);
    area_take_top(&area, spacing);
    draw_counts(&tally, &area);
    draw_size(writer, &tally, &area);
    area_take_top(&area, spacing);
    draw_list(writer, &tally, area);
}

static void set_remarks(Writer *writer, Style style, const char *first, const Notes *rest)
{
    notes_free(&writer->remarks);
    notes_add(&writer->remarks, "%s", first);
    for (size_t i = 0; i < rest->count; i++)
        notes_add(&writer->remarks, "%s", rest->items[i]);
    writer->remark_style = style;
    writer->list.top = 0;
}

static void list_objections(Writer *writer)
{
    Notes objections = {0};
    gate_find_objections(writer->session->plan, writer->session->build.require_review, &objections);
    writer->objections = objections.count > 0;
    if (writer->objections)
        set_remarks(writer, STYLE_ERROR, "The review stops this patch:", &objections);
    notes_free(&objections);
}

static void act(void *state, KeyAction action);
static void destroy(void *state);

static void show_success(Writer *writer)
{
    static const ViewType type = {
        .keymap = KEYMAP_WRITTEN, .draw = draw, .act = act, .destroy = destroy};
    Session *session = writer->session;
    char *summary = string_format("wrote %s (%s)", writer->options.output,
                                  text_size(writer->report.patch_bytes).text);
    set_remarks(writer, STYLE_PLAIN, summary, &writer->report.notes);
    free(summary);
    if (writer->proposal)
        notes_add(&writer->remarks, "wrote the shipped tree %s", writer->proposal);
    notes_free(&session->written);
    for (size_t i = 0; i < writer->remarks.count; i++)
        notes_add(&session->written, "%s", writer->remarks.items[i]);
    writer->written = true;
    show_costs(writer, &writer->report.costs);
    screen_retype(writer->screen, &type);
}

static bool run_build(void *context, Work *work, Error *error)
{
    Writer *writer = context;
    return build_patch(writer->session->plan, &writer->options, &writer->report, work, error);
}

static void write_patch(Writer *writer)
{
    Error error;
    notes_free(&writer->report.notes);
    array_free(&writer->report.costs);
    writer->report = (BuildReport){0};
    stop_measuring(writer);
    char *title = string_format("Writing %s", writer->options.output);
    if (wait_in_full(writer->screen, title, run_build, writer, &error))
        show_success(writer);
    else if (error.kind == ERROR_CANCELLED)
        screen_say(writer->screen, STYLE_WARNING, "Cancelled. Nothing was written.");
    else
        set_remarks(writer, STYLE_ERROR, error.message, &writer->report.notes);
    free(title);
}

static void overwrite(void *context, const char *text)
{
    (void)text;
    write_patch(context);
}

static bool outputs_usable(const Writer *writer, Error *error)
{
    const Plan *plan = writer->session->plan;
    return build_check_outputs(plan->tree[SIDE_OLD]->path, plan->tree[SIDE_NEW]->path,
                               &writer->options, error);
}

static const char *why_not_write(const Writer *writer)
{
    if (writer->conflicts)
        return "Go back and settle the conflicts first.";
    if (writer->objections)
        return plan_tally(writer->session->plan, ROOT_ENTRY).rejected > 0
                   ? "Nothing is written while a rejected change would ship. Hold it back."
                   : "With --require-review, nothing is written until all is reviewed.";
    if (writer->session->build.strict && writer->warnings.count > 0)
        return "With --strict, nothing is written while there are warnings.";
    return NULL;
}

static void confirm(Writer *writer)
{
    Error error;
    writer->options = options_to_build(writer);
    if (outputs_usable(writer, &error)) {
        write_patch(writer);
        return;
    }
    writer->options.overwrite = true;
    if (outputs_usable(writer, &error))
        prompt_ask(writer->screen, "A patch is already there. Overwrite it?", overwrite, writer);
    else
        screen_report(writer->screen, &error);
}

static void set_option(void *context, const char *text)
{
    Writer *writer = context;
    Session *session = writer->session;
    const bool optional = writer->edited == &session->build.shipped;
    const bool path = optional || writer->edited == &session->build.output;
    if (*text)
        *writer->edited =
            path ? session_typed_path(session, text) : arena_copy(&session->strings, text);
    else if (optional)
        *writer->edited = NULL;
    session->declines_shipped |= optional && !*text;
    propose(writer);
}

static void edit(Writer *writer, const char *label, const char **option)
{
    writer->edited = option;
    const char *value = option == &writer->session->build.shipped ? shipped_path(writer) : *option;
    prompt_open(writer->screen, label, value ? value : "", set_option, writer);
}

static void add_required(void *context, const char *text)
{
    Writer *writer = context;
    Error error;
    stop_measuring(writer); /* it reads the patterns */
    if (!session_require(writer->session, text, &error))
        screen_report(writer->screen, &error);
    start_measuring(writer);
}

static void change_form(Writer *writer, KeyAction action)
{
    BuildOptions *build = &writer->session->build;
    if (action == ACTION_NEXT_FORM)
        build->form = (build->form + 1) % FORM_COUNT;
    else if (build->form == FORM_FOLDER)
        screen_say(writer->screen, STYLE_WARNING,
                   "Only a compact patch has formats; c chooses one.");
    else
        build->format = build->format == COMPACT_FORMAT_1 ? 0 : COMPACT_FORMAT_1;
    start_measuring(writer);
}

static void open_publisher(Writer *writer)
{
    stop_measuring(writer); /* publishing would have to share the processor with it */
    publisher_open(writer->screen, writer->session);
}

static void act(void *state, KeyAction action)
{
    Writer *writer = state;
    BuildOptions *build = &writer->session->build;
    const char *obstacle = why_not_write(writer);
    if (obstacle && (action == ACTION_ACCEPT || action == ACTION_PUBLISH_SCREEN))
        screen_say(writer->screen, STYLE_ERROR, "%s", obstacle);
    else if (action == ACTION_ACCEPT)
        confirm(writer);
    else if (action == ACTION_PUBLISH_SCREEN)
        open_publisher(writer);
    else if (action == ACTION_EDIT_OUTPUT)
        edit(writer, "Output:", &build->output);
    else if (action == ACTION_EDIT_OLD_VERSION)
        edit(writer, "Old version:", &build->old_version);
    else if (action == ACTION_EDIT_NEW_VERSION)
        edit(writer, "New version:", &build->new_version);
    else if (action == ACTION_EDIT_SHIPPED)
        edit(writer, "New folder for the shipped tree:", &build->shipped);
    else if (action == ACTION_NEXT_FORM || action == ACTION_NEXT_FORMAT)
        change_form(writer, action);
    else if (action == ACTION_EDIT_REQUIRED)
        prompt_open(writer->screen, "Also require (empty drops all):", "", add_required, writer);
    else
        list_act(&writer->list, action);
}

static void draw_status(void *state, Pen pen)
{
    const Writer *writer = state;
    if (writer->proposal)
        pen_text_head(&pen, STYLE_PLAIN,
                      " Players get the shipped tree, not the new tree. It is the next old side.");
    else if (plan_tally(writer->session->plan, ROOT_ENTRY).held > 0 &&
             !writer->session->build.shipped)
        pen_text_head(
            &pen, STYLE_WARNING,
            " Players get the shipped tree, not the new tree. t writes it for next time.");
}

static void destroy(void *state)
{
    Writer *writer = state;
    stop_measuring(writer);
    array_free(&writer->report.costs);
    notes_free(&writer->report.notes);
    notes_free(&writer->remarks);
    notes_free(&writer->wrapped);
    warnings_free(&writer->warnings);
    array_free(&writer->exceptions);
    free(writer->proposal);
    free(writer);
}

static void list_lines(Writer *writer, Decision decision)
{
    const Plan *plan = writer->session->plan;
    for (EntryId line = ROOT_ENTRY; (line = plan_next_listed(plan, line)) != NO_ENTRY;)
        if ((plan_hunks(plan, line) ? DECISION_EXCLUDE : plan_entry(plan, line)->decision) ==
                decision &&
            walk_line_of(plan, line) == line)
            array_push(&writer->exceptions, line);
}

/* In a hotfix it is the few lines that ship that are the exception, and they come first. */
static void list_exceptions(Writer *writer)
{
    const Tally tally = plan_tally(writer->session->plan, ROOT_ENTRY);
    if (entry_shipped_lines(&tally) < tally.held)
        list_lines(writer, DECISION_INCLUDE);
    list_lines(writer, DECISION_FORCE);
    list_lines(writer, DECISION_KEEP);
    list_lines(writer, DECISION_EXCLUDE);
}

static bool find_warnings(void *context, Work *work, Error *error)
{
    Writer *writer = context;
    return audit_plan(writer->session->plan, NULL, &writer->warnings, work, error);
}

void writer_open(Screen *screen, Session *session)
{
    static const ViewType type = {.keymap = KEYMAP_WRITE,
                                  .draw = draw,
                                  .draw_status = draw_status,
                                  .act = act,
                                  .destroy = destroy};
    const Plan *plan = session->plan;
    Writer *writer = memory_alloc(sizeof *writer);
    *writer = (Writer){
        .screen = screen, .session = session, .remark_style = STYLE_WARNING, .list.pager = true};
    writer->measuring = (Job){.run = run_measuring, .done = finish_measuring, .context = writer};
    Error error;
    if (!wait_in_line(screen, "Looking for warnings", find_warnings, writer, &error)) {
        screen_report(screen, &error);
        destroy(writer);
        return;
    }
    list_exceptions(writer);
    propose(writer);
    if (session->earlier.count > 0)
        notes_add(&writer->remarks,
                  "The decisions made for %s are not taken. In the panes, y takes them.",
                  path_leaf(session->earlier.new_path));
    Notes conflicts = {0};
    plan_find_conflicts(plan, &conflicts);
    writer->conflicts = conflicts.count > 0;
    if (writer->conflicts)
        set_remarks(writer, STYLE_ERROR, "These decisions cannot be honoured:", &conflicts);
    else
        list_objections(writer);
    notes_free(&conflicts);
    start_measuring(writer);
    screen_push(screen, &type, writer);
}
