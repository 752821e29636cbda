/* FEED@VERSION: a version in a local feed, as a listed tree that has its bytes. */
#ifndef SHIPDIFF_STUDIO_TREE_FEED_SIDE_H
#define SHIPDIFF_STUDIO_TREE_FEED_SIDE_H

#include "studio/tree/tree.h"

/* Whether nothing on disk has this path, and what stands before an @ in it is a feed. */
bool feed_side_recognise(const char *path);

/* The feed of a recognised path, as it is spelt there; else NULL. The caller frees it. */
MUST_CHECK char *feed_side_feed(const char *path);

/* A path that is recognised as this version, even if a file is called FEED@VERSION. */
NEVER_NULL char *feed_side_path(const char *feed, const char *version);

/*
 * What serves as the real path of a recognised one: it has the feed's real path, and the version
 * for which a channel's name stands. NULL if the feed lacks that version.
 */
MUST_CHECK char *feed_side_resolve(const char *path, Error *error);

/* Fills a tree that has only its root, and whose real path is from feed_side_resolve. */
MUST_CHECK bool feed_side_read(Tree *tree, Error *error);

#endif
