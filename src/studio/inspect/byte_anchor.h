/* Where two runs of bytes that start with a difference agree again. */
#ifndef SHIPDIFF_STUDIO_INSPECT_BYTE_ANCHOR_H
#define SHIPDIFF_STUDIO_INSPECT_BYTE_ANCHOR_H

#include "studio/inspect/byte_diff.h"

typedef struct {
    const uint8_t *bytes;
    size_t size; /* below 4 GiB */
} ByteRun;

/*
 * Sets `skipped` to the bytes of each side before the nearest stretch of at least BYTE_DIFF_GAP
 * that both have, and returns whether there is one. The time is linear in the sizes.
 */
bool byte_anchor_find(const ByteRun runs[SIDE_COUNT], size_t skipped[SIDE_COUNT]);

#endif
