#include "ui/views/publisher.h"

#include "ui/model/publishing.h"
#include "ui/views/feed_form.h"

static bool check(void *context, Notes *remarks, Error *error)
{
    const Session *session = context;
    const Publishing *fields = &session->publishing;
    bool is_new = false;
    if (!publishing_check(session, &is_new, error))
        return false;
    if (is_new)
        notes_add(remarks, "The channel %s is new, and will start at %s.", fields->channel,
                  fields->version);
    else
        notes_add(remarks, "Players on %s will go from %s to %s.", fields->channel,
                  tree_label(session->plan->tree[SIDE_OLD]), fields->version);
    const uint32_t held = plan_tally(session->plan, ROOT_ENTRY).held;
    if (held > 0)
        notes_add(remarks, "It leaves out the %u change%s held back.", held, text_plural(held));
    return true;
}

static bool run(void *context, const Signer *signer, PublishReport *report, Work *work,
                Error *error)
{
    const Session *session = context;
    PublishOptions options = publishing_options(session);
    options.build.signer = signer;
    return publish_plan(session->plan, &options, report, work, error);
}

static void succeeded(void *context, const char *summary)
{
    Session *session = context;
    notes_add(&session->published, "%s", summary);
    session->last_published = session->publishing;
}

void publisher_open(Screen *screen, Session *session)
{
    static const FeedFormKind kind = {.keymap = KEYMAP_PUBLISH,
                                      .title = "Publish to a feed",
                                      .question =
                                          "A version's name can never be used again. Publish?",
                                      .doing = "Publishing",
                                      .done = "published",
                                      .check = check,
                                      .run = run,
                                      .succeeded = succeeded};
    publishing_propose(session);
    feed_form_open(screen, (FeedFormTask){&kind, session, &session->publishing, &session->strings,
                                          session->build.signer});
}
