/* The write screen: a last look at what will be written, and what came of writing it. */
#ifndef SHIPDIFF_UI_VIEWS_WRITER_H
#define SHIPDIFF_UI_VIEWS_WRITER_H

#include "ui/kit/screen.h"
#include "ui/model/session.h"

void writer_open(Screen *screen, Session *session);

#endif
