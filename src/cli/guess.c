#include "cli/guess.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum {
    WORD_BYTES = 32,
    SLIPS_ALLOWED = 2
};

/* Levenshtein's distance, ignoring letter case. `name` is shorter than WORD_BYTES. */
static size_t edit_distance(const char *typed, const char *name)
{
    const size_t size = strlen(name);
    size_t row[WORD_BYTES] = {0};
    for (size_t i = 0; i <= size; i++)
        row[i] = i;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= size; i++) {
            const size_t replaced = diagonal + (tolower((unsigned char)*typed) != name[i - 1]);
            diagonal = row[i];
            row[i] = MIN(replaced, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[size];
}

void guess_consider(Guess *guess, const char *name)
{
    const char *typed = guess->typed + strspn(guess->typed, "-");
    const char *bare = name + strspn(name, "-");
    if (strlen(typed) < 3 || strlen(bare) >= WORD_BYTES)
        return;
    const size_t slips = edit_distance(typed, bare);
    const size_t distance = strncmp(typed, bare, strlen(typed)) == 0 ? MIN(slips, 1) : slips;
    if (distance <= SLIPS_ALLOWED && (!guess->best || distance < guess->distance)) {
        guess->best = name;
        guess->distance = distance;
    }
}
