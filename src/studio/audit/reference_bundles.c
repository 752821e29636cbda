/* The bundles, and the objects in them, that a Unity bundle needs. */
#include <ctype.h>
#include <inttypes.h>

#include "studio/audit/reference_kinds.h"
#include "studio/audit/unity_links.h"
#include "studio/formats/formats.h"

/* Each platform has bundles of the same names. */
static const char *full_name(const UnityLinks *links, const char *name, Arena *names)
{
    char *text = string_format("%" PRId32 " %s", links->platform, name);
    for (char *letter = text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    const char *kept = arena_copy(names, text);
    free(text);
    return kept;
}

static void mention_all(const UnityLinks *links, const UnityTargets *targets, Mention mention,
                        Mentions *mentions)
{
    for (size_t i = 0; i < targets->count; i++) {
        if (i == 0 || targets->items[i].name != targets->items[i - 1].name)
            mention.name = full_name(links, targets->items[i].name, &mentions->names);
        mention.object = targets->items[i].path_id;
        array_push(&mentions->list, mention);
    }
}

/* Comparing has looked into all that it adds or replaces. */
static bool may_be_bundle(const Entry *entry)
{
    return entry->opened.bundle || (entry->kind == NODE_FILE && entry->change != CHANGE_ADD &&
                                    entry->change != CHANGE_REPLACE);
}

static bool read_links(const Plan *plan, Mention about, bool needs, Mentions *mentions, Work *work,
                       Error *error)
{
    if (!may_be_bundle(plan_entry(plan, about.entry)))
        return true;
    Source *file = NULL;
    UnityLinks links = {0};
    const bool ok = plan_open_content(plan, about.entry, about.side, &file, error) &&
                    unity_links_read(file, &links, work, error);
    if (ok)
        mention_all(&links, needs ? &links.needs : &links.offers, about, mentions);
    unity_links_free(&links);
    source_release(file);
    return ok;
}

static bool read_offers(const Plan *plan, EntryId id, Side side, Mentions *mentions, Work *work,
                        Error *error)
{
    return read_links(plan, (Mention){.entry = id, .side = side}, false, mentions, work, error);
}

static bool read_needs(const Plan *plan, EntryId id, Side side, Mentions *mentions, Work *work,
                       Error *error)
{
    return read_links(plan, (Mention){.entry = id, .side = side}, true, mentions, work, error);
}

static bool is_held_bundle(const Plan *plan, EntryId id, bool *is_bundle, Error *error)
{
    const Entry *entry = plan_entry(plan, id);
    if (entry->change == CHANGE_NONE || plan_target_side(plan, id) != SIDE_OLD)
        return true;
    *is_bundle = entry->opened.bundle;
    if (*is_bundle || entry->change != CHANGE_DELETE || !plan_has_bytes(plan, id, SIDE_OLD))
        return true;
    Source *file = NULL;
    const PackageFormat *format = NULL;
    const bool ok = plan_open_content(plan, id, SIDE_OLD, &file, error) &&
                    package_recognise(file, &current_reading, &format, error);
    *is_bundle = format && format->linked_members;
    source_release(file);
    return ok || error->kind == ERROR_FORMAT;
}

bool references_search_bundles(const Plan *plan, BrokenReferences *broken, Work *work, Error *error)
{
    static const ReferenceKind kind = {.read_offers = read_offers, .read_needs = read_needs};
    bool any = false;
    for (EntryId id = ROOT_ENTRY; !any && (id = references_next_file(plan, id)) != NO_ENTRY;)
        if (!work_advance(work, 0, 0, error) || !is_held_bundle(plan, id, &any, error))
            return false;
    return !any || references_search(plan, &kind, broken, work, error);
}
