/* What --progress=json prints. A reader that has gone away does not stop an update. */
#ifndef SHIPDIFF_CLI_SHARED_JSON_LINES_H
#define SHIPDIFF_CLI_SHARED_JSON_LINES_H

#include "player/api/shipdiff.h"

/* A shipdiff_progress, which needs no context. */
void json_print_progress(void *context, shipdiff_phase phase, uint64_t done, uint64_t total);
/* `message` is lines that text_display has made safe. */
void json_print_result(shipdiff_result result, const char *message);

#endif
