/* ARCHIVE/FOLDER: one folder of an archive as the whole tree. */
#ifndef SHIPDIFF_STUDIO_TREE_REROOT_H
#define SHIPDIFF_STUDIO_TREE_REROOT_H

#include "studio/tree/tree.h"

/*
 * Makes `folder` the root of a tree that is an archive, and drops all else. If there is no such
 * folder, the error lists those that there are.
 */
MUST_CHECK bool tree_reroot(Tree *tree, const char *folder, Error *error);

#endif
