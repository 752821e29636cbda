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

static bool read_paths(const FeedChange *change, const ObjectRef *object, Retired *paths,
                       Error *error)
{
    Source *source = NULL;
    const bool ok = !object_is_set(object) ||
                    (feed_files_open_object(change->feed.path, object, &source, error) &&
                     retired_read(source, paths, error));
    source_release(source);
    return ok;
}

/* Appends every path that the channel has had. */
static bool gather_from(const FeedChange *change, const Channel *channel, Retired *paths,
                        Error *error)
{
    Listing listing = {0};
    const bool ok = feed_change_read_listing(change, &channel->version, &listing, error) &&
                    read_paths(change, &channel->retired, paths, error);
    if (ok)
        retired_gather(paths, &listing);
    listing_free(&listing);
    return ok;
}

/* Without their kinds, which would let one channel remove what only another had. */
static void copy_owned(const Retired *from, Retired *to)
{
    for (size_t i = 0; i < from->paths.count; i++) {
        const RetiredPath *path = &from->paths.items[i];
        if (path->was & RETIRED_KEPT)
            array_push(&to->paths,
                       (RetiredPath){arena_copy(&to->strings, path->path), RETIRED_KEPT});
    }
}

bool feed_change_gather_paths(FeedChange *change, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < change->feed.channels.count; i++) {
        Retired paths = {0};
        ok = gather_from(change, &change->feed.channels.items[i], &paths, error);
        copy_owned(&paths, &change->known);
        retired_free(&paths);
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

/* The channel whose past `name` continues, or NULL. */
static const Channel *find_forerunner(const FeedFolder *feed, FeedName name, FeedName origin)
{
    const Channel *own = feed_folder_channel(feed, name.text);
    const Channel *usual = feed_folder_channel(feed, FEED_DEFAULT_CHANNEL);
    if (own)
        return own;
    return usual && strcmp(usual->version.name.text, origin.text) == 0 ? usual : NULL;
}

static bool store_past(const FeedChange *change, const Channel *forerunner, const Listing *listing,
                       ObjectRef *object, Error *error)
{
    Retired past = {0};
    copy_owned(&change->known, &past);
    const bool ok = (!forerunner || gather_from(change, forerunner, &past, error)) &&
                    store_retired(change->feed.path, &past, listing, object, error);
    retired_free(&past);
    return ok;
}

bool feed_change_point_channel(FeedChange *change, FeedName name, FeedName origin,
                               const FeedVersion *version, const Listing *listing, Channel *written,
                               Error *error)
{
    ObjectRef retired = {0};
    if (!store_past(change, find_forerunner(&change->feed, name, origin), listing, &retired, error))
        return false;
    *written = (Channel){.name = name,
                         .key = secret_key_public_half(&change->signer->key),
                         .counter = change->feed.catalog.counter,
                         .version = *version,
                         .catalog = change->catalog,
                         .retired = retired,
                         .patch = choose_patch(&change->feed, name, version)};
    return replace_channel(change, written, error);
}
