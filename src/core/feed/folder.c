#include "core/feed/folder.h"

#include <errno.h>
#include <string.h>

#include "core/io/file.h"
#include "core/os/folders.h"

/* What has no channel's name, such as a draft or an editor's backup, is left out. */
static bool list_channels(const char *feed, Notes *names, Error *error)
{
    char *path = string_format("%s/" FEED_CHANNELS "/", feed);
    Notes all = {0};
    const bool ok = os_list(CURRENT_FOLDER, path, &all) || errno == ENOENT ||
                    error_system(error, errno, "%s: cannot read", path);
    for (size_t i = 0; ok && i < all.count; i++) {
        FeedName name;
        if (feed_name_channel(all.items[i], &name, error))
            array_push(names, string_copy(name.text));
    }
    array_sort(names, order_texts);
    notes_free(&all);
    memory_free(path);
    return ok && (names->count <= FEED_CHANNEL_COUNT ||
                  error_format(error, "%s: has more than the limit of %d channels", feed,
                               FEED_CHANNEL_COUNT));
}

static bool starts_as_channel(const char *feed, const char *name)
{
    char *path = string_format("%s/" FEED_CHANNELS "/%s", feed, name);
    Buffer text = {0};
    Error ignored;
    const bool found = file_read(path, CHANNEL_BYTES, &text, &ignored) &&
                       strstr(buffer_text(&text), CHANNEL_KIND " ");
    buffer_free(&text);
    memory_free(path);
    return found;
}

bool feed_folder_recognise(const char *path)
{
    char *objects = string_format("%s/" FEED_OBJECTS, path);
    OsStatus status;
    Notes names = {0};
    Error ignored;
    bool found = false;
    if (os_status(CURRENT_FOLDER, objects, OS_FOLLOW_LINK, &status) && status.kind == OS_FOLDER &&
        list_channels(path, &names, &ignored))
        for (size_t i = 0; !found && i < names.count; i++)
            found = starts_as_channel(path, names.items[i]);
    notes_free(&names);
    memory_free(objects);
    return found;
}

static bool add_channel(FeedFolder *feed, const char *name, Error *error)
{
    char *path = string_format("%s/" FEED_CHANNELS "/%s", feed->path, name);
    const PublicKey *key = feed->channels.count > 0 ? &feed->channels.items[0].key : NULL;
    Buffer text = {0};
    Channel channel;
    const bool ok = file_read(path, CHANNEL_BYTES, &text, error) &&
                    (channel_parse(text.bytes, text.size, key, name, &channel, error) ||
                     error_prefix(error, "%s", path));
    if (ok)
        array_push(&feed->channels, channel);
    buffer_free(&text);
    memory_free(path);
    return ok;
}

/* A channel has the counter of the catalog that it names, so only one catalog is read. */
static bool read_newest_catalog(FeedFolder *feed, Error *error)
{
    const Channel *channels = feed->channels.items;
    for (size_t i = 1; i < feed->channels.count; i++)
        if (channels[i].counter > channels[feed->newest].counter)
            feed->newest = i;
    const ObjectRef *object = &channels[feed->newest].catalog;
    Buffer text = {0};
    const bool ok = object_read(feed->path, object, CATALOG_BYTES, &text, error) &&
                    (catalog_parse(text.bytes, text.size, &feed->catalog, error) ||
                     error_prefix(error, "%s/%s", feed->path, object_path(object).text));
    buffer_free(&text);
    return ok;
}

bool feed_folder_open(const char *path, FeedFolder *feed, Error *error)
{
    *feed = (FeedFolder){.path = string_copy(path)};
    Notes names = {0};
    bool ok = list_channels(path, &names, error);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = add_channel(feed, names.items[i], error);
    notes_free(&names);
    return ok && (feed->channels.count == 0 || read_newest_catalog(feed, error));
}

void feed_folder_free(FeedFolder *feed)
{
    memory_free(feed->path);
    array_free(&feed->channels);
    catalog_free(&feed->catalog);
    *feed = (FeedFolder){0};
}

const Channel *feed_folder_channel(const FeedFolder *feed, const char *name)
{
    for (size_t i = 0; i < feed->channels.count; i++)
        if (strcmp(feed->channels.items[i].name.text, name) == 0)
            return &feed->channels.items[i];
    return NULL;
}

bool feed_folder_version(const FeedFolder *feed, const char *name, const FeedVersion **version,
                         Error *error)
{
    const size_t count = feed->catalog.versions.count;
    const Channel *channel = feed_folder_channel(feed, name);
    if (channel && !catalog_find(&feed->catalog, name))
        name = channel->version.name.text;
    *version = catalog_find(&feed->catalog, name);
    if (count == 0)
        return error_set(error, "%s: is not a feed, or nothing was published there", feed->path);
    if (!*version)
        return error_set(error, "%s has no version or channel \"%s\"; its newest version is %s",
                         feed->path, name, feed->catalog.versions.items[count - 1].name.text);
    return object_is_set(&(*version)->listing) ||
           error_set(error, "%s: version %s was pruned", feed->path, name);
}
