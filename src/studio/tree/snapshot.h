/* Snapshots: a tree's names, sizes and hashes as XML, without its bytes. */
#ifndef SHIPDIFF_STUDIO_TREE_SNAPSHOT_H
#define SHIPDIFF_STUDIO_TREE_SNAPSHOT_H

#include "studio/tree/tree.h"

#define SNAPSHOT_ROOT_ELEMENT "ShipdiffSnapshot"

enum {
    SNAPSHOT_FORMAT = 1
};

/* Whether the bytes begin as a snapshot does. It may still be damaged, or of a newer format. */
bool snapshot_recognise(Source *source);

/* Fills a tree that has only its root with listed nodes, and gives it its label. */
MUST_CHECK bool snapshot_read(Source *source, Tree *tree, Error *error);

/* A file, link or empty folder to record. Items may come from different trees. */
typedef struct {
    const Tree *tree;
    NodeId node;
    bool mode_unknown;
    uint64_t size;
    Digest digest; /* of a file; if none, snapshot_hash finds it */
} SnapshotItem;

typedef ARRAY(SnapshotItem) SnapshotItems;

/* Hashes on every thread, the largest files first. The items keep their order. */
MUST_CHECK bool snapshot_hash(SnapshotItems *items, Work *work, Error *error);

/* Writes hashed items, which are in path order, to `path` in a single step. */
MUST_CHECK bool snapshot_write(const char *path, const char *label, const SnapshotItems *items,
                               Error *error);

#endif
