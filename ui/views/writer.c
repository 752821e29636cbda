#include "ui/views/writer.h"

#include <string.h>

#include "core/io/path.h"
#include "studio/audit/audit.h"
#include "studio/plan/gate.h"
#include "studio/plan/hunks.h"
#include "ui/kit/list.h"
#include "ui/kit/prompt.h"
#include "ui/kit/wait.h"
#include "ui/model/shipped.h"
#include "ui/views/entry.h"
#include "ui/views/publisher.h"
#include "ui/views/writer_draw.h"

static void propose(Writer *writer)
{
    free(writer->proposal);
    writer->proposal = shipped_propose(writer->session);
}

static BuildOptions options_to_build(const Writer *writer)
{
    BuildOptions options = writer->session->build;
    options.shipped = writer_shipped_path(writer);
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
        .keymap = KEYMAP_WRITTEN, .draw = writer_draw, .act = act, .destroy = destroy};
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
            path ? prompt_keep_path(&session->strings, text) : arena_copy(&session->strings, text);
    else if (optional)
        *writer->edited = NULL;
    session->declines_shipped |= optional && !*text;
    propose(writer);
}

static void edit(Writer *writer, const char *label, const char **option)
{
    writer->edited = option;
    const char *value =
        option == &writer->session->build.shipped ? writer_shipped_path(writer) : *option;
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
                                  .draw = writer_draw,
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
