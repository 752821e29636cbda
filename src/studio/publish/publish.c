#include "studio/publish/publish.h"

#include <errno.h>
#include <string.h>
#include <time.h>

#include "core/os/folders.h"
#include "studio/build/places.h"
#include "studio/files/drafts.h"
#include "studio/files/paths.h"
#include "studio/publish/change.h"
#include "studio/publish/objects.h"
#include "studio/publish/store.h"
#include "studio/tree/disk.h"
#include "studio/tree/feed_side.h"

enum {
    REUSED_LISTINGS = 4 /* each is held in memory */
};

typedef struct {
    FeedName channel, version;
} Names;

static bool read_names(const PublishOptions *options, Names *names, Error *error)
{
    return feed_name_channel(options->channel ? options->channel : FEED_DEFAULT_CHANNEL,
                             &names->channel, error) &&
           feed_name_version(options->version, &names->version, error);
}

/* A mistyped path must not turn some other folder into a feed. Hidden files, as git's, may stay. */
static bool check_can_start(const char *path, Error *error)
{
    char *inside = string_format("%s/.", path);
    Notes names = {0};
    bool ok = os_list(CURRENT_FOLDER, inside, &names) || errno == ENOENT ||
              error_system(error, errno, "%s: cannot read", path);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *name = names.items[i];
        ok = name[0] == '.' || strcmp(name, FEED_OBJECTS) == 0 ||
             strcmp(name, FEED_CHANNELS) == 0 ||
             error_set(error, "%s: is not a feed, and holds %s; start one in a new or empty folder",
                       path, name);
    }
    notes_free(&names);
    free(inside);
    return ok;
}

static bool check_room_for_channel(const FeedFolder *feed, const Names *names, Error *error)
{
    return feed->channels.count < FEED_CHANNEL_COUNT ||
           feed_folder_channel(feed, names->channel.text) ||
           error_set(error, "%s: has reached the limit of %d channels", feed->path,
                     FEED_CHANNEL_COUNT);
}

static bool check_can_add(const FeedFolder *feed, const Names *names, Error *error)
{
    const FeedVersion *used = catalog_find(&feed->catalog, names->version.text);
    if (used)
        return error_set(error, "%s: %s version %s, and a name is never used twice; choose another",
                         feed->path, object_is_set(&used->listing) ? "already has" : "has pruned",
                         used->name.text);
    if (feed->catalog.versions.count >= CATALOG_VERSIONS)
        return error_set(error, "%s: has reached the limit of %d versions", feed->path,
                         CATALOG_VERSIONS);
    return check_room_for_channel(feed, names, error) &&
           (feed->channels.count > 0 || check_can_start(feed->path, error));
}

bool publish_check(const PublishOptions *options, char **old_side, Error *error)
{
    Names names;
    FeedFolder feed = {0};
    const Signer *signer = options->build.signer;
    const bool ok = read_names(options, &names, error) &&
                    feed_folder_open(options->feed, &feed, error) &&
                    (!signer || feed_change_check_key(&feed, signer, error)) &&
                    check_can_add(&feed, &names, error);
    const Channel *channel = ok ? feed_folder_channel(&feed, names.channel.text) : NULL;
    *old_side = channel ? feed_side_path(options->feed, channel->version.name.text) : NULL;
    feed_folder_free(&feed);
    return ok;
}

static bool make_feed_folder(const char *feed, const Plan *plan, Error *error)
{
    char *real = path_resolve(feed, error);
    const bool ok =
        real && place_check_outside(real, feed, plan->tree[SIDE_NEW]->path, "published", error) &&
        place_check_outside(real, feed, plan->tree[SIDE_OLD]->path, "compared", error) &&
        path_make_folders(real, error) && path_sync_parent(real, error);
    free(real);
    return ok;
}

/* The lock was not held while the plan was made, so someone else may have published since. */
static bool check_old_side(const char *feed, const Channel *channel, const Plan *plan, Error *error)
{
    if (!channel)
        return true;
    char *side = feed_side_path(feed, channel->version.name.text);
    char *real = feed_side_resolve(side, error);
    const bool ok =
        real && (strcmp(real, plan->tree[SIDE_OLD]->real_path) == 0 ||
                 error_set(error,
                           "%s: channel %s now has version %s, which is not what the build was "
                           "compared with; publish again from %s",
                           feed, channel->name.text, channel->version.name.text, side));
    free(real);
    free(side);
    return ok;
}

static bool add_patch(FeedChange *change, FeedPatch patch, const Plan *plan, BuildOptions build,
                      Notes *notes, Work *work, Error *error)
{
    const char *feed = change->feed.path;
    char *beside = string_format("%s/" FEED_OBJECTS, feed);
    DraftClaim draft = {0};
    bool ok = drafts_claim(&draft, beside, DRAFT_FOLDER, feed, error);
    char *output = ok ? string_format("%s/patch", draft.path) : NULL;
    build.output = output;
    build.old_version = patch.from.text;
    build.new_version = patch.to.text;
    build.form = build.form == FORM_FOLDER ? FORM_COMPACT : build.form;
    build.shipped = NULL;
    build.signer = NULL;
    build.for_feed = true;
    BuildReport report = {0};
    ok = ok && build_patch(plan, &build, &report, work, error) &&
         objects_adopt(feed, output, &patch.object, work, error);
    if (ok)
        array_push(&change->feed.catalog.patches, patch);
    for (size_t i = 0; i < report.notes.count; i++)
        notes_add(notes, "%s", report.notes.items[i]);
    notes_free(&report.notes);
    drafts_release(&draft);
    free(output);
    free(beside);
    return ok;
}

/* The channel's own version comes first, as its players have those pieces; then the newest. */
static bool read_earlier(const FeedChange *change, const Channel *channel,
                         Listing earlier[REUSED_LISTINGS], size_t *count, Error *error)
{
    const Catalog *catalog = &change->feed.catalog;
    bool ok = !channel ||
              feed_change_read_listing(change, &channel->version, &earlier[(*count)++], error);
    for (size_t i = catalog->versions.count; ok && i-- > 0 && *count < REUSED_LISTINGS;) {
        const FeedVersion *version = &catalog->versions.items[i];
        if (object_is_set(&version->listing) &&
            !(channel && object_equal(&version->listing, &channel->version.listing)))
            ok = feed_change_read_listing(change, version, &earlier[(*count)++], error);
    }
    return ok;
}

static bool store_version(FeedChange *change, const Channel *channel, const Plan *plan,
                          FeedVersion *version, Listing *listing, Work *work, Error *error)
{
    Listing earlier[REUSED_LISTINGS] = {0};
    size_t count = 0;
    const bool ok = read_earlier(change, channel, earlier, &count, error) &&
                    store_target(change->feed.path, plan, earlier, count, listing,
                                 &version->listing, work, error);
    for (size_t i = 0; i < count; i++)
        listing_free(&earlier[i]);
    if (!ok)
        return false;
    const ListingTotals totals = listing_totals(listing);
    version->date = (uint64_t)time(NULL);
    version->bytes = totals.bytes;
    version->files = totals.files;
    version->download_bytes = totals.block_bytes + version->listing.size;
    array_push(&change->feed.catalog.versions, *version);
    return true;
}

static bool publish_locked(FeedChange *change, const Names *names, const Plan *plan,
                           const PublishOptions *options, PublishReport *report, Work *work,
                           Error *error)
{
    const Channel *channel = feed_folder_channel(&change->feed, names->channel.text);
    FeedVersion version = {.name = names->version};
    Listing listing = {0};
    const bool ok =
        check_can_add(&change->feed, names, error) &&
        check_old_side(options->feed, channel, plan, error) &&
        feed_change_gather_paths(change, error) &&
        (!channel ||
         add_patch(change, (FeedPatch){.from = channel->version.name, .to = version.name}, plan,
                   options->build, &report->notes, work, error)) &&
        store_version(change, channel, plan, &version, &listing, work, error) &&
        disk_check_unchanged(plan->tree[SIDE_NEW], work, error) && work_begin_commit(work, error) &&
        feed_change_store_catalog(change, error) &&
        feed_change_point_channel(change, names->channel, &version, &listing, &report->channel,
                                  error);
    listing_free(&listing);
    return ok;
}

bool publish_plan(const Plan *plan, const PublishOptions *options, PublishReport *report,
                  Work *work, Error *error)
{
    Names names;
    if (!read_names(options, &names, error) ||
        !build_check_target(plan, &report->notes, work, error) ||
        !make_feed_folder(options->feed, plan, error))
        return false;
    FeedChange change;
    const bool ok = feed_change_begin(&change, options->feed, options->build.signer, error) &&
                    publish_locked(&change, &names, plan, options, report, work, error);
    feed_change_end(&change);
    if (!ok)
        notes_free(&report->notes);
    return ok;
}

static bool check_packs_present(const char *feed, const FeedVersion *version,
                                const Listing *listing, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < listing->packs.count; i++) {
        const ObjectRef *pack = &listing->packs.items[i];
        char *path = string_format("%s/%s", feed, object_path(pack).text);
        OsStatus status;
        ok = (os_status(CURRENT_FOLDER, path, OS_FOLLOW_LINK, &status) &&
              status.size == pack->size) ||
             error_format(error, "%s: is missing or cut short, and version %s needs it", path,
                          version->name.text);
        free(path);
    }
    return ok;
}

bool publish_promote(const PublishOptions *options, PublishReport *report, Error *error)
{
    Names names;
    if (!read_names(options, &names, error))
        return false;
    FeedChange change;
    const FeedVersion *version = NULL;
    Listing listing = {0};
    const bool ok = feed_change_begin(&change, options->feed, options->build.signer, error) &&
                    feed_folder_version(&change.feed, names.version.text, &version, error) &&
                    check_room_for_channel(&change.feed, &names, error) &&
                    feed_change_read_listing(&change, version, &listing, error) &&
                    check_packs_present(options->feed, version, &listing, error) &&
                    feed_change_gather_paths(&change, error) &&
                    feed_change_store_catalog(&change, error) &&
                    feed_change_point_channel(&change, names.channel, version, &listing,
                                              &report->channel, error);
    listing_free(&listing);
    feed_change_end(&change);
    return ok;
}
