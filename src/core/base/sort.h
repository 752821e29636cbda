/*
 * Sorting in which items that tie keep their order. qsort leaves that to the C library, and what a
 * patch decodes to must be the same on every system.
 */
#ifndef SHIPDIFF_CORE_BASE_SORT_H
#define SHIPDIFF_CORE_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Both give a number below, at or above 0, as for qsort. */
typedef int ItemOrder(const void *left, const void *right);
typedef int IndexOrder(uint32_t left, uint32_t right, const void *context);

/* An ItemOrder for items that are strings: as by strcmp. */
int order_texts(const void *left, const void *right);

void sort_items(void *items, size_t count, size_t item_size, ItemOrder *order);
void sort_indices(uint32_t *indices, size_t count, IndexOrder *order, const void *context);

#endif
