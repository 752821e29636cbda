#include "studio/view/cache.h"

#include <pthread.h>
#include <string.h>

enum {
    MOST_KEPT = 6
};

typedef struct {
    const CachedKind *kind;
    const Tree *tree;
    NodeId package;
    void *value;
    unsigned borrowers;
} Cached;

struct ViewCache {
    pthread_mutex_t lock;
    ARRAY(Cached) kept; /* the last used is last */
};

ViewCache *view_cache_new(void)
{
    ViewCache *cache = memory_zeroed(1, sizeof *cache);
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void view_cache_free(ViewCache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < cache->kept.count; i++)
        cache->kept.items[i].kind->destroy(cache->kept.items[i].value);
    array_free(&cache->kept);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static Cached take_out(ViewCache *cache, size_t index)
{
    Cached *items = cache->kept.items;
    const Cached taken = items[index];
    memmove(items + index, items + index + 1, (--cache->kept.count - index) * sizeof *items);
    return taken;
}

static void drop_oldest(ViewCache *cache)
{
    for (size_t i = 0; i < cache->kept.count && cache->kept.count > MOST_KEPT;) {
        if (cache->kept.items[i].borrowers > 0) {
            i++;
            continue;
        }
        const Cached dropped = take_out(cache, i);
        dropped.kind->destroy(dropped.value);
    }
}

/* Gives `wanted` its value, if that is kept. */
static void find(ViewCache *cache, Cached *wanted)
{
    for (size_t i = 0; i < cache->kept.count; i++) {
        const Cached *kept = &cache->kept.items[i];
        if (kept->kind == wanted->kind && kept->tree == wanted->tree &&
            kept->package == wanted->package) {
            *wanted = take_out(cache, i);
            wanted->borrowers++;
            array_push(&cache->kept, *wanted);
            return;
        }
    }
}

/* Two threads may make the same value, so that neither waits for work that it cannot cancel. */
bool view_cache_borrow(ViewCache *cache, const CachedKind *kind, const Tree *tree, NodeId package,
                       const void **value, Work *work, Error *error)
{
    Cached wanted = {.kind = kind, .tree = tree, .package = package, .borrowers = 1};
    pthread_mutex_lock(&cache->lock);
    find(cache, &wanted);
    pthread_mutex_unlock(&cache->lock);
    if (!wanted.value) {
        if (!kind->make(tree, package, &wanted.value, work, error))
            return false;
        pthread_mutex_lock(&cache->lock);
        array_push(&cache->kept, wanted);
        drop_oldest(cache);
        pthread_mutex_unlock(&cache->lock);
    }
    *value = wanted.value;
    return true;
}

void view_cache_return(ViewCache *cache, const void *value)
{
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < cache->kept.count; i++)
        cache->kept.items[i].borrowers -= cache->kept.items[i].value == value;
    pthread_mutex_unlock(&cache->lock);
}
