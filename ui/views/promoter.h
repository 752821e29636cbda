/* The promote screen: a channel is pointed at a version in the list of a feed's. */
#ifndef SHIPDIFF_UI_VIEWS_PROMOTER_H
#define SHIPDIFF_UI_VIEWS_PROMOTER_H

#include "ui/kit/screen.h"
#include "ui/model/session.h"

/* It outlasts the screen, so that the key is typed once. The rest starts zeroed. */
typedef struct {
    const BuildOptions *build;
    Notes *promoted; /* gets a line for each promotion */
    void (*changed)(void *context);
    void *context;
    Publishing fields;
    Arena strings;
} Promoter;

void promoter_open(Screen *screen, Promoter *promoter, const char *feed, const char *version);
void promoter_free(Promoter *promoter);

#endif
