#include "studio/publish/change.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "core/base/binary.h"
#include "core/os/disk.h"
#include "core/os/folders.h"
#include "studio/files/paths.h"
#include "studio/files/replace.h"
#include "studio/publish/objects.h"
#include "studio/publish/store.h"
#include "studio/publish/writers.h"
#include "studio/tree/feed_files.h"

bool feed_change_check_key(const FeedFolder *feed, const Signer *signer, Error *error)
{
    if (feed->channels.count == 0)
        return true;
    const PublicKey given = secret_key_public_half(&signer->key);
    const PublicKey *own = &feed->channels.items[0].key;
    return memcmp(&given, own, sizeof given) == 0 ||
           error_set(error,
                     "%s: is signed with the key %016" PRIX64 ", and %s is another key, %016" PRIX64
                     ", which its players would refuse",
                     feed->path, binary_load_le(own->id, sizeof own->id), signer->path,
                     binary_load_le(given.id, sizeof given.id));
}

bool feed_change_check_channel(const FeedFolder *feed, FeedName channel, Error *error)
{
    if (feed_folder_channel(feed, channel.text))
        return true;
    if (catalog_find(&feed->catalog, channel.text))
        return error_set(error, "%s: %s is a version's name; choose another for the channel",
                         feed->path, channel.text);
    return feed->channels.count < FEED_CHANNEL_COUNT ||
           error_set(error, "%s: has reached the limit of %d channels", feed->path,
                     FEED_CHANNEL_COUNT);
}

static bool take_lock(const char *path, Handle *lock, Error *error)
{
    const Handle folder = os_open_folder(CURRENT_FOLDER, path, OS_FOLLOW_LINK);
    if (folder == NO_HANDLE)
        return error_system(error, errno, "%s: cannot open the feed", path);
    *lock = os_lock_folder(folder);
    os_close(folder);
    if (*lock == NO_HANDLE && errno == EWOULDBLOCK)
        return error_set(error, "%s: another command is changing this feed; try again after it",
                         path);
    return *lock != NO_HANDLE || error_system(error, errno, "%s: cannot lock the feed", path);
}

bool feed_change_begin(FeedChange *change, const char *path, const Signer *signer, Error *error)
{
    *change = (FeedChange){.lock = NO_HANDLE, .signer = signer};
    return (signer || error_set(error, "%s: changing a feed needs --sign SECRET_KEY", path)) &&
           take_lock(path, &change->lock, error) && feed_folder_open(path, &change->feed, error) &&
           feed_change_check_key(&change->feed, signer, error);
}

static void free_past(ChannelPast *past)
{
    listing_free(&past->listing);
    retired_free(&past->still_owned);
    retired_free(&past->paths);
    *past = (ChannelPast){0};
}

void feed_change_end(FeedChange *change)
{
    free_past(&change->past);
    retired_free(&change->known);
    feed_folder_free(&change->feed);
    os_close(change->lock);
}

bool feed_change_read_listing(const FeedChange *change, const FeedVersion *version,
                              Listing *listing, Error *error)
{
    Source *source = NULL;
    const bool ok = feed_files_open_object(change->feed.path, &version->listing, &source, error) &&
                    listing_read(source, listing, error);
    source_release(source);
    return ok || error_prefix(error, "the listing of version %s", version->name.text);
}

static bool read_past(const FeedChange *change, const Channel *channel, ChannelPast *past,
                      Error *error)
{
    past->channel = channel;
    if (!feed_change_read_listing(change, &channel->version, &past->listing, error) ||
        !feed_files_read_paths(change->feed.path, &channel->retired, &past->paths, error))
        return false;
    for (size_t i = 0; i < past->paths.paths.count; i++) {
        const RetiredPath *path = &past->paths.paths.items[i];
        if (path->was & RETIRED_KEPT && listing_has_studios_file(&past->listing, path->path))
            retired_add(&past->still_owned, path->path, RETIRED_KEPT);
    }
    retired_mark_kept(&past->still_owned, &past->listing);
    retired_gather(&past->paths, &past->listing);
    retired_join_repeats(&past->paths);
    return true;
}

bool feed_change_read_past(FeedChange *change, const char *name, const char *origin, Error *error)
{
    const Channel *own = feed_folder_channel(&change->feed, name);
    const Channel *usual = feed_folder_channel(&change->feed, FEED_DEFAULT_CHANNEL);
    const bool follows_usual = usual && strcmp(usual->version.name.text, origin) == 0;
    free_past(&change->past);
    return (!own && !follows_usual) || read_past(change, own ? own : usual, &change->past, error);
}

/* Without their kinds, which would let one channel remove what only another had. */
static void copy_owned(const Retired *from, Retired *to)
{
    for (size_t i = 0; i < from->paths.count; i++) {
        const RetiredPath *path = &from->paths.items[i];
        if (path->was & RETIRED_KEPT)
            retired_add(to, path->path, RETIRED_KEPT);
    }
}

bool feed_change_gather_paths(FeedChange *change, Error *error)
{
    /* It adds only the files that were taken from players, so its loss must not stop a change. */
    Error unread;
    (void)!feed_files_read_paths(change->feed.path, &change->feed.catalog.owned, &change->known,
                                 &unread);
    bool ok = true;
    copy_owned(&change->past.paths, &change->known);
    for (size_t i = 0; ok && i < change->feed.channels.count; i++) {
        const Channel *channel = &change->feed.channels.items[i];
        ChannelPast other = {0};
        ok = channel == change->past.channel || read_past(change, channel, &other, error);
        copy_owned(&other.paths, &change->known);
        free_past(&other);
    }
    retired_join_repeats(&change->known);
    return ok;
}

void feed_change_note_disowned(const FeedChange *change, const FeedVersion *version,
                               const Listing *listing, Notes *notes)
{
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < change->known.paths.count; i++) {
        const ListingEntry *entry = listing_find(listing, change->known.paths.items[i].path);
        if (entry && !entry->kept && count++ == 0)
            first = entry->path;
    }
    if (count == 1)
        notes_add(notes,
                  "%s is player-owned in another version but not in %s, so players' own "
                  "copies can be replaced",
                  first, version->name.text);
    else if (count > 1)
        notes_add(notes,
                  "%s and %zu more are player-owned in another version but not in %s, so "
                  "players' own copies can be replaced",
                  first, count - 1, version->name.text);
}

void feed_change_note_still_owned(const char *first, size_t count, Notes *notes)
{
    char *more = count > 1 ? string_format(" and %zu more stay", count - 1) : string_copy(" stays");
    notes_add(notes,
              "%s%s player-owned, as published before; publishing with --force /PATH takes a file "
              "back from players",
              first, more);
    free(more);
}

bool feed_change_store_catalog(FeedChange *change, Error *error)
{
    if (change->known.paths.count > 0 &&
        !store_retired(change->feed.path, &change->known, &(Listing){0},
                       &change->feed.catalog.owned, error))
        return false;
    Buffer text = {0};
    change->feed.catalog.counter++;
    catalog_write(&change->feed.catalog, &text);
    const bool ok =
        objects_add_bytes(change->feed.path, text.bytes, text.size, &change->catalog, error);
    buffer_free(&text);
    return ok;
}

/* The file is first read back as a player would read it. */
static bool replace_channel(const FeedChange *change, const Channel *channel, Error *error)
{
    char *folder = string_format("%s/" FEED_CHANNELS, change->feed.path);
    char *path = string_format("%s/%s", folder, channel->name.text);
    Buffer text = {0};
    Channel proof;
    const bool ok =
        channel_write(channel, change->signer, &text, error) &&
        (channel_parse(text.bytes, text.size, &channel->key, channel->name.text, &proof, error) ||
         error_prefix(error, "%s: failed its proof, and was not written", path)) &&
        path_make_folders(folder, error) && path_sync_parent(folder, error) &&
        file_replace_with_bytes(path, text.bytes, text.size, error);
    buffer_free(&text);
    free(path);
    free(folder);
    return ok;
}

/* Of the files that the version lists, only those that stay the player's are stored as theirs. */
static bool store_past(FeedChange *change, const Listing *listing, const Retired *still_owned,
                       ObjectRef *object, Error *error)
{
    Retired *past = &change->past.paths;
    copy_owned(&change->known, past);
    for (size_t i = 0; i < past->paths.count; i++) {
        RetiredPath *path = &past->paths.items[i];
        if (path->was & RETIRED_KEPT && listing_has_studios_file(listing, path->path) &&
            !retired_find(still_owned, path->path))
            path->was &= (uint8_t)~RETIRED_KEPT;
    }
    return store_retired(change->feed.path, past, listing, object, error);
}

bool feed_change_point_channel(FeedChange *change, Channel *channel, const Listing *listing,
                               const Retired *still_owned, Error *error)
{
    channel->key = secret_key_public_half(&change->signer->key);
    channel->counter = change->feed.catalog.counter;
    channel->catalog = change->catalog;
    channel->retired = (ObjectRef){0};
    return store_past(change, listing, still_owned, &channel->retired, error) &&
           replace_channel(change, channel, error);
}
