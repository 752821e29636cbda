#include "ui/views/feed_form.h"

#include <string.h>
#include <sys/resource.h>

#include "ui/kit/list.h"
#include "ui/kit/prompt.h"
#include "ui/kit/wait.h"

enum {
    LABEL_WIDTH = 14,
    HEIGHT_FOR_SPACING = 16
};

typedef struct {
    Screen *screen;
    FeedFormTask task;
    ViewType type;
    Signer typed_signer;  /* wiped after each attempt */
    const char *password; /* while it is being tried */
    PublishReport report;
    Notes remarks, wrapped; /* what Enter would do, what stops it, or what came of it */
    Style remark_style;
    bool is_done;
    const char **edited; /* the field that the prompt is for */
    List list;
} Form;

static void draw_field(const Form *form, Area *area, char key, const char *label, const char *value)
{
    Pen pen = area_pen(area_take_top(area, 1), 0);
    pen_printf(&pen, STYLE_KEY, " %c ",
               actions_find(form->type.keymap, key) == ACTION_NONE ? ' ' : key);
    pen_printf(&pen, STYLE_PLAIN, "%-*s", LABEL_WIDTH, label);
    pen_text_tail(&pen, value ? STYLE_BOLD : STYLE_DIM, value ? value : "not chosen");
}

static void draw_row(void *context, size_t row, Pen pen)
{
    const Form *form = context;
    pen_skip(&pen, 1);
    pen_text(&pen, form->remark_style, form->wrapped.items[row]);
}

static void draw(void *state, Area area)
{
    Form *form = state;
    const Publishing *fields = form->task.fields;
    const int spacing = area.height >= HEIGHT_FOR_SPACING;
    list_draw_title(NULL, area_take_top(&area, 1),
                    form->is_done ? "The version is" : form->task.kind->title,
                    form->is_done ? form->task.kind->done : NULL);
    area_take_top(&area, spacing);
    draw_field(form, &area, 'f', "Feed", fields->feed);
    draw_field(form, &area, 'v', "Version", fields->version);
    draw_field(form, &area, 'c', "Channel", fields->channel);
    draw_field(form, &area, 's', "Secret key", fields->key_path);
    area_take_top(&area, spacing);
    notes_free(&form->wrapped);
    for (size_t i = 0; i < form->remarks.count; i++)
        canvas_wrap(area.canvas, form->remarks.items[i], area.width - 2, &form->wrapped);
    list_draw(&form->list, form->wrapped.count, area, draw_row, form);
}

static void clear_remarks(Form *form, Style style)
{
    notes_free(&form->remarks);
    form->remark_style = style;
    form->list.top = 0;
}

static void set_remark(Form *form, Style style, const char *text)
{
    clear_remarks(form, style);
    notes_add(&form->remarks, "%s", text);
}

static bool check(Form *form)
{
    Error error;
    clear_remarks(form, STYLE_PLAIN);
    const bool ok = form->task.kind->check(form->task.context, &form->remarks, &error);
    if (!ok)
        set_remark(form, form->task.fields->feed ? STYLE_ERROR : STYLE_PLAIN, error.message);
    return ok;
}

static void show_success(Form *form)
{
    const Publishing *fields = form->task.fields;
    const FeedPatch *patch = &form->report.patch;
    char *summary = string_format("%s %s@%s on the channel %s", form->task.kind->done, fields->feed,
                                  fields->version, fields->channel);
    set_remark(form, STYLE_PLAIN, summary);
    if (object_is_set(&patch->object))
        notes_add(&form->remarks, "The patch from %s has %s.", patch->from.text,
                  text_size(patch->object.size).text);
    notes_add(&form->remarks, "Players get it once the feed is uploaded.");
    form->task.kind->succeeded(form->task.context, summary);
    free(summary);
    form->is_done = true;
    form->type.keymap = KEYMAP_WRITTEN;
}

static bool has_unlocked_key(const Form *form)
{
    return form->task.signer && strcmp(form->task.signer->path, form->task.fields->key_path) == 0;
}

/* Unlocking a key takes seconds, so it is part of the wait. */
static bool run(void *context, Work *work, Error *error)
{
    Form *form = context;
    const bool is_unlocked = has_unlocked_key(form);
    return (is_unlocked || signer_unlock(&form->typed_signer, form->password, error)) &&
           form->task.kind->run(form->task.context,
                                is_unlocked ? form->task.signer : &form->typed_signer,
                                &form->report, work, error);
}

static void carry_out(void *context, const char *password)
{
    Form *form = context;
    const FeedFormKind *kind = form->task.kind;
    Error error;
    form->password = password;
    form->report = (PublishReport){0};
    char *title = string_format("%s %s", kind->doing, form->task.fields->version);
    if (wait_in_full(form->screen, title, run, form, &error))
        show_success(form);
    else if (error.kind == ERROR_CANCELLED)
        screen_say(form->screen, STYLE_WARNING, "Cancelled. Nothing was %s.", kind->done);
    else
        set_remark(form, STYLE_ERROR, error.message);
    for (size_t i = 0; i < form->report.notes.count; i++)
        notes_add(&form->remarks, "%s", form->report.notes.items[i]);
    notes_free(&form->report.notes);
    signer_wipe(&form->typed_signer);
    form->password = NULL;
    free(title);
}

static void sign_and_carry_out(void *context, const char *text)
{
    (void)text;
    Form *form = context;
    Error error;
    if (has_unlocked_key(form)) {
        carry_out(form, "");
        return;
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* a core file would hold the key */
    if (!signer_load(form->task.fields->key_path, &form->typed_signer, &error))
        set_remark(form, STYLE_ERROR, error.message);
    else if (form->typed_signer.key.encrypted)
        prompt_open_secret(form->screen, "The key's password:", carry_out, form);
    else
        carry_out(form, "");
}

static void confirm(Form *form)
{
    if (!check(form))
        screen_say(form->screen, STYLE_ERROR, "Nothing was %s.", form->task.kind->done);
    else if (!form->task.fields->key_path)
        screen_say(form->screen, STYLE_ERROR, "A feed is signed: s chooses the secret key.");
    else
        prompt_ask(form->screen, form->task.kind->question, sign_and_carry_out, form);
}

static void set_field(void *context, const char *text)
{
    Form *form = context;
    const Publishing *fields = form->task.fields;
    Arena *strings = form->task.strings;
    const bool is_path = form->edited == &fields->feed || form->edited == &fields->key_path;
    if (*text)
        *form->edited = is_path ? prompt_keep_path(strings, text) : arena_copy(strings, text);
    check(form);
}

static void edit(Form *form, const char *label, const char **field)
{
    form->edited = field;
    prompt_open(form->screen, label, *field ? *field : "", set_field, form);
}

static void act(void *state, KeyAction action)
{
    Form *form = state;
    Publishing *fields = form->task.fields;
    if (action == ACTION_ACCEPT)
        confirm(form);
    else if (action == ACTION_EDIT_OUTPUT)
        edit(form, "The feed's folder:", &fields->feed);
    else if (action == ACTION_EDIT_NEW_VERSION)
        edit(form, "Version:", &fields->version);
    else if (action == ACTION_EDIT_CHANNEL)
        edit(form, "Channel:", &fields->channel);
    else if (action == ACTION_EDIT_KEY)
        edit(form, "The secret key's file:", &fields->key_path);
    else
        list_act(&form->list, action);
}

static void destroy(void *state)
{
    Form *form = state;
    signer_wipe(&form->typed_signer);
    notes_free(&form->remarks);
    notes_free(&form->wrapped);
    free(form);
}

void feed_form_open(Screen *screen, FeedFormTask task)
{
    Form *form = memory_alloc(sizeof *form);
    *form =
        (Form){.screen = screen,
               .task = task,
               .type = {.keymap = task.kind->keymap, .draw = draw, .act = act, .destroy = destroy},
               .list.pager = true};
    check(form);
    screen_push(screen, &form->type, form);
}
