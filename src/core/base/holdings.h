/* The set of resources that a scope holds. It lies beneath core/base/memory.h, so it can fail. */
#ifndef SHIPDIFF_CORE_BASE_HOLDINGS_H
#define SHIPDIFF_CORE_BASE_HOLDINGS_H

#include <stdbool.h>
#include <stddef.h>

#include "core/base/attributes.h"

typedef struct {
    void *resource;
    void (*release)(void *resource); /* NULL in an empty slot */
} Holding;

/* A hash table with linear probing. Starts zeroed. */
typedef struct {
    Holding *slots;
    size_t count, capacity; /* the capacity is a power of two */
} Holdings;

/* False for lack of memory. */
MUST_CHECK bool holdings_add(Holdings *holdings, Holding holding);
/* Accepts one that is not there. */
void holdings_remove(Holdings *holdings, Holding holding);
/* In no order. Only holdings_free may follow. */
void holdings_release_all(const Holdings *holdings);
void holdings_free(Holdings *holdings);

#endif
