/* What a viewer has worked out about a package, kept for the package's other members. */
#ifndef SHIPDIFF_STUDIO_VIEW_CACHE_H
#define SHIPDIFF_STUDIO_VIEW_CACHE_H

#include "studio/tree/tree.h"

/* Any number of threads may use it. It keeps the few that were used last. */
typedef struct ViewCache ViewCache;

/* A value is only read once it is made. It must not point into the tree, which may grow. */
typedef struct {
    bool (*make)(const Tree *tree, NodeId package, void **value, Work *work, Error *error);
    void (*destroy)(void *value);
} CachedKind;

NEVER_NULL ViewCache *view_cache_new(void);
void view_cache_free(ViewCache *cache);

/* Lends the value, which it makes if need be, until view_cache_return. */
MUST_CHECK bool view_cache_borrow(ViewCache *cache, const CachedKind *kind, const Tree *tree,
                                  NodeId package, const void **value, Work *work, Error *error);
/* Accepts NULL. */
void view_cache_return(ViewCache *cache, const void *value);

#endif
