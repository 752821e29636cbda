#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "core/base/binary.h"
#include "core/base/memory.h"
#include "core/delta/model.h"

/* A segment and its base, put together from seeded noise. */
typedef struct {
    Buffer base;
    Segment segment;
    uint64_t seed;
} Sample;

static uint32_t random_below(Sample *sample, uint32_t limit)
{
    sample->seed = sample->seed * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (uint32_t)(sample->seed >> 33) % limit;
}

static void append_noise(Sample *sample, Buffer *buffer, size_t size, uint32_t symbols)
{
    for (size_t i = 0; i < size; i++)
        buffer_append_byte(buffer, (uint8_t)('a' + random_below(sample, symbols)));
}

static void add_literals(Sample *sample, uint32_t size, uint32_t symbols)
{
    append_noise(sample, &sample->segment.literals, size, symbols);
    sample->segment.size += size;
}

/* Adds `bytes` to the target, as a match at `base`. */
static void add_match(Sample *sample, size_t base, const uint8_t *bytes, size_t size)
{
    Segment *segment = &sample->segment;
    const size_t edits_before = segment->edits.count;
    for (uint32_t i = 0; i < size; i++) {
        const uint8_t difference = (uint8_t)(bytes[i] - sample->base.bytes[base + i]);
        if (difference != 0)
            array_push(&segment->edits, (Edit){segment->size + i, difference});
    }
    array_push(&segment->matches, (Match){.base = base,
                                          .target = segment->size,
                                          .size = (uint32_t)size,
                                          .has_edits = segment->edits.count > edits_before});
    segment->size += (uint32_t)size;
}

static void sample_free(Sample *sample)
{
    buffer_free(&sample->base);
    segment_free(&sample->segment);
}

static Buffer encode(const Sample *sample, unsigned jobs)
{
    Source *base = source_from_copy(buffer_text(&sample->base), sample->base.size, "base");
    Work work = {.jobs = jobs};
    Buffer coded = {0};
    Error error;
    assert_true(model_encode(&sample->segment, base, &coded, &work, &error));
    source_release(base);
    return coded;
}

static bool decode(const Sample *sample, const Buffer *coded, Segment *decoded, Error *error)
{
    *decoded = (Segment){.size = sample->segment.size};
    for (size_t i = 0; i < sample->segment.matches.count; i++)
        array_push(&decoded->matches, sample->segment.matches.items[i]);
    Source *base = source_from_copy(buffer_text(&sample->base), sample->base.size, "base");
    Work work = {.jobs = 2};
    const bool ok = model_decode(coded->bytes, coded->size, base, decoded, &work, error);
    source_release(base);
    return ok;
}

/* Checks the round trip, frees the sample, and returns the size that it was coded in. */
static size_t round_trip(Sample *sample)
{
    const Segment *segment = &sample->segment;
    Buffer coded = encode(sample, 1);
    Segment decoded;
    Error error;
    assert_true(decode(sample, &coded, &decoded, &error));
    assert_int_equal(decoded.literals.size, segment->literals.size);
    assert_memory_equal(buffer_text(&decoded.literals), buffer_text(&segment->literals),
                        segment->literals.size);
    assert_int_equal(decoded.edits.count, segment->edits.count);
    for (size_t i = 0; i < segment->edits.count; i++) {
        assert_int_equal(decoded.edits.items[i].target, segment->edits.items[i].target);
        assert_int_equal(decoded.edits.items[i].difference, segment->edits.items[i].difference);
    }
    const size_t size = coded.size;
    segment_free(&decoded);
    buffer_free(&coded);
    sample_free(sample);
    return size;
}

/* Text or binary, with matches that may touch both ends of the base, or each other. */
static Sample mixed_sample(uint64_t seed, uint32_t parts)
{
    Sample sample = {.seed = seed};
    const uint32_t symbols = seed % 2 ? 256 : 30, base_size = 1 + random_below(&sample, 1500);
    append_noise(&sample, &sample.base, base_size, symbols);
    for (uint32_t part = 0; part < parts; part++) {
        add_literals(&sample, random_below(&sample, 2) * random_below(&sample, 200), symbols);
        const uint32_t start = random_below(&sample, 2) * random_below(&sample, base_size);
        const uint32_t size =
            base_size - start - random_below(&sample, 2) * random_below(&sample, base_size - start);
        const uint32_t rarity = 1U << random_below(&sample, 12);
        Buffer bytes = {0};
        buffer_append(&bytes, sample.base.bytes + start, size);
        for (uint32_t i = 0; i < size; i++)
            if (random_below(&sample, rarity) == 0)
                bytes.bytes[i] = (uint8_t)random_below(&sample, 256);
        add_match(&sample, start, bytes.bytes, size);
        buffer_free(&bytes);
    }
    add_literals(&sample, random_below(&sample, 2) * random_below(&sample, 3000), symbols);
    return sample;
}

static void any_segment_comes_back(void **state)
{
    (void)state;
    assert_in_range(round_trip(&(Sample){0}), 1, 3);
    for (uint32_t seed = 0; seed < 60; seed++) {
        Sample sample = mixed_sample(seed, seed % 7);
        round_trip(&sample);
    }
}

static void threads_do_not_change_the_bytes(void **state)
{
    (void)state;
    Sample sample = mixed_sample(1, 60);
    add_literals(&sample, 20000, 4);
    Buffer alone = encode(&sample, 1), together = encode(&sample, 3);
    assert_int_equal(alone.size, together.size);
    assert_memory_equal(alone.bytes, together.bytes, alone.size);
    buffer_free(&alone);
    buffer_free(&together);
    sample_free(&sample);
}

/* Functions call one another at random, and each is pushed along by some new bytes. */
static void moved_calls_cost_under_two_bits(void **state)
{
    (void)state;
    const uint32_t functions = 40, calls = 200, size = calls * 5;
    Sample sample = {.seed = 2};
    Buffer code = {0};
    for (uint32_t call = 0; call < functions * calls; call++) {
        const uint32_t target = random_below(&sample, functions * size);
        const uint32_t old = target - (call + 1) * 5;
        buffer_append_byte(&sample.base, 0xe8);
        binary_append_le(&sample.base, 4, old);
        buffer_append_byte(&code, 0xe8);
        binary_append_le(&code, 4, old + 24 * (target / size - call / calls));
    }
    for (size_t function = 0; function < functions; function++) {
        add_match(&sample, function * size, code.bytes + function * size, size);
        add_literals(&sample, 24, 1);
    }
    buffer_free(&code);
    assert_in_range(round_trip(&sample), 1, functions * calls * 2 / 8);
}

static void renamed_words_cost_under_two_bits(void **state)
{
    (void)state;
    const uint32_t words = 20000;
    char renamed[26][26];
    Sample sample = {.seed = 3};
    for (unsigned i = 0; i < 26 * 26; i++)
        renamed[i / 26][i % 26] = (char)('A' + random_below(&sample, 26));
    Buffer text = {0};
    for (uint32_t i = 0; i < words; i++) {
        const int first = (int)random_below(&sample, 26), second = (int)random_below(&sample, 26);
        const char mark = "(),;=+"[random_below(&sample, 6)];
        buffer_printf(&sample.base, "%c%c%c", 'a' + first, 'a' + second, mark);
        buffer_printf(&text, "%c%c%c", renamed[first][second], 'a' + second, mark);
    }
    add_match(&sample, 0, text.bytes, text.size);
    buffer_free(&text);
    assert_in_range(round_trip(&sample), 1, words * 2 / 8);
}

static void literals_cost_little_more_than_their_entropy(void **state)
{
    (void)state;
    Sample sample = {.seed = 4};
    add_literals(&sample, KIB(40), 256);
    add_literals(&sample, KIB(40), 4);
    add_literals(&sample, 1000, 256);
    assert_in_range(round_trip(&sample), KIB(50), KIB(52));
}

static void many_literals_come_back_from_two_lanes(void **state)
{
    (void)state;
    Sample sample = mixed_sample(6, 3);
    add_literals(&sample, KIB(8), 256);
    add_literals(&sample, KIB(1030), 1);
    assert_in_range(round_trip(&sample), KIB(8), KIB(16));
}

static void assert_valid(const Segment *decoded, const Segment *original)
{
    assert_int_equal(decoded->literals.size, original->literals.size);
    const Match *match = decoded->matches.items;
    for (size_t i = 0; i < decoded->edits.count; i++) {
        const Edit *edit = &decoded->edits.items[i];
        assert_true(edit->difference != 0 && (i == 0 || edit[-1].target < edit->target));
        while (edit->target >= match->target + match->size)
            match++;
        assert_true(match->has_edits && edit->target >= match->target);
    }
}

static void damage_gives_a_valid_segment_or_a_format_error(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 100; seed++) {
        Sample sample = mixed_sample(seed, 3);
        Buffer coded = encode(&sample, 1);
        const uint32_t at = random_below(&sample, (uint32_t)coded.size);
        const bool cut = seed % 5 == 0;
        if (cut)
            buffer_truncate(&coded, at);
        else
            coded.bytes[at] ^= (uint8_t)(1 + random_below(&sample, 255));
        Segment decoded;
        Error error;
        if (decode(&sample, &coded, &decoded, &error)) {
            assert_false(cut);
            assert_valid(&decoded, &sample.segment);
        } else {
            assert_int_equal(error.kind, ERROR_FORMAT);
        }
        segment_free(&decoded);
        buffer_free(&coded);
        sample_free(&sample);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_segment_comes_back),
        cmocka_unit_test(threads_do_not_change_the_bytes),
        cmocka_unit_test(moved_calls_cost_under_two_bits),
        cmocka_unit_test(renamed_words_cost_under_two_bits),
        cmocka_unit_test(literals_cost_little_more_than_their_entropy),
        cmocka_unit_test(many_literals_come_back_from_two_lanes),
        cmocka_unit_test(damage_gives_a_valid_segment_or_a_format_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
