/* Offering a new pair the decisions of an earlier one with the same old side. */
#ifndef SHIPDIFF_UI_VIEWS_OFFER_H
#define SHIPDIFF_UI_VIEWS_OFFER_H

#include "ui/views/browser_state.h"

/* Says nothing if there is no earlier review. */
void offer_announce(Screen *screen, const EarlierReview *earlier);
void offer_take(BrowserState *browser);

#endif
