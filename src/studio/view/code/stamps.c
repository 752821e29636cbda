#include "studio/view/code/stamps.h"

#include <time.h>

#include "core/base/arithmetic.h"
#include "core/base/text.h"
#include "core/io/digest.h"

enum {
    MOST_SPELLED_BYTES = 36
};

void stamps_add(Stamps *stamps, const char *name, Span field, StampForm form)
{
    if (field.size > 0)
        array_push(stamps, (Stamp){name, field, form});
}

static int order_stamps(const void *left, const void *right)
{
    return ORDER_OF(((const Stamp *)left)->field.offset, ((const Stamp *)right)->field.offset);
}

void stamps_sort(Stamps *stamps)
{
    array_sort(stamps, order_stamps);
}

static void describe_time(time_t seconds, Buffer *out)
{
    struct tm parts;
    char text[sizeof "1970-01-01 00:00:00 UTC"];
    if (gmtime_r(&seconds, &parts) && strftime(text, sizeof text, "%F %T UTC", &parts) > 0)
        buffer_append_text(out, text);
}

void stamp_describe(const Stamp *stamp, Buffer *out)
{
    const Span field = span_load(stamp->field);
    if (!span_spend(field, field.size))
        return;
    if (stamp->form == STAMP_TIME) {
        describe_time((time_t)span_number(field, 0, 4), out);
    } else if (stamp->form == STAMP_DECIMAL_TIME) {
        describe_time((time_t)span_decimal(field), out);
    } else if (field.size <= MOST_SPELLED_BYTES) {
        for (size_t i = 0; i < field.size; i++)
            buffer_printf(out, "%02x", field.bytes[i]);
    } else {
        const Digest digest = digest_of_bytes(DIGEST_SHA256, field.bytes, field.size);
        buffer_printf(out, "%s, SHA-256 %.16s", text_size(field.size).text,
                      digest_hex(&digest).text);
    }
}

/* Takes a trailer off the sorted list, and gives the size of what lies before it. */
static uint64_t drop_trailer(Stamps *stamps, uint64_t file_size)
{
    const Stamp *last = stamps->count > 0 ? &stamps->items[stamps->count - 1] : NULL;
    if (!last || last->form != STAMP_TRAILER || last->field.offset + last->field.size != file_size)
        return file_size;
    stamps->count--;
    return last->field.offset;
}

static bool lie_alike(const Stamps *old, const Stamps *new)
{
    for (size_t i = 0; i < MIN(old->count, new->count); i++)
        if (old->items[i].field.offset != new->items[i].field.offset ||
            old->items[i].field.size != new->items[i].field.size)
            return false;
    return old->count == new->count;
}

static bool compare_between(const Subject sides[SIDE_COUNT], const Stamps *stamps, uint64_t end,
                            bool *equal, Work *work, Error *error)
{
    uint64_t at = 0;
    for (size_t i = 0; i <= stamps->count && *equal; i++) {
        const Span field = i < stamps->count ? stamps->items[i].field : (Span){.offset = end};
        if (field.offset > at &&
            !source_ranges_equal(sides[SIDE_OLD].content, at, sides[SIDE_NEW].content, at,
                                 field.offset - at, equal, work, error))
            return false;
        at = MAX(at, field.offset + field.size);
    }
    return true;
}

bool stamps_prove(const Subject sides[SIDE_COUNT], StampFinder *find, Cosmetic *cosmetic,
                  Work *work, Error *error)
{
    Stamps stamps[SIDE_COUNT] = {{0}, {0}};
    uint64_t ends[SIDE_COUNT] = {0, 0};
    bool ok = true;
    for (Side side = 0; ok && side < SIDE_COUNT; side++) {
        Image image;
        find(image_open(&image, sides[side].content, work), &stamps[side]);
        ok = image_check(&image, error);
        image_close(&image);
        stamps_sort(&stamps[side]);
        ends[side] = drop_trailer(&stamps[side], sides[side].content->size);
    }
    bool equal =
        ends[SIDE_OLD] == ends[SIDE_NEW] && lie_alike(&stamps[SIDE_OLD], &stamps[SIDE_NEW]);
    ok = ok && compare_between(sides, &stamps[SIDE_OLD], ends[SIDE_OLD], &equal, work, error);
    if (ok && equal)
        *cosmetic = COSMETIC_STAMP;
    for (Side side = 0; side < SIDE_COUNT; side++)
        array_free(&stamps[side]);
    return ok;
}
