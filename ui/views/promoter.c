#include "ui/views/promoter.h"

#include <string.h>

#include "core/feed/folder.h"
#include "ui/views/feed_form.h"

static bool is_at(const Channel *channel, const char *version)
{
    return strcmp(channel->version.name.text, version) == 0;
}

static void describe_move(const FeedFolder *feed, const Publishing *fields,
                          const FeedVersion *version, Notes *remarks)
{
    const Channel *channel = feed_folder_channel(feed, fields->channel);
    if (!channel) {
        notes_add(remarks, "The channel %s is new, and will start at %s.", fields->channel,
                  fields->version);
        return;
    }
    const FeedVersion *from = catalog_find(&feed->catalog, channel->version.name.text);
    notes_add(remarks, "Players on %s will go %sfrom %s to %s.", fields->channel,
              from && version < from ? "back " : "", channel->version.name.text, fields->version);
}

static void describe_others(const FeedFolder *feed, const char *chosen, Notes *remarks)
{
    for (size_t i = 0; i < feed->channels.count; i++) {
        const Channel *channel = &feed->channels.items[i];
        if (strcmp(channel->name.text, chosen) != 0)
            notes_add(remarks, "The channel %s stays at %s.", channel->name.text,
                      channel->version.name.text);
    }
}

static bool check(void *context, Notes *remarks, Error *error)
{
    const Publishing *fields = &((const Promoter *)context)->fields;
    FeedFolder feed = {0};
    FeedName name;
    const FeedVersion *version = NULL;
    bool ok = feed_name_channel(fields->channel, &name, error) &&
              feed_folder_open(fields->feed, &feed, error) &&
              feed_folder_version(&feed, fields->version, &version, error);
    const Channel *channel = feed_folder_channel(&feed, fields->channel);
    if (ok && channel && is_at(channel, fields->version))
        ok = error_set(error,
                       "The channel %s is at %s already; c chooses another. To take %s back, "
                       "promote the version before it.",
                       fields->channel, fields->version, fields->version);
    if (ok) {
        describe_move(&feed, fields, version, remarks);
        describe_others(&feed, fields->channel, remarks);
    }
    feed_folder_free(&feed);
    return ok;
}

static bool run(void *context, const Signer *signer, PublishReport *report, Work *work,
                Error *error)
{
    const Promoter *promoter = context;
    const PublishOptions options = {.feed = promoter->fields.feed,
                                    .version = promoter->fields.version,
                                    .channel = promoter->fields.channel,
                                    .build = {.form = promoter->build->form, .signer = signer}};
    return publish_promote(&options, report, work, error);
}

static void succeeded(void *context, const char *summary)
{
    const Promoter *promoter = context;
    notes_add(promoter->promoted, "%s", summary);
    promoter->changed(promoter->context);
}

/* Of the channels that are elsewhere: the default one, else the first. */
static const char *propose_channel(Promoter *promoter)
{
    FeedFolder feed = {0};
    Error unread; /* the check tells of it */
    const char *found = NULL;
    const bool ok = feed_folder_open(promoter->fields.feed, &feed, &unread);
    for (size_t i = 0; ok && i < feed.channels.count; i++) {
        const Channel *channel = &feed.channels.items[i];
        if (!is_at(channel, promoter->fields.version) &&
            (!found || strcmp(channel->name.text, FEED_DEFAULT_CHANNEL) == 0))
            found = channel->name.text;
    }
    const char *kept = arena_copy(&promoter->strings, found ? found : FEED_DEFAULT_CHANNEL);
    feed_folder_free(&feed);
    return kept;
}

void promoter_open(Screen *screen, Promoter *promoter, const char *feed, const char *version)
{
    static const FeedFormKind kind = {.keymap = KEYMAP_PROMOTE,
                                      .title = "Promote a version to a channel",
                                      .question = "The channel's players will all get it. Promote?",
                                      .doing = "Promoting",
                                      .done = "promoted",
                                      .check = check,
                                      .run = run,
                                      .succeeded = succeeded};
    Publishing *fields = &promoter->fields;
    const Signer *signer = promoter->build->signer;
    fields->feed = feed;
    fields->version = arena_copy(&promoter->strings, version);
    fields->channel = propose_channel(promoter);
    if (!fields->key_path && signer)
        fields->key_path = signer->path;
    feed_form_open(screen, (FeedFormTask){&kind, promoter, fields, &promoter->strings, signer});
}

void promoter_free(Promoter *promoter)
{
    arena_free(&promoter->strings);
}
