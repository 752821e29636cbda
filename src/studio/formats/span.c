#include "studio/formats/span.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"

enum {
    EFFORT_PER_BYTE = 32,
    FREE_EFFORT_MIB = 16,
    EFFORT_PER_READ = 256,
    PAUSE_EVERY_MIB = 1,
    LOAD_LIMIT_MIB = 512,
    UNLOADED_TEXT_BYTES = 4096
};

Span image_open(Image *image, Source *source, Work *work)
{
    *image = (Image){.source = source, .work = work};
    return (Span){.image = image, .size = source->size};
}

bool image_check(const Image *image, Error *error)
{
    if (image->failed)
        *error = image->failure;
    return !image->failed;
}

void image_close(Image *image)
{
    for (size_t i = 0; i < image->loaded.count; i++)
        free(image->loaded.items[i]);
    array_free(&image->loaded);
}

void span_refuse(Span span, const char *cause)
{
    if (span_ok(span))
        error_write(&span.image->failure, ERROR_FORMAT, 0, "%s", cause);
    span.image->failed = true;
}

bool span_spend(Span span, uint64_t amount)
{
    Image *image = span.image;
    image->effort += amount;
    if (image->effort < image->next_pause || image->failed)
        return !image->failed;
    image->next_pause = image->effort + MIB(PAUSE_EVERY_MIB);
    if (image->effort > image->source->size * EFFORT_PER_BYTE + MIB(FREE_EFFORT_MIB))
        span_refuse(span, "its tables overlap too much");
    else
        image->failed = !work_advance(image->work, 0, 0, &image->failure);
    return !image->failed;
}

Span span_part(Span span, uint64_t at, uint64_t size)
{
    if (at > span.size || size > span.size - at) {
        span_refuse(span, "it is cut short, or a table in it is damaged");
        at = size = 0;
    }
    return (Span){span.image, span.offset + at, size, span.bytes ? span.bytes + at : NULL,
                  span.big_endian};
}

Span span_from(Span span, uint64_t at)
{
    return span_part(span, at, span.size - at);
}

Span span_table(Span span, uint64_t at, uint64_t count, uint64_t item_bytes)
{
    uint64_t size = 0;
    return span_part(span, at,
                     __builtin_mul_overflow(count, item_bytes, &size) ? UINT64_MAX : size);
}

static bool read_span(Span span, uint8_t *bytes)
{
    Image *image = span.image;
    if (span_spend(span, EFFORT_PER_READ) && span.size > 0)
        image->failed = !source_read(image->source, span.offset, bytes, span.size, &image->failure);
    return !image->failed;
}

Span span_load(Span span)
{
    if (span.size > MIB(LOAD_LIMIT_MIB))
        span_refuse(span, "a table in it is too large");
    if (!span.bytes && span_spend(span, span.size)) {
        uint8_t *bytes = memory_alloc(span.size + 1);
        array_push(&span.image->loaded, bytes);
        span.bytes = read_span(span, bytes) ? bytes : NULL;
    }
    if (!span.bytes) {
        span.bytes = (const uint8_t *)"";
        span.size = 0;
    }
    return span;
}

uint64_t span_number(Span span, uint64_t at, size_t width)
{
    uint8_t copy[sizeof(uint64_t)] = {0};
    const Span field = span_part(span, at, width);
    if (!span_spend(span, 1) || (!field.bytes && !read_span(field, copy)))
        return 0;
    const uint8_t *bytes = field.bytes ? field.bytes : copy;
    return span.big_endian ? binary_load_be(bytes, width) : binary_load_le(bytes, width);
}

uint64_t span_decimal(Span field)
{
    uint64_t value = 0;
    field = span_load(field);
    for (size_t i = 0; i < field.size && field.bytes[i] >= '0' && field.bytes[i] <= '9'; i++)
        value = 10 * value + (uint64_t)(field.bytes[i] - '0');
    return value;
}

const char *span_text(Span span, uint64_t at)
{
    Span rest = span_from(span, at);
    if (!span_ok(span))
        return "";
    rest = span_load(rest.bytes ? rest : span_part(rest, 0, MIN(rest.size, UNLOADED_TEXT_BYTES)));
    const size_t size = strnlen((const char *)rest.bytes, rest.size);
    if (size == rest.size)
        span_refuse(span, "a name in it has no end");
    return span_spend(span, size) ? (const char *)rest.bytes : "";
}

bool span_starts_with(Span span, const void *bytes, size_t size)
{
    if (span.size < size)
        return false;
    const Span start = span_load(span_part(span, 0, size));
    return start.size == size && memcmp(start.bytes, bytes, size) == 0;
}
