#include "studio/build/clearing.h"

#include <string.h>

#include "core/base/text.h"

void additions_add(Additions *additions, const char *path)
{
    Buffer folded = {0};
    text_fold(&folded, path);
    array_push(&additions->index,
               (PathActions){.path = arena_copy(&additions->names, buffer_text(&folded))});
    buffer_free(&folded);
}

static int order_by_path(const void *left, const void *right)
{
    return strcmp(((const PathActions *)left)->path, ((const PathActions *)right)->path);
}

void additions_finish(Additions *additions)
{
    array_sort(&additions->index, order_by_path);
}

static bool overlaps(const PathIndex *index, const char *path)
{
    for (const char *end = strchr(path, '/'); end; end = strchr(end + 1, '/'))
        if (index_find(index, path, (size_t)(end - path)))
            return true;
    return index_find(index, path, strlen(path)) || index_first_beneath(index, path);
}

bool additions_blocked_by(const Additions *additions, const char *path)
{
    Buffer folded = {0};
    text_fold(&folded, path);
    const bool blocked = overlaps(&additions->index, buffer_text(&folded));
    buffer_free(&folded);
    return blocked;
}

void additions_free(Additions *additions)
{
    array_free(&additions->index);
    arena_free(&additions->names);
}
