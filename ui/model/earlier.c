#include "ui/model/earlier.h"

#include <string.h>
#include <unistd.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "studio/files/replace.h"
#include "studio/plan/review.h"

enum {
    PAIRS_KEPT = 16
};

/* NULL if there is no home folder. */
static char *list_path(const char *old_path)
{
    Error ignored;
    char *review = review_default_path(old_path, "", &ignored);
    if (!review)
        return NULL;
    char *path = string_format("%.*s.pairs", (int)(strrchr(review, '.') - review), review);
    free(review);
    return path;
}

/* The file holds the new sides, latest first, each ended by a NUL. */
static Notes read_others(const char *path, const char *new_path)
{
    Error ignored;
    Buffer list = {0};
    Notes others = {0};
    if (path && file_read(path, MIB(1), &list, &ignored)) {
        const char *text = buffer_text(&list);
        for (size_t at = 0; at < list.size && others.count < PAIRS_KEPT;
             at += strlen(text + at) + 1)
            if (text[at] && strcmp(text + at, new_path) != 0)
                notes_add(&others, "%s", text + at);
    }
    buffer_free(&list);
    return others;
}

void earlier_remember(const char *old_path, const char *new_path)
{
    Error ignored;
    char *path = list_path(old_path);
    Notes others = read_others(path, new_path);
    Buffer list = {0};
    buffer_append(&list, new_path, strlen(new_path) + 1);
    for (size_t i = 0; i < others.count && i + 1 < PAIRS_KEPT; i++)
        buffer_append(&list, others.items[i], strlen(others.items[i]) + 1);
    const bool saved = path && file_replace_with_bytes(path, list.bytes, list.size, &ignored);
    (void)saved;
    buffer_free(&list);
    notes_free(&others);
    free(path);
}

/* Gives whether the search ends here. A review that was deleted or emptied is passed over. */
static bool load(const char *old_path, const char *new_path, EarlierReview *earlier)
{
    Error error;
    Rules rules = {0};
    char *path = review_default_path(old_path, new_path, &error);
    if (path && access(path, F_OK) == 0) {
        if (file_read(path, MIB(LIMIT_REVIEW_MIB), &earlier->text, &error) &&
            review_parse(buffer_text(&earlier->text), earlier->text.size, path, &rules, &error))
            earlier->count = rules.list.count;
        else
            earlier->failure = string_copy(error.message);
    }
    rules_free(&rules);
    free(path);
    if (earlier->count > 0 || earlier->failure)
        earlier->new_path = string_copy(new_path);
    else
        earlier_free(earlier);
    return earlier->new_path != NULL;
}

void earlier_find(const char *old_path, const char *new_path, EarlierReview *earlier)
{
    char *path = list_path(old_path);
    Notes others = read_others(path, new_path);
    for (size_t i = 0; i < others.count; i++)
        if (load(old_path, others.items[i], earlier))
            break;
    notes_free(&others);
    free(path);
}

bool earlier_prepend(const EarlierReview *earlier, Rules *rules, Error *error)
{
    RuleList own = rules->list;
    const char *trailer = rules->trailer;
    rules->list = (RuleList){0};
    const bool ok =
        review_parse(earlier->text.bytes, earlier->text.size, earlier->new_path, rules, error);
    for (size_t i = 0; i < own.count; i++)
        array_push(&rules->list, own.items[i]);
    array_free(&own);
    if (trailer)
        rules->trailer = trailer;
    return ok;
}

void earlier_free(EarlierReview *earlier)
{
    free(earlier->new_path);
    free(earlier->failure);
    buffer_free(&earlier->text);
    *earlier = (EarlierReview){0};
}
