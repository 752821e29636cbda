/* Files that players own although the old version lacks them, as after a release was taken back. */
#include <string.h>

#include "core/feed/folder.h"
#include "core/feed/retired.h"
#include "studio/plan/stages.h"
#include "studio/tree/feed_files.h"

/* The newest channel file knows all that players own: it lists it, or has it as retired. */
static bool read_known_paths(const Tree *old, const Channel *newest, Retired *known, Error *error)
{
    Source *retired = NULL, *listed = NULL;
    Listing listing = {0};
    const bool ok = (!object_is_set(&newest->retired) ||
                     (feed_files_open_object(old->feed, &newest->retired, &retired, error) &&
                      retired_read(retired, known, error))) &&
                    (strcmp(newest->version.name.text, tree_label(old)) == 0 ||
                     (feed_files_open_object(old->feed, &newest->version.listing, &listed, error) &&
                      listing_read(listed, &listing, error)));
    if (ok)
        retired_gather(known, &listing);
    listing_free(&listing);
    source_release(listed);
    source_release(retired);
    return ok;
}

static void mark_if_added(Plan *plan, const char *path)
{
    const EntryId id = plan_find(plan, path);
    if (id != NO_ENTRY && plan_entry(plan, id)->kind != NODE_FOLDER &&
        plan_entry(plan, id)->change == CHANGE_ADD)
        plan_edit(plan, id)->compared.returning = true;
}

void ownership_mark(Plan *plan)
{
    const Tree *old = plan->tree[SIDE_OLD];
    if (!old->feed || plan->tree[SIDE_NEW]->feed)
        return;
    FeedFolder feed = {0};
    Retired known = {0};
    Error unread; /* it need not stop a comparison; publishing reads the same, and refuses */
    const bool ok = feed_folder_open(old->feed, &feed, &unread) && feed.channels.count > 0 &&
                    read_known_paths(old, &feed.channels.items[feed.newest], &known, &unread);
    for (size_t i = 0; ok && i < known.paths.count; i++)
        if (known.paths.items[i].was & RETIRED_KEPT)
            mark_if_added(plan, known.paths.items[i].path);
    retired_free(&known);
    feed_folder_free(&feed);
}
