#include "studio/releases/published.h"

#include <string.h>

#include "core/feed/folder.h"
#include "studio/tree/feed_side.h"

#define DIGITS "0123456789"

static const char *channels_at(const FeedFolder *feed, const char *version, Arena *strings)
{
    Buffer names = {0};
    for (size_t i = 0; i < feed->channels.count; i++) {
        const Channel *channel = &feed->channels.items[i];
        if (strcmp(channel->version.name.text, version) == 0)
            buffer_printf(&names, "%s%s", names.size > 0 ? ", " : "", channel->name.text);
    }
    const char *kept = arena_copy(strings, buffer_text(&names));
    buffer_free(&names);
    return kept;
}

static void add_version(Releases *releases, const FeedFolder *feed, const FeedVersion *version)
{
    const char *name = arena_copy(&releases->strings, version->name.text);
    char *path = feed_side_path(releases->path, name);
    const Release release = {
        .path = arena_copy(&releases->strings, path),
        .name = name,
        .version = name,
        .kind = RELEASE_PUBLISHED,
        .channels = channels_at(feed, name, &releases->strings),
        .facts = {.size = version->bytes, .files = version->files, .date = (time_t)version->date}};
    array_push(&releases->versions, release);
    free(path);
}

/* A commit's hash may start with digits too, but then letters follow them at once. */
static bool are_numbered_alike(const Releases *releases)
{
    const char *first = releases->versions.items[0].name;
    const size_t words = strcspn(first, DIGITS);
    for (size_t i = 0; i < releases->versions.count; i++) {
        const char *name = releases->versions.items[i].name;
        const size_t digits = strncmp(name, first, words) == 0 ? strspn(name + words, DIGITS) : 0;
        if (digits == 0 || !strchr(".-_+", name[words + digits]))
            return false;
    }
    return true;
}

bool published_list(Releases *releases, Error *error)
{
    FeedFolder feed = {0};
    releases->is_feed = true;
    bool ok = feed_folder_open(releases->path, &feed, error);
    for (size_t i = 0; ok && i < feed.catalog.versions.count; i++)
        if (object_is_set(&feed.catalog.versions.items[i].listing))
            add_version(releases, &feed, &feed.catalog.versions.items[i]);
    feed_folder_free(&feed);
    ok = ok && (releases->versions.count > 0 ||
                error_set(error, "%s: nothing is published in this feed", releases->path));
    if (ok && are_numbered_alike(releases))
        releases_sort(releases);
    return ok;
}
