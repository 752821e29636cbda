#include "studio/bundles/origin.h"

#include <fts.h>
#include <string.h>

#include "core/package/unity_objects.h"
#include "studio/bundles/text_bundle.h"
#include "studio/formats/formats.h"

/* Reads a bundle's first serialized node. A file that cannot be read tells nothing. */
static bool read_objects(const char *path, UnityObjects *objects)
{
    Error unread;
    Source *file = NULL, *stream = NULL;
    if (!source_open(path, &file, &unread))
        return false;
    UnityArchive archive;
    const PackageBudget budget = package_budget(&current_reading, file->size);
    bool ok = unity_archive_open(file, &current_reading, &budget, &archive, &stream, NULL, &unread);
    size_t node = 0;
    while (node < archive.nodes.count && !archive.nodes.items[node].serialized)
        node++;
    ok = ok && node < archive.nodes.count &&
         unity_objects_read(stream, &current_reading, &archive.nodes.items[node], objects, NULL,
                            &unread);
    unity_archive_free(&archive);
    source_release(stream);
    source_release(file);
    return ok;
}

/* The editor gives a TextAsset a hash for its path id, where pack counts on. */
static bool is_packed(const UnityObjects *objects)
{
    return objects->list.count == 2 && objects->list.items[1].class_id == UNITY_CLASS_TEXT_ASSET &&
           objects->list.items[1].path_id == BUNDLE_OBJECT_ID + 1;
}

bool origin_profile(const char *folder, const char *name, UnityProfile *profile)
{
    Error unknown;
    UnityObjects objects = {0};
    char *path = string_format("%s/%s", folder, name);
    const bool found = read_objects(path, &objects) && is_packed(&objects) &&
                       unity_profile_find(objects.editor, profile, &unknown);
    unity_objects_free(&objects);
    free(path);
    return found;
}

static int order_entries(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

int32_t origin_build_target(const char *folder)
{
    char *roots[] = {string_copy(folder), NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, order_entries);
    int32_t target = BUILD_TARGET_NONE;
    for (const FTSENT *entry; walk && target == BUILD_TARGET_NONE && (entry = fts_read(walk));) {
        UnityObjects objects = {0};
        if (entry->fts_info == FTS_F && read_objects(entry->fts_path, &objects) &&
            objects.build_target > 0)
            target = objects.build_target;
        unity_objects_free(&objects);
    }
    if (walk)
        fts_close(walk);
    free(roots[0]);
    return target;
}
