/* Getting the wanted parts of one object, in as few requests as the server allows. */
#ifndef SHIPDIFF_PLAYER_UPDATE_REMOTE_PARTS_H
#define SHIPDIFF_PLAYER_UPDATE_REMOTE_PARTS_H

#include "player/update/remote.h"
#include "player/update/remote_origin.h"
#include "player/update/remote_store.h"

typedef struct {
    RemotePart part;
    uint64_t present; /* how many of its bytes the store has */
} WantedPart;

typedef struct {
    FeedOrigin *origin;
    unsigned lane;
    const DownloadStore *store;
    Buffer *memory; /* takes the only part instead of the store, unless it is NULL */
    Work *work;
    bool counts_progress;
    WantedPart *parts; /* in the object's order; at least one */
    size_t count;
} PartsOrder;

/* Ends with each part whole and checked. After a failure, the store keeps what has come. */
MUST_CHECK bool remote_get_parts(const PartsOrder *order, Error *error);

#endif
