/* What all JSON lines share. A NULL value sets nothing. */
#ifndef SHIPDIFF_STUDIO_REPORT_JSON_H
#define SHIPDIFF_STUDIO_REPORT_JSON_H

#include <jansson.h>
#include <stdbool.h>

#include "core/base/buffer.h"

void report_json_set_path(json_t *object, const char *key, const char *path, bool encoded);
void report_json_set_prose(json_t *object, const char *key, const char *prose);
/* Appends the object as a line, and frees it. */
void report_json_append(json_t *object, Buffer *out);

#endif
