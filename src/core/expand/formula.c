#include "core/expand/formula.h"

#include "core/io/buffered.h"

enum {
    WINDOW_BYTES = 1024,
    ORIGIN_BITS = 3,
    ORIGIN_MASK = (1 << ORIGIN_BITS) - 1,
    COUNT_SHIFT = 2 * ORIGIN_BITS,
};

void guesser_start(Guesser *guesser, Source *file)
{
    *guesser = (Guesser){.origins[ORIGIN_FILE_END] = file->size};
    for (size_t i = 0; i < ORIGINS; i++)
        guesser->windows[i] = window_open_of(file, WINDOW_BYTES);
}

void guesser_free(Guesser *guesser)
{
    for (size_t i = 0; i < ORIGINS; i++)
        source_release(guesser->windows[i]);
}

bool guesser_apply(const Guesser *guesser, const Formula *formula, uint64_t *guess, Error *error)
{
    const Fields fields = formula->fields;
    Source *file = guesser->windows[fields.origin];
    const uint64_t at = guesser->origins[fields.origin] + (uint64_t)fields.distance;
    const size_t size = (size_t)fields.count * fields.width;
    uint8_t bytes[FORMULA_MOST_FIELDS * FORMULA_WIDEST_FIELD] = {0};
    const bool ok = size == 0 || at > file->size || size > file->size - at ||
                    source_read(file, at, bytes, size, error);
    *guess = guesser->origins[formula->origin] + fields_sum(fields, bytes) + formula->constant;
    return ok;
}

void formula_write(const Formula *formula, Buffer *out)
{
    const Fields fields = formula->fields;
    buffer_append_byte(out, (uint8_t)(formula->origin | fields.origin << ORIGIN_BITS |
                                      fields.count << COUNT_SHIFT));
    if (fields.count > 0) {
        buffer_append_byte(out, fields.width);
        binary_append_signed(out, fields.distance);
    }
    binary_append_signed(out, (int64_t)formula->constant);
}

bool formula_read(Cursor *cursor, Formula *formula)
{
    const uint8_t code = (uint8_t)cursor_le(cursor, 1), count = code >> COUNT_SHIFT;
    const uint8_t width = count > 0 ? (uint8_t)cursor_le(cursor, 1) : 0;
    const int64_t distance = count > 0 ? cursor_signed(cursor) : 0;
    *formula = (Formula){.constant = (uint64_t)cursor_signed(cursor),
                         .fields = {.origin = code >> ORIGIN_BITS & ORIGIN_MASK,
                                    .distance = (int8_t)distance,
                                    .width = width,
                                    .count = count},
                         .origin = code & ORIGIN_MASK};
    return !cursor->overrun && formula->origin < ORIGINS && formula->fields.origin < ORIGINS &&
           width <= FORMULA_WIDEST_FIELD && distance >= INT8_MIN && distance <= INT8_MAX;
}
