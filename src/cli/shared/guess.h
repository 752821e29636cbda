/* Finding the name that a mistyped word was meant to be. */
#ifndef SHIPDIFF_CLI_SHARED_GUESS_H
#define SHIPDIFF_CLI_SHARED_GUESS_H

#include <stddef.h>

/* Starts with only `typed` set. `best` is NULL if no name is near enough, or two are as near. */
typedef struct {
    const char *typed;
    const char *best;
    size_t rank; /* of the nearest name so far; higher is nearer */
} Guess;

void guess_consider(Guess *guess, const char *name);
/* For a command or an option, which may also have been cut short or typed with other dashes. */
void guess_consider_word(Guess *guess, const char *word);

/* `path` up to its first missing part, with that part mended; or NULL. The caller frees it. */
char *guess_path(const char *path);

#endif
