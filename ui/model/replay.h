/* The `build` command that writes the same patch as the browser would, or `publish` if it has. */
#ifndef SHIPDIFF_UI_MODEL_REPLAY_H
#define SHIPDIFF_UI_MODEL_REPLAY_H

#include "ui/model/session.h"

/* Appends its words, unquoted. Call it after the last save. */
void replay_spell(const Session *session, Notes *words);

#endif
