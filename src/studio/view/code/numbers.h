/* Strings in which only a number changed: a version, or the id of a build in a path. */
#ifndef SHIPDIFF_STUDIO_VIEW_CODE_NUMBERS_H
#define SHIPDIFF_STUDIO_VIEW_CODE_NUMBERS_H

#include "studio/view/code/program.h"

/* A number within a string that only one side has. */
typedef struct {
    Item *string;
    const char *number;
    int number_size;
    Side side;
} Mention;

/* Two strings that are equal but for that number. */
typedef struct {
    Mention sides[SIDE_COUNT];
} Renumbering;

typedef ARRAY(Renumbering) Renumberings;

/* Among the strings that are ITEM_ALONE. Those with the same two numbers lie together. */
Renumberings renumberings_find(Program *const programs[SIDE_COUNT]);
/* How many from `at` on have the same two numbers. */
size_t renumberings_run(const Renumberings *all, size_t at);
/* Else it is an id: eight or more hexadecimal digits. */
bool renumbering_is_version(const Renumbering *renumbering);
/* The id of a build is in every path that the compiler saw, so one of a run shows it for all. */
bool renumberings_are_folded(const Renumbering *first, size_t run);
/* Appends "1.2 became 1.3". */
void renumbering_describe(const Renumbering *renumbering, Buffer *out);

#endif
