#include "studio/view/code/instructions.h"

#include <string.h>

#include "core/base/binary.h"
#include "core/base/memory.h"

enum {
    FIELD_BYTES = 4,
    X86_CALL = 0xe8,
    X86_JUMP = 0xe9,
    X86_ESCAPE = 0x0f,
    X86_CONDITIONAL_JUMPS = 0x80,
    X86_OPERAND_FORM = 0xc7,
    X86_FROM_HERE = 0x05,
    ARM_REGISTER = 0x1f,
    ARM_BASE_SHIFT = 5
};

/* A kind of ARM64 instruction that may hold a part of an address. */
typedef struct {
    uint32_t mask, bits;
    uint32_t address_bits;
    bool sets_page, needs_page;
} ArmForm;

static const ArmForm arm_forms[] = {
    {0x7c000000, 0x14000000, 0x03ffffff, false, false}, /* B, BL */
    {0x1f000000, 0x10000000, 0x60ffffe0, true, false},  /* ADR, ADRP */
    {0x3b000000, 0x18000000, 0x00ffffe0, false, false}, /* LDR of a literal */
    {0xff800000, 0x91000000, 0x003ffc00, false, true},  /* ADD */
    {0x3b000000, 0x39000000, 0x003ffc00, false, true},  /* LDR and STR with an offset */
};

static bool is_address(const Processor *processor, const uint8_t *field)
{
    return binary_load_le(field, FIELD_BYTES) - processor->base < processor->extent;
}

static bool follows_relative_opcode(const uint8_t *code, size_t at)
{
    const uint8_t before = code[at - 1];
    return before == X86_CALL || before == X86_JUMP ||
           (before & X86_OPERAND_FORM) == X86_FROM_HERE ||
           (at >= 2 && code[at - 2] == X86_ESCAPE && (before & 0xf0) == X86_CONDITIONAL_JUMPS);
}

/* Gives the end of a field of an address that covers `at`, or 0. */
static size_t x86_field_end(const Processor *processor, const uint8_t *old, const uint8_t *new,
                            size_t size, size_t at)
{
    for (size_t start = at; start > 0 && start + FIELD_BYTES > at; start--)
        if (start + FIELD_BYTES <= size &&
            (follows_relative_opcode(old, start) ||
             (is_address(processor, old + start) && is_address(processor, new + start))))
            return start + FIELD_BYTES;
    return 0;
}

static bool x86_alike(const Processor *processor, const uint8_t *old, const uint8_t *new,
                      size_t size)
{
    for (size_t at = 0; at < size;) {
        at = old[at] == new[at] ? at + 1 : x86_field_end(processor, old, new, size, at);
        if (at == 0)
            return false;
    }
    return true;
}

static bool arm_alike(const uint8_t *old, const uint8_t *new, size_t size)
{
    uint32_t pages = 0; /* a bit for each register that has held the address of one */
    for (size_t at = 0; at + FIELD_BYTES <= size; at += FIELD_BYTES) {
        const uint32_t word = (uint32_t)binary_load_le(old + at, FIELD_BYTES);
        const bool from_page = pages >> (word >> ARM_BASE_SHIFT & ARM_REGISTER) & 1;
        uint32_t differences = word ^ (uint32_t)binary_load_le(new + at, FIELD_BYTES);
        for (const ArmForm *form = arm_forms; form < arm_forms + COUNT_OF(arm_forms); form++) {
            if ((word & form->mask) != form->bits || (form->needs_page && !from_page))
                continue;
            differences &= ~form->address_bits;
            pages |= (uint32_t)form->sets_page << (word & ARM_REGISTER);
        }
        if (differences != 0)
            return false;
    }
    return true;
}

bool instructions_alike(const Processor *processor, const uint8_t *old, const uint8_t *new,
                        size_t size)
{
    if (memcmp(old, new, size) == 0)
        return true;
    if (processor->set == INSTRUCTIONS_X86)
        return x86_alike(processor, old, new, size);
    return processor->set == INSTRUCTIONS_ARM64 && arm_alike(old, new, size);
}
