/*
 * Ranges of a file whose tables point at each other, as a program's do. After a read that fails
 * or lies out of range, all others yield zeros: loops test span_ok, and image_check tells why.
 */
#ifndef SHIPDIFF_STUDIO_FORMATS_SPAN_H
#define SHIPDIFF_STUDIO_FORMATS_SPAN_H

#include "core/base/array.h"
#include "core/io/source.h"

typedef struct {
    Source *source;
    Work *work;
    ARRAY(uint8_t *) loaded;
    /* Tables that overlap could be read without end, so all reading counts against a budget. */
    uint64_t effort, next_pause;
    bool failed;
    Error failure;
} Image;

typedef struct {
    Image *image;
    uint64_t offset, size; /* in the file */
    const uint8_t *bytes;  /* NULL unless it, or what it is part of, was loaded */
    bool big_endian;
} Span;

/* Gives the whole file, and reads nothing yet. The source is borrowed. */
Span image_open(Image *image, Source *source, Work *work);
MUST_CHECK bool image_check(const Image *image, Error *error);
/* Ends all its spans and texts. Accepts a zeroed image. */
void image_close(Image *image);

static inline bool span_ok(Span span)
{
    return !span.image->failed;
}

/* Makes it an ERROR_FORMAT, unless something failed before. */
void span_refuse(Span span, const char *cause);
/* Counts work on `amount` bytes. False once anything has failed. */
bool span_spend(Span span, uint64_t amount);

Span span_part(Span span, uint64_t at, uint64_t size);
Span span_from(Span span, uint64_t at);
Span span_table(Span span, uint64_t at, uint64_t count, uint64_t item_bytes);
/* The same, with `bytes`; or an empty span. */
Span span_load(Span span);

uint64_t span_number(Span span, uint64_t at, size_t width);
/* The number that its first digits spell, or 0. */
uint64_t span_decimal(Span field);
/* Text that ends in a NUL within the span. */
NEVER_NULL const char *span_text(Span span, uint64_t at);
/* Never fails for being too short. */
bool span_starts_with(Span span, const void *bytes, size_t size);

#endif
