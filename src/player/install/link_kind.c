/* Windows must be told whether a symlink is one to a folder, before its target is in place. */
#include <string.h>

#include "core/io/path.h"
#include "core/os/folders.h"
#include "player/install/update.h"

enum {
    MOST_LINKS_IN_A_ROW = 16
};

static void drop_last_part(Buffer *path)
{
    const size_t size = (size_t)(path_leaf(buffer_text(path)) - buffer_text(path));
    buffer_truncate(path, size > 0 ? size - 1 : 0);
}

/* By spelling alone, as Windows does it. False if the target lies outside the install. */
static bool resolve_target(const Action *link, Buffer *path)
{
    buffer_truncate(path, 0);
    buffer_append_text(path, link->path);
    drop_last_part(path);
    for (const char *part = link->target; *part;) {
        const size_t size = strcspn(part, "/");
        if (size == 2 && strncmp(part, "..", 2) == 0) {
            if (path->size == 0)
                return false;
            drop_last_part(path);
        } else if (size > 1 || (size == 1 && *part != '.')) {
            buffer_printf(path, "%s%.*s", path->size > 0 ? "/" : "", (int)size, part);
        }
        part += size + (part[size] == '/');
    }
    return link->target[0] != '/';
}

static bool is_folder_now(const Install *install, const char *path)
{
    Beneath beneath = beneath_start(install->root);
    Place place;
    OsStatus status;
    const bool is_folder = beneath_find(&beneath, path, &place) &&
                           os_status(place.folder, place.leaf, OS_FOLLOW_LINK, &status) &&
                           status.kind == OS_FOLDER;
    beneath_close(&beneath);
    return is_folder;
}

bool update_link_leads_to_folder(const Update *update, const Action *link)
{
    Buffer target = {0};
    bool is_folder = false;
    for (unsigned hops = 0; hops < MOST_LINKS_IN_A_ROW && resolve_target(link, &target); hops++) {
        const char *path = buffer_text(&target);
        const PathActions *named = index_find(&update->index, path, target.size);
        link = named ? named->creation : NULL;
        if (link && link->kind == ACTION_LINK)
            continue;
        is_folder = link ? link->kind == ACTION_FOLDER
                         : !*path || index_creates_beneath(&update->index, path) ||
                               is_folder_now(update->install, path);
        break;
    }
    buffer_free(&target);
    return is_folder;
}
