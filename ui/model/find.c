#include "ui/model/find.h"

#include <string.h>

#include "core/base/text.h"
#include "core/io/path.h"
#include "ui/model/walk.h"

typedef struct {
    Buffer text;      /* folded */
    const char *leaf; /* its last part */
    Buffer path, folded;
} Query;

/* A match must end in the entry's own name, or all that is in a folder would match with it. */
static bool matches(const Plan *plan, EntryId entry, Query *query)
{
    const char *text = buffer_text(&query->text);
    buffer_truncate(&query->folded, 0);
    text_fold(&query->folded, plan_name(plan, entry));
    const char *name = buffer_text(&query->folded);
    if (query->leaf == text)
        return strstr(name, text) != NULL;
    if (strncmp(name, query->leaf, strlen(query->leaf)) != 0)
        return false;

    buffer_truncate(&query->path, 0);
    buffer_append_byte(&query->path, '/');
    char *path = plan_path_text(plan, entry);
    text_fold(&query->path, path);
    free(path);
    const char *whole = buffer_text(&query->path), *leaf = path_leaf(whole);
    const ptrdiff_t folders = query->leaf - text;
    return leaf - whole >= folders && memcmp(leaf - folders, text, (size_t)folders) == 0;
}

Found find_entry(const Plan *plan, const char *query, EntryId from, bool forwards)
{
    Query folded = {0};
    text_fold(&folded.text, query);
    if (folded.text.size > 1 && folded.text.bytes[folded.text.size - 1] == '/')
        buffer_truncate(&folded.text, folded.text.size - 1);
    folded.leaf = path_leaf(buffer_text(&folded.text));
    Found found = {.entry = NO_ENTRY};
    EntryId at = from;
    do {
        at = forwards ? plan_next(plan, at, true) : walk_previous(plan, at);
        if (at == NO_ENTRY || at == ROOT_ENTRY) {
            at = ROOT_ENTRY;
            found.wrapped = true;
        } else if (matches(plan, at, &folded)) {
            found.entry = at;
        }
    } while (at != from && found.entry == NO_ENTRY);
    buffer_free(&folded.text);
    buffer_free(&folded.path);
    buffer_free(&folded.folded);
    return found;
}

bool find_open_packages(Plan *plan, Work *work, Error *error)
{
    for (EntryId entry = ROOT_ENTRY; entry < plan->entries.count; entry++) {
        if (!walk_is_unopened(plan, entry))
            continue;
        if (!plan_open_package(plan, entry, work, error))
            return false;
        work_begin(work, "looking inside packages", plan->entries.count, 0);
        if (!work_advance(work, entry, 0, error))
            return false;
    }
    return true;
}
