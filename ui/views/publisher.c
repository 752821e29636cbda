#include "ui/views/publisher.h"

#include <string.h>
#include <sys/resource.h>

#include "ui/kit/list.h"
#include "ui/kit/prompt.h"
#include "ui/kit/wait.h"
#include "ui/model/publishing.h"

enum {
    LABEL_WIDTH = 14,
    HEIGHT_FOR_SPACING = 16
};

typedef struct {
    Screen *screen;
    Session *session;
    Signer signer;        /* of a key that was typed; wiped after each attempt */
    const char *password; /* while it is being tried */
    PublishOptions options;
    PublishReport report;
    Notes remarks, wrapped; /* what publishing would do, what stops it, or what came of it */
    Style remark_style;
    bool published;
    const char **edited; /* the field that the prompt is for */
    List list;
} Publisher;

static void draw_field(const Publisher *publisher, Area *area, const char *key, const char *label,
                       const char *value)
{
    Pen pen = area_pen(area_take_top(area, 1), 0);
    pen_printf(&pen, STYLE_KEY, " %1s ", publisher->published ? "" : key);
    pen_printf(&pen, STYLE_PLAIN, "%-*s", LABEL_WIDTH, label);
    pen_text_tail(&pen, value ? STYLE_BOLD : STYLE_DIM, value ? value : "not chosen");
}

static void draw_row(void *context, size_t row, Pen pen)
{
    const Publisher *publisher = context;
    pen_skip(&pen, 1);
    pen_text(&pen, publisher->remark_style, publisher->wrapped.items[row]);
}

static void draw(void *state, Area area)
{
    Publisher *publisher = state;
    const Publishing *fields = &publisher->session->publishing;
    const int spacing = area.height >= HEIGHT_FOR_SPACING;
    list_draw_title(NULL, area_take_top(&area, 1),
                    publisher->published ? "The version is published" : "Publish to a feed", NULL);
    area_take_top(&area, spacing);
    draw_field(publisher, &area, "f", "Feed", fields->feed);
    draw_field(publisher, &area, "v", "Version", fields->version);
    draw_field(publisher, &area, "c", "Channel", fields->channel);
    draw_field(publisher, &area, "s", "Secret key", fields->key_path);
    area_take_top(&area, spacing);
    notes_free(&publisher->wrapped);
    for (size_t i = 0; i < publisher->remarks.count; i++)
        canvas_wrap(area.canvas, publisher->remarks.items[i], area.width - 2, &publisher->wrapped);
    list_draw(&publisher->list, publisher->wrapped.count, area, draw_row, publisher);
}

static void set_remark(Publisher *publisher, Style style, const char *text)
{
    notes_free(&publisher->remarks);
    notes_add(&publisher->remarks, "%s", text);
    publisher->remark_style = style;
    publisher->list.top = 0;
}

/* Says what Enter would do, or why it would not. */
static bool check(Publisher *publisher)
{
    Error error;
    bool is_new = false;
    const Session *session = publisher->session;
    const bool ok = publishing_check(session, &is_new, &error);
    if (!ok) {
        set_remark(publisher, session->publishing.feed ? STYLE_ERROR : STYLE_PLAIN, error.message);
        return false;
    }
    const Publishing *fields = &session->publishing;
    const uint32_t held = plan_tally(session->plan, ROOT_ENTRY).held;
    char *text = is_new ? string_format("The channel %s is new, and will start at %s.",
                                        fields->channel, fields->version)
                        : string_format("Players on %s will go from %s to %s.", fields->channel,
                                        tree_label(session->plan->tree[SIDE_OLD]), fields->version);
    set_remark(publisher, STYLE_PLAIN, text);
    free(text);
    if (held > 0)
        notes_add(&publisher->remarks, "It leaves out the %u change%s held back.", held,
                  text_plural(held));
    return true;
}

static void act(void *state, KeyAction action);
static void destroy(void *state);

static void show_success(Publisher *publisher)
{
    static const ViewType type = {
        .keymap = KEYMAP_WRITTEN, .draw = draw, .act = act, .destroy = destroy};
    const PublishOptions *options = &publisher->options;
    char *summary = string_format("published %s@%s on the channel %s", options->feed,
                                  options->version, options->channel);
    set_remark(publisher, STYLE_PLAIN, summary);
    notes_add(&publisher->session->published, "%s", summary);
    free(summary);
    publisher->published = true;
    screen_retype(publisher->screen, &type);
}

/* Unlocking a key takes seconds, so it is part of the wait. */
static bool run_publish(void *context, Work *work, Error *error)
{
    Publisher *publisher = context;
    return (publisher->options.build.signer != &publisher->signer ||
            signer_unlock(&publisher->signer, publisher->password, error)) &&
           publish_plan(publisher->session->plan, &publisher->options, &publisher->report, work,
                        error);
}

static void publish(void *context, const char *password)
{
    Publisher *publisher = context;
    Error error;
    publisher->password = password;
    char *title = string_format("Publishing %s", publisher->options.version);
    if (wait_in_full(publisher->screen, title, run_publish, publisher, &error))
        show_success(publisher);
    else if (error.kind == ERROR_CANCELLED)
        screen_say(publisher->screen, STYLE_WARNING, "Cancelled. Nothing was published.");
    else
        set_remark(publisher, STYLE_ERROR, error.message);
    for (size_t i = 0; i < publisher->report.notes.count; i++)
        notes_add(&publisher->remarks, "%s", publisher->report.notes.items[i]);
    notes_free(&publisher->report.notes);
    signer_wipe(&publisher->signer);
    publisher->password = NULL;
    free(title);
}

static void sign_and_publish(void *context, const char *text)
{
    (void)text;
    Publisher *publisher = context;
    Error error;
    publisher->options = publishing_options(publisher->session);
    if (publisher->options.build.signer) {
        publish(publisher, "");
        return;
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* a core file would hold the key */
    publisher->options.build.signer = &publisher->signer;
    if (!signer_load(publisher->session->publishing.key_path, &publisher->signer, &error))
        set_remark(publisher, STYLE_ERROR, error.message);
    else if (publisher->signer.key.encrypted)
        prompt_open_secret(publisher->screen, "The key's password:", publish, publisher);
    else
        publish(publisher, "");
}

static void confirm(Publisher *publisher)
{
    if (!check(publisher))
        screen_say(publisher->screen, STYLE_ERROR, "Nothing was published.");
    else if (!publisher->session->publishing.key_path)
        screen_say(publisher->screen, STYLE_ERROR, "A feed is signed: s chooses the secret key.");
    else
        prompt_ask(publisher->screen, "A version's name can never be used again. Publish?",
                   sign_and_publish, publisher);
}

static void set_field(void *context, const char *text)
{
    Publisher *publisher = context;
    Session *session = publisher->session;
    const Publishing *fields = &session->publishing;
    const bool is_path =
        publisher->edited == &fields->feed || publisher->edited == &fields->key_path;
    if (*text)
        *publisher->edited =
            is_path ? session_typed_path(session, text) : arena_copy(&session->strings, text);
    check(publisher);
}

static void edit(Publisher *publisher, const char *label, const char **field)
{
    publisher->edited = field;
    prompt_open(publisher->screen, label, *field ? *field : "", set_field, publisher);
}

static void act(void *state, KeyAction action)
{
    Publisher *publisher = state;
    Publishing *fields = &publisher->session->publishing;
    if (action == ACTION_ACCEPT)
        confirm(publisher);
    else if (action == ACTION_EDIT_OUTPUT)
        edit(publisher, "The feed's folder:", &fields->feed);
    else if (action == ACTION_EDIT_NEW_VERSION)
        edit(publisher, "Version:", &fields->version);
    else if (action == ACTION_EDIT_CHANNEL)
        edit(publisher, "Channel:", &fields->channel);
    else if (action == ACTION_EDIT_KEY)
        edit(publisher, "The secret key's file:", &fields->key_path);
    else
        list_act(&publisher->list, action);
}

static void destroy(void *state)
{
    Publisher *publisher = state;
    signer_wipe(&publisher->signer);
    notes_free(&publisher->remarks);
    notes_free(&publisher->wrapped);
    free(publisher);
}

void publisher_open(Screen *screen, Session *session)
{
    static const ViewType type = {
        .keymap = KEYMAP_PUBLISH, .draw = draw, .act = act, .destroy = destroy};
    Publisher *publisher = memory_alloc(sizeof *publisher);
    *publisher = (Publisher){.screen = screen, .session = session, .list.pager = true};
    publishing_propose(session);
    check(publisher);
    screen_push(screen, &type, publisher);
}
