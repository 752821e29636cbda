/* A package's members as nodes of a tree. */
#ifndef SHIPDIFF_STUDIO_TREE_GRAFT_H
#define SHIPDIFF_STUDIO_TREE_GRAFT_H

#include "core/package/package.h"
#include "studio/tree/tree.h"

/* Makes the members the descendants of `node`. An ERROR_FORMAT leaves the tree as it was. */
MUST_CHECK bool package_graft(const Package *package, Tree *tree, NodeId node, Error *error);
/* The same for a package that stands for a build, whose state folder is left out. */
MUST_CHECK bool package_graft_side(const Package *package, Tree *tree, Error *error);

#endif
