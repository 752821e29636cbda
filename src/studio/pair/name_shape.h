/* What is left of a path once its versions and hashes are struck out. */
#ifndef SHIPDIFF_STUDIO_PAIR_NAME_SHAPE_H
#define SHIPDIFF_STUDIO_PAIR_NAME_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

/* A plain number, as in "level2", is neither a version nor a hash. */
typedef struct {
    uint64_t strict;  /* a hash of what is left */
    uint64_t loose;   /* the same, without the words of the file's name that only may be hashes */
    uint64_t series;  /* a hash of the whole path but for its digits */
    uint64_t number;  /* a hash of those digits */
    bool is_variable; /* something was struck out for `loose` */
    bool has_stem;    /* the file's name keeps a letter, besides its extension */
} NameShape;

NameShape name_shape_of(const char *path);

#endif
