/* Two paths as one text, with what differs in braces. The caller frees the results. */
#ifndef SHIPDIFF_UI_VIEWS_RENAMING_H
#define SHIPDIFF_UI_VIEWS_RENAMING_H

#include "ui/kit/canvas.h"

/* "sound/{vo → voice}/a.ogg" */
NEVER_NULL char *renaming_of_move(const Canvas *canvas, const char *from, const char *to);
/* "lib/core-{3.9.8 → 3.9.9}.jar". Long hashes are cut short. */
NEVER_NULL char *renaming_of_pair(const Canvas *canvas, const char *from, const char *to);

#endif
