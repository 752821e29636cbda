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

static FindRound round_of(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    const bool changed = found->change != CHANGE_NONE || found->decided.listed ||
                         (found->child_count > 0 && plan_tally(plan, entry).lines > 0);
    return changed ? ROUND_CHANGED : ROUND_UNCHANGED;
}

/* Gives whether the step went past an end of the whole search. */
static bool step(const Plan *plan, FindPlace *place, bool forwards)
{
    const EntryId left = place->entry;
    const EntryId next = forwards ? plan_next(plan, left, true) : walk_previous(plan, left);
    const FindRound round = place->round;
    place->entry = next == NO_ENTRY ? ROOT_ENTRY : next;
    if (round == ROUND_NONE || (forwards ? left : place->entry) == place->origin)
        place->round = round == ROUND_CHANGED ? ROUND_UNCHANGED : ROUND_CHANGED;
    return place->round != round && round == (forwards ? ROUND_UNCHANGED : ROUND_CHANGED);
}

/* Most entries are unchanged files, so the round of the changed hurries past those. */
static size_t pass_unchanged(const Plan *plan, FindPlace *place)
{
    const EntryId from = place->entry;
    if (place->round != ROUND_CHANGED || from == ROOT_ENTRY)
        return 0;
    const Entry *parent = plan_entry(plan, walk_parent(plan, from));
    const EntryId last = parent->first_child + parent->child_count - 1;
    while (place->entry < last && place->entry != place->origin &&
           plan_entry(plan, place->entry)->child_count == 0 &&
           round_of(plan, place->entry) == ROUND_UNCHANGED)
        plan_read_ahead(plan, ++place->entry);
    return place->entry - from;
}

Found find_entry(const Plan *plan, const char *query, FindPlace from, bool forwards)
{
    Query folded = {0};
    text_fold(&folded.text, query);
    if (folded.text.size > 1 && folded.text.bytes[folded.text.size - 1] == '/')
        buffer_truncate(&folded.text, folded.text.size - 1);
    folded.leaf = path_leaf(buffer_text(&folded.text));
    Found found = {.place = from};
    FindPlace *at = &found.place;
    bool matched = false;
    for (size_t steps = 0; steps < 2 * plan->entries.count && !matched; steps++) {
        found.wrapped |= step(plan, at, forwards);
        steps += forwards ? pass_unchanged(plan, at) : 0;
        plan_read_ahead(plan, at->entry);
        matched = at->entry != ROOT_ENTRY && round_of(plan, at->entry) == at->round &&
                  matches(plan, at->entry, &folded);
    }
    if (!matched)
        found = (Found){.place.entry = NO_ENTRY, .wrapped = true};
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
