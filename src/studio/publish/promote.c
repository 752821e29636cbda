/* Pointing a channel at a version that the feed has, with a patch for the channel's players. */
#include <string.h>

#include "core/os/folders.h"
#include "studio/formats/formats.h"
#include "studio/publish/patches.h"
#include "studio/publish/publish.h"
#include "studio/publish/store.h"
#include "studio/tree/feed_side.h"

typedef struct {
    FeedChange change;
    FeedName channel;
    const FeedVersion *version;
    Listing listing;     /* of that */
    Retired still_owned; /* its files that stay the player's, although it does not say so */
    const PublishOptions *options;
    PublishReport *report;
    Work *work;
} Promotion;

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

/* NULL for a new channel, and for one that was copied in from another history. */
static const FeedVersion *find_start(const Promotion *promotion)
{
    const FeedFolder *feed = &promotion->change.feed;
    const Channel *channel = feed_folder_channel(feed, promotion->channel.text);
    const FeedVersion *from =
        channel ? catalog_find(&feed->catalog, channel->version.name.text) : NULL;
    return from && object_equal(&from->listing, &channel->version.listing) ? from : NULL;
}

/* Of a path that the player owns in some version. If the channel has dropped it, players kept it.
 */
static bool is_players_on_channel(const ChannelPast *past, const char *path)
{
    const RetiredPath *had = retired_find(&past->paths, path);
    return had && had->was & RETIRED_FILE && !listing_has_studios_file(&past->listing, path);
}

/* Leaves those that a later version gives to the player, or may: one that cannot be read. */
static void drop_taken_files(Promotion *promotion)
{
    const Catalog *catalog = &promotion->change.feed.catalog;
    const FeedVersion *end = catalog->versions.items + catalog->versions.count;
    Retired *files = &promotion->still_owned, given = {0};
    bool ok = true;
    for (const FeedVersion *later = promotion->version + 1; ok && later < end; later++) {
        Listing listing = {0};
        Error unread;
        ok = object_is_set(&later->listing) &&
             feed_change_read_listing(&promotion->change, later, &listing, &unread);
        for (size_t i = 0; ok && i < files->paths.count; i++) {
            const ListingEntry *entry = listing_find(&listing, files->paths.items[i].path);
            if (entry && entry->kept)
                retired_add(&given, entry->path, RETIRED_KEPT);
        }
        listing_free(&listing);
    }
    retired_join_repeats(&given);
    retired_free(ok ? files : &given);
    if (ok)
        *files = given;
}

/* Only a step forwards takes a file from players, and only to a version that is the last word. */
static void find_still_owned(Promotion *promotion)
{
    const FeedChange *change = &promotion->change;
    for (size_t i = 0; i < change->known.paths.count; i++) {
        const char *path = change->known.paths.items[i].path;
        if (listing_has_studios_file(&promotion->listing, path) &&
            is_players_on_channel(&change->past, path))
            retired_add(&promotion->still_owned, path, RETIRED_KEPT);
    }
    const FeedVersion *from = find_start(promotion);
    if (promotion->still_owned.paths.count > 0 && from && from < promotion->version)
        drop_taken_files(promotion);
}

/*
 * The patch must end where the pieces would, so the new version says what the player owns. A file
 * that was the player's until now may hold anything, and is forced.
 */
static void add_ownership_rules(const Promotion *promotion, bool is_for_channel, Rules *rules)
{
    for (size_t i = 0; i < promotion->listing.entries.count; i++) {
        const ListingEntry *entry = &promotion->listing.entries.items[i];
        const ListingEntry *old = listing_find(&promotion->change.past.listing, entry->path);
        const bool kept =
            entry->kept || (is_for_channel && retired_find(&promotion->still_owned, entry->path));
        if (kept || (old && old->kept))
            rules_add_path(rules, kept ? RULE_KEEP : RULE_FORCE, entry->path);
    }
}

/* A patch for this channel alone stays out of the catalog, whose patches serve any channel. */
static bool build_patch_from(Promotion *promotion, const FeedVersion *from, bool is_for_channel,
                             Error *error)
{
    const char *feed = promotion->options->feed;
    char *old_side =
        feed_side_path(feed, is_for_channel ? promotion->channel.text : from->name.text);
    char *new_side = feed_side_path(feed, promotion->version->name.text);
    const BuildOptions build = {.form = promotion->options->build.form};
    FeedPatch patch = {
        .from = from->name, .to = promotion->version->name, .goes_back = promotion->version < from};
    Notes *notes = &promotion->report->notes;
    Work *work = promotion->work;
    Rules rules = {0};
    Plan *plan = NULL;
    add_ownership_rules(promotion, is_for_channel, &rules);
    const bool ok =
        plan_compare(old_side, new_side, &current_reading, &plan, work, error) &&
        plan_decide(plan, &rules, work, error) &&
        (is_for_channel ? patches_build(feed, &patch, plan, build, notes, work, error)
                        : patches_add(&promotion->change, &patch, plan, build, notes, work, error));
    if (ok)
        promotion->report->patch = patch;
    plan_free(plan);
    rules_free(&rules);
    free(new_side);
    free(old_side);
    return ok;
}

/* No fault of a bad release may stop it from being taken back, if the version to go to is whole. */
static bool go_on_without_patch(const Promotion *promotion, const FeedVersion *from, Error *error)
{
    if (error->kind == ERROR_CANCELLED)
        return false;
    promotion->report->patch = (FeedPatch){0};
    notes_add(&promotion->report->notes,
              "no patch from %s could be built, so its players will download pieces: %s",
              from->name.text, error->message);
    return store_prove(promotion->options->feed, &promotion->version->listing, promotion->work,
                       error);
}

/* Sets the report's patch. A channel that stays where it is keeps its own. */
static bool provide_patch(Promotion *promotion, Error *error)
{
    const FeedChange *change = &promotion->change;
    const FeedVersion *from = find_start(promotion), *to = promotion->version;
    if (from == to)
        promotion->report->patch = change->past.channel->patch;
    if (!from || from == to)
        return true;
    const FeedPatch *listed =
        catalog_find_patch(&change->feed.catalog, from->name.text, to->name.text);
    if (listed)
        promotion->report->patch = *listed;
    const bool needs_own =
        promotion->still_owned.paths.count + change->past.still_owned.paths.count > 0;
    return ((listed || build_patch_from(promotion, from, false, error)) &&
            (!needs_own || build_patch_from(promotion, from, true, error))) ||
           go_on_without_patch(promotion, from, error);
}

/* Whoever wants a release taken back may name that one, and must not think that it is gone. */
static void note_if_unmoved(const Promotion *promotion)
{
    const Channel *now = feed_folder_channel(&promotion->change.feed, promotion->channel.text);
    if (now && strcmp(now->version.name.text, promotion->version->name.text) == 0)
        notes_add(&promotion->report->notes,
                  "%s had %s already; to take that back, promote an earlier version",
                  promotion->channel.text, promotion->version->name.text);
}

static bool promote_locked(Promotion *promotion, FeedName name, Error *error)
{
    FeedChange *change = &promotion->change;
    PublishReport *report = promotion->report;
    report->adds_channel = !feed_folder_channel(&change->feed, promotion->channel.text);
    if (!feed_folder_version(&change->feed, name.text, &promotion->version, error))
        return false;
    note_if_unmoved(promotion);
    const FeedVersion *version = promotion->version;
    if (!feed_change_check_channel(&change->feed, promotion->channel, error) ||
        !feed_change_read_listing(change, version, &promotion->listing, error) ||
        !check_packs_present(change->feed.path, version, &promotion->listing, error) ||
        !feed_change_read_past(change, promotion->channel.text, version->name.text, error) ||
        !feed_change_gather_paths(change, error))
        return false;
    find_still_owned(promotion);
    if (!provide_patch(promotion, error))
        return false;
    report->channel =
        (Channel){.name = promotion->channel, .version = *version, .patch = report->patch};
    return work_begin_commit(promotion->work, error) && feed_change_store_catalog(change, error) &&
           feed_change_point_channel(change, &report->channel, &promotion->listing,
                                     &promotion->still_owned, error);
}

static void note_owners(Promotion *promotion)
{
    const Retired *files = &promotion->still_owned;
    Notes *notes = &promotion->report->notes;
    if (files->paths.count > 0)
        feed_change_note_still_owned(files->paths.items[0].path, files->paths.count, notes);
    retired_mark_kept(files, &promotion->listing);
    feed_change_note_disowned(&promotion->change, promotion->version, &promotion->listing, notes);
}

bool publish_promote(const PublishOptions *options, PublishReport *report, Work *work, Error *error)
{
    Promotion promotion = {.options = options, .report = report, .work = work};
    FeedName version;
    if (!feed_name_channel(options->channel, &promotion.channel, error) ||
        !feed_name_version(options->version, &version, error))
        return false;
    const bool ok =
        feed_change_begin(&promotion.change, options->feed, options->build.signer, error) &&
        promote_locked(&promotion, version, error);
    if (ok)
        note_owners(&promotion);
    else
        notes_free(&report->notes);
    retired_free(&promotion.still_owned);
    listing_free(&promotion.listing);
    feed_change_end(&promotion.change);
    return ok;
}
