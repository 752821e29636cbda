/*
 * The field coder. The first byte picks the level and the kind of code. The rest is decoded as it
 * is. Its halves are then a base and a target, whose edits must come back from their own fields.
 */
#include "core/delta/fields.h"
#include "tests/fuzz/fuzz.h"

static void survey(void *state, const Stretch *stretch, CodeLayout *layout)
{
    *layout = (CodeLayout){.kind = *(const CodeKind *)state,
                           .old_phase = stretch->old[0] * 13U,
                           .new_phase = stretch->new[0] * 15U};
}

/* Two matches, which take the halves of the base in the other order. */
static Segment make_segment(const uint8_t *old, const uint8_t *new, uint32_t size)
{
    Segment segment = {.size = size};
    const uint32_t half = size / 2;
    array_push(&segment.matches, (Match){.base = half, .size = size - half, .has_edits = true});
    array_push(&segment.matches, (Match){.target = size - half, .size = half, .has_edits = true});
    for (uint32_t at = 0; at < size; at++)
        if (new[at] & 0x80)
            array_push(&segment.edits, (Edit){at, (uint8_t)((new[at] ^ old[at] >> 5) % 128 + 1)});
    return segment;
}

static bool decode(Cursor in, Source *base, DeltaLevel level, Segment *segment)
{
    Error error;
    segment->edits = (Edits){0};
    const bool accepted = fields_decode(&in, base, level, segment, NULL, &error);
    REQUIRE(accepted || error.kind == ERROR_FORMAT);
    for (size_t i = 0; accepted && i < segment->edits.count; i++)
        REQUIRE(segment->edits.items[i].target < segment->size &&
                (i == 0 || segment->edits.items[i].target > segment->edits.items[i - 1].target));
    return accepted;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < 5)
        return 0;
    const DeltaLevel level = bytes[0] & 1 ? DELTA_MAX : DELTA_FAST;
    CodeKind kind = (CodeKind)(bytes[0] / 2 % 3);
    const uint32_t half = (uint32_t)(size - 1) / 2;
    Source *base = source_from_copy(bytes + 1, half, "base");
    Segment segment = make_segment(bytes + 1, bytes + 1 + half, half), decoded = segment;
    decode((Cursor){.bytes = bytes + 1, .size = size - 1}, base, level, &decoded);
    array_free(&decoded.edits);

    Error error;
    Buffer coded = {0};
    const Surveyor surveyors[FIELD_LANES] = {{survey, &kind}, {survey, &kind}};
    REQUIRE(fields_encode(&segment, base, level, surveyors, &coded, NULL, &error));
    REQUIRE(decode((Cursor){.bytes = coded.bytes, .size = coded.size}, base, level, &decoded) &&
            decoded.edits.count == segment.edits.count);
    for (size_t i = 0; i < segment.edits.count; i++)
        REQUIRE(decoded.edits.items[i].target == segment.edits.items[i].target &&
                decoded.edits.items[i].difference == segment.edits.items[i].difference);
    array_free(&decoded.edits);
    buffer_free(&coded);
    segment_free(&segment);
    source_release(base);
    return 0;
}
