/* The stack of views, the status line and key bar beneath them, and the main loop. */
#ifndef SHIPDIFF_UI_KIT_SCREEN_H
#define SHIPDIFF_UI_KIT_SCREEN_H

#include "ui/kit/actions.h"
#include "ui/kit/job.h"
#include "ui/kit/terminal.h"

/* Each function takes the view's own state. All but `act` may be NULL. */
typedef struct {
    Keymap keymap;
    /* Without it, the view beneath shows through. */
    void (*draw)(void *state, Area area);
    /* The line above the key bar, when there is no message. */
    void (*draw_status)(void *state, Pen pen);
    /* Starts a job for the status line. The screen has been sent, so no key waits for that. */
    void (*prepare_status)(void *state);
    /* Whether the key bar adds KEYMAP_REVIEWING. */
    bool (*is_reviewing)(const void *state);
    /* Not for ACTION_BACK, ACTION_HELP or ACTION_REDRAW. It may pop its view as its last step. */
    void (*act)(void *state, KeyAction action);
    /* A key that is bound to no action. */
    void (*type_key)(void *state, Key key);
    void (*destroy)(void *state);
} ViewType;

typedef struct {
    const ViewType *type;
    void *state;
} View;

typedef struct {
    Terminal *terminal;
    Canvas canvas;
    Jobs jobs;
    ARRAY(View) views;
    ARRAY(Key) typed_ahead; /* during a wait */
    char *message;          /* shows until the next key */
    Style message_style;
} Screen;

/* Takes over the terminal. NULL on error. */
MUST_CHECK Screen *screen_open(unsigned threads, Error *error);
void screen_close(Screen *screen);

void screen_push(Screen *screen, const ViewType *type, void *state);
void screen_pop(Screen *screen);
/* Gives the top view other keys and functions. It keeps its state. */
void screen_retype(Screen *screen, const ViewType *type);
/* Runs until the last view is popped or a signal asks for the end, and leaves no view. */
void screen_run(Screen *screen);

/* Takes over `text`. */
void screen_tell(Screen *screen, Style style, char *text);
#define screen_say(screen, style, ...) screen_tell(screen, style, string_format(__VA_ARGS__))
/* Says what went wrong, unless it was cancelled. */
void screen_report(Screen *screen, const Error *error);

#endif
