/* Finding a patch's base files in a tree that is said to be its old version. */
#ifndef SHIPDIFF_STUDIO_SHOW_BASE_TREE_H
#define SHIPDIFF_STUDIO_SHOW_BASE_TREE_H

#include "core/patch/script.h"
#include "studio/tree/tree.h"

typedef struct {
    NodeId node;       /* measured; NO_NODE unless it is what the action expects to find */
    const char *fault; /* why the action would not apply there, as "is missing"; else NULL */
    bool is_result;    /* of a forced replace: it already has the new content */
} BaseFile;

/*
 * Looks for what an action replaces, removes or patches, beneath the root or a package's node.
 * A package that the action patches gets its members as children.
 */
MUST_CHECK bool base_tree_find(Tree *tree, NodeId parent, const Action *action, BaseFile *found,
                               Work *work, Error *error);

/* Whether a file with other content stands where an action adds one. */
MUST_CHECK bool base_tree_check_add(Tree *tree, const Action *action, BaseFile *found, Work *work,
                                    Error *error);

#endif
