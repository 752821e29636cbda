/* A screen that changes a feed: its fields, a question, the key's password, and the wait. */
#ifndef SHIPDIFF_UI_VIEWS_FEED_FORM_H
#define SHIPDIFF_UI_VIEWS_FEED_FORM_H

#include "studio/publish/publish.h"
#include "ui/kit/screen.h"
#include "ui/model/session.h"

typedef struct {
    Keymap keymap; /* a field that it has no key for is fixed */
    const char *title, *question;
    const char *doing, *done; /* as in "Publishing 1.1" and "Nothing was published." */
    /* Says in `remarks` what Enter would do. */
    bool (*check)(void *context, Notes *remarks, Error *error);
    /* On another thread. */
    bool (*run)(void *context, const Signer *signer, PublishReport *report, Work *work,
                Error *error);
    void (*succeeded)(void *context, const char *summary);
} FeedFormKind;

/* All is borrowed while the screen is open. */
typedef struct {
    const FeedFormKind *kind;
    void *context;
    Publishing *fields;
    Arena *strings;       /* for what is typed */
    const Signer *signer; /* the unlocked key of --sign, or NULL */
} FeedFormTask;

void feed_form_open(Screen *screen, FeedFormTask task);

#endif
