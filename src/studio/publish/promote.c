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
    Listing listing; /* of that */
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

/*
 * The patch must end where the pieces would, so the new version says what the player owns. A file
 * that was the player's until now may hold anything, and is forced.
 */
static bool add_ownership_rules(const Promotion *promotion, const FeedVersion *from, Rules *rules,
                                Error *error)
{
    Listing before = {0};
    const bool ok = feed_change_read_listing(&promotion->change, from, &before, error);
    for (size_t i = 0; ok && i < promotion->listing.entries.count; i++) {
        const ListingEntry *entry = &promotion->listing.entries.items[i];
        const ListingEntry *old = listing_find(&before, entry->path);
        if (entry->kept || (old && old->kept))
            rules_add_path(rules, entry->kept ? RULE_KEEP : RULE_FORCE, entry->path);
    }
    listing_free(&before);
    return ok;
}

static bool build_patch_from(Promotion *promotion, const FeedVersion *from, Error *error)
{
    const char *feed = promotion->options->feed;
    char *old_side = feed_side_path(feed, from->name.text);
    char *new_side = feed_side_path(feed, promotion->version->name.text);
    FeedPatch patch = {
        .from = from->name, .to = promotion->version->name, .goes_back = promotion->version < from};
    Rules rules = {0};
    Plan *plan = NULL;
    const bool ok =
        add_ownership_rules(promotion, from, &rules, error) &&
        plan_compare(old_side, new_side, &current_reading, &plan, promotion->work, error) &&
        plan_decide(plan, &rules, promotion->work, error) &&
        patches_add(&promotion->change, &patch, plan,
                    (BuildOptions){.form = promotion->options->build.form},
                    &promotion->report->notes, promotion->work, error);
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
    notes_add(&promotion->report->notes,
              "no patch from %s could be built, so its players will download pieces: %s",
              from->name.text, error->message);
    return store_prove(promotion->options->feed, &promotion->version->listing, promotion->work,
                       error);
}

static bool provide_patch(Promotion *promotion, Error *error)
{
    const FeedFolder *feed = &promotion->change.feed;
    const Channel *channel = feed_folder_channel(feed, promotion->channel.text);
    const FeedVersion *to = promotion->version;
    const FeedVersion *from =
        channel ? catalog_find(&feed->catalog, channel->version.name.text) : NULL;
    if (!from || from == to || !object_equal(&from->listing, &channel->version.listing) ||
        catalog_find_patch(&feed->catalog, from->name.text, to->name.text))
        return true;
    return build_patch_from(promotion, from, error) || go_on_without_patch(promotion, from, error);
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
    promotion->report->adds_channel = !feed_folder_channel(&change->feed, promotion->channel.text);
    if (!feed_folder_version(&change->feed, name.text, &promotion->version, error))
        return false;
    note_if_unmoved(promotion);
    return feed_change_check_channel(&change->feed, promotion->channel, error) &&
           feed_change_read_listing(change, promotion->version, &promotion->listing, error) &&
           check_packs_present(change->feed.path, promotion->version, &promotion->listing, error) &&
           feed_change_gather_paths(change, error) && provide_patch(promotion, error) &&
           work_begin_commit(promotion->work, error) && feed_change_store_catalog(change, error) &&
           feed_change_point_channel(change, promotion->channel, promotion->version->name,
                                     promotion->version, &promotion->listing,
                                     &promotion->report->channel, error);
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
    if (ok) {
        report->patch = report->channel.patch;
        feed_change_note_disowned(&promotion.change, promotion.version, &promotion.listing,
                                  &report->notes);
    } else {
        notes_free(&report->notes);
    }
    listing_free(&promotion.listing);
    feed_change_end(&promotion.change);
    return ok;
}
