/*
 * Guesses at how a 32-bit little-endian field of the base has changed. Most such fields are
 * addresses, relative or absolute, of things that moved.
 */
#ifndef SHIPDIFF_CORE_DELTA_MODEL_ADDRESS_H
#define SHIPDIFF_CORE_DELTA_MODEL_ADDRESS_H

#include "core/delta/segment.h"

typedef enum {
    ADDRESS_SAME_TARGET, /* relative: as its target last moved */
    ADDRESS_MATCHED,     /* relative: as the match list moves its target */
    ADDRESS_SAME_VALUE,  /* as this value last changed */
    ADDRESS_NEAR_TARGET,
    ADDRESS_NEAR_VALUE,
    ADDRESS_LAST, /* as the last field changed */
    ADDRESS_EARLIER,
    ADDRESS_KINDS
} AddressKind;

typedef struct {
    uint64_t base;  /* where it is */
    uint32_t shift; /* its offset in the segment minus that in the base */
    uint32_t old;
} Field;

typedef struct {
    uint32_t values[ADDRESS_KINDS];
    uint8_t trusts[ADDRESS_KINDS]; /* 0 for no guess, up to 3 */
} FieldGuesses;

typedef struct AddressModel AddressModel;

/* `bytes` is how many may have edits. */
NEVER_NULL AddressModel *address_model_new(const Matches *matches, uint64_t bytes);
void address_model_free(AddressModel *model);

void address_guess(const AddressModel *model, const Field *field, FieldGuesses *guesses);
void address_learn(AddressModel *model, const Field *field, uint32_t value);

#endif
