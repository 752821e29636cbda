#include "studio/view/engine/scalars.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/text.h"

enum {
    MOST_SPELLED_BYTES = 24,
    SHOWN_DIGEST_DIGITS = 12,
    REAL_TEXT_BYTES = DBL_MAX_10_EXP + 8 /* more than is needed, which gcc cannot tell */
};

uint64_t scanner_take(Scanner *scanner, size_t width)
{
    return scanner->big_endian ? cursor_be(&scanner->cursor, width)
                               : cursor_le(&scanner->cursor, width);
}

int64_t scanner_take_signed(Scanner *scanner, size_t width)
{
    const uint64_t sign = (uint64_t)1 << (8 * width - 1);
    return (int64_t)((scanner_take(scanner, width) ^ sign) - sign);
}

/* The last padding may be left off. */
void scanner_align(Scanner *scanner)
{
    Cursor *cursor = &scanner->cursor;
    cursor->at = (size_t)MIN(binary_aligned(cursor->at, 4), cursor->size);
}

static bool reads_back(const char *text, uint64_t bits, size_t width)
{
    const union {
        float value;
        uint32_t bits;
    } narrow = {.value = strtof(text, NULL)};
    const union {
        double value;
        uint64_t bits;
    } wide = {.value = strtod(text, NULL)};
    return bits == (width == sizeof(float) ? narrow.bits : wide.bits);
}

void scalar_append_real(Buffer *out, uint64_t bits, size_t width)
{
    const uint32_t narrow_bits = (uint32_t)bits;
    float narrow = 0;
    double value = 0;
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    memcpy(&value, &bits, sizeof value);
    if (width == sizeof narrow)
        value = (double)narrow;
    if (isnan(value)) {
        buffer_printf(out, "nan(%" PRIx64 ")", bits);
        return;
    }
    char text[REAL_TEXT_BYTES];
    int digits = width == sizeof narrow ? FLT_DIG : DBL_DIG;
    do
        snprintf(text, sizeof text, "%.*g", digits, value);
    while (!reads_back(text, bits, width) && digits++ < DBL_DECIMAL_DIG);
    buffer_append_text(out, text);
}

void scalar_append_digest(Buffer *out, uint64_t size, const Digest *digest)
{
    buffer_printf(out, "%s, sha256 %.*s", text_size(size).text, SHOWN_DIGEST_DIGITS,
                  digest_hex(digest).text);
}

void scalar_append_bytes(Buffer *out, const uint8_t *bytes, size_t size)
{
    if (size > MOST_SPELLED_BYTES) {
        const Digest digest = digest_of_bytes(DIGEST_SHA256, bytes, size);
        scalar_append_digest(out, size, &digest);
        return;
    }
    buffer_append_byte(out, '<');
    for (size_t i = 0; i < size; i++)
        buffer_printf(out, "%02x", bytes[i]);
    buffer_append_byte(out, '>');
}

void sheet_flush(Sheet *sheet)
{
    Buffer line = {0};
    buffer_printf(&line, "%*s", (int)(INDENT_WIDTH * sheet->depth), "");
    buffer_append(&line, buffer_text(&sheet->line), sheet->line.size);
    rendering_set_place(sheet->rendering, "%s", buffer_text(&sheet->path));
    rendering_add_line(sheet->rendering, line.bytes, line.size);
    buffer_truncate(&sheet->line, 0);
    buffer_free(&line);
}

void sheet_append(Sheet *sheet, const void *text, size_t size)
{
    const uint8_t *bytes = text;
    for (size_t i = 0; i < size && !sheet->rendering->overflowed; i++)
        if (bytes[i] == '\n')
            sheet_flush(sheet);
        else
            buffer_append_byte(&sheet->line, bytes[i]);
}

void sheet_free(Sheet *sheet)
{
    buffer_free(&sheet->path);
    buffer_free(&sheet->line);
}

void sheet_summarise(const ViewDiff *diff, Buffer *out)
{
    if (diff->sides[SIDE_OLD].sites.count > 0 && diff->sides[SIDE_NEW].sites.count > 0)
        view_diff_name_places(diff, out);
}
