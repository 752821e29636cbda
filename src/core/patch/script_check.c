/* A script by path, and the ways in which one can be unsafe or contradict itself. */
#include <string.h>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/io/path.h"
#include "core/patch/script.h"

typedef ARRAY(const Action *) ActionList;

static int order_actions(const void *left_item, const void *right_item)
{
    const Action *left = *(const Action *const *)left_item,
                 *right = *(const Action *const *)right_item;
    const int order = strcmp(left->path, right->path);
    return order != 0 ? order : ORDER_OF(left, right);
}

static bool is_change_of_type(const Action *removal, const Action *creation)
{
    if (!action_removes(removal) || action_removes(creation))
        return false;
    if (removal->kind == ACTION_DELETE_FOLDER)
        return creation->kind == ACTION_ADD || creation->kind == ACTION_KEEP ||
               creation->kind == ACTION_LINK;
    if (removal->old_target)
        return creation->kind == ACTION_ADD || creation->kind == ACTION_KEEP ||
               creation->kind == ACTION_FOLDER;
    return creation->kind == ACTION_LINK || creation->kind == ACTION_FOLDER;
}

static bool index_actions(const Action *actions, size_t count, PathIndex *index, Error *error)
{
    ActionList sorted = {0};
    for (size_t i = 0; i < count; i++)
        array_push(&sorted, &actions[i]);
    array_sort(&sorted, order_actions);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const Action *action = sorted.items[i], *before = i > 0 ? sorted.items[i - 1] : NULL;
        if (!before || strcmp(before->path, action->path) != 0)
            array_push(index, (PathActions){.path = action->path});
        else if (index->items[index->count - 1].creation || !is_change_of_type(before, action))
            ok = error_format(error, "line %u: \"%s\" is already named on line %u", action->line,
                              action->path, before->line);
        PathActions *item = &index->items[index->count - 1];
        *(action_removes(action) ? &item->removal : &item->creation) = action;
    }
    array_free(&sorted);
    return ok;
}

PathIndex actions_index(const Actions *actions)
{
    PathIndex index = {0};
    Error already_checked;
    index_actions(actions->items, actions->count, &index, &already_checked);
    return index;
}

/* The first item that is not before the first `size` bytes of `path` followed by `end`. */
static size_t lower_bound(const PathIndex *index, const char *path, size_t size, char end)
{
    size_t low = 0;
    for (size_t high = index->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const char *other = index->items[middle].path;
        const int order = strncmp(other, path, size);
        if (order < 0 || (order == 0 && (uint8_t)other[size] < (uint8_t)end))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const PathActions *find_with_end(const PathIndex *index, const char *path, size_t size,
                                        char end)
{
    const size_t at = lower_bound(index, path, size, end);
    if (at >= index->count || strncmp(index->items[at].path, path, size) != 0)
        return NULL;
    return index->items[at].path[size] == end ? &index->items[at] : NULL;
}

const PathActions *index_find(const PathIndex *index, const char *path, size_t size)
{
    return find_with_end(index, path, size, '\0');
}

const PathActions *index_first_beneath(const PathIndex *index, const char *folder)
{
    return find_with_end(index, folder, strlen(folder), '/');
}

bool index_creates_beneath(const PathIndex *index, const char *folder)
{
    for (const PathActions *item = index_first_beneath(index, folder);
         item && item < index->items + index->count && path_is_within(item->path, folder); item++)
        if (item->creation)
            return true;
    return false;
}

static const char *fault_of_path(const char *path, bool is_member)
{
    const size_t size = strlen(path), first_part = strcspn(path, "/");
    const char *fault = path_fault(path, size - (is_member && size > 1 && path[size - 1] == '/'));
    if (!fault && !is_member && first_part == strlen(PATH_STATE_FOLDER) &&
        text_starts_with(path, PATH_STATE_FOLDER))
        fault = "is shipdiff's own folder";
    return fault;
}

const char *script_path_fault(const char *path)
{
    return fault_of_path(path, false);
}

static bool check_path(const Action *action, bool is_member, Error *error)
{
    const char *fault = fault_of_path(action->path, is_member);
    return !fault || error_format(error, "line %u: the path \"%.200s\" %s", action->line,
                                  action->path, fault);
}

/* A file that the script changes could not be required of an install that it has updated. */
static bool check_required(const Script *script, Error *error)
{
    if (script->required.count == 0)
        return true;
    PathIndex index = actions_index(&script->actions);
    bool ok = true;
    for (size_t i = 0; ok && i < script->required.count; i++) {
        const char *path = script->required.items[i].path, *fault = fault_of_path(path, false);
        if (!fault && index_find(&index, path, strlen(path)))
            fault = "is also named by an action";
        ok = !fault || error_format(error, "the required path \"%.200s\" %s", path, fault);
    }
    array_free(&index);
    return ok;
}

/* Beneath a new file or link there can only be deletes, which clear the way for it. */
static bool check_beneath(const PathIndex *index, const Action *creation, Error *error)
{
    const bool is_link = creation->kind == ACTION_LINK;
    for (const PathActions *item = index_first_beneath(index, creation->path);
         item && item < index->items + index->count && path_is_within(item->path, creation->path);
         item++) {
        const Action *inner = item->creation ? item->creation : item->removal;
        if (item->creation || (is_link && inner > creation))
            return error_format(error, "line %u: \"%s\" leads through the %s that line %u makes",
                                inner->line, inner->path, is_link ? "symlink" : "file",
                                creation->line);
    }
    return true;
}

/* The journal spells out each folder above each path, so one deep path can stand for megabytes. */
static bool check_folders(const PathIndex *index, Error *error)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < index->count; i++) {
        const PathActions *item = &index->items[i];
        const char *path = item->path, *previous = i > 0 ? item[-1].path : "";
        size_t shared = 0;
        while (path[shared] && path[shared] == previous[shared])
            shared++;
        for (const char *end = strchr(path + shared, '/'); end; end = strchr(end + 1, '/'))
            bytes += (uint64_t)(end - path);
        if (bytes > MIB(LIMIT_SCRIPT_FOLDERS_MIB))
            return error_format(
                error, "line %u: the paths of its folders add up to more than the limit of %d MB",
                (item->creation ? item->creation : item->removal)->line, LIMIT_SCRIPT_FOLDERS_MIB);
    }
    return true;
}

static bool check_actions(const Action *actions, size_t count, bool are_members, Error *error)
{
    PathIndex index = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = check_path(&actions[i], are_members, error);
    ok = ok && index_actions(actions, count, &index, error) &&
         (are_members || check_folders(&index, error));
    for (size_t i = 0; ok && i < index.count; i++) {
        const Action *creation = index.items[i].creation;
        if (creation && creation->kind != ACTION_FOLDER)
            ok = check_beneath(&index, creation, error);
    }
    array_free(&index);
    return ok;
}

bool script_check(const Script *script, Error *error)
{
    bool ok = check_actions(script->actions.items, script->actions.count, false, error);
    for (size_t i = 0; ok && i < script->actions.count; i++) {
        const Action *action = &script->actions.items[i];
        if (action->member_count > 0)
            ok = check_actions(script->members.items + action->first_member, action->member_count,
                               true, error);
    }
    return ok && check_required(script, error);
}
