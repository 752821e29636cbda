#include "cli/shared/guess.h"

#include <ctype.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/os/folders.h"

enum {
    MOST_SLIPS = 2,
    BYTES_FOR_A_SLIP = 3
};

/* Whether so many letters added, dropped, replaced or swapped, case aside, make one the other. */
static bool is_within(const char *typed, const char *name, size_t slips)
{
    while (*typed && tolower((unsigned char)*typed) == tolower((unsigned char)*name))
        typed++, name++;
    if (!*typed || !*name)
        return strlen(typed) + strlen(name) <= slips;
    if (slips == 0)
        return false;
    const bool swapped = typed[0] == name[1] && typed[1] == name[0];
    return (swapped && is_within(typed + 2, name + 2, slips - 1)) ||
           is_within(typed + 1, name + 1, slips - 1) || is_within(typed + 1, name, slips - 1) ||
           is_within(typed, name + 1, slips - 1);
}

/* 0 if it is too far. */
static size_t rank_of(const char *typed, const char *name)
{
    const size_t allowed = MIN(strlen(typed) / BYTES_FOR_A_SLIP, MOST_SLIPS);
    for (size_t slips = 0; slips <= allowed; slips++)
        if (is_within(typed, name, slips))
            return MOST_SLIPS + 1 - slips;
    return 0;
}

static void enter(Guess *guess, const char *name, size_t rank)
{
    if (rank > 0 && rank >= guess->rank) {
        guess->best = rank > guess->rank ? name : NULL;
        guess->rank = rank;
    }
}

void guess_consider(Guess *guess, const char *name)
{
    enter(guess, name, rank_of(guess->typed, name));
}

void guess_consider_word(Guess *guess, const char *word)
{
    const char *typed = guess->typed + strspn(guess->typed, "-");
    const char *last = strchr(word, ' ') ? strchr(word, ' ') + 1 : word + strspn(word, "-");
    const bool cut_short = strlen(typed) >= BYTES_FOR_A_SLIP && strstr(last, typed) == last;
    const size_t rank = MAX(rank_of(typed, last), cut_short ? MOST_SLIPS : 0);
    /* "browse" comes before "bundles browse", and is as good a guess without it. */
    if (!strchr(word, ' ') || rank > guess->rank)
        enter(guess, word, rank);
}

/* `folder` is empty, or ends with a slash. */
static char *guess_in_folder(const char *folder, const char *typed)
{
    char *inside = string_format("%s.", folder);
    Notes names = {0};
    Guess guess = {.typed = typed};
    const bool is_listed = os_list(CURRENT_FOLDER, inside, &names);
    for (size_t i = 0; is_listed && i < names.count; i++)
        if (strcmp(names.items[i], typed) != 0) /* a dangling symlink */
            guess_consider(&guess, names.items[i]);
    char *found = guess.best ? string_format("%s%s", folder, guess.best) : NULL;
    notes_free(&names);
    free(inside);
    return found;
}

char *guess_path(const char *path)
{
    for (const char *part = path; *(part += strspn(part, "/"));) {
        const char *end = part + strcspn(part, "/");
        char *so_far = string_copy_bytes(path, (size_t)(end - path));
        OsStatus status;
        if (!os_status(CURRENT_FOLDER, so_far, OS_FOLLOW_LINK, &status)) {
            char *folder = string_copy_bytes(path, (size_t)(part - path));
            char *found = guess_in_folder(folder, so_far + (part - path));
            free(folder);
            free(so_far);
            return found;
        }
        free(so_far);
        part = end;
    }
    return NULL;
}
