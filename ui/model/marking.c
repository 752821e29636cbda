#include "ui/model/marking.h"

#include <pwd.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "ui/model/walk.h"

static const char *name_operator(Arena *strings)
{
    const char *name = getenv("SHIPDIFF_USER");
    if (name && *name)
        return arena_copy(strings, name);
    char room[KIB(16)];
    struct passwd account, *found = NULL;
    getpwuid_r(getuid(), &account, room, sizeof room, &found);
    name = found ? found->pw_name : getenv("LOGNAME");
    return arena_copy(strings, name && *name ? name : "unknown");
}

static const char *spell_now(Arena *strings)
{
    const time_t now = time(NULL);
    struct tm parts;
    char text[sizeof "2026-01-31T09:30:00Z"];
    return gmtime_r(&now, &parts) && strftime(text, sizeof text, "%FT%TZ", &parts) > 0
               ? arena_copy(strings, text)
               : NULL;
}

/* The end of somebody's run of marks, where that reviewer will add the next. */
static bool is_taken(const RuleList *list, size_t count, size_t gap)
{
    const char *before = gap > 0 ? list->items[gap - 1]->by : NULL;
    const char *after = gap < count ? list->items[gap]->by : NULL;
    return before && (!after || strcmp(before, after) != 0);
}

/*
 * Git cannot merge two additions at one place. So a reviewer's marks follow that reviewer's last,
 * and the first ones go between two rules that the name picks.
 */
static size_t choose_place(const Session *session, size_t count, const char *by)
{
    const RuleList *list = &session->rules.list;
    for (size_t place = count; place > 0; place--)
        if (list->items[place - 1]->by && strcmp(list->items[place - 1]->by, by) == 0)
            return place;
    if (session->resumed == 0)
        return count;
    size_t gaps = 1;
    for (size_t gap = 1; gap <= count; gap++)
        gaps += !is_taken(list, count, gap);
    const Digest digest = digest_of_bytes(DIGEST_SHA256, by, strlen(by));
    size_t skipped =
        ((size_t)digest.bytes[0] << 16 | (size_t)digest.bytes[1] << 8 | digest.bytes[2]) % gaps;
    size_t place = 0;
    while (skipped > 0)
        skipped -= !is_taken(list, count, ++place);
    return place;
}

void marking_sign(Session *session, size_t first)
{
    RuleList *list = &session->rules.list;
    const size_t added = list->count - first;
    if (added == 0)
        return;
    const char *by = name_operator(&session->rules.strings);
    const char *at = spell_now(&session->rules.strings);
    const size_t place = choose_place(session, first, by);
    Rule **marks = memory_zeroed(added, sizeof(Rule *));
    memcpy(marks, list->items + first, added * sizeof(Rule *));
    memmove(list->items + place + added, list->items + place, (first - place) * sizeof(Rule *));
    for (size_t i = 0; i < added; i++) {
        marks[i]->by = by;
        marks[i]->at = at;
        list->items[place + i] = marks[i];
    }
    free(marks);
}

bool marking_is_line(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    return found->decided.listed &&
           (found->opened.bundle || (!found->compared.object && !walk_is_group(plan, entry)));
}

uint32_t marking_left(Tally tally)
{
    return tally.unreviewed - tally.rejected;
}

/* The tallies lead past every folder that is done. */
static EntryId first_left(const FilterCache *filter, EntryId from, EntryId end)
{
    const Plan *plan = filter->plan;
    bool has_any = false;
    for (EntryId at = from; at != NO_ENTRY && at != end; at = plan_next(plan, at, has_any)) {
        const Entry *found = plan_entry(plan, at);
        has_any = (found->child_count > 0 || (found->decided.listed && !found->decided.reviewed)) &&
                  (at == ROOT_ENTRY || filter_cache_passes(filter, at)) &&
                  marking_left(plan_tally(plan, at)) > 0;
        if (has_any && marking_is_line(plan, at))
            return at;
    }
    return NO_ENTRY;
}

EntryId marking_next(const FilterCache *filter, EntryId entry)
{
    const Plan *plan = filter->plan;
    if (marking_left(plan_tally(plan, ROOT_ENTRY)) == 0)
        return NO_ENTRY;
    const EntryId after = plan_next(plan, entry, false);
    const EntryId next = first_left(filter, after, NO_ENTRY);
    return next != NO_ENTRY ? next : first_left(filter, ROOT_ENTRY, after);
}
