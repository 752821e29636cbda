/* The inspector on two versions other than those under review. Nothing is decided there. */
#ifndef SHIPDIFF_UI_VIEWS_GLANCE_H
#define SHIPDIFF_UI_VIEWS_GLANCE_H

#include "ui/views/browser_state.h"

/*
 * Takes over the plan, whose pairs have been found. For a folder or package it starts at the first
 * changed file in it. `filter` limits the files that J and K step to, or is NULL.
 */
void glance_open(Screen *screen, Plan *plan, EntryId entry, const char *filter);
/* For the inspector to call as it closes. */
void glance_close(BrowserState *glance);

#endif
