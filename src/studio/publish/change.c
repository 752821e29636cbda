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

void feed_change_end(FeedChange *change)
{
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

static bool gather_from(FeedChange *change, const Channel *channel, Error *error)
{
    Listing listing = {0};
    Source *retired = NULL;
    const bool ok =
        feed_change_read_listing(change, &channel->version, &listing, error) &&
        (!object_is_set(&channel->retired) ||
         (feed_files_open_object(change->feed.path, &channel->retired, &retired, error) &&
          retired_read(retired, &change->known, error)));
    if (ok)
        retired_gather(&change->known, &listing);
    source_release(retired);
    listing_free(&listing);
    return ok;
}

bool feed_change_gather_paths(FeedChange *change, Error *error)
{
    for (size_t i = 0; i < change->feed.channels.count; i++)
        if (!gather_from(change, &change->feed.channels.items[i], error))
            return false;
    retired_join_repeats(&change->known);
    return true;
}

void feed_change_note_disowned(const FeedChange *change, const FeedVersion *version,
                               const Listing *listing, Notes *notes)
{
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < change->known.paths.count; i++) {
        const RetiredPath *known = &change->known.paths.items[i];
        const ListingEntry *entry =
            known->was & RETIRED_KEPT ? listing_find(listing, known->path) : NULL;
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

bool feed_change_store_catalog(FeedChange *change, Error *error)
{
    Buffer text = {0};
    change->feed.catalog.counter++;
    catalog_write(&change->feed.catalog, &text);
    const bool ok =
        objects_add_bytes(change->feed.path, text.bytes, text.size, &change->catalog, error);
    buffer_free(&text);
    return ok;
}

/*
 * The patch that most players need: from the version that the channel has had until now. A channel
 * that stays where it is keeps its own.
 */
static FeedPatch choose_patch(const FeedFolder *feed, FeedName name, const FeedVersion *version)
{
    const Channel *before = feed_folder_channel(feed, name.text);
    if (!before)
        return (FeedPatch){0};
    const bool stays = strcmp(before->version.name.text, version->name.text) == 0;
    const FeedName *from = stays ? &before->patch.from : &before->version.name;
    const FeedPatch *patch = catalog_find_patch(&feed->catalog, from->text, version->name.text);
    return patch ? *patch : (FeedPatch){0};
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

bool feed_change_point_channel(FeedChange *change, FeedName name, const FeedVersion *version,
                               const Listing *listing, Channel *written, Error *error)
{
    *written = (Channel){.name = name,
                         .key = secret_key_public_half(&change->signer->key),
                         .counter = change->feed.catalog.counter,
                         .version = *version,
                         .catalog = change->catalog,
                         .patch = choose_patch(&change->feed, name, version)};
    return store_retired(change->feed.path, &change->known, listing, &written->retired, error) &&
           replace_channel(change, written, error);
}
