#include "core/feed/retired.h"

#include "core/base/limits.h"
#include "core/feed/table.h"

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
        array_push(&retired->paths, (RetiredPath){arena_copy(&retired->strings, path), was});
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
