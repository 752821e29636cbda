#include "core/delta/literal_calls.h"

#include "core/base/binary.h"
#include "core/base/memory.h"
#include "core/delta/bytes.h"

enum {
    ADDRESS_BYTES = 4,
    SIGN_BIT =
        1 << 24, /* an address that is changed reaches 16 MiB either way, and so does its goal */
    SEEN_BITS = 12,
    LEAST_GAIN = 16,
};

/* `offset` is that of the address in the segment. */
typedef void Visit(void *context, uint8_t *address, uint32_t offset);

/* The bytes before the address of a call, or of a RIP-relative LEA or MOV; otherwise 0. */
static unsigned opcode_size(const uint8_t *code)
{
    if (code[0] == 0xe8)
        return 1;
    return (code[0] == 0x8d || code[0] == 0x8b) && (code[1] & 0xc7) == 0x05 ? 2 : 0;
}

/* Nothing that decides the way is ever changed, so both directions find the same addresses. */
static void visit_run(uint8_t *run, uint32_t size, uint32_t offset, Visit *visit, void *context)
{
    for (uint32_t at = 0; at + 2 + ADDRESS_BYTES <= size;) {
        const unsigned opcode = opcode_size(run + at);
        at += opcode;
        if (opcode > 0 && (run[at + 3] == 0 || run[at + 3] == 0xff))
            visit(context, run + at, offset + at);
        at += opcode > 0 ? ADDRESS_BYTES : 1;
    }
}

static void visit_all(const Segment *segment, Visit *visit, void *context)
{
    const Matches *matches = &segment->matches;
    uint32_t start = 0, literal = 0;
    for (size_t i = 0; i <= matches->count; i++) {
        const uint32_t end = i < matches->count ? matches->items[i].target : segment->size;
        if (end > start)
            visit_run(segment->literals.bytes + literal, end - start, start, visit, context);
        literal += end - start;
        start = i < matches->count ? end + matches->items[i].size : end;
    }
}

static uint32_t wrap(uint32_t value)
{
    return (value % (2 * SIGN_BIT) ^ SIGN_BIT) - SIGN_BIT;
}

/* The high bytes of a goal are the easier to guess, so they come first. */
static uint32_t swap_low_bytes(uint32_t value)
{
    return (value & 0xff00ff00U) | (value >> 16 & 0xff) | (value & 0xff) << 16;
}

static uint32_t goal_of(const uint8_t *address, uint32_t offset)
{
    return swap_low_bytes(wrap(bytes_load32(address) + offset));
}

static void to_goal(void *context, uint8_t *address, uint32_t offset)
{
    (void)context;
    binary_store_le(address, ADDRESS_BYTES, goal_of(address, offset));
}

static void from_goal(void *context, uint8_t *address, uint32_t offset)
{
    (void)context;
    binary_store_le(address, ADDRESS_BYTES, wrap(swap_low_bytes(bytes_load32(address)) - offset));
}

typedef struct {
    uint32_t addresses[1 << SEEN_BITS], goals[1 << SEEN_BITS];
    int gain;
} Tally;

static bool is_seen_again(uint32_t *seen, uint32_t value)
{
    uint32_t *slot = &seen[value * GOLDEN_RATIO >> (64 - SEEN_BITS)];
    const bool again = *slot == value;
    *slot = value;
    return again;
}

static void count_repeats(void *context, uint8_t *address, uint32_t offset)
{
    Tally *tally = context;
    tally->gain += is_seen_again(tally->goals, goal_of(address, offset)) -
                   is_seen_again(tally->addresses, bytes_load32(address));
}

bool literal_calls_want_goals(const Segment *segment)
{
    Tally *tally = memory_zeroed(1, sizeof *tally);
    visit_all(segment, count_repeats, tally);
    const bool wanted = tally->gain >= LEAST_GAIN;
    memory_free(tally);
    return wanted;
}

void literal_calls_to_goals(Segment *segment)
{
    visit_all(segment, to_goal, NULL);
}

void literal_calls_from_goals(Segment *segment)
{
    visit_all(segment, from_goal, NULL);
}
