/* The help screen, drawn from the table of actions. */
#ifndef SHIPDIFF_UI_KIT_HELP_H
#define SHIPDIFF_UI_KIT_HELP_H

#include "ui/kit/screen.h"

void help_open(Screen *screen, Keymap keymap);

#endif
