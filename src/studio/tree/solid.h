/*
 * Solid archives as sides: tar, plain or compressed, and 7z. Their members cannot be reached one by
 * one, so each is unpacked once, into scratch space.
 */
#ifndef SHIPDIFF_STUDIO_TREE_SOLID_H
#define SHIPDIFF_STUDIO_TREE_SOLID_H

#include "studio/tree/tree.h"

typedef enum {
    SOLID_NONE,
    SOLID_TAR,
    SOLID_7Z
} SolidFormat;

/* A compressed file whose start cannot be decoded counts as a tar, to be refused with the cause. */
MUST_CHECK bool solid_recognise(Source *file, SolidFormat *format, Error *error);

/*
 * Makes the members of `file` the contents of a tree that has only its root, and counts the file's
 * bytes into `work`. An ERROR_FORMAT gives the cause without the file's name.
 */
MUST_CHECK bool solid_unpack(Source *file, SolidFormat format, Tree *tree, Work *work,
                             Error *error);

#endif
