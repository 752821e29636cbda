#include "studio/view/managed/bytecode.h"

#include <inttypes.h>

#include "core/base/binary.h"
#include "core/base/text.h"

enum {
    CODE_MOST_BYTES = UINT16_MAX,
    OPCODE_LDC = 0x12,
    OPCODE_LDC_W = 0x13,
    OPCODE_IINC = 0x84,
    OPCODE_TABLESWITCH = 0xaa,
    OPCODE_LOOKUPSWITCH = 0xab
};

/*
 * A constant whose index outgrows a byte needs a longer instruction, which moves all after it. So
 * a first pass numbers the instructions, and the second takes a branch's target by that number.
 */
typedef struct {
    ClassPool *pool;
    Span code;
    uint32_t *numbers; /* by offset, and for the end */
    Fingerprint fingerprint;
} Body;

/*
 * By opcode, sixteen to a line: the bytes of a plain operand; c or C for an index into the pool of
 * one or two bytes, I for one with two bytes after it, and A with one; j or J for a short or long
 * jump; S for a switch, and W for the prefix that widens.
 */
static const char operands[] = "0000000000000000"
                               "12cCC11111000000"
                               "0000000000000000"
                               "0000001111100000"
                               "0000000000000000"
                               "0000000000000000"
                               "0000000000000000"
                               "0000000000000000"
                               "0000200000000000"
                               "000000000jjjjjjj"
                               "jjjjjjjjj1SS0000"
                               "00CCCCCCCIIC1C00"
                               "CC00WAjjJJ";

static void mix(Body *body, uint64_t number)
{
    body->fingerprint = fingerprint_number(body->fingerprint, number);
}

static void mix_target(Body *body, int64_t offset)
{
    if (offset < 0 || (uint64_t)offset > body->code.size)
        span_refuse(body->code, "a jump leads out of its method");
    else
        mix(body, body->numbers[offset]);
}

static void mix_switch(Body *body, uint32_t opcode, int64_t start, Span *rest)
{
    class_take_bytes(rest, binary_aligned((uint64_t)start + 1, 4) - (uint64_t)start - 1);
    mix_target(body, start + (int32_t)class_take(rest, 4));
    int64_t count = (int32_t)class_take(rest, 4);
    mix(body, (uint64_t)count);
    if (opcode == OPCODE_TABLESWITCH)
        count = (int32_t)class_take(rest, 4) - count + 1;
    for (; count > 0 && span_ok(*rest); count--) {
        if (opcode == OPCODE_LOOKUPSWITCH)
            mix(body, class_take(rest, 4));
        mix_target(body, start + (int32_t)class_take(rest, 4));
    }
}

static void mix_operand(Body *body, uint32_t opcode, int64_t start, Span *rest)
{
    const char operand = operands[opcode];
    switch (operand) {
    case 'c':
    case 'C':
    case 'I':
    case 'A':
        mix(body, class_pool_fingerprint(body->pool, class_take(rest, operand == 'c' ? 1 : 2)));
        mix(body, class_take(rest, operand == 'I' ? 2 : operand == 'A'));
        break;
    case 'j':
        mix_target(body, start + (int16_t)class_take(rest, 2));
        break;
    case 'J':
        mix_target(body, start + (int32_t)class_take(rest, 4));
        break;
    case 'S':
        mix_switch(body, opcode, start, rest);
        break;
    case 'W':
        opcode = class_take(rest, 1);
        mix(body, opcode);
        mix(body, class_take(rest, opcode == OPCODE_IINC ? 4 : 2));
        break;
    default:
        mix(body, class_take(rest, (size_t)(operand - '0')));
    }
}

/* Yields how many there are. */
static uint32_t mix_instructions(Body *body)
{
    uint32_t count = 0;
    for (Span rest = body->code; rest.size > 0 && span_ok(rest); count++) {
        const uint64_t start = body->code.size - rest.size;
        const uint32_t opcode = class_take(&rest, 1);
        body->numbers[start] = count;
        mix(body, opcode == OPCODE_LDC ? OPCODE_LDC_W : opcode);
        if (opcode < sizeof operands - 1)
            mix_operand(body, opcode, (int64_t)start, &rest);
        else
            span_refuse(rest, "it has an instruction of an unknown kind");
    }
    body->numbers[body->code.size] = count;
    return count;
}

void bytecode_describe(ClassPool *pool, Span *rest, Buffer *out)
{
    const uint32_t stack_and_locals = class_take(rest, 4), size = class_take(rest, 4);
    if (size > CODE_MOST_BYTES) {
        span_refuse(*rest, "a method in it is too long");
        return;
    }
    Body body = {.pool = pool, .code = class_take_bytes(rest, size)};
    body.numbers = memory_zeroed(body.code.size + 1, sizeof *body.numbers);
    mix_instructions(&body);
    body.fingerprint = stack_and_locals;
    const uint32_t count = mix_instructions(&body);
    /* A handler has a start, an end, its own start, and the class that it catches. */
    for (uint32_t left = class_take(rest, 2); left > 0 && span_ok(*rest); left--) {
        for (int i = 0; i < 3; i++)
            mix_target(&body, class_take(rest, 2));
        mix(&body, class_pool_fingerprint(pool, class_take(rest, 2)));
    }
    buffer_printf(out, "%" PRIu32 " instruction%s ", count, text_plural(count));
    fingerprint_describe(body.fingerprint, out);
    free(body.numbers);
}
