/* Tells an edited function from one that only refers to things that have moved. */
#ifndef SHIPDIFF_STUDIO_VIEW_CODE_INSTRUCTIONS_H
#define SHIPDIFF_STUDIO_VIEW_CODE_INSTRUCTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    INSTRUCTIONS_OTHER,
    INSTRUCTIONS_X86,
    INSTRUCTIONS_ARM64
} InstructionSet;

typedef struct {
    InstructionSet set;
    uint64_t base, extent; /* the addresses that its code may spell out in full, if any */
} Processor;

/* A guess, for what to list; it proves nothing. Other sets are alike only if they are equal. */
bool instructions_alike(const Processor *processor, const uint8_t *old, const uint8_t *new,
                        size_t size);

#endif
