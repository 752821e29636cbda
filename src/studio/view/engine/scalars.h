/* Numbers, strings and runs of bytes as the engines' viewers spell them. */
#ifndef SHIPDIFF_STUDIO_VIEW_ENGINE_SCALARS_H
#define SHIPDIFF_STUDIO_VIEW_ENGINE_SCALARS_H

#include "core/base/binary.h"
#include "core/io/digest.h"
#include "studio/view/viewer.h"

enum {
    MOST_NESTING = 64,          /* of values within values */
    MOST_LISTED_NUMBERS = 4096, /* a longer array is told by its digest */
    INDENT_WIDTH = 2
};

/* A Cursor with a byte order. */
typedef struct {
    Cursor cursor;
    bool big_endian;
} Scanner;

uint64_t scanner_take(Scanner *scanner, size_t width);
int64_t scanner_take_signed(Scanner *scanner, size_t width);
void scanner_align(Scanner *scanner);

/* A float or a double, by `width`, in as few digits as tell it from any other. */
void scalar_append_real(Buffer *out, uint64_t bits, size_t width);
/* "679.4 KB, sha256 1a2b3c4d5e6f" */
void scalar_append_digest(Buffer *out, uint64_t size, const Digest *digest);
/* A few bytes in hex, and more by their size and digest. */
void scalar_append_bytes(Buffer *out, const uint8_t *bytes, size_t size);

/* Values within values, as indented lines that each have a path for their place. */
typedef struct {
    Rendering *rendering;
    Buffer path;
    Buffer line; /* the one being written */
    unsigned depth;
} Sheet;

/* Ends the line. */
void sheet_flush(Sheet *sheet);
/* Ends a line wherever the text does. */
void sheet_append(Sheet *sheet, const void *text, size_t size);
void sheet_free(Sheet *sheet);
/* A Viewer's `summarise`: the places that changed, if there are two sides. */
void sheet_summarise(const ViewDiff *diff, Buffer *out);

#endif
