#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "core/base/binary.h"
#include "core/base/memory.h"
#include "core/delta/delta.h"
#include "core/delta/segment.h"
#include "core/delta/stream.h"
#include "studio/encode/delta_encode.h"

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

static void append_noise(Buffer *out, size_t size, uint64_t *state)
{
    uint8_t *bytes = buffer_extend(out, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)next_random(state);
}

/* Frees both, and gives the delta's size. The target is read from its middle, and then whole. */
static size_t round_trip_in(CompactFormat format, Buffer *old, Buffer *new, DeltaLevel level,
                            const DeltaHints *hints)
{
    Error error;
    Work work = {.jobs = 2};
    Buffer coded = {0};
    bool equal = false;
    Source *base = source_from_buffer(old, "old"), *target = source_from_buffer(new, "new");
    assert_true(delta_encode_observed(format, base, target, level, sink_to_buffer(&coded), hints,
                                      (SegmentObserver){0}, &work, &error));
    const size_t size = coded.size;
    const uint64_t half = target->size / 2;
    Source *delta = source_from_buffer(&coded, "delta");
    Source *decoded = delta_open(format, base, delta, target->size, &work);
    assert_true(source_ranges_equal(decoded, half, target, half, half, &equal, NULL, &error) &&
                equal);
    assert_true(source_equal(decoded, target, &equal, NULL, &error) && equal);
    source_release(decoded);
    source_release(delta);
    source_release(target);
    source_release(base);
    return size;
}

/* In both formats; gives the larger size. */
static size_t round_trip(Buffer *old, Buffer *new, DeltaLevel level)
{
    Buffer old_copy = {0}, new_copy = {0};
    buffer_append(&old_copy, buffer_text(old), old->size);
    buffer_append(&new_copy, buffer_text(new), new->size);
    const size_t first = round_trip_in(COMPACT_FORMAT_1, &old_copy, &new_copy, level, NULL);
    const size_t second = round_trip_in(COMPACT_FORMAT_2, old, new, level, NULL);
    return first > second ? first : second;
}

static void random_edits_come_back(void **unused)
{
    (void)unused;
    for (uint64_t seed = 0; seed < 60; seed++) {
        uint64_t state = seed;
        Buffer old = {0}, new = {0};
        append_noise(&old, seed % 6 == 0 ? seed / 6 : next_random(&state) % 30000, &state);
        for (uint32_t part = next_random(&state) % 12; part > 0; part--) {
            const size_t from = next_random(&state) % (old.size + 1);
            buffer_append(&new, buffer_text(&old) + from,
                          next_random(&state) % (old.size - from + 1));
            append_noise(&new, next_random(&state) % 40, &state);
        }
        for (size_t edit = new.size / (seed + 3); edit > 0; edit--)
            new.bytes[next_random(&state) % new.size]++;
        round_trip(&old, &new, seed % 4 == 3 ? DELTA_MAX : DELTA_FAST);
    }
}

static void a_long_nearly_equal_run_stays_small(void **unused)
{
    (void)unused;
    Buffer old = {0}, new = {0};
    memset(buffer_extend(&old, MIB(2)), 'a', MIB(2));
    memset(buffer_extend(&new, MIB(3)), 'a', MIB(3));
    for (size_t at = 0; at < new.size; at += 400)
        new.bytes[at] = 'b';
    assert_in_range(round_trip(&old, &new, DELTA_FAST), 1, 4000);
}

static void more_edits_than_a_segment_holds(void **unused)
{
    (void)unused;
    uint64_t state = 1;
    Buffer old = {0}, new = {0};
    const size_t block = KIB(64), edits_in_block = 3 * block / 12;
    append_noise(&old, block, &state);
    for (size_t edits = 0; edits <= SEGMENT_MOST_EDITS + block; edits += edits_in_block) {
        uint8_t *copy = memcpy(buffer_extend(&new, block), old.bytes, block);
        for (size_t at = 64; at < block; at += 4)
            copy[at]++;
    }
    assert_in_range(round_trip(&old, &new, DELTA_FAST), 1, 20000);
}

/* Of such a base only parts are searched, whether the anchors leave much of it unused or little. */
static void edits_are_found_in_a_large_base(void **unused)
{
    (void)unused;
    for (size_t size = MIB(1); size <= MIB(3); size += MIB(2)) {
        uint64_t state = 2;
        Buffer old = {0}, new = {0};
        append_noise(&old, MIB(3), &state);
        buffer_append(&new, old.bytes, size);
        for (size_t start = KIB(100); start < MIB(1); start += KIB(300))
            for (size_t at = start; at < start + KIB(1); at += 50)
                new.bytes[at]++;
        assert_in_range(round_trip(&old, &new, DELTA_FAST), 1, 300);
    }
}

/* The base is far more than so small a target is worth searching, and no run is an anchor. */
static void short_records_are_found_anywhere(void **unused)
{
    (void)unused;
    const size_t records = 100, record_bytes = 200;
    uint64_t state = 4;
    Buffer old = {0}, new = {0};
    append_noise(&old, MIB(8), &state);
    for (size_t i = 0; i < records; i++)
        buffer_append(&new, old.bytes + next_random(&state) % (old.size - record_bytes),
                      record_bytes);
    assert_in_range(round_trip_in(COMPACT_FORMAT_2, &old, &new, DELTA_FAST, NULL), 1, 12 * records);
}

/* Its runs are too short for the index, so only the hint leads to it. */
static void the_hinted_file_is_searched(void **unused)
{
    (void)unused;
    const size_t size = KIB(20), start = MIB(5);
    uint64_t state = 5;
    Buffer old = {0}, new = {0};
    append_noise(&old, MIB(8), &state);
    buffer_append(&new, old.bytes + start, size);
    for (size_t at = 0; at < size; at += 20)
        new.bytes[at]++;
    DeltaHint hint = {.target = {0, size}, .base = {start, start + size}};
    const DeltaHints hints = {.items = &hint, .count = 1};
    assert_in_range(round_trip_in(COMPACT_FORMAT_2, &old, &new, DELTA_FAST, &hints), 1, 300);
}

/* The copies lie beyond the compressor's window, and one of them in a later segment. */
static void earlier_output_is_used_again(void **unused)
{
    (void)unused;
    for (DeltaLevel level = DELTA_FAST; level <= DELTA_MAX; level++) {
        const size_t noise = level == DELTA_FAST ? SEGMENT_MOST_LITERALS + MIB(1) : MIB(7),
                     copied = KIB(300);
        uint64_t state = 6;
        Buffer old = {0}, new = {0}, copy = {0};
        append_noise(&old, 1000, &state);
        append_noise(&new, noise, &state);
        buffer_append(&copy, new.bytes + 12345, copied);
        buffer_append(&copy, new.bytes + MIB(2), copied);
        copy.bytes[copied / 2]++;
        buffer_append(&new, copy.bytes, copy.size);
        buffer_free(&copy);
        assert_in_range(round_trip_in(COMPACT_FORMAT_2, &old, &new, level, NULL), noise,
                        noise + 400);
    }
}

static bool unpacks(const Buffer *packed, size_t size, const Buffer *plain)
{
    Buffer made = {0};
    const bool ok =
        stream_unpack(&(Cursor){.bytes = packed->bytes, .size = size}, plain->size, &made);
    assert_true(!ok ||
                (made.size == plain->size && memcmp(made.bytes, plain->bytes, made.size) == 0));
    buffer_free(&made);
    return ok;
}

/* The first size goes to LZMA, and the second to zstd. */
static void streams_come_back_unless_damaged(void **unused)
{
    (void)unused;
    for (size_t size = KIB(1); size < MIB(8); size += MIB(7)) {
        Buffer plain = {0}, packed = {0};
        memset(buffer_extend(&plain, size), 'a', size);
        stream_pack(&plain, &packed);
        assert_in_range(packed.size, 1, 500);
        assert_true(unpacks(&packed, packed.size, &plain));
        assert_false(unpacks(&packed, packed.size - 1, &plain));
        Cursor header = {.bytes = packed.bytes, .size = packed.size};
        cursor_varint(&header);
        packed.bytes[header.at]++; /* its packed size */
        buffer_append_byte(&packed, 0);
        assert_false(unpacks(&packed, packed.size, &plain));
        buffer_free(&plain);
        buffer_free(&packed);
    }
}

static void flip_each_bit_of_a_delta(CompactFormat format)
{
    Error error;
    uint64_t state = 3;
    Buffer old = {0}, new = {0}, coded = {0};
    append_noise(&old, 600, &state);
    buffer_append(&new, old.bytes + 300, 300);
    append_noise(&new, 10, &state);
    buffer_append(&new, old.bytes, 250);
    new.bytes[100]++;
    Source *base = source_from_buffer(&old, "old"), *target = source_from_buffer(&new, "new");
    assert_true(
        delta_encode(format, base, target, DELTA_FAST, sink_to_buffer(&coded), NULL, &error));
    for (size_t bit = 0; bit < 8 * coded.size; bit++) {
        coded.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        Source *delta = source_from_copy(coded.bytes, coded.size, "delta");
        Source *decoded = delta_open(format, base, delta, target->size, NULL);
        Buffer made = {0};
        const bool ok = source_copy(decoded, sink_to_buffer(&made), NULL, &error);
        assert_true(ok ? made.size == target->size : error.kind == ERROR_FORMAT);
        coded.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        buffer_free(&made);
        source_release(decoded);
        source_release(delta);
    }
    buffer_free(&coded);
    source_release(target);
    source_release(base);
}

static void damaged_deltas_are_refused_or_give_their_size(void **unused)
{
    (void)unused;
    flip_each_bit_of_a_delta(COMPACT_FORMAT_1);
    flip_each_bit_of_a_delta(COMPACT_FORMAT_2);
}

/* Code that calls functions all over itself, with `padding` new bytes in its middle. */
static Buffer make_program(size_t padding)
{
    const uint32_t calls = 4000, stride = 24, middle = calls / 2 * stride;
    uint64_t state = 7, other = 8;
    Buffer code = {0};
    for (uint32_t call = 0; call < calls; call++) {
        append_noise(&code, call == calls / 2 ? padding : 0, &other);
        append_noise(&code, stride - 5, &state);
        const size_t goal = (size_t)(next_random(&state) % calls) * stride;
        buffer_append_byte(&code, 0xe8);
        binary_append_le(&code, 4, goal + (goal >= middle ? padding : 0) - code.size - 4);
    }
    return code;
}

static void addresses_that_moved_cost_nothing(void **unused)
{
    (void)unused;
    Buffer old = make_program(0), new = make_program(100);
    assert_in_range(round_trip(&old, &new, DELTA_FAST), 100, 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_edits_come_back),
        cmocka_unit_test(a_long_nearly_equal_run_stays_small),
        cmocka_unit_test(more_edits_than_a_segment_holds),
        cmocka_unit_test(edits_are_found_in_a_large_base),
        cmocka_unit_test(short_records_are_found_anywhere),
        cmocka_unit_test(the_hinted_file_is_searched),
        cmocka_unit_test(earlier_output_is_used_again),
        cmocka_unit_test(streams_come_back_unless_damaged),
        cmocka_unit_test(damaged_deltas_are_refused_or_give_their_size),
        cmocka_unit_test(addresses_that_moved_cost_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
