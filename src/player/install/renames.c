/* What follows when a disk takes paths of a patch for one: renames, joined steps and clashes. */
#include <string.h>

#include "core/base/memory.h"
#include "core/io/path.h"
#include "player/install/probe.h"
#include "player/install/update.h"

/* One part of a path. */
typedef struct {
    const char *text;
    size_t size;
} Name;

static Name name_at(const char *path, size_t depth)
{
    for (; depth > 0; depth--)
        path = strchr(path, '/') + 1;
    return (Name){path, strcspn(path, "/")};
}

static bool name_is(Name name, const char *text)
{
    return strncmp(text, name.text, name.size) == 0 && text[name.size] == '\0';
}

static size_t depth_of(const char *path)
{
    size_t depth = 0;
    for (; *path; path++)
        depth += *path == '/';
    return depth;
}

static const Action *first_action(const PathActions *item)
{
    return item->removal ? item->removal : item->creation;
}

static int order_items(const void *left_item, const void *right_item)
{
    const PathActions *left = left_item, *right = right_item;
    const int order = strcmp(left->path, right->path);
    return order != 0 ? order : ORDER_OF(first_action(left), first_action(right));
}

static int order_renames(const void *left_item, const void *right_item)
{
    const Rename *left = left_item, *right = right_item;
    const int order = strcmp(left->path, right->path);
    return order != 0 ? order : strcmp(left->name, right->name);
}

/* Each part of the item's path that its creation spells otherwise. */
static void propose_renames(Update *update, const PathActions *item, Renames *proposed)
{
    const char *listed = item->path, *wanted = item->creation->path;
    for (bool more = true; more;) {
        const size_t listed_size = strcspn(listed, "/"), wanted_size = strcspn(wanted, "/");
        const size_t end = (size_t)(listed - item->path) + listed_size;
        if (listed_size != wanted_size || memcmp(listed, wanted, wanted_size) != 0)
            array_push(proposed,
                       (Rename){.path = arena_copy_bytes(&update->spellings, item->path, end),
                                .name = arena_copy_bytes(&update->spellings, wanted, wanted_size)});
        more = listed[listed_size] == '/';
        listed += listed_size + 1;
        wanted += wanted_size + 1;
    }
}

typedef struct {
    bool retires_other, uses_listed;
} Intent;

static void weigh_from(const PathIndex *index, const PathActions *item, const Rename *rename,
                       Intent *intent)
{
    const size_t depth = depth_of(rename->path);
    for (; item && item < index->items + index->count && path_is_within(item->path, rename->path);
         item++) {
        intent->retires_other |=
            item->removal && !name_is(name_at(item->removal->path, depth), rename->name);
        intent->uses_listed |= item->creation && name_is(name_at(item->creation->path, depth),
                                                         path_leaf(rename->path));
    }
}

/* A build may use two spellings of a folder side by side, and that is no rename. */
static bool is_meant(const PathIndex *index, const Rename *rename)
{
    Intent intent = {0};
    weigh_from(index, index_find(index, rename->path, strlen(rename->path)), rename, &intent);
    weigh_from(index, index_first_beneath(index, rename->path), rename, &intent);
    return intent.retires_other && !intent.uses_listed;
}

static bool find_renames(Update *update, Error *error)
{
    Renames proposed = {0};
    for (size_t i = 0; i < update->index.count; i++)
        if (update->index.items[i].creation)
            propose_renames(update, &update->index.items[i], &proposed);
    array_sort(&proposed, order_renames);
    bool ok = true;
    for (size_t i = 0; ok && i < proposed.count; i++) {
        const Rename *rename = &proposed.items[i];
        bool is_done = false;
        if ((i > 0 && strcmp(rename[-1].path, rename->path) == 0) ||
            !is_meant(&update->index, rename))
            continue;
        ok = probe_lists_as(&update->scratch, rename->name, path_leaf(rename->path), &is_done,
                            error);
        if (!is_done)
            array_push(&update->renames, *rename);
    }
    array_free(&proposed);
    return ok;
}

static bool has_listed_name(const Action *action, const char *listed)
{
    return strcmp(path_leaf(action->path), path_leaf(listed)) == 0;
}

/* Whether the action says for itself what may be at its path. */
static bool has_old_state(const Action *creation)
{
    return creation->kept || creation->old_target || creation->kind == ACTION_REPLACE ||
           creation->kind == ACTION_PACKAGE || creation->kind == ACTION_MODE;
}

static void note_clash(Notes *refusals, const Action *one, const Action *other)
{
    notes_add(refusals, "%s: this disk takes it and %s for one name", one->path, other->path);
}

static void join(PathActions *into, const PathActions *item, Notes *refusals)
{
    if (item->removal && (!into->removal || has_listed_name(item->removal, item->path)))
        into->removal = item->removal;
    if (!into->creation)
        into->creation = item->creation;
    else if (item->creation &&
             (item->creation->kind != ACTION_FOLDER || into->creation->kind != ACTION_FOLDER))
        note_clash(refusals, into->creation, item->creation);
    if (into->creation && has_old_state(into->creation))
        into->removal = NULL;
}

static void join_items(PathIndex *index, Notes *refusals)
{
    size_t kept = 0;
    for (size_t i = 0; i < index->count; i++) {
        if (kept > 0 && strcmp(index->items[kept - 1].path, index->items[i].path) == 0)
            join(&index->items[kept - 1], &index->items[i], refusals);
        else
            index->items[kept++] = index->items[i];
    }
    index->count = kept;
}

static void find_clashes(const PathIndex *index, Notes *refusals)
{
    const PathActions *end = index->items + index->count;
    for (const PathActions *item = index->items; item < end; item++) {
        if (path_is_within(item->path, PATH_STATE_FOLDER))
            notes_add(refusals, "%s: this disk takes it for shipdiff's own folder",
                      first_action(item)->path);
        if (!item->creation || item->creation->kind == ACTION_FOLDER)
            continue;
        for (const PathActions *inner = index_first_beneath(index, item->path);
             inner && inner < end && path_is_within(inner->path, item->path); inner++)
            if (inner->creation)
                notes_add(refusals, "%s: this disk takes its folder for the file %s",
                          inner->creation->path, item->creation->path);
    }
}

/*
 * A build that had two spellings and drops one names only that one, yet this disk holds a single
 * file for both. So a delete takes a file only under its own name.
 */
static bool spare_other_spellings(Update *update, Error *error)
{
    PathIndex *index = &update->index;
    bool *spared = memory_zeroed(index->count, sizeof *spared);
    bool ok = true;
    for (size_t i = 0; ok && i < index->count; i++) {
        const PathActions *item = &index->items[i];
        bool is_its_own = true;
        if (!item->creation && item->removal->kind == ACTION_DELETE &&
            !has_listed_name(item->removal, item->path) &&
            !index_creates_beneath(index, item->path))
            ok = probe_lists_as(&update->scratch, path_leaf(item->removal->path),
                                path_leaf(item->path), &is_its_own, error);
        spared[i] = !is_its_own;
        if (ok && spared[i])
            notes_add(&update->remarks, "%s stays: the patch deletes only the spelling %s",
                      item->path, item->removal->path);
    }
    size_t kept = 0;
    for (size_t i = 0; i < index->count; i++)
        if (!spared[i])
            index->items[kept++] = index->items[i];
    index->count = kept;
    memory_free(spared);
    return ok;
}

bool update_join_spellings(Update *update, Notes *refusals, Error *error)
{
    if (!update->has_other_spellings)
        return true;
    array_sort(&update->index, order_items);
    if (!find_renames(update, error))
        return false;
    join_items(&update->index, refusals);
    find_clashes(&update->index, refusals);
    return spare_other_spellings(update, error);
}
