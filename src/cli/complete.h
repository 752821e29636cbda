/* What a shell may offer next on a command line. The scripts in completions/ ask for it. */
#ifndef SHIPDIFF_CLI_COMPLETE_H
#define SHIPDIFF_CLI_COMPLETE_H

#include "core/base/buffer.h"

#define COMPLETE_OPTION "--complete"

/*
 * `words` are the arguments up to the one at the cursor, which may be empty. Appends a line for
 * each word that may stand there, with a tab and its meaning, and "/" if a path may. To ask for the
 * rest of "--name=val", pass "--name=" and "val".
 */
void complete_words(int count, char *const *words, Buffer *out);

#endif
