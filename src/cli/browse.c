#include "cli/commands.h"
#include "cli/difftool.h"
#include "cli/replay.h"
#include "cli/screen.h"
#include "cli/shared/console.h"
#include "cli/signing.h"
#include "studio/plan/review.h"
#include "ui/browser.h"

static bool browse_releases(const char *path, const BrowserOptions *options,
                            BrowserOutcome *outcome, Error *error)
{
    Releases releases = {0};
    const bool ok = releases_list(path, &releases, error) &&
                    browser_run_releases(&releases, options, outcome, error);
    releases_free(&releases);
    return ok;
}

/* The trees vanish with `scratch`. So do the decisions, and there is nothing to replay. */
static bool browse_for_git(const char *scratch, BrowserOptions options, BrowserOutcome *outcome,
                           Error *error)
{
    char *review_path = string_format("%s/shipdiff.review", scratch);
    if (!options.review_path)
        options.review_path = review_path;
    const bool ok = difftool_check_side(options.old_path, error) &&
                    difftool_check_side(options.new_path, error) &&
                    browser_run(&options, outcome, error);
    Rules decided = {0};
    Error none;
    if (review_load(review_path, &decided, &none) && decided.list.count > 0)
        notes_add(&outcome->notes, "git removes the compared folders, so no decision is kept");
    rules_free(&decided);
    notes_free(&outcome->replay);
    free(review_path);
    return ok;
}

static bool browse_operands(const Request *request, BrowserOptions options, BrowserOutcome *outcome,
                            Error *error)
{
    if (request->operands.count == 1)
        return browse_releases(request->operands.items[0], &options, outcome, error);
    options.old_path = request->operands.items[0];
    options.new_path = request->operands.items[1];
    char *scratch = difftool_scratch_folder(options.old_path, options.new_path);
    const bool ok = scratch ? browse_for_git(scratch, options, outcome, error)
                            : browser_run(&options, outcome, error);
    free(scratch);
    return ok;
}

ExitStatus command_browse(const Request *request)
{
    Error error;
    Rules flag_rules = {0};
    BrowserOutcome outcome = {0};
    Signer signer;
    BrowserOptions options = {
        .review_path = request->studio->review_path,
        .since = request->studio->since,
        .flag_rules = &flag_rules,
        .build = request->studio->build,
        .reading = request_reading(request),
        .jobs = request->jobs,
    };
    bool ok = request_add_rules(request, &flag_rules, &error) &&
              screen_require("to list the changes, use shipdiff diff OLD NEW", &error) &&
              signing_prepare(request, &signer, &options.build, &error) &&
              browse_operands(request, options, &outcome, &error);
    signer_wipe(&signer);
    console_say_notes(&outcome.notes);
    ok = ok && (request->quiet || replay_print(&outcome.replay, &error));
    notes_free(&outcome.replay);
    notes_free(&outcome.notes);
    rules_free(&flag_rules);
    return ok ? STATUS_DONE : console_fail(&error);
}
