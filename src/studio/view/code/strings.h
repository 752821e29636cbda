/* Text among a program's data. */
#ifndef SHIPDIFF_STUDIO_VIEW_CODE_STRINGS_H
#define SHIPDIFF_STUDIO_VIEW_CODE_STRINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void StringTaker(void *context, const char *text, bool is_wide);

/*
 * Hands over each line of UTF-8 text, and of ASCII in UTF-16, and zeroes its bytes. A long one
 * comes in pieces. Numbers that happen to be printable are left, as far as they can be told.
 */
void strings_take(uint8_t *bytes, size_t size, StringTaker *take, void *context);

#endif
