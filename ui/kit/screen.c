#include "ui/kit/screen.h"

#include <string.h>

#include "ui/kit/help.h"

/* Lower screens give these lines to the view. */
enum {
    HEIGHT_FOR_STATUS = 3,
    HEIGHT_FOR_KEY_BAR = 6
};

Screen *screen_open(unsigned threads, Error *error)
{
    Screen *screen = memory_zeroed(1, sizeof *screen);
    if (!jobs_open(&screen->jobs, threads, error)) {
        free(screen);
        return NULL;
    }
    screen->terminal = terminal_open(error);
    if (screen->terminal)
        return screen;
    screen_close(screen);
    return NULL;
}

void screen_close(Screen *screen)
{
    if (!screen)
        return;
    terminal_close(screen->terminal);
    jobs_close(&screen->jobs);
    canvas_free(&screen->canvas);
    array_free(&screen->views);
    array_free(&screen->typed_ahead);
    free(screen->message);
    free(screen);
}

void screen_push(Screen *screen, const ViewType *type, void *state)
{
    array_push(&screen->views, (View){type, state});
}

void screen_pop(Screen *screen)
{
    const View view = screen->views.items[--screen->views.count];
    if (view.type->destroy)
        view.type->destroy(view.state);
}

void screen_retype(Screen *screen, const ViewType *type)
{
    screen->views.items[screen->views.count - 1].type = type;
}

void screen_tell(Screen *screen, Style style, char *text)
{
    free(screen->message);
    screen->message = text;
    screen->message_style = style;
}

void screen_report(Screen *screen, const Error *error)
{
    if (error->kind != ERROR_CANCELLED)
        screen_say(screen, STYLE_ERROR, "%s", error->message);
}

/* A long message grows upwards, over the view. */
static void draw_message(const Screen *screen, Area area)
{
    Notes lines = {0};
    canvas_wrap(area.canvas, screen->message, area.width - 2, &lines);
    const Area box = area_take_bottom(&area, (int)lines.count);
    for (int row = 0; row < box.height; row++) {
        Pen pen = area_pen(box, row);
        pen_clear(pen);
        pen_skip(&pen, 1);
        pen_text(&pen, screen->message_style, lines.items[row]);
    }
    notes_free(&lines);
}

static Keymap keymap_for_bar(const View *view)
{
    const bool is_reviewing = view->type->is_reviewing && view->type->is_reviewing(view->state);
    return view->type->keymap | (is_reviewing ? KEYMAP_REVIEWING : 0);
}

static void draw_views(Screen *screen)
{
    Area area = terminal_begin(screen->terminal, &screen->canvas);
    const View *top = &screen->views.items[screen->views.count - 1];
    const View *shown = top;
    while (!shown->type->draw)
        shown--;
    if (area.height >= HEIGHT_FOR_KEY_BAR)
        actions_draw_bar(keymap_for_bar(top), area_pen(area_take_bottom(&area, 1), 0));
    const Area above_bar = area;
    const Area status = area_take_bottom(&area, area.height >= HEIGHT_FOR_STATUS || shown != top);
    shown->type->draw(shown->state, area);
    if (screen->message)
        draw_message(screen, above_bar);
    else if (top->type->draw_status)
        top->type->draw_status(top->state, area_pen(status, 0));
}

static void dispatch(Screen *screen, Key key)
{
    const View view = screen->views.items[screen->views.count - 1];
    const KeyAction action = actions_find(view.type->keymap, key);
    if (action != ACTION_NONE)
        screen_tell(screen, STYLE_PLAIN, NULL);
    if (action == ACTION_BACK)
        screen_pop(screen);
    else if (action == ACTION_HELP)
        help_open(screen, view.type->keymap);
    else if (action == ACTION_REDRAW)
        terminal_forget();
    else if (action != ACTION_NONE)
        view.type->act(view.state, action);
    else if (view.type->type_key)
        view.type->type_key(view.state, key);
}

static Key next_key(Screen *screen)
{
    if (screen->typed_ahead.count == 0)
        return terminal_key();
    Key *keys = screen->typed_ahead.items;
    const Key key = keys[0];
    memmove(keys, keys + 1, --screen->typed_ahead.count * sizeof *keys);
    return key;
}

static void prepare_status(const Screen *screen)
{
    const View *top = &screen->views.items[screen->views.count - 1];
    if (top->type->prepare_status && !screen->message)
        top->type->prepare_status(top->state);
}

void screen_run(Screen *screen)
{
    while (screen->views.count > 0 && !terminal_is_ending()) {
        jobs_reap(&screen->jobs);
        const Key key = next_key(screen);
        /* Drawing settles what a key acts on, such as a page's height; only sending can wait. */
        draw_views(screen);
        if (key != KEYS_NONE) {
            dispatch(screen, key);
            continue;
        }
        terminal_show(screen->terminal, &screen->canvas);
        prepare_status(screen);
        const bool may_suspend = !jobs_find_essential(&screen->jobs);
        terminal_wait(screen->terminal, screen->jobs.wake[0], -1, may_suspend);
    }
    while (screen->views.count > 0)
        screen_pop(screen);
}
