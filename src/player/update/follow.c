#include "player/update/follow.h"

#include <inttypes.h>
#include <string.h>

#include "core/feed/folder.h"
#include "core/io/path.h"
#include "player/install/transaction.h"
#include "player/update/ways.h"

static bool read_channel(Follower *follower, const PublicKey *key, const char *name, Error *error)
{
    Buffer text = {0};
    const bool ok =
        remote_channel(follower->remote, name, CHANNEL_BYTES, &text, error) &&
        (channel_parse((const uint8_t *)buffer_text(&text), text.size, key, name,
                       &follower->channel, error) ||
         error_prefix(error, "%s" FEED_CHANNELS "/%s", remote_name(follower->remote), name));
    buffer_free(&text);
    return ok || (error->kind == ERROR_FORMAT && remote_avoid_caches(follower->remote) &&
                  read_channel(follower, key, name, error));
}

static bool check_counter(Follower *follower, const PublicKey *key, Error *error)
{
    const Channel *channel = &follower->channel;
    uint64_t seen = 0;
    if (!record_counter(&follower->install, key, channel->name.text, &seen, error))
        return false;
    follower->knows_channel = seen > 0;
    const FeedName name = channel->name;
    if (channel->counter < seen && remote_avoid_caches(follower->remote) &&
        !read_channel(follower, key, name.text, error))
        return false;
    if (channel->counter < seen)
        return error_set(error,
                         "%s" FEED_CHANNELS "/%s: is older than one that %s has seen (its counter "
                         "is %" PRIu64 ", not %" PRIu64 " or more); a cache or mirror is stale, so "
                         "try again later",
                         remote_name(follower->remote), channel->name.text, follower->install.path,
                         channel->counter, seen);
    return channel->counter == seen || follower->apply->dry_run ||
           record_raise_counter(&follower->install, key, channel->name.text, channel->counter,
                                error);
}

static bool has_version(const Follower *follower)
{
    return follower->installed.name &&
           object_equal(&follower->installed.listing, &follower->channel.version.listing);
}

static bool look_for_update(Follower *follower, bool repair, Error *error)
{
    bool *available = &follower->report->is_available;
    if (!transaction_is_pending(&follower->install, available, error))
        return false;
    if (*available)
        return true;
    if (follower->installed.name && !(repair && has_version(follower))) {
        *available = !has_version(follower);
        return true;
    }
    return way_find_changes(follower, available, error);
}

static bool bring_up_to_date(Follower *follower, bool repair, Error *error)
{
    const FeedVersion *version = &follower->channel.version;
    const char *had = follower->installed.name;
    remote_keep_in(follower->remote, follower->install.root, follower->install.path);
    if ((repair || !has_version(follower)) && !way_take_cheapest(follower, repair, error))
        return false;
    remote_discard(follower->remote);
    /* The install is whole by now. Without the record, the next update reads every file. */
    Error unrecorded;
    const bool has_changed = follower->applied->written + follower->applied->removed > 0;
    if ((has_changed || !has_version(follower) || strcmp(had, version->name.text) != 0) &&
        !record_set_version(&follower->install, version->name.text, &version->listing, &unrecorded))
        notes_add(&follower->applied->notes, "%s", unrecorded.message);
    return true;
}

static bool reach_version(Follower *follower, bool repair, Error *error)
{
    return follower->apply->dry_run ? look_for_update(follower, repair, error)
                                    : bring_up_to_date(follower, repair, error);
}

/* Objects may be gone because the channel file came from a cache, or was replaced meanwhile. */
static bool finds_newer_channel(Follower *follower, const PublicKey *key)
{
    const Channel earlier = follower->channel;
    Error lesser;
    if (!remote_avoid_caches(follower->remote) ||
        !read_channel(follower, key, earlier.name.text, &lesser) ||
        follower->channel.counter <= earlier.counter) {
        follower->channel = earlier;
        return false;
    }
    return true;
}

static bool lock_and_settle(Follower *follower, const char *folder, Error *error)
{
    return install_lock(folder, &follower->install, error) &&
           (follower->apply->dry_run ||
            transaction_settle(&follower->install, false, follower->applied, error));
}

/* An install is settled even if the feed is out of reach; a folder is made only if it is not. */
static bool follow(Follower *follower, const char *folder, const FollowOptions *options,
                   Error *error)
{
    PublicKey key;
    FeedName name;
    const bool is_new = path_is_absent(folder);
    if (feed_folder_recognise(folder))
        return error_set(error, "%s: is a feed, not an install; the feed comes first", folder);
    if (!feed_name_channel(options->channel ? options->channel : FEED_DEFAULT_CHANNEL, &name,
                           error) ||
        !apply_load_key(follower->apply, &key, error) ||
        (!is_new && !lock_and_settle(follower, folder, error)) ||
        !read_channel(follower, &key, name.text, error))
        return false;
    if (is_new && follower->apply->dry_run) {
        follower->report->is_available = true;
        return true;
    }
    if ((is_new &&
         !(path_make_folders(folder, error) && lock_and_settle(follower, folder, error))) ||
        !check_counter(follower, &key, error))
        return false;
    follower->installed = record_version(&follower->install);
    return reach_version(follower, options->repair, error) ||
           (error->kind == ERROR_FORMAT && finds_newer_channel(follower, &key) &&
            check_counter(follower, &key, error) &&
            reach_version(follower, options->repair, error));
}

bool follow_channel(const char *feed, const char *folder, const ApplyOptions *apply,
                    const FollowOptions *options, ApplyReport *applied, FollowReport *report,
                    Work *work, Error *error)
{
    Follower follower = {.install = INSTALL_UNLOCKED,
                         .apply = apply,
                         .applied = applied,
                         .report = report,
                         .work = work};
    if (!remote_open(feed, options->download, work, &follower.remote, error))
        return false;
    const bool ok = follow(&follower, folder, options, error);
    if (!ok && error->kind == ERROR_MISMATCH)
        error->kind = ERROR_TROUBLE;
    apply_report_versions(applied, follower.installed.name ? follower.installed.name : "",
                          follower.channel.version.name.text);
    report->received = remote_received(follower.remote);
    remote_close(follower.remote);
    install_unlock(&follower.install);
    memory_free(follower.installed.name);
    return ok;
}
