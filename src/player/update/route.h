/* The cheapest patches from one version of a feed to another. */
#ifndef SHIPDIFF_PLAYER_UPDATE_ROUTE_H
#define SHIPDIFF_PLAYER_UPDATE_ROUTE_H

#include "core/feed/catalog.h"

enum {
    ROUTE_PATCHES = 100 /* each is open while the chain runs */
};

/* In the order of applying. Empty if there is no way, or if the cheapest has too many patches. */
ObjectRefs route_find(const Catalog *catalog, const char *from, const char *to);
uint64_t route_bytes(const ObjectRefs *route);

#endif
