#include "studio/publish/publish.h"

#include <errno.h>
#include <string.h>
#include <time.h>

#include "core/base/text.h"
#include "core/os/folders.h"
#include "studio/build/places.h"
#include "studio/files/paths.h"
#include "studio/publish/change.h"
#include "studio/publish/patches.h"
#include "studio/publish/store.h"
#include "studio/tree/disk.h"
#include "studio/tree/feed_side.h"

enum {
    REUSED_LISTINGS = 4 /* each is held in memory */
};

typedef struct {
    FeedName channel, version;
    bool is_channel_assumed;
} Names;

static bool read_names(const PublishOptions *options, Names *names, Error *error)
{
    names->is_channel_assumed = !options->channel;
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

/* FEED@NAME would then be ambiguous, and it is an easy slip that ships a beta to everyone. */
static bool names_a_channel(const FeedFolder *feed, const Names *names)
{
    const char *version = names->version.text;
    bool found = strcasecmp(version, names->channel.text) == 0 ||
                 strcasecmp(version, FEED_DEFAULT_CHANNEL) == 0;
    for (size_t i = 0; i < feed->channels.count; i++)
        found |= strcasecmp(version, feed->channels.items[i].name.text) == 0;
    return found;
}

static bool has_word_for_testers(FeedName name)
{
    static const char *const words[] = {
        "alpha",    "beta",    "canary", "dev",     "experimental", "internal", "nightly",
        "playtest", "preview", "qa",     "staging", "test",         "testing",  "unstable"};
    char *rest = name.text;
    for (const char *word; (word = strsep(&rest, "._-"));)
        for (size_t i = 0; i < COUNT_OF(words); i++)
            if (strcmp(word, words[i]) == 0)
                return true;
    return false;
}

bool publish_name_looks_like_channel(const char *version, FeedName *channel)
{
    Buffer folded = {0};
    Error ignored;
    text_fold(&folded, version);
    const bool looks_so = !strpbrk(version, "0123456789") &&
                          feed_name_channel(buffer_text(&folded), channel, &ignored) &&
                          has_word_for_testers(*channel);
    buffer_free(&folded);
    return looks_so;
}

static bool check_can_add(const FeedFolder *feed, const Names *names, Error *error)
{
    const FeedVersion *used = catalog_find(&feed->catalog, names->version.text);
    if (used)
        return error_set(error, "%s: %s version %s, and a name is never used twice; choose another",
                         feed->path, object_is_set(&used->listing) ? "already has" : "has pruned",
                         used->name.text);
    if (names_a_channel(feed, names))
        return error_set(error,
                         "%s: %s is a channel's name; give a version after the @, and the channel "
                         "with --channel",
                         feed->path, names->version.text);
    FeedName likely;
    if (names->is_channel_assumed && publish_name_looks_like_channel(names->version.text, &likely))
        return error_set(error,
                         "%s: %s looks like a channel, but would be a version for every player on "
                         "%s. For the channel: shipdiff publish BUILD %s@VERSION --channel %s. If "
                         "it is the version's name, add --channel %s",
                         feed->path, names->version.text, names->channel.text, feed->path,
                         likely.text, names->channel.text);
    if (feed->catalog.versions.count >= CATALOG_VERSIONS)
        return error_set(error, "%s: has reached the limit of %d versions", feed->path,
                         CATALOG_VERSIONS);
    return feed_change_check_channel(feed, names->channel, error) &&
           (feed->channels.count > 0 || check_can_start(feed->path, error));
}

static const Channel *channel_to_start_from(const FeedFolder *feed, const Names *names)
{
    const Channel *own = feed_folder_channel(feed, names->channel.text);
    return own ? own : feed_folder_channel(feed, FEED_DEFAULT_CHANNEL);
}

bool publish_check(const PublishOptions *options, PublishStart *start, Error *error)
{
    Names names;
    FeedFolder feed = {0};
    const Signer *signer = options->build.signer;
    const bool ok = read_names(options, &names, error) &&
                    feed_folder_open(options->feed, &feed, error) &&
                    (!signer || feed_change_check_key(&feed, signer, error)) &&
                    check_can_add(&feed, &names, error);
    const Channel *from =
        ok && !options->from_scratch ? channel_to_start_from(&feed, &names) : NULL;
    *start =
        (PublishStart){.old_side = from ? feed_side_path(options->feed, from->name.text) : NULL,
                       .is_new_channel = ok && !feed_folder_channel(&feed, names.channel.text)};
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

/* Another channel's name for the same version does not tell what stays the player's on this one. */
static bool check_old_owners(const FeedChange *change, const Plan *plan, Error *error)
{
    const Tree *old = plan->tree[SIDE_OLD];
    const Retired *files = &change->past.still_owned;
    for (size_t i = 0; i < files->paths.count; i++) {
        const NodeId node = tree_find(old, files->paths.items[i].path);
        if (node == NO_NODE || !tree_node(old, node)->player_owned)
            return error_set(error,
                             "%s: %s is player-owned on channel %s, but not in %s, which the build "
                             "was compared with; publish again from %s@%s",
                             change->feed.path, files->paths.items[i].path,
                             change->past.channel->name.text, old->path, change->feed.path,
                             change->past.channel->name.text);
    }
    return true;
}

/* The version that players come from: the channel's, or for a new one the plan's old side. */
static const FeedVersion *find_base(const FeedFolder *feed, const Channel *channel,
                                    const Plan *plan)
{
    const Tree *old = plan->tree[SIDE_OLD];
    if (channel || !old->feed)
        return channel ? &channel->version : NULL;
    Error ignored;
    char *real = path_resolve(feed->path, &ignored);
    const bool is_ours = real && strcmp(real, old->feed) == 0;
    free(real);
    const FeedVersion *version = is_ours ? catalog_find(&feed->catalog, tree_label(old)) : NULL;
    return version && object_is_set(&version->listing) ? version : NULL;
}

/* Starts zeroed. The base's comes first, as its players have those pieces; then the newest. */
typedef struct {
    Listing items[REUSED_LISTINGS];
    size_t count;
    size_t borrowed; /* 1 if the first is the listing of the channel's past */
} Earlier;

static bool read_earlier(const FeedChange *change, const FeedVersion *base, size_t most,
                         Earlier *earlier, Error *error)
{
    const Catalog *catalog = &change->feed.catalog;
    bool ok = true;
    if (change->past.channel) {
        earlier->items[0] = change->past.listing;
        earlier->count = earlier->borrowed = 1;
    } else if (base) {
        ok = feed_change_read_listing(change, base, &earlier->items[earlier->count++], error);
    }
    for (size_t i = catalog->versions.count; ok && i-- > 0 && earlier->count < most;) {
        const FeedVersion *version = &catalog->versions.items[i];
        if (object_is_set(&version->listing) &&
            !(base && object_equal(&version->listing, &base->listing)))
            ok =
                feed_change_read_listing(change, version, &earlier->items[earlier->count++], error);
    }
    return ok;
}

static bool store_version(FeedChange *change, const FeedVersion *base, bool from_scratch,
                          const Plan *plan, FeedVersion *version, Listing *listing, Work *work,
                          Error *error)
{
    Earlier earlier = {0};
    bool ok = read_earlier(change, base, from_scratch ? 0 : REUSED_LISTINGS, &earlier, error);
    const StoreHistory history = {.base = base ? &earlier.items[0] : NULL,
                                  .known = !base || from_scratch ? &change->known : NULL,
                                  .reusable = earlier.items,
                                  .reusable_count = from_scratch ? 0 : earlier.count};
    ok = ok &&
         store_target(change->feed.path, plan, history, listing, &version->listing, work, error);
    for (size_t i = earlier.borrowed; i < earlier.count; i++)
        listing_free(&earlier.items[i]);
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

static void note_still_owned(const Plan *plan, Notes *notes)
{
    EntryId first = NO_ENTRY;
    size_t count = 0;
    for (EntryId id = ROOT_ENTRY; (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        const Entry *entry = plan_entry(plan, id);
        if (entry->decision == DECISION_KEEP && !entry->compared.member && !plan_rule(plan, id) &&
            count++ == 0)
            first = id;
    }
    if (count == 0)
        return;
    char *path = plan_path_text(plan, first);
    feed_change_note_still_owned(path, count, notes);
    free(path);
}

static void note_held_on_new_channel(const Plan *plan, FeedName channel, Notes *notes)
{
    const uint32_t held = plan_tally(plan, ROOT_ENTRY).held;
    if (held > 0)
        notes_add(notes,
                  "the new channel %s starts from %s, and has that version's files for the %u "
                  "change%s held back; --from-scratch starts from nothing",
                  channel.text, tree_label(plan->tree[SIDE_OLD]), held, text_plural(held));
}

static bool publish_locked(FeedChange *change, const Names *names, const Plan *plan,
                           const PublishOptions *options, PublishReport *report, Work *work,
                           Error *error)
{
    const Channel *channel = feed_folder_channel(&change->feed, names->channel.text);
    const FeedVersion *base = find_base(&change->feed, channel, plan);
    const bool has_patch = base && !options->from_scratch;
    FeedVersion version = {.name = names->version};
    Listing listing = {0};
    report->adds_channel = !channel && change->feed.channels.count > 0;
    if (has_patch)
        report->patch = (FeedPatch){.from = base->name, .to = version.name};
    bool ok =
        check_can_add(&change->feed, names, error) &&
        (options->from_scratch || check_old_side(options->feed, channel, plan, error)) &&
        feed_change_read_past(change, names->channel.text, report->patch.from.text, error) &&
        (options->from_scratch || check_old_owners(change, plan, error)) &&
        feed_change_gather_paths(change, error) &&
        (!has_patch ||
         patches_add(change, &report->patch, plan, options->build, &report->notes, work, error)) &&
        store_version(change, base, options->from_scratch, plan, &version, &listing, work, error);
    report->channel = (Channel){.name = names->channel, .version = version};
    if (channel)
        report->channel.patch = report->patch;
    ok = ok && disk_check_unchanged(plan->tree[SIDE_NEW], work, error) &&
         work_begin_commit(work, error) && feed_change_store_catalog(change, error) &&
         feed_change_point_channel(change, &report->channel, &listing, &(Retired){0}, error);
    if (ok) {
        note_still_owned(plan, &report->notes);
        feed_change_note_disowned(change, &version, &listing, &report->notes);
    }
    if (ok && has_patch && !channel)
        note_held_on_new_channel(plan, names->channel, &report->notes);
    listing_free(&listing);
    return ok;
}

static bool check_has_files(const Plan *plan, Error *error)
{
    for (EntryId id = ROOT_ENTRY; id < plan->entries.count; id++)
        if (plan_entry(plan, id)->kind != NODE_FOLDER && plan_in_target(plan, id))
            return true;
    return error_set(error,
                     "%s: the version would have no files, and an update would empty every install",
                     plan->tree[SIDE_NEW]->path);
}

bool publish_plan(const Plan *plan, const PublishOptions *options, PublishReport *report,
                  Work *work, Error *error)
{
    Names names;
    if (!read_names(options, &names, error) || !check_has_files(plan, error) ||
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
