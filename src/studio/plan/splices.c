#include "studio/plan/splices.h"

#include <ctype.h>
#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/limits.h"

void splices_render(const Splices *splices, Buffer *out)
{
    for (size_t i = 0; i < splices->count; i++) {
        const Splice *splice = &splices->items[i];
        buffer_printf(out, "%s%" PRIu32 "+%" PRIu32 ":%" PRIu32 "+%" PRIu32, i > 0 ? "," : "",
                      splice->old.start, splice->old.size, splice->new.start, splice->new.size);
    }
}

static bool take_number(const char **at, uint32_t *number)
{
    if (!isdigit((uint8_t) * *at))
        return false;
    char *end = NULL;
    const unsigned long long value = strtoull(*at, &end, 10);
    *at = end;
    *number = (uint32_t)value;
    return value <= MIB(SPLICES_LIMIT_MIB);
}

static bool take_sign(const char **at, char sign)
{
    const bool found = **at == sign;
    *at += found;
    return found;
}

static bool take_range(const char **at, SpliceRange *range)
{
    return take_number(at, &range->start) && take_sign(at, '+') && take_number(at, &range->size);
}

bool splices_parse(const char *text, Splices *splices, Error *error)
{
    uint32_t reached = 0;
    bool ok;
    do {
        Splice splice = {0};
        ok = take_range(&text, &splice.old) && take_sign(&text, ':') &&
             take_range(&text, &splice.new);
        if (ok && splice.old.start < reached)
            return error_format(error, "the ranges of ship= overlap, or are out of order");
        reached = splice.old.start + splice.old.size;
        array_push(splices, splice);
    } while (ok && take_sign(&text, ','));
    return (ok && *text == '\0') ||
           error_format(error,
                        "ship= takes byte ranges of the old and the new file, within %d MiB, as in "
                        "ship=120+14:120+16,300+0:302+9",
                        SPLICES_LIMIT_MIB);
}

static void append_with_old_ends(const char *bytes, size_t size, const EndChange *ends, Buffer *out)
{
    /* One of two different ends is a single code unit, and ends start only where units do. */
    const size_t unit = MIN(ends->old.size, ends->new.size);
    size_t copied = 0;
    for (size_t at = 0; unit > 0 && at + ends->new.size <= size;) {
        if (memcmp(bytes + at, ends->new.bytes, ends->new.size) != 0) {
            at += unit;
            continue;
        }
        buffer_append(out, bytes + copied, at - copied);
        buffer_append(out, ends->old.bytes, ends->old.size);
        copied = at += ends->new.size;
    }
    buffer_append(out, bytes + copied, size - copied);
}

static bool lies_within(SpliceRange range, const Buffer *file)
{
    return (uint64_t)range.start + range.size <= file->size;
}

bool splices_apply(const Splices *splices, const EndChange *ends, const Buffer *old,
                   const Buffer *new, Buffer *out, Error *error)
{
    size_t copied = 0;
    for (size_t i = 0; i < splices->count; i++) {
        const Splice *splice = &splices->items[i];
        if (!lies_within(splice->old, old) || !lies_within(splice->new, new) ||
            splice->old.start < copied)
            return error_set(error, "range %zu of ship= lies outside the file", i + 1);
        buffer_append(out, buffer_text(old) + copied, splice->old.start - copied);
        append_with_old_ends(buffer_text(new) + splice->new.start, splice->new.size, ends, out);
        copied = (size_t)splice->old.start + splice->old.size;
    }
    buffer_append(out, buffer_text(old) + copied, old->size - copied);
    return true;
}

static bool read_splices(HunkChoice *choice, const char *text, Arena *strings, Error *error)
{
    Splices splices = {0};
    const bool ok = splices_parse(text, &splices, error);
    choice->splices = arena_copy(strings, text);
    choice->shipped = (uint32_t)splices.count;
    array_free(&splices);
    return ok;
}

static bool take_end(const char **at, EncodedEnd *end)
{
    size_t size = 0;
    const bool ok =
        sodium_hex2bin(end->bytes, sizeof end->bytes, *at, strlen(*at), NULL, &size, at) == 0;
    end->size = (uint8_t)size;
    return ok && size > 0;
}

/* NULL if the field has another key. */
static const char *value_of(const char *field, const char *key)
{
    return strncmp(field, key, strlen(key)) == 0 ? field + strlen(key) : NULL;
}

bool hunk_choice_read_field(HunkChoice *choice, const char *field, Arena *strings, bool *known,
                            Error *error)
{
    const char *value;
    *known = true;
    if ((value = value_of(field, "ship=")))
        return read_splices(choice, value, strings, error);
    if ((value = value_of(field, "held=")))
        return (take_number(&value, &choice->held) && *value == '\0') ||
               error_format(error, "held= takes the number of hunks that are held back");
    if ((value = value_of(field, "ends=")))
        return (take_end(&value, &choice->ends.old) && take_sign(&value, ':') &&
                take_end(&value, &choice->ends.new) && *value == '\0') ||
               error_format(error, "ends= takes the old and the new line end in hex, as in "
                                   "ends=0d0a:0a");
    if ((value = value_of(field, "result=")))
        return digest_parse(DIGEST_SHA256, value, &choice->result) ||
               error_format(error, "result= takes 64 hex digits");
    *known = false;
    return true;
}

static void render_end(const char *before, const EncodedEnd *end, Buffer *out)
{
    char hex[2 * SPLICE_END_BYTES + 1];
    buffer_printf(out, "%s%s", before, sodium_bin2hex(hex, sizeof hex, end->bytes, end->size));
}

void hunk_choice_render(const HunkChoice *choice, Buffer *out)
{
    buffer_printf(out, "\tship=%s\theld=%" PRIu32, choice->splices, choice->held);
    if (choice->ends.old.size > 0) {
        render_end("\tends=", &choice->ends.old, out);
        render_end(":", &choice->ends.new, out);
    }
    if (choice->result.kind == DIGEST_SHA256)
        buffer_printf(out, "\tresult=%s", digest_hex(&choice->result).text);
}
