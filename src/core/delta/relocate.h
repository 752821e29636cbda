/*
 * In x86 code most changed bytes are relative addresses whose goal moved. The match list tells
 * where it went, so DELTA_FAST takes that much out of each address and codes only what is left.
 */
#ifndef SHIPDIFF_CORE_DELTA_RELOCATE_H
#define SHIPDIFF_CORE_DELTA_RELOCATE_H

#include "core/delta/segment.h"

/* A match is relocated in pieces of this size; an address across two is left alone. */
enum {
    PIECE_BYTES = 1 << 16
};

/* A part of a match, with the base's bytes and the target's. */
typedef struct {
    uint64_t base;
    uint32_t target, size;
    const uint8_t *old;
    uint8_t *new;
} Piece;

/* It learns as it goes, so both sides give it the same pieces in the same order. */
typedef struct Relocator Relocator;

NEVER_NULL Relocator *relocator_new(const Matches *matches);
void relocator_free(Relocator *relocator);

/* How many more addresses relocating would set right than it would spoil. Learns nothing. */
int relocate_benefit(const Relocator *relocator, const Piece *piece);

/* Takes the predicted moves out of `piece->new`; relocate_restore puts them back. */
void relocate_remove(Relocator *relocator, const Piece *piece);
void relocate_restore(Relocator *relocator, const Piece *piece);

#endif
