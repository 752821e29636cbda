#include "core/io/beneath.h"

#include <errno.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/io/path.h"
#include "core/os/folders.h"

Beneath beneath_start(Handle root)
{
    return (Beneath){.root = root, .folder = root};
}

void beneath_close(Beneath *beneath)
{
    if (beneath->folder != beneath->root)
        os_close(beneath->folder);
    beneath->folder = beneath->root;
    buffer_free(&beneath->path);
}

static bool descend(Beneath *beneath, const char *name, size_t size)
{
    const size_t start = beneath->path.size;
    buffer_append(&beneath->path, name, size);
    const Handle next = os_enter_folder(beneath->folder, buffer_text(&beneath->path) + start);
    if (next == NO_HANDLE) {
        buffer_truncate(&beneath->path, start);
        return false;
    }
    if (beneath->folder != beneath->root)
        os_close(beneath->folder);
    beneath->folder = next;
    buffer_append_byte(&beneath->path, '/');
    return true;
}

bool beneath_find(Beneath *beneath, const char *path, Place *place)
{
    *place = (Place){.folder = NO_HANDLE, .leaf = path_leaf(path)};
    if (strncmp(path, buffer_text(&beneath->path), beneath->path.size) != 0)
        beneath_close(beneath);
    while (path + beneath->path.size < place->leaf) {
        const char *name = path + beneath->path.size;
        const size_t size = strcspn(name, "/");
        place->stopped_at = beneath->path.size + size;
        if (!descend(beneath, name, size))
            return false;
    }
    place->folder = beneath->folder;
    return true;
}

Handle beneath_nearest_folder(Beneath *beneath, const char *path)
{
    Place place;
    return beneath_find(beneath, path, &place) ? place.folder : beneath->folder;
}

bool beneath_open(Beneath *beneath, const char *root_name, const char *path, Source **source,
                  Error *error)
{
    char *name = string_format("%s/%s", root_name, path);
    Place place;
    const bool ok = beneath_find(beneath, path, &place)
                        ? source_open_at(place.folder, place.leaf, name, source, error)
                        : error_system(error, errno, "%s: cannot read", name);
    if (!ok && (errno == ELOOP || errno == ENOTDIR))
        error_set(error, "%s: is, or leads through, a symlink or something else that is no folder",
                  name);
    memory_free(name);
    return ok;
}

/* The list ends with a root of NO_HANDLE. */
Beneath *beneath_for_threads(Handle root, const Work *work)
{
    const unsigned count = work_threads(work);
    Beneath *all = memory_zeroed(count + 1, sizeof *all);
    for (unsigned i = 0; i <= count; i++)
        all[i] = beneath_start(i < count ? root : NO_HANDLE);
    return all;
}

void beneath_free_all(Beneath *all)
{
    for (Beneath *each = all; each && each->root != NO_HANDLE; each++)
        beneath_close(each);
    memory_free(all);
}
