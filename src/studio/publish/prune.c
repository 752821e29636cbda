#include <errno.h>
#include <string.h>

#include "core/os/folders.h"
#include "studio/files/drafts.h"
#include "studio/files/paths.h"
#include "studio/publish/change.h"
#include "studio/publish/publish.h"
#include "studio/publish/store.h"

static bool is_on_a_channel(const FeedFolder *feed, const FeedVersion *version)
{
    for (size_t i = 0; i < feed->channels.count; i++)
        if (strcmp(feed->channels.items[i].version.name.text, version->name.text) == 0)
            return true;
    return false;
}

/* Gives the listings that the versions lost. */
static ObjectRefs drop_versions(FeedFolder *feed, size_t last)
{
    size_t newer = 0;
    ObjectRefs dropped = {0};
    for (size_t i = feed->catalog.versions.count; i-- > 0;) {
        FeedVersion *version = &feed->catalog.versions.items[i];
        if (object_is_set(&version->listing) && newer++ >= last &&
            !is_on_a_channel(feed, version)) {
            array_push(&dropped, version->listing);
            version->listing = (ObjectRef){0};
        }
    }
    return dropped;
}

/* A patch from a pruned version stays, for the players who still have that. */
static void drop_patches(Catalog *catalog)
{
    size_t kept = 0;
    for (size_t i = 0; i < catalog->patches.count; i++)
        if (object_is_set(&catalog_find(catalog, catalog->patches.items[i].to.text)->listing))
            catalog->patches.items[kept++] = catalog->patches.items[i];
    catalog->patches.count = kept;
}

static bool list_needed(const FeedChange *change, ObjectRefs *needed, Work *work, Error *error)
{
    const Catalog *catalog = &change->feed.catalog;
    for (size_t i = 0; i < catalog->patches.count; i++)
        array_push(needed, catalog->patches.items[i].object);
    bool ok = true;
    work_begin(work, "reading the listings", catalog->versions.count, 0);
    for (size_t i = 0; ok && i < catalog->versions.count; i++) {
        const FeedVersion *version = &catalog->versions.items[i];
        Listing listing = {0};
        ok = work_advance(work, 1, 0, error) &&
             (!object_is_set(&version->listing) ||
              feed_change_read_listing(change, version, &listing, error));
        array_push(needed, version->listing);
        for (size_t pack = 0; pack < listing.packs.count; pack++)
            array_push(needed, listing.packs.items[pack]);
        listing_free(&listing);
    }
    return ok;
}

/* A listing that cannot be read must not keep its version from being pruned. */
static bool keep_paths(FeedChange *change, const ObjectRefs *dropped, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < dropped->count; i++) {
        PrunedVersion pruned = {.listing = dropped->items[i]};
        Listing listing = {0};
        Retired paths = {0};
        Error unread;
        if (feed_change_read_listing(change, &(FeedVersion){.listing = pruned.listing}, &listing,
                                     &unread)) {
            retired_gather(&paths, &listing);
            ok = store_retired(change->feed.path, &paths, &(Listing){0}, &pruned.paths, error);
            array_push(&change->feed.catalog.pruned, pruned);
        }
        retired_free(&paths);
        listing_free(&listing);
    }
    return ok;
}

static bool names_one_catalog(const FeedFolder *feed)
{
    for (size_t i = 1; i < feed->channels.count; i++)
        if (!object_equal(&feed->channels.items[i].catalog, &feed->channels.items[0].catalog))
            return false;
    return true;
}

/* An older catalog may name what is about to be removed. */
static bool renew_channels(FeedChange *change, Error *error)
{
    bool ok = feed_change_gather_paths(change, error) && feed_change_store_catalog(change, error);
    for (size_t i = 0; ok && i < change->feed.channels.count; i++) {
        Channel *channel = &change->feed.channels.items[i];
        Listing listing = {0};
        ok = feed_change_read_past(change, channel->name.text, "", error) &&
             feed_change_read_listing(change, &channel->version, &listing, error) &&
             feed_change_point_channel(change, channel, &listing, &change->past.still_owned, error);
        listing_free(&listing);
    }
    return ok;
}

static int order_by_hash(const void *left, const void *right)
{
    return digest_order(&((const ObjectRef *)left)->hash, &((const ObjectRef *)right)->hash);
}

static bool remove_object(const char *path, PruneReport *report, Error *error)
{
    OsStatus status;
    if (!os_status(CURRENT_FOLDER, path, OS_STOP_AT_LINK, &status) ||
        !os_remove_file(CURRENT_FOLDER, path))
        return error_system(error, errno, "%s: cannot remove", path);
    report->objects++;
    report->bytes += status.size;
    return true;
}

/* Only what is named as an object goes: the folder may also hold a web server's files. */
static bool sweep_folder(const char *feed, unsigned first_byte, const ObjectRefs *needed,
                         PruneReport *report, Error *error)
{
    char *folder = string_format("%s/" FEED_OBJECTS "/%02x", feed, first_byte);
    Notes names = {0};
    bool ok = os_list(CURRENT_FOLDER, folder, &names) || errno == ENOENT ||
              error_system(error, errno, "%s: cannot read", folder);
    for (size_t i = 0; ok && i < names.count; i++) {
        ObjectRef object = {0};
        if (!digest_parse(DIGEST_SHA256, names.items[i], &object.hash) ||
            (needed->count > 0 &&
             bsearch(&object, needed->items, needed->count, sizeof object, order_by_hash)))
            continue;
        char *path = string_format("%s/%s", folder, names.items[i]);
        ok = remove_object(path, report, error);
        free(path);
    }
    if (ok && names.count > 0)
        os_remove_folder(CURRENT_FOLDER, folder); /* which fails unless it is empty now */
    notes_free(&names);
    free(folder);
    return ok;
}

static bool sweep(const FeedFolder *feed, ObjectRefs *needed, PruneReport *report, Error *error)
{
    for (size_t i = 0; i < feed->channels.count; i++) {
        const Channel *channel = &feed->channels.items[i];
        array_push(needed, channel->catalog);
        array_push(needed, channel->retired);
        array_push(needed, channel->version.listing);
        array_push(needed, channel->patch.object);
    }
    for (size_t i = 0; i < feed->catalog.pruned.count; i++)
        array_push(needed, feed->catalog.pruned.items[i].paths);
    array_push(needed, feed->catalog.owned);
    array_sort(needed, order_by_hash);
    drafts_clear(feed->path);
    for (unsigned first_byte = 0; first_byte <= UINT8_MAX; first_byte++)
        if (!sweep_folder(feed->path, first_byte, needed, report, error))
            return false;
    return true;
}

/* A channel that was copied in from another history has a version whose packs nobody would keep. */
static bool check_channels(const FeedFolder *feed, Error *error)
{
    for (size_t i = 0; i < feed->channels.count; i++) {
        const Channel *channel = &feed->channels.items[i];
        const FeedVersion *listed = catalog_find(&feed->catalog, channel->version.name.text);
        if (!listed || !object_equal(&listed->listing, &channel->version.listing))
            return error_set(error,
                             "%s: channel %s has a version %s that the newest catalog lacks; "
                             "promote another to it before pruning",
                             feed->path, channel->name.text, channel->version.name.text);
    }
    return feed->channels.count > 0 ||
           error_set(error, "%s: is not a feed, or nothing was published there", feed->path);
}

static bool forget_channel(FeedChange *change, const char *name, Error *error)
{
    FeedFolder *feed = &change->feed;
    const Channel *channel = feed_folder_channel(feed, name);
    if (!channel)
        return error_set(error, "%s: has no channel %s", feed->path, name);
    if (feed->channels.count == 1)
        return error_set(error, "%s: %s is its only channel", feed->path, name);
    /* It alone may know that players own a file. If it is damaged, it must still go. */
    Error unread;
    (void)!feed_change_gather_paths(change, &unread);
    feed->channels.items[channel - feed->channels.items] =
        feed->channels.items[feed->channels.count - 1];
    feed->channels.count--;
    return true;
}

/* Only once the others name the newest catalog, which this one alone may have done. */
static bool remove_channel(const char *feed, const char *name, Error *error)
{
    char *path = string_format("%s/" FEED_CHANNELS "/%s", feed, name);
    const bool ok = (os_remove_file(CURRENT_FOLDER, path) ||
                     error_system(error, errno, "%s: cannot remove", path)) &&
                    path_sync_parent(path, error);
    free(path);
    return ok;
}

bool publish_prune(const char *feed, PruneOptions options, const Signer *signer,
                   PruneReport *report, Work *work, Error *error)
{
    FeedChange change;
    ObjectRefs needed = {0}, listings = {0};
    *report = (PruneReport){0};
    const char *dropped = options.dropped_channel;
    bool ok = feed_change_begin(&change, feed, signer, error) &&
              (!dropped || forget_channel(&change, dropped, error)) &&
              check_channels(&change.feed, error);
    if (ok) {
        listings = drop_versions(&change.feed, options.last);
        report->versions = listings.count;
        drop_patches(&change.feed.catalog);
    }
    ok = ok && list_needed(&change, &needed, work, error) && work_begin_commit(work, error) &&
         keep_paths(&change, &listings, error) &&
         ((!dropped && report->versions == 0 && names_one_catalog(&change.feed)) ||
          renew_channels(&change, error)) &&
         (!dropped || remove_channel(feed, dropped, error)) &&
         sweep(&change.feed, &needed, report, error);
    array_free(&listings);
    array_free(&needed);
    feed_change_end(&change);
    return ok;
}
