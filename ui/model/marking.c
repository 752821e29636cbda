#include "ui/model/marking.h"

#include <pwd.h>
#include <time.h>
#include <unistd.h>

#include "ui/model/places.h"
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

void marking_sign(Session *session, size_t first)
{
    Rules *rules = &session->rules;
    if (first == rules->list.count)
        return;
    const char *by = name_operator(&rules->strings);
    const char *at = spell_now(&rules->strings);
    for (size_t i = first; i < rules->list.count; i++) {
        rules->list.items[i]->by = by;
        rules->list.items[i]->at = at;
    }
    if (!places_move_to_section(session->plan, rules, first, by))
        places_move_to_run(rules, first, by, session->resumed > 0);
}

void marking_place_decisions(Session *session, size_t first)
{
    places_move_to_section(session->plan, &session->rules, first,
                           name_operator(&session->rules.strings));
}

bool marking_is_line(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    return found->decided.listed &&
           (found->opened.bundle || (!found->compared.object && !walk_is_group(plan, entry)));
}

bool marking_is_under_way(const Session *session)
{
    if (session->build.require_review)
        return true;
    /* The tallies would miss a rejection of what is held. */
    const RuleList *list = &session->rules.list;
    for (size_t i = 0; i < list->count; i++)
        if (rule_is_mark(list->items[i]))
            return true;
    return false;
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
