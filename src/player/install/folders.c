/* From steps to a journal: the swaps, and the folders that come and go with them. */
#include <string.h>

#include "core/io/path.h"
#include "player/install/update.h"

static void sort_unique(FolderPaths *paths)
{
    size_t kept = 0;
    array_sort(paths, order_texts);
    for (size_t i = 0; i < paths->count; i++)
        if (kept == 0 || strcmp(paths->items[kept - 1], paths->items[i]) != 0)
            paths->items[kept++] = paths->items[i];
    paths->count = kept;
}

/* Adds the folders above `path` of at least `shortest` bytes that are not above `previous`. */
static void add_parents(FolderPaths *paths, Arena *strings, const char *path, size_t shortest,
                        const char **previous)
{
    for (const char *slash = strchr(path + shortest, '/'); slash; slash = strchr(slash + 1, '/')) {
        const size_t size = (size_t)(slash - path);
        if (strncmp(path, *previous, size + 1) != 0)
            array_push(paths, arena_copy_bytes(strings, path, size));
    }
    *previous = path;
}

static void list_made(const Update *update, Journal *journal)
{
    const char *previous = "";
    for (size_t item = 0; item < update->index.count; item++) {
        const PathStep *step = &update->steps[item];
        const char *path = update->index.items[item].path;
        if (step->need != NEED_NOTHING && step->seen.stopped_at > 0)
            add_parents(&journal->made, &journal->strings, path, step->seen.stopped_at, &previous);
        if (step->need == NEED_FOLDER)
            array_push(&journal->made, path);
    }
    sort_unique(&journal->made);
}

static bool is_in_new_build(const Update *update, const char *folder)
{
    const PathActions *named = index_find(&update->index, folder, strlen(folder));
    return (named && named->creation && named->creation->kind == ACTION_FOLDER) ||
           index_creates_beneath(&update->index, folder);
}

static bool is_folder_to_delete(const Update *update, size_t item)
{
    const PathActions *named = &update->index.items[item];
    Place place;
    return named->removal && named->removal->kind == ACTION_DELETE_FOLDER &&
           update->steps[item].seen.kind == SEEN_FOLDER && !is_in_new_build(update, named->path) &&
           beneath_find(update->beneath, named->path, &place) &&
           (path_is_empty_folder(place.folder, place.leaf) ||
            index_first_beneath(&update->index, named->path));
}

static bool list_pruned(const Update *update, Journal *journal, size_t *deleted, Error *error)
{
    FolderPaths candidates = {0};
    const char *previous = "";
    for (size_t item = 0; item < update->index.count; item++) {
        const char *path = update->index.items[item].path;
        const PathStep *step = &update->steps[item];
        const bool folder_goes = step->clear || is_folder_to_delete(update, item);
        if (folder_goes)
            array_push(&candidates, path);
        *deleted += folder_goes && step->need == NEED_NOTHING;
        if ((folder_goes || step->out) && step->need == NEED_NOTHING)
            add_parents(&candidates, &journal->strings, path, 0, &previous);
    }
    for (size_t i = 0; i < update->cleared.count; i++)
        array_push(&candidates, update->cleared.items[i]);
    sort_unique(&candidates);
    bool ok = true;
    for (size_t i = 0; ok && i < candidates.count; i++) {
        Seen seen;
        if (is_in_new_build(update, candidates.items[i]))
            continue;
        ok = install_look(update->install, update->beneath, candidates.items[i], &seen, error);
        array_push(&journal->pruned,
                   (PrunedFolder){.path = candidates.items[i], .access = seen.access});
    }
    array_free(&candidates);
    return ok;
}

static void list_renames(const Update *update, Journal *journal, size_t *written)
{
    for (size_t i = 0; i < update->renames.count; i++) {
        Rename rename = update->renames.items[i];
        rename.slot = (uint32_t)(update->index.count + i);
        array_push(&journal->renames, rename);
        *written += !journal_find(journal, rename.path, strlen(rename.path));
    }
}

bool update_make_journal(const Update *update, Journal *journal, ApplyReport *report, Error *error)
{
    for (uint32_t item = 0; item < update->index.count; item++) {
        const PathStep *step = &update->steps[item];
        const PathActions *named = &update->index.items[item];
        const bool in = step->need != NEED_NOTHING && step->need != NEED_FOLDER;
        if (in || step->out)
            array_push(&journal->swaps, (Swap){.path = named->path,
                                               .slot = item,
                                               .out = step->out,
                                               .in = in,
                                               .is_link = step->need == NEED_LINK,
                                               .kept = in && !step->out && named->creation->kept,
                                               .digest = step->digest});
        report->written += step->need != NEED_NOTHING;
        report->removed += step->need == NEED_NOTHING && step->out;
    }
    list_made(update, journal);
    list_renames(update, journal, &report->written);
    return list_pruned(update, journal, &report->removed, error);
}
