/* The bytes behind the two trees that are made from a patch. */
#ifndef SHIPDIFF_STUDIO_SHOW_CONTENTS_H
#define SHIPDIFF_STUDIO_SHOW_CONTENTS_H

#include "studio/plan/plan.h"
#include "studio/show/compact_outputs.h"

/* Where a listed file's bytes come from: what an action makes, else a file of the base tree. */
typedef struct {
    const Action *action; /* may be NULL */
    NodeId base;          /* may be NO_NODE */
} Supply;

typedef struct PatchContents PatchContents;

typedef struct {
    const PatchContents *contents;
    const Tree *tree;
    ARRAY(Supply) supplies; /* one for each of the tree's `listed` */
} SideContents;

struct PatchContents {
    Patch *patch;
    Tree *base;             /* may be NULL */
    CompactOutputs outputs; /* of a compact patch, given a base */
    SideContents side[SIDE_COUNT];
};

/* Whether the supply is enough to give bytes. */
bool contents_can_open(const PatchContents *contents, Supply supply);
/* The `open` of a Supplier whose context is a SideContents. */
MUST_CHECK bool contents_open(void *side, NodeId node, Source **content, Error *error);
/* Frees a PatchContents, with its patch and base. */
void contents_free(void *contents);

#endif
