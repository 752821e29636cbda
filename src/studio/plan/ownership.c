/* Files that players own although the old version does not say so, as after a take-back. */
#include <string.h>

#include "core/feed/folder.h"
#include "core/feed/retired.h"
#include "studio/plan/stages.h"
#include "studio/tree/feed_files.h"

/* The catalog knows what players owned before the last change, and the newest channel the rest. */
static bool read_known_paths(const Tree *old, const FeedFolder *feed, Retired *known, Error *error)
{
    const Channel *newest = &feed->channels.items[feed->newest];
    Source *listed = NULL;
    Listing listing = {0};
    const bool ok = feed_files_read_paths(old->feed, &feed->catalog.owned, known, error) &&
                    feed_files_read_paths(old->feed, &newest->retired, known, error) &&
                    (strcmp(newest->version.name.text, tree_label(old)) == 0 ||
                     (feed_files_open_object(old->feed, &newest->version.listing, &listed, error) &&
                      listing_read(listed, &listing, error)));
    if (ok)
        retired_gather(known, &listing);
    listing_free(&listing);
    source_release(listed);
    return ok;
}

static void mark_still_owned(Tree *old, const Channel *channel)
{
    Retired retired = {0};
    Error unread;
    const bool ok = feed_files_read_paths(old->feed, &channel->retired, &retired, &unread);
    for (size_t i = 0; ok && i < retired.paths.count; i++) {
        const RetiredPath *path = &retired.paths.items[i];
        const NodeId node = path->was & RETIRED_KEPT ? tree_find(old, path->path) : NO_NODE;
        if (node != NO_NODE && tree_node(old, node)->kind != NODE_FOLDER)
            old->nodes.items[node].player_owned = true;
    }
    retired_free(&retired);
}

/*
 * FEED@CHANNEL has that channel's word. FEED@VERSION has that of each channel that is there, unless
 * the other side is a version too: a patch between two must serve any channel.
 */
static void follow_channels(const Plan *plan, const FeedFolder *feed)
{
    Tree *old = plan->tree[SIDE_OLD];
    const Channel *named = feed_folder_channel(feed, strrchr(old->path, '@') + 1);
    for (size_t i = 0; i < feed->channels.count; i++) {
        const Channel *channel = &feed->channels.items[i];
        if ((named ? channel == named : !plan->tree[SIDE_NEW]->feed) &&
            strcmp(channel->version.name.text, tree_label(old)) == 0)
            mark_still_owned(old, channel);
    }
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
    if (!old->feed)
        return;
    FeedFolder feed = {0};
    Retired known = {0};
    Error unread; /* it need not stop a comparison; publishing reads the same, and refuses */
    bool ok = feed_folder_open(old->feed, &feed, &unread) && feed.channels.count > 0;
    if (ok)
        follow_channels(plan, &feed);
    ok = ok && !plan->tree[SIDE_NEW]->feed && read_known_paths(old, &feed, &known, &unread);
    for (size_t i = 0; ok && i < known.paths.count; i++)
        if (known.paths.items[i].was & RETIRED_KEPT)
            mark_if_added(plan, known.paths.items[i].path);
    retired_free(&known);
    feed_folder_free(&feed);
}
