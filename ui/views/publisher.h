/* The publish screen: the target goes into a feed, as the next version of a channel. */
#ifndef SHIPDIFF_UI_VIEWS_PUBLISHER_H
#define SHIPDIFF_UI_VIEWS_PUBLISHER_H

#include "ui/kit/screen.h"
#include "ui/model/session.h"

/* The write screen opens it, once nothing in the review stands in the way. */
void publisher_open(Screen *screen, Session *session);

#endif
