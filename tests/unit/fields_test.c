#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "core/base/binary.h"
#include "core/delta/arm64.h"
#include "studio/encode/delta_encode.h"

enum {
    FUNCTIONS = 4000,
    FUNCTION_BYTES = 64,
    PADDING = 100
};

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

static void append_noise(Buffer *out, size_t size, uint64_t *state)
{
    for (size_t i = 0; i < size; i++)
        buffer_append_byte(out, (uint8_t)next_random(state));
}

static Buffer encode(CompactFormat format, const Buffer *old, const Buffer *new, DeltaLevel level,
                     unsigned jobs)
{
    Error error;
    Work work = {.jobs = jobs};
    Buffer coded = {0};
    Source *base = source_from_copy(old->bytes, old->size, "old");
    Source *target = source_from_copy(new->bytes, new->size, "new");
    assert_true(delta_encode(format, base, target, level, sink_to_buffer(&coded), &work, &error));
    source_release(base);
    source_release(target);
    return coded;
}

static bool gives(CompactFormat format, const Buffer *old, const Buffer *coded, const Buffer *new)
{
    Error error;
    Work work = {.jobs = 2};
    Buffer made = {0};
    Source *base = source_from_copy(old->bytes, old->size, "old");
    Source *delta = source_from_copy(coded->bytes, coded->size, "delta");
    Source *decoded = delta_open(format, base, delta, new->size, &work);
    const bool ok = source_copy(decoded, sink_to_buffer(&made), NULL, &error);
    if (ok)
        assert_memory_equal(made.bytes, new->bytes, new->size);
    else
        assert_int_equal(error.kind, ERROR_FORMAT);
    buffer_free(&made);
    source_release(decoded);
    source_release(delta);
    source_release(base);
    return ok;
}

/* At both levels, format 2 takes at most `most` bytes. Frees both. */
static void assert_small(Buffer old, Buffer new, size_t most)
{
    for (DeltaLevel level = DELTA_FAST; level <= DELTA_MAX; level++) {
        Buffer coded = encode(COMPACT_FORMAT_2, &old, &new, level, 2);
        assert_true(gives(COMPACT_FORMAT_2, &old, &coded, &new));
        assert_in_range(coded.size, 1, most);
        buffer_free(&coded);
    }
    buffer_free(&old);
    buffer_free(&new);
}

static uint32_t place_of(uint32_t offset, uint32_t padding)
{
    return offset + (offset >= FUNCTIONS / 2 * FUNCTION_BYTES ? padding : 0);
}

/* Each function calls another, and takes the address of one of a few data past the code. */
static Buffer make_arm64(uint32_t header_bytes, uint32_t padding)
{
    static const uint32_t opcodes[] = {0x2a, 0x52, 0xaa, 0xd2, 0xd6, 0xa9};
    uint64_t state = 1, other = 2;
    Buffer code = {0};
    append_noise(&code, header_bytes, &other);
    for (uint32_t function = 0; function < FUNCTIONS; function++) {
        append_noise(&code, function == FUNCTIONS / 2 ? padding : 0, &other);
        const uint32_t here = (uint32_t)code.size - header_bytes;
        const uint32_t callee = place_of(next_random(&state) % FUNCTIONS * FUNCTION_BYTES, padding);
        const uint32_t datum = (1 << 20) + next_random(&state) % 64 * 200 + padding * 9;
        binary_append_le(&code, 4, 0x94000000U | ((callee - here) >> 2 & 0x3ffffff));
        binary_append_le(&code, 4,
                         arm64_with_pages(0x90000001U, (datum >> 12) - ((here + 4) >> 12)));
        binary_append_le(&code, 4, 0x91000021U | (datum & 0xfff) << 10);
        for (unsigned word = 3; word < FUNCTION_BYTES / 4; word++) {
            const uint32_t opcode = opcodes[next_random(&state) % COUNT_OF(opcodes)];
            binary_append_le(&code, 4, opcode << 24 | next_random(&state) >> 8);
        }
    }
    return code;
}

/* The programs lie at any offset, as they do in a stream of many files. */
static void arm64_addresses_cost_little(void **unused)
{
    (void)unused;
    assert_small(make_arm64(0, 0), make_arm64(0, PADDING), 1500);
    assert_small(make_arm64(1001, 0), make_arm64(1018, PADDING), 1500);
}

/* Calls by index, where `added` functions came into the middle. */
static Buffer make_webassembly(uint32_t added)
{
    uint64_t state = 3;
    Buffer code = {0};
    for (unsigned call = 0; call < 10000; call++) {
        for (unsigned argument = 2 + next_random(&state) % 5; argument > 0; argument--) {
            buffer_append_byte(&code, 0x20);
            buffer_append_byte(&code, (uint8_t)(next_random(&state) % 30));
        }
        const uint32_t index = 200 + next_random(&state) % 2000;
        buffer_append_byte(&code, 0x10);
        binary_append_varint(&code, index + (index >= 1000 ? added : 0));
    }
    return code;
}

static void leb128_indexes_cost_little(void **unused)
{
    (void)unused;
    assert_small(make_webassembly(0), make_webassembly(77), 600);
}

/* Rows of a key and two narrow indexes, in no order, into heaps that grew in their middles. */
static Buffer make_table(uint32_t rows, uint32_t added)
{
    uint64_t state = 4;
    Buffer table = {0};
    for (uint32_t row = 0; row < rows; row++) {
        append_noise(&table, 16, &state);
        for (unsigned column = 0; column < 2; column++) {
            const uint32_t index = next_random(&state) % 5000;
            binary_append_le(&table, 2, index + (index >= 2000 ? added : 0));
        }
    }
    return table;
}

/* So many edits take two lanes. */
static void threads_change_no_byte(void **unused)
{
    (void)unused;
    Buffer old = make_table(80000, 0), new = make_table(80000, 300);
    buffer_append(&new, old.bytes, 5000);
    new.bytes[new.size - 100]++;
    memmove(new.bytes + new.size / 3, new.bytes + new.size / 3 + 20, new.size / 3);
    Buffer one = encode(COMPACT_FORMAT_2, &old, &new, DELTA_FAST, 1);
    Buffer two = encode(COMPACT_FORMAT_2, &old, &new, DELTA_FAST, 2);
    assert_int_equal(one.size, two.size);
    assert_memory_equal(one.bytes, two.bytes, one.size);
    assert_true(gives(COMPACT_FORMAT_2, &old, &two, &new));
    buffer_free(&one);
    buffer_free(&two);
    buffer_free(&old);
    buffer_free(&new);
}

/* A call to one of a few functions costs under two bytes, beside the four of noise before it. */
static void new_x86_calls_cost_little(void **unused)
{
    (void)unused;
    uint64_t state = 5;
    Buffer old = {0}, new = {0};
    append_noise(&old, 100, &state);
    for (unsigned call = 0; call < 4000; call++) {
        append_noise(&new, 4, &state);
        buffer_append_byte(&new, 0xe8);
        binary_append_le(&new, 4, (size_t)(next_random(&state) % 8) * 3001 - new.size);
    }
    assert_small(old, new, (size_t)4000 * 6);
}

/* No byte of an entry but its last stays the same. */
static Buffer make_jump_table(uint32_t shift)
{
    uint64_t state = 6;
    Buffer program = {0};
    append_noise(&program, 2000, &state);
    for (unsigned entry = 0; entry < 5000; entry++)
        binary_append_le(&program, 4, shift + entry * 16 + next_random(&state) % 1000);
    return program;
}

static void a_table_that_changed_throughout_is_found(void **unused)
{
    (void)unused;
    assert_small(make_jump_table(0), make_jump_table(0x123456), 1000);
}

static void format_1_has_no_fields(void **unused)
{
    (void)unused;
    Buffer old = make_arm64(0, 0), new = make_arm64(0, PADDING);
    Buffer coded = encode(COMPACT_FORMAT_2, &old, &new, DELTA_FAST, 1);
    assert_false(gives(COMPACT_FORMAT_1, &old, &coded, &new));
    buffer_free(&coded);
    buffer_free(&old);
    buffer_free(&new);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arm64_addresses_cost_little),
        cmocka_unit_test(leb128_indexes_cost_little),
        cmocka_unit_test(threads_change_no_byte),
        cmocka_unit_test(new_x86_calls_cost_little),
        cmocka_unit_test(a_table_that_changed_throughout_is_found),
        cmocka_unit_test(format_1_has_no_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
