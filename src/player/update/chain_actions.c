/* What a chain of patches does at each path, as one or two actions. */
#include <string.h>

#include "core/io/path.h"
#include "player/update/chain.h"

typedef struct {
    const Action *action;
    size_t order; /* among all actions of the chain */
} Touch;

typedef ARRAY(Touch) Touches;

static int order_touches(const void *left_item, const void *right_item)
{
    const Touch *left = left_item, *right = right_item;
    const int order = strcmp(left->action->path, right->action->path);
    return order != 0 ? order : ORDER_OF(left->order, right->order);
}

static Touches list_touches(const Chain *chain)
{
    Touches touches = {0};
    size_t order = 0;
    for (size_t step = 0; step < chain->count; step++) {
        const Actions *actions = &chain->items[step]->script.actions;
        for (size_t i = 0; i < actions->count; i++, order++)
            array_push(&touches, (Touch){&actions->items[i], order});
    }
    array_sort(&touches, order_touches);
    return touches;
}

static Action follow(const Action *earlier, const Action *later)
{
    Action both = *later;
    if (!action_has_output(earlier) && earlier->kind != ACTION_MODE)
        return both;
    if (later->kind == ACTION_MODE && action_has_output(earlier)) {
        both = *earlier;
        both.executable = later->executable;
        both.keeps_mode = false;
    } else if (later->keeps_mode) {
        both.executable |= earlier->executable;
        both.keeps_mode = earlier->keeps_mode;
        both.moved_from = earlier->moved_from;
    }
    return both;
}

/* The patches' old hashes are of versions that the install never has, so nothing is expected. */
static Action overwriting(Action action)
{
    if (action.kind == ACTION_MODE || action.kind == ACTION_FOLDER)
        return action;
    action.old_hash = (Digest){0};
    action.old_target = NULL;
    action.forced = !action.kept;
    if (action.kind == ACTION_REPLACE)
        action.kind = ACTION_ADD;
    return action;
}

static bool finds_file_or_link(const Action *first)
{
    return first->kind == ACTION_DELETE || first->kind == ACTION_REPLACE ||
           first->kind == ACTION_MODE || first->old_target || first->forced;
}

/* An empty folder that a later patch fills is then only implied, and no action says so. */
static bool is_filled_later(const Touches *touches, size_t last)
{
    const Touch *folder = &touches->items[last];
    const size_t size = strlen(folder->action->path);
    for (const Touch *other = folder + 1;
         other < touches->items + touches->count &&
         strncmp(other->action->path, folder->action->path, size) == 0;
         other++)
        if (other->action->path[size] == '/' && other->order > folder->order &&
            !action_removes(other->action))
            return true;
    return false;
}

typedef ARRAY(const char *) Paths;

typedef struct {
    Actions removals, creations;
    Paths passing; /* that only the versions between have */
} Joined;

/* Where the touches of the path at `start` end. */
static size_t end_of_path(const Touches *touches, size_t start)
{
    size_t end = start + 1;
    while (end < touches->count &&
           strcmp(touches->items[end].action->path, touches->items[start].action->path) == 0)
        end++;
    return end;
}

static Action follow_all(const Touches *touches, size_t start, size_t end)
{
    Action last = *touches->items[start].action;
    for (size_t i = start + 1; i < end; i++)
        last = follow(&last, touches->items[i].action);
    return last;
}

static void join_touches(const Touches *touches, size_t start, size_t end, Joined *joined)
{
    const Action *first = touches->items[start].action;
    const Action last = follow_all(touches, start, end);
    const bool is_gone =
        action_removes(&last) || (last.kind == ACTION_FOLDER && is_filled_later(touches, end - 1));
    if (!is_gone)
        array_push(&joined->creations, overwriting(last));
    if (first->kind == ACTION_DELETE_FOLDER && (is_gone || last.kind != ACTION_FOLDER)) {
        array_push(&joined->removals, *first);
    } else if (finds_file_or_link(first) && (is_gone || last.kind == ACTION_FOLDER)) {
        Action removal = action_new(ACTION_DELETE, first->path);
        removal.forced = true;
        array_push(&joined->removals, removal);
    } else if (first->kept && action_removes(&last)) {
        array_push(&joined->removals, last);
    } else if (is_gone) {
        array_push(&joined->passing, first->path);
    }
}

static Paths list_folders_above(const Paths *paths, Arena *strings)
{
    Paths folders = {0};
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i], *previous = i > 0 ? paths->items[i - 1] : "";
        for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
            if (strncmp(path, previous, (size_t)(slash - path) + 1) != 0)
                array_push(&folders, arena_copy_bytes(strings, path, (size_t)(slash - path)));
    }
    array_sort(&folders, order_texts);
    return folders;
}

/* An empty folder goes with the files that passed through it, as it would patch by patch. */
static void remove_passed_folders(Joined *joined, Handle root, Arena *strings)
{
    Paths folders = list_folders_above(&joined->passing, strings);
    PathIndex removed = actions_index(&joined->removals), made = actions_index(&joined->creations);
    Beneath beneath = beneath_start(root);
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = folders.items[i];
        Place place;
        if (!index_find(&removed, path, strlen(path)) && !index_find(&made, path, strlen(path)) &&
            !path_fault_on_disk(path) && beneath_find(&beneath, path, &place) &&
            path_is_empty_folder(place.folder, place.leaf))
            array_push(&joined->removals, action_new(ACTION_DELETE_FOLDER, path));
    }
    beneath_close(&beneath);
    array_free(&removed);
    array_free(&made);
    array_free(&folders);
}

void chain_join(const Chain *chain, const Install *install, Script *script)
{
    Touches touches = list_touches(chain);
    Joined joined = {0};
    for (size_t start = 0, end = 0; start < touches.count; start = end) {
        end = end_of_path(&touches, start);
        join_touches(&touches, start, end, &joined);
    }
    remove_passed_folders(&joined, install->root, &script->strings);
    script->actions = joined.removals;
    for (size_t i = 0; i < joined.creations.count; i++)
        array_push(&script->actions, joined.creations.items[i]);
    array_free(&joined.creations);
    array_free(&joined.passing);
    array_free(&touches);
}

void chain_list_risks(const Chain *chain, const Retired *owned, Notes *paths)
{
    Touches touches = list_touches(chain);
    for (size_t start = 0, end = 0; start < touches.count; start = end) {
        end = end_of_path(&touches, start);
        const Action *first = touches.items[start].action;
        const Action last = follow_all(&touches, start, end);
        const bool may_be_new =
            first->forced && !action_removes(first) && first->kind != ACTION_REPLACE;
        if (retired_find(owned, first->path) ? !last.kept : may_be_new && action_removes(&last))
            notes_add(paths, "%s", first->path);
    }
    array_free(&touches);
}
