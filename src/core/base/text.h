/* Names are bytes. These functions append them in a form that is safe where they are going. */
#ifndef SHIPDIFF_CORE_BASE_TEXT_H
#define SHIPDIFF_CORE_BASE_TEXT_H

#include <stdbool.h>

#include "core/base/buffer.h"

typedef enum {
    CHARSET_ASCII,
    CHARSET_UTF8
} Charset;

/*
 * For a terminal: control and invisible formatting characters, bytes that are not UTF-8, and all
 * that `charset` lacks become \n, \t, \r or \xHH.
 */
void text_display(Buffer *out, const char *text, size_t size, Charset charset);

/* As git prints a path: if any byte is unusual, in double quotes with C escapes. */
void text_quote_like_git(Buffer *out, const char *name);

/* For XML and JSON: whether they would not carry `name` faithfully, and the form that they do. */
bool text_needs_encoding(const char *name);
void text_percent_encode(Buffer *out, const char *name);
/* False for a malformed escape, or one that stands for NUL. */
MUST_CHECK bool text_percent_decode(Buffer *out, const char *text);

/* What two names share if a file system that ignores case and normalisation takes them as one. */
void text_fold(Buffer *out, const char *name);

/* These ignore the case of ASCII letters. */
bool text_starts_with(const char *text, const char *word);
bool text_ends_with(const char *text, const char *word);

/* The byte that two hex digits stand for, or -1. Reads no further than a NUL. */
int text_hex_byte(const char *digits);

typedef struct {
    char text[16];
} SizeText;

/* "11 B", "75.3 KB", "1.2 GB", in powers of 1024. */
SizeText text_size(uint64_t bytes);

/* "" or "s". */
const char *text_plural(uint64_t count);

#endif
