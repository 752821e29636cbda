#include "player/update/route.h"

#include <string.h>

/* The cheapest way that is known from a version to the goal. */
typedef struct {
    const char *version;
    const FeedPatch *first; /* NULL at the goal */
    size_t next;            /* the stop that it leads to */
    size_t patches;
    uint64_t bytes;
    bool is_settled; /* no way from here is cheaper */
} Stop;

typedef ARRAY(Stop) Stops;

static Stop *find_stop(const Stops *stops, const char *version)
{
    for (size_t i = stops->count; i-- > 0;)
        if (strcmp(stops->items[i].version, version) == 0)
            return &stops->items[i];
    return NULL;
}

static void add_ways_to(Stops *stops, size_t at, const Catalog *catalog)
{
    const Stop goal = stops->items[at];
    for (size_t i = 0; goal.patches < ROUTE_PATCHES && i < catalog->patches.count; i++) {
        const FeedPatch *patch = &catalog->patches.items[i];
        Stop way = {patch->from.text, patch, at, goal.patches + 1, 0, false};
        if (strcmp(patch->to.text, goal.version) != 0 ||
            __builtin_add_overflow(goal.bytes, patch->object.size, &way.bytes))
            continue;
        Stop *known = find_stop(stops, way.version);
        if (!known)
            array_push(stops, way);
        else if (way.bytes < known->bytes)
            *known = way;
    }
}

static Stop *cheapest_unsettled(const Stops *stops)
{
    Stop *cheapest = NULL;
    for (size_t i = 0; i < stops->count; i++)
        if (!stops->items[i].is_settled && (!cheapest || stops->items[i].bytes < cheapest->bytes))
            cheapest = &stops->items[i];
    return cheapest;
}

/* Dijkstra's search, from the goal: patches that take a release back make cycles. */
ObjectRefs route_find(const Catalog *catalog, const char *from, const char *to)
{
    Stops stops = {0};
    array_push(&stops, (Stop){.version = to});
    for (Stop *stop; (stop = cheapest_unsettled(&stops)) && strcmp(stop->version, from) != 0;) {
        stop->is_settled = true;
        add_ways_to(&stops, (size_t)(stop - stops.items), catalog);
    }
    ObjectRefs route = {0};
    for (const Stop *stop = find_stop(&stops, from); stop && stop->first;
         stop = &stops.items[stop->next])
        array_push(&route, stop->first->object);
    array_free(&stops);
    return route;
}

uint64_t route_bytes(const ObjectRefs *route)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < route->count; i++)
        bytes += route->items[i].size;
    return bytes;
}
