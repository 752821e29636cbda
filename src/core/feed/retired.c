#include "core/feed/retired.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/feed/table.h"

void retired_add(Retired *known, const char *path, uint8_t was)
{
    array_push(&known->paths, (RetiredPath){arena_copy(&known->strings, path), was});
}

static bool read_paths(Cursor *cursor, Retired *retired, Error *error)
{
    size_t count = 0;
    if (!table_read_count(cursor, LIMIT_SCRIPT_ACTIONS, "paths", &count, error))
        return false;
    const char *path = "";
    for (size_t i = 0; i < count; i++) {
        if (!table_read_path(cursor, path, &path, error))
            return false;
        const uint8_t was = (uint8_t)cursor_le(cursor, 1);
        if (was == 0 || was > (RETIRED_FILE | RETIRED_FOLDER | RETIRED_KEPT))
            return error_format(error, "damaged: \"%.200s\" is of no known kind", path);
        retired_add(retired, path, was);
    }
    return table_check_end(cursor, error);
}

bool retired_read(Source *object, Retired *retired, Error *error)
{
    Buffer body = {0};
    const bool ok = table_unpack(object, RETIRED_MAGIC, RETIRED_FORMAT, &body, error) &&
                    read_paths(&(Cursor){.bytes = body.bytes, .size = body.size}, retired, error);
    buffer_free(&body);
    return ok || error_prefix(error, "%s", object->name);
}

void retired_free(Retired *retired)
{
    array_free(&retired->paths);
    arena_free(&retired->strings);
    *retired = (Retired){0};
}

void retired_gather(Retired *known, const Listing *listing)
{
    for (size_t i = 0; i < listing->entries.count; i++) {
        const ListingEntry *entry = &listing->entries.items[i];
        const uint8_t was = (entry->kind == LISTED_FOLDER ? RETIRED_FOLDER : RETIRED_FILE) |
                            (entry->kept ? RETIRED_KEPT : 0);
        retired_add(known, entry->path, was);
    }
}

static int order_paths(const void *left, const void *right)
{
    return strcmp(((const RetiredPath *)left)->path, ((const RetiredPath *)right)->path);
}

void retired_join_repeats(Retired *known)
{
    RetiredPath *paths = known->paths.items;
    size_t kept = 0;
    array_sort(&known->paths, order_paths);
    for (size_t i = 0; i < known->paths.count; i++)
        if (kept > 0 && order_paths(&paths[kept - 1], &paths[i]) == 0)
            paths[kept - 1].was |= paths[i].was;
        else
            paths[kept++] = paths[i];
    known->paths.count = kept;
}

const RetiredPath *retired_find(const Retired *known, const char *path)
{
    if (known->paths.count == 0)
        return NULL;
    return bsearch(&(RetiredPath){.path = path}, known->paths.items, known->paths.count,
                   sizeof(RetiredPath), order_paths);
}

void retired_mark_kept(const Retired *retired, Listing *listing)
{
    ListingEntry *entries = listing->entries.items;
    for (size_t i = 0; i < retired->paths.count; i++) {
        const RetiredPath *path = &retired->paths.items[i];
        if (path->was & RETIRED_KEPT && listing_has_studios_file(listing, path->path))
            entries[listing_find(listing, path->path) - entries].kept = true;
    }
}
