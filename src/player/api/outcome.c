#include "player/api/outcome.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

static void append_line(Buffer *text, const char *line)
{
    if (text->size > 0)
        buffer_append_byte(text, '\n');
    text_display(text, line, strlen(line), CHARSET_UTF8);
}

static void conclude(Outcome *outcome, shipdiff_result result, ApplyReport *report)
{
    outcome->result = result;
    outcome->notes = report->notes;
    report->notes = (Notes){0};
    apply_report_free(report);
    Buffer text = {0};
    if (outcome_status(outcome) != STATUS_DONE)
        append_line(&text, outcome->error.message);
    for (size_t i = 0; i < outcome->summary.count; i++)
        append_line(&text, outcome->summary.items[i]);
    for (size_t i = 0; i < outcome->notes.count; i++)
        append_line(&text, outcome->notes.items[i]);
    outcome->text = buffer_take_text(&text);
}

/* A script that was typed by hand may have no labels. */
static char *describe_versions(const ApplyReport *report)
{
    const bool labelled =
        report->old_version && *report->old_version && report->new_version && *report->new_version;
    return labelled ? string_format(" (%s to %s)", report->old_version, report->new_version)
                    : string_copy("");
}

static const char *settled_word(Settled settled)
{
    static const char *const words[] = {
        [SETTLED_DISCARDED] = "Discarded",
        [SETTLED_FINISHED] = "Finished",
        [SETTLED_UNDONE] = "Rolled back",
    };
    return words[settled];
}

static bool settling_changed_files(const ApplyReport *report)
{
    return report->settled == SETTLED_FINISHED || report->settled == SETTLED_UNDONE;
}

static void tell_of_earlier_update(Outcome *outcome, const ApplyReport *report, const char *install)
{
    if (report->settled != SETTLED_NOTHING)
        notes_add(&outcome->summary, "%s an earlier update of %s", settled_word(report->settled),
                  install);
}

void outcome_of_update(Outcome *outcome, ApplyReport *report, const char *install, bool dry_run,
                       const char *more)
{
    char *versions = describe_versions(report);
    tell_of_earlier_update(outcome, report, install);
    const bool differed = report->written > 0 || report->removed > 0;
    if (differed)
        notes_add(&outcome->summary, "%s %s%s: %zu written, %zu removed%s",
                  dry_run ? "Would update" : "Updated", install, versions, report->written,
                  report->removed, more);
    else
        notes_add(&outcome->summary, "%s is already up to date%s", install, versions);
    memory_free(versions);
    if (differed || settling_changed_files(report))
        conclude(outcome, dry_run ? SHIPDIFF_AVAILABLE : SHIPDIFF_UPDATED, report);
    else
        conclude(outcome, SHIPDIFF_CURRENT, report);
}

static void tell_of_download(Outcome *outcome, const ApplyReport *report,
                             const FollowReport *followed, const char *install)
{
    const char *from = report->old_version, *to = report->new_version;
    const bool has_moved = *from && strcmp(from, to) != 0;
    char *way = followed->patches == 0 ? string_copy("")
                                       : string_format(" in %zu patch%s", followed->patches,
                                                       followed->patches == 1 ? "" : "es");
    notes_add(&outcome->summary, "Updated %s (%s%s%s): %zu written, %zu removed; downloaded %s%s",
              install, has_moved ? from : "", has_moved ? " to " : "", to, report->written,
              report->removed, text_size(followed->received).text, way);
    memory_free(way);
}

void outcome_of_following(Outcome *outcome, ApplyReport *report, const FollowReport *followed,
                          const char *install)
{
    const bool differed = report->written > 0 || report->removed > 0;
    tell_of_earlier_update(outcome, report, install);
    if (followed->is_available && strcmp(report->old_version, report->new_version) == 0)
        notes_add(&outcome->summary, "%s has %s, but needs repair", install, report->new_version);
    else if (followed->is_available)
        notes_add(&outcome->summary, "%s can be updated to %s", install, report->new_version);
    else if (differed)
        tell_of_download(outcome, report, followed, install);
    else
        notes_add(&outcome->summary, "%s is already up to date (%s)", install, report->new_version);
    if (differed || settling_changed_files(report))
        conclude(outcome, SHIPDIFF_UPDATED, report);
    else
        conclude(outcome, followed->is_available ? SHIPDIFF_AVAILABLE : SHIPDIFF_CURRENT, report);
}

void outcome_of_settling(Outcome *outcome, ApplyReport *report, const char *install)
{
    char *versions = describe_versions(report);
    if (report->settled != SETTLED_NOTHING)
        notes_add(&outcome->summary, "%s the update of %s%s", settled_word(report->settled),
                  install, versions);
    else
        notes_add(&outcome->summary, "%s has no interrupted update", install);
    memory_free(versions);
    conclude(outcome, settling_changed_files(report) ? SHIPDIFF_UPDATED : SHIPDIFF_CURRENT, report);
}

void outcome_of_error(Outcome *outcome, ApplyReport *report, const Error *error)
{
    outcome->error = *error;
    conclude(outcome, error->kind == ERROR_MISMATCH ? SHIPDIFF_REFUSED : SHIPDIFF_ERROR, report);
}

void outcome_fail(Outcome *outcome, const char *why)
{
    *outcome = (Outcome){.result = SHIPDIFF_ERROR};
    error_write(&outcome->error, ERROR_TROUBLE, 0, "%s", why);
}

ExitStatus outcome_status(const Outcome *outcome)
{
    if (outcome->result == SHIPDIFF_ERROR)
        return STATUS_TROUBLE;
    return outcome->result == SHIPDIFF_REFUSED ? STATUS_REFUSED : STATUS_DONE;
}

const char *outcome_text(const Outcome *outcome)
{
    return outcome->text ? outcome->text : outcome->error.message;
}

void outcome_free(Outcome *outcome)
{
    notes_free(&outcome->summary);
    notes_free(&outcome->notes);
    memory_free(outcome->text);
    *outcome = (Outcome){0};
}
