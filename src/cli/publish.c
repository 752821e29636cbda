#include <string.h>

#include "cli/commands.h"
#include "cli/comparison.h"
#include "cli/shared/console.h"
#include "cli/shared/task.h"
#include "cli/signing.h"
#include "core/base/text.h"
#include "studio/files/drafts.h"
#include "studio/publish/publish.h"

/* A version's name has no @, so the last one ends the feed's path. The caller frees `*feed`. */
static bool read_place(const char *operand, char **feed, PublishOptions *options, Error *error)
{
    const char *at = strrchr(operand, '@');
    if (!at || at == operand || at[1] == '\0')
        return error_set(error, "%s: name a feed's folder and a version, as in feed@1.0", operand);
    *feed = string_copy_bytes(operand, (size_t)(at - operand));
    options->feed = *feed;
    options->version = at + 1;
    return true;
}

static bool prepare_key(const Request *request, Signer *signer, BuildOptions *build, Error *error)
{
    return (request->studio->secret_key_path ||
            error_set(error,
                      "%s needs --sign SECRET_KEY, the feed's key; minisign -G makes one for a new "
                      "feed",
                      request->command->name)) &&
           signing_prepare(request, signer, build, error);
}

/* Without an old side, the build is compared with an empty folder. */
static bool compare_with_channel(Comparison *comparison, const Request *request,
                                 const char *old_side, DraftClaim *nothing, Error *error)
{
    const char *temporary = getenv("TMPDIR");
    temporary = temporary && temporary[0] ? temporary : "/tmp";
    char *beside = string_format("%s/empty", temporary);
    const bool ok = old_side || drafts_claim(nothing, beside, DRAFT_FOLDER, temporary, error);
    free(beside);
    const char *sides[] = {old_side ? old_side : nothing->path, request->operands.items[0]};
    Request compared = *request;
    compared.operands.items = sides;
    return ok && comparison_run(comparison, &compared, error);
}

/* A slip in a channel's name makes a channel, and leaves the players where they were. */
static const char *tell_if_new(const PublishReport *report)
{
    return report->adds_channel ? "the new channel " : "";
}

static void describe_downloads(const PublishReport *report, Buffer *out)
{
    if (object_is_set(&report->patch.object))
        buffer_printf(out, "%s from %s, ", text_size(report->patch.object.size).text,
                      report->patch.from.text);
    buffer_printf(out, "%s fresh", text_size(report->channel.version.download_bytes).text);
}

static bool print_published(const Plan *plan, const char *feed, const PublishReport *report,
                            Error *error)
{
    const Channel *channel = &report->channel;
    const Tally tally = plan_tally(plan, ROOT_ENTRY);
    Buffer downloads = {0}, totals = {0};
    describe_downloads(report, &downloads);
    report_totals(&tally, &totals);
    const bool ok = console_print_line(
        error, "Published %s@%s to %s%s (%s): %s", feed, channel->version.name.text,
        tell_if_new(report), channel->name.text, buffer_text(&downloads), buffer_text(&totals));
    buffer_free(&totals);
    buffer_free(&downloads);
    return ok;
}

static bool publish_compared(const Plan *plan, const Request *request,
                             const PublishOptions *options, Error *error)
{
    PublishReport report = {0};
    Task task;
    task_start(&task, request);
    bool ok = publish_plan(plan, options, &report, &task.work, error);
    task_finish(&task);
    if (!ok || !request->quiet)
        console_say_notes(&report.notes);
    ok = ok && (request->quiet || print_published(plan, options->feed, &report, error));
    notes_free(&report.notes);
    return ok;
}

ExitStatus command_publish(const Request *request)
{
    Error error;
    PublishOptions options = {.channel = request->channel,
                              .build = request->studio->build,
                              .from_scratch = request->studio->from_scratch};
    Comparison comparison = {0};
    DraftClaim nothing = {0};
    Signer signer;
    PublishStart start = {0};
    char *feed = NULL;
    const bool ok = read_place(request->operands.items[1], &feed, &options, &error) &&
                    prepare_key(request, &signer, &options.build, &error) &&
                    publish_check(&options, &start, &error) &&
                    compare_with_channel(&comparison, request, start.old_side, &nothing, &error) &&
                    comparison_check_gates(&comparison, request, &error) &&
                    publish_compared(comparison.plan, request, &options, &error);
    signer_wipe(&signer);
    comparison_free(&comparison);
    drafts_release(&nothing);
    free(start.old_side);
    free(feed);
    return ok ? STATUS_DONE : console_fail(&error);
}

static bool promote(const Request *request, const PublishOptions *options, Error *error)
{
    PublishReport report = {0};
    Buffer downloads = {0};
    Task task;
    task_start(&task, request);
    bool ok = publish_promote(options, &report, &task.work, error);
    task_finish(&task);
    if (ok && !request->quiet) {
        console_say_notes(&report.notes);
        describe_downloads(&report, &downloads);
        ok = console_print_line(error, "Promoted %s@%s to %s%s (%s)", options->feed,
                                report.channel.version.name.text, tell_if_new(&report),
                                options->channel, buffer_text(&downloads));
    }
    buffer_free(&downloads);
    notes_free(&report.notes);
    return ok;
}

ExitStatus command_promote(const Request *request)
{
    Error error;
    PublishOptions options = {.channel = request->channel, .build = request->studio->build};
    Signer signer;
    char *feed = NULL;
    const bool ok =
        read_place(request->operands.items[0], &feed, &options, &error) &&
        (options.channel || error_set(&error, "promote needs --channel NAME, such as stable")) &&
        prepare_key(request, &signer, &options.build, &error) && promote(request, &options, &error);
    signer_wipe(&signer);
    free(feed);
    return ok ? STATUS_DONE : console_fail(&error);
}

static bool prune_feed(const Request *request, const Signer *signer, Error *error)
{
    const char *feed = request->operands.items[0];
    PruneReport report;
    Task task;
    task_start(&task, request);
    const PruneOptions options = {request->studio->last > 0 ? request->studio->last : SIZE_MAX,
                                  request->studio->dropped_channel};
    const bool ok = publish_prune(feed, options, signer, &report, &task.work, error);
    task_finish(&task);
    const char *dropped = options.dropped_channel;
    return ok && (request->quiet ||
                  console_print_line(
                      error, "Pruned %zu version%s%s%s from %s: removed %zu object%s, %s",
                      report.versions, text_plural(report.versions),
                      dropped ? " and the channel " : "", dropped ? dropped : "", feed,
                      report.objects, text_plural(report.objects), text_size(report.bytes).text));
}

ExitStatus command_prune(const Request *request)
{
    Error error;
    BuildOptions build = {0};
    Signer signer;
    const bool ok = (request->studio->last > 0 || request->studio->dropped_channel ||
                     error_set(&error, "prune needs --last N, how many versions to keep")) &&
                    prepare_key(request, &signer, &build, &error) &&
                    prune_feed(request, &signer, &error);
    signer_wipe(&signer);
    return ok ? STATUS_DONE : console_fail(&error);
}
