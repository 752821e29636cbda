#include "studio/audit/bundle_junk.h"

#include <string.h>
#include <strings.h>

#include "core/io/path.h"
#include "studio/audit/unity_links.h"
#include "studio/plan/warning_checks.h"

/* Adds the names of those that it finds to `named`. A TextAsset of Game.pdb.bytes is Game.pdb. */
static void check_objects(const Plan *plan, EntryId bundle, Notes *named, bool *index_changed,
                          Warnings *findings)
{
    const EntryId end = plan_next(plan, bundle, false);
    for (EntryId id = bundle; (id = plan_next(plan, id, true)) != end;) {
        *index_changed |= warn_is_new_object(plan, id, "AssetBundle");
        if (!warn_is_new_object(plan, id, "TextAsset"))
            continue;
        const char *name = plan_name(plan, id);
        char *bare = string_copy_bytes(name, strcspn(name, "#"));
        if (warn_is_junk(bare)) {
            warn_at(plan, id, findings, string_copy("ships, but is likely junk"));
            notes_add(named, "%s", bare);
        }
        free(bare);
    }
}

/* The path up to its first part that is junk, or NULL. The caller frees it. */
static char *junk_start(const char *path)
{
    for (const char *end = path; *end;) {
        end += strspn(end, "/");
        end += strcspn(end, "/");
        char *start = string_copy_bytes(path, (size_t)(end - path));
        if (warn_is_junk(path_leaf(start)))
            return start;
        free(start);
    }
    return NULL;
}

static bool is_named(const Notes *named, const char *name)
{
    for (size_t i = 0; i < named->count; i++)
        if (strcasecmp(named->items[i], name) == 0)
            return true;
    return false;
}

/* Adds those that are not there yet, by their path or their name. */
static bool list_junk_paths(const Plan *plan, EntryId bundle, Side side, Notes *junk, Work *work,
                            Error *error)
{
    if (!plan_has_bytes(plan, bundle, side))
        return true;
    Source *file = NULL;
    UnityLinks links = {0};
    const bool ok = plan_open_content(plan, bundle, side, &file, error) &&
                    unity_links_read(file, &links, work, error);
    for (size_t i = 0; ok && i < links.asset_paths.count; i++) {
        char *start = junk_start(links.asset_paths.items[i]);
        if (start && !is_named(junk, start) && !is_named(junk, path_leaf(start)))
            notes_add(junk, "%s", start);
        free(start);
    }
    unity_links_free(&links);
    source_release(file);
    return ok || error->kind == ERROR_FORMAT;
}

static bool check_bundle(const Plan *plan, EntryId bundle, Warnings *findings, Work *work,
                         Error *error)
{
    Notes junk = {0}, old_junk = {0};
    bool index_changed = false;
    check_objects(plan, bundle, &junk, &index_changed, findings);
    const size_t objects = junk.count;
    const bool ok =
        (!index_changed || list_junk_paths(plan, bundle, SIDE_NEW, &junk, work, error)) &&
        (junk.count == objects || list_junk_paths(plan, bundle, SIDE_OLD, &old_junk, work, error));
    for (size_t i = objects; ok && i < junk.count; i++)
        if (!is_named(&old_junk, junk.items[i]))
            warn_at(plan, bundle, findings,
                    string_format("ships with %s, which is likely junk", junk.items[i]));
    notes_free(&junk);
    notes_free(&old_junk);
    return ok;
}

bool bundle_junk_find(const Plan *plan, Warnings *findings, Work *work, Error *error)
{
    for (EntryId id = ROOT_ENTRY; id < plan->entries.count; id++) {
        const Entry *entry = plan_entry(plan, id);
        if (entry->opened.bundle &&
            (entry->change == CHANGE_ADD || entry->change == CHANGE_REPLACE) &&
            !(work_advance(work, 0, 0, error) && check_bundle(plan, id, findings, work, error)))
            return false;
    }
    return true;
}
