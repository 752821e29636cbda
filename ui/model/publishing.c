#include "ui/model/publishing.h"

#include <string.h>

#include "core/feed/folder.h"
#include "studio/releases/order.h"
#include "studio/tree/disk.h"
#include "studio/tree/feed_side.h"

/* The channel field points here until someone chooses one, even this one. */
static const char assumed_channel[] = FEED_DEFAULT_CHANNEL;

/* Of the channels at the old version: the one that was typed, else the default, else the first. */
static const char *channel_of(const FeedFolder *feed, const Tree *old)
{
    const char *typed = strrchr(old->path, '@') + 1, *found = NULL;
    for (size_t i = 0; i < feed->channels.count; i++) {
        const Channel *channel = &feed->channels.items[i];
        if (strcmp(channel->version.name.text, tree_label(old)) != 0)
            continue;
        if (strcmp(channel->name.text, typed) == 0)
            return typed;
        if (!found || strcmp(channel->name.text, FEED_DEFAULT_CHANNEL) == 0)
            found = channel->name.text;
    }
    return found;
}

static void propose_feed(Session *session, const Tree *old)
{
    char *path = feed_side_feed(old->path);
    FeedFolder feed = {0};
    Error unread; /* publishing_check tells of it */
    const char *channel =
        feed_folder_open(old->feed, &feed, &unread) ? channel_of(&feed, old) : NULL;
    session->publishing.feed = arena_copy(&session->strings, path ? path : old->feed);
    if (channel && strcmp(channel, assumed_channel) != 0)
        session->publishing.channel = arena_copy(&session->strings, channel);
    feed_folder_free(&feed);
    free(path);
}

/* The name is for good and players see it, so an archive's loses its extension. */
static const char *propose_version(Session *session)
{
    const Tree *new = session->plan->tree[SIDE_NEW];
    const char *name = session->build.new_version;
    if (!new->package || strcmp(name, tree_label(new)) != 0)
        return name;
    return arena_copy_bytes(&session->strings, name, version_stem_size(name));
}

void publishing_propose(Session *session)
{
    Publishing *fields = &session->publishing;
    if (fields->version)
        return;
    *fields = (Publishing){.version = propose_version(session),
                           .channel = assumed_channel,
                           .key_path = session->build.signer ? session->build.signer->path : NULL};
    if (session->plan->tree[SIDE_OLD]->feed)
        propose_feed(session, session->plan->tree[SIDE_OLD]);
}

PublishOptions publishing_options(const Session *session)
{
    const Publishing *fields = &session->publishing;
    const Signer *signer = session->build.signer;
    const bool has_key = signer && strcmp(signer->path, fields->key_path) == 0;
    /* Only what `publish` takes, so that the command on exit gives the same. */
    return (PublishOptions){
        .feed = fields->feed,
        .version = fields->version,
        .channel = fields->channel,
        .build = {.form = session->build.form, .signer = has_key ? signer : NULL}};
}

static bool check_old_side(const Session *session, const char *expected, Error *error)
{
    const Publishing *fields = &session->publishing;
    Tree *const *trees = session->plan->tree;
    char *real = disk_resolve_root(expected, error);
    const bool ok =
        real && (strcmp(real, trees[SIDE_OLD]->real_path) == 0 ||
                 error_set(error,
                           "The channel %s is at %s, but this review starts from %s. Choose "
                           "another channel, or review what its players would get: shipdiff "
                           "browse %s %s",
                           fields->channel, strrchr(real, '@') + 1, trees[SIDE_OLD]->path, expected,
                           trees[SIDE_NEW]->path));
    free(real);
    return ok;
}

static bool check_channel_is_meant(const Publishing *fields, Error *error)
{
    FeedName likely;
    return fields->channel != assumed_channel ||
           !publish_name_looks_like_channel(fields->version, &likely) ||
           error_set(error,
                     "The version %s looks like a channel, but would go to every player on %s. "
                     "Name the version with v and the channel with c. If %s is the version's name, "
                     "confirm the channel with c and Enter.",
                     fields->version, fields->channel, fields->version);
}

bool publishing_check(const Session *session, bool *channel_is_new, Error *error)
{
    if (!session->publishing.feed)
        return error_set(error, "Choose the feed's folder with f. A new one is made if need be.");
    const PublishOptions options = publishing_options(session);
    PublishStart start;
    const bool ok = publish_check(&options, &start, error) &&
                    check_channel_is_meant(&session->publishing, error) &&
                    (start.is_new_channel || check_old_side(session, start.old_side, error));
    *channel_is_new = start.is_new_channel;
    free(start.old_side);
    return ok;
}
