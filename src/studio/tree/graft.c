#include "studio/tree/graft.h"

#include "core/io/path.h"
#include "core/io/scratch.h"
#include "studio/formats/formats.h"

static const uint8_t node_kinds[] = {
    [MEMBER_FILE] = NODE_FILE,
    [MEMBER_LINK] = NODE_LINK,
    [MEMBER_FOLDER] = NODE_FOLDER,
};

static bool unwrap_any(Source *file, Source **stream, Error *error)
{
    const PackageFormat *format = NULL;
    Source *seekable = NULL;
    const bool ok = package_recognise(file, &current_reading, &format, error) &&
                    ((format && format->unwrap) ||
                     error_set(error, "%s: changed while it was being read", file->name)) &&
                    scratch_make_seekable(file, &seekable, NULL, error) &&
                    format->unwrap(seekable, &current_reading, stream, error);
    source_release(seekable);
    return ok;
}

static bool graft(const Package *package, Tree *tree, NodeId node, bool is_side, Error *error)
{
    if (package->format->unwrap && !tree->streams)
        tree->streams = streams_new(unwrap_any);
    const size_t stored_before = tree->stored.count;
    TreeItem *items = memory_zeroed(package->members.count, sizeof *items);
    size_t count = 0;
    for (size_t rank = 0; rank < package->members.count; rank++) {
        const Member *member = &package->members.items[package->by_name[rank]];
        if (is_side && path_is_within(member->name, PATH_STATE_FOLDER))
            continue;
        items[count++] = (TreeItem){.path = member->name,
                                    .node = {.size = member->stored.size,
                                             .stored = (uint32_t)tree->stored.count,
                                             .kind = node_kinds[member->kind],
                                             .origin = ORIGIN_PACKAGE,
                                             .executable = member->executable,
                                             .mode_unknown = member->mode_unknown,
                                             .setuid = member->setuid,
                                             .setgid = member->setgid,
                                             .doubt = member->doubt & 3U}};
        tree->has_doubts |= member->doubt != DOUBT_NONE;
        array_push(&tree->stored, member->stored);
    }
    const bool ok = tree_graft(tree, node, items, count, error);
    if (!ok)
        tree->stored.count = stored_before;
    free(items);
    return ok;
}

bool package_graft(const Package *package, Tree *tree, NodeId node, Error *error)
{
    return graft(package, tree, node, false, error);
}

bool package_graft_side(const Package *package, Tree *tree, Error *error)
{
    return graft(package, tree, ROOT_NODE, true, error);
}
