#include "studio/bundles/bundles.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

const Platform platforms[] = {
    {"Windows32", 5}, {"Windows64", 19}, {"IOS", 9},    {"Mac", 2}, {"Android", 13},
    {"WebPlayer", 6}, {"Linux64", 24},   {"WebGL", 20}, {0},
};

const Platform build_targets[] = {
    {"StandaloneOSX", 2},
    {"StandaloneOSXUniversal", 2},
    {"StandaloneOSXIntel", 4},
    {"StandaloneOSXIntel64", 27},
    {"StandaloneWindows", 5},
    {"StandaloneWindows64", 19},
    {"StandaloneLinux", 17},
    {"StandaloneLinux64", 24},
    {"StandaloneLinuxUniversal", 25},
    {"iPhone", 9},
    {"tvOS", 37},
    {"VisionOS", 47},
    {"WSAPlayer", 21},
    {"PSP2", 30},
    {"PS4", 31},
    {"PS5", 44},
    {"XboxOne", 33},
    {"GameCoreXboxSeries", 42},
    {"GameCoreXboxOne", 43},
    {"Switch", 38},
    {"EmbeddedLinux", 45},
    {"QNX", 46},
    {0},
};

static const Platform *find_in(const Platform *table, const char *name)
{
    while (table->name && strcasecmp(name, table->name) != 0)
        table++;
    return table->name ? table : NULL;
}

static const Platform *find_known(const char *name)
{
    const Platform *usual = find_in(platforms, name);
    return usual ? usual : find_in(build_targets, name);
}

Platform platform_of_folder(const char *name)
{
    const Platform *known = find_known(name);
    return (Platform){name, known ? known->build_target : BUILD_TARGET_NONE};
}

bool platform_has_folder(const char *root, const char *name)
{
    struct stat status;
    char *path = string_format("%s/%s", root, name);
    const bool present = lstat(path, &status) == 0 || errno != ENOENT;
    free(path);
    return present;
}

bool platform_find(const char *root, const char *name, Platform *platform, Error *error)
{
    if (strchr(name, '/') || name[strspn(name, ".")] == '\0')
        return error_set(error, "'%s': a platform is the name of one folder in %s", name, root);
    const Platform *known = find_known(name);
    const bool is_there = platform_has_folder(root, name);
    if (known && (!is_there || platform_has_folder(root, known->name)))
        name = known->name;
    *platform = platform_of_folder(name);
    if (known || is_there)
        return true;
    Buffer names = {0};
    for (const Platform *usual = platforms; usual->name; usual++)
        buffer_printf(&names, "%s, ", usual->name);
    error_set(error,
              "%s: no such platform; there are %sUnity's BuildTarget names, and any folder that "
              "is in %s",
              name, buffer_text(&names), root);
    buffer_free(&names);
    return false;
}
