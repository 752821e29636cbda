#include "studio/bundles/bundles.h"

#include <string.h>

const Platform platforms[] = {
    {"Windows32", 5}, {"Windows64", 19}, {"IOS", 9},    {"Mac", 2}, {"Android", 13},
    {"WebPlayer", 6}, {"Linux64", 24},   {"WebGL", 20}, {0},
};

const Platform *platform_find(const char *name, Error *error)
{
    for (const Platform *platform = platforms; platform->name; platform++)
        if (strcasecmp(name, platform->name) == 0)
            return platform;
    Buffer known = {0};
    for (const Platform *platform = platforms; platform->name; platform++)
        buffer_printf(&known, "%s%s", known.size > 0 ? ", " : "", platform->name);
    error_set(error, "%s: no such platform; there are %s", name, buffer_text(&known));
    buffer_free(&known);
    return NULL;
}
