#include "studio/releases/releases.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>

#include "core/feed/folder.h"
#include "studio/files/paths.h"
#include "studio/formats/formats.h"
#include "studio/pair/pairs.h"
#include "studio/releases/order.h"
#include "studio/releases/published.h"
#include "studio/tree/disk.h"
#include "studio/tree/feed_side.h"
#include "studio/tree/snapshot.h"
#include "studio/tree/solid.h"

static bool is_alias(const char *path, const char *real_folder)
{
    char *real = realpath(path, NULL);
    if (!real)
        return false;
    const char *leaf = path_leaf(real);
    const bool alias = strcmp(leaf, path_leaf(path)) != 0 && leaf[0] != '.' &&
                       path_is_within(real, real_folder) && leaf == real + strlen(real_folder) + 1;
    free(real);
    return alias;
}

/* False for a file that is no version. */
static bool recognise_file(const char *path, ReleaseKind *kind)
{
    Error unread;
    Source *file = NULL;
    const PackageFormat *format = NULL;
    SolidFormat solid = SOLID_NONE;
    if (!source_open(path, &file, &unread) || !solid_recognise(file, &solid, &unread) ||
        !package_recognise(file, &current_reading, &format, &unread))
        *kind = RELEASE_UNREADABLE;
    else
        *kind = solid || format ? RELEASE_PACKAGE : RELEASE_SNAPSHOT;
    const bool is_version = *kind != RELEASE_SNAPSHOT || snapshot_recognise(file);
    source_release(file);
    return is_version;
}

static bool recognise(const char *path, ReleaseKind *kind)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        *kind = RELEASE_UNREADABLE;
        return errno != ENOENT;
    }
    *kind = RELEASE_FOLDER;
    return S_ISDIR(status.st_mode) || (S_ISREG(status.st_mode) && recognise_file(path, kind));
}

static void consider(Releases *releases, const char *name, const char *real_folder)
{
    const bool has_slash = *path_leaf(releases->path) == '\0';
    char *path = string_format("%s%s%s", releases->path, has_slash ? "" : "/", name);
    Release release = {0};
    if (name[0] != '.' && !is_alias(path, real_folder) && recognise(path, &release.kind)) {
        release.path = arena_copy(&releases->strings, path);
        release.name = path_leaf(release.path);
        release.version = release.kind == RELEASE_FOLDER
                              ? release.name
                              : arena_copy_bytes(&releases->strings, name, version_stem_size(name));
        array_push(&releases->versions, release);
    }
    free(path);
}

static int order_releases(const void *left_item, const void *right_item)
{
    const Release *left = left_item, *right = right_item;
    const int order = version_order(left->version, right->version);
    return order != 0 ? order : strcmp(left->name, right->name);
}

void releases_sort(Releases *releases)
{
    array_sort(&releases->versions, order_releases);
}

bool releases_list(const char *path, Releases *releases, Error *error)
{
    releases->path = path;
    if (feed_folder_recognise(path))
        return published_list(releases, error);
    char *real_folder = realpath(path, NULL);
    DIR *listing = real_folder ? opendir(real_folder) : NULL;
    for (const struct dirent *item; listing && (item = path_next_item(listing));)
        consider(releases, item->d_name, real_folder);
    const int cause = errno;
    if (listing)
        closedir(listing);
    free(real_folder);
    if (!listing || cause != 0)
        return error_system(error, cause, "%s: cannot list the versions in it", path);
    releases_sort(releases);
    return releases->versions.count >= 2 ||
           error_set(error,
                     "%s: holds %s version; give a folder of at least two folders, packages or "
                     "snapshots, or else OLD and NEW",
                     path, releases->versions.count == 0 ? "no" : "only one");
}

void releases_free(Releases *releases)
{
    array_free(&releases->versions);
    arena_free(&releases->strings);
}

const Release *releases_find(const Releases *releases, const char *name)
{
    const Release *found = NULL;
    for (size_t i = 0; i < releases->versions.count; i++) {
        const Release *release = &releases->versions.items[i];
        if (strcmp(release->name, name) == 0)
            return release;
        if (!found && strcmp(release->version, name) == 0)
            found = release;
    }
    return found;
}

static char *locate_beside(const char *name, const char *neighbour)
{
    char *copy = string_copy(neighbour);
    Releases beside = {0};
    Error none;
    const Release *found =
        releases_list(dirname(copy), &beside, &none) ? releases_find(&beside, name) : NULL;
    char *path = found ? string_copy(found->path) : NULL;
    releases_free(&beside);
    free(copy);
    return path;
}

/* NULL if the side is not from a feed. Opening the result tells if the feed lacks the name. */
static char *locate_in_feed(const char *name, const char *side)
{
    char *feed = feed_side_feed(side);
    char *path = feed ? feed_side_path(feed, name) : NULL;
    free(feed);
    return path;
}

char *releases_locate(const Releases *releases, const char *name, const char *old_path,
                      const char *new_path)
{
    const Release *found = releases ? releases_find(releases, name) : NULL;
    struct stat status;
    if (found || strchr(name, '/') || lstat(name, &status) == 0 || feed_side_recognise(name))
        return string_copy(found ? found->path : name);
    char *path = locate_in_feed(name, new_path);
    if (!path)
        path = locate_beside(name, new_path);
    if (!path)
        path = locate_in_feed(name, old_path);
    return path ? path : string_copy(name);
}

bool releases_compare(const Releases *releases, size_t old, size_t new,
                      const PackageReading *reading, Plan **plan, Work *work, Error *error)
{
    return plan_compare(releases->versions.items[old].path, releases->versions.items[new].path,
                        reading, plan, work, error) &&
           pairs_find(*plan, work, error);
}

bool release_measure(const Release *release, const PackageReading *reading, ReleaseFacts *facts,
                     Work *work, Error *error)
{
    if (release->kind == RELEASE_PUBLISHED) {
        *facts = release->facts;
        return true;
    }
    struct stat status;
    if (stat(release->path, &status) != 0)
        return error_system(error, errno, "%s: cannot read", release->path);
    *facts = (ReleaseFacts){.date = status.st_mtime};
    Tree *tree = NULL;
    const bool ok = plan_read_tree(release->path, reading, &tree, work, error) &&
                    (!S_ISDIR(status.st_mode) || disk_measure_all(tree, work, error));
    for (NodeId id = ROOT_NODE; ok && id < tree->nodes.count; id++) {
        const Node *node = tree_node(tree, id);
        facts->files += node->kind != NODE_FOLDER;
        facts->size += node->kind != NODE_FOLDER ? node->size : 0;
    }
    tree_free(tree);
    return ok;
}

const char *release_kind_name(ReleaseKind kind)
{
    static const char *const names[] = {
        [RELEASE_FOLDER] = "folder",         [RELEASE_PACKAGE] = "package",
        [RELEASE_SNAPSHOT] = "snapshot",     [RELEASE_PUBLISHED] = "published",
        [RELEASE_UNREADABLE] = "unreadable",
    };
    return names[kind];
}
