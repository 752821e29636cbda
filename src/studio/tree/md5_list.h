/* A VersionMD5.xml as a tree: files and their MD5s, but no sizes, modes, links or empty folders. */
#ifndef SHIPDIFF_STUDIO_TREE_MD5_LIST_H
#define SHIPDIFF_STUDIO_TREE_MD5_LIST_H

#include "studio/tree/tree.h"

/* Whether the bytes begin as such a list does. It may still be damaged. */
bool md5_list_recognise(Source *source);

/* Fills a tree that has only its root with listed nodes, and gives it its label. */
MUST_CHECK bool md5_list_read(Source *source, Tree *tree, Error *error);

/* Whether a list would name this node of another tree, had it been there. */
bool md5_list_covers(const Tree *tree, NodeId node);

#endif
