/* Finding the name that a mistyped word was meant to be. */
#ifndef SHIPDIFF_CLI_GUESS_H
#define SHIPDIFF_CLI_GUESS_H

#include <stddef.h>

/* Starts with only `typed` set. `best` stays NULL while no name is near enough. */
typedef struct {
    const char *typed;
    const char *best;
    size_t distance;
} Guess;

void guess_consider(Guess *guess, const char *name);

#endif
