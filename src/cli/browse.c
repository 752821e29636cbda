#include <string.h>
#include <unistd.h>

#include "cli/comparison.h"
#include "cli/console.h"
#include "cli/difftool.h"
#include "cli/signing.h"
#include "ui/browser.h"

#define PLAIN_IN_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%="

static bool is_displayable(const char *word)
{
    Buffer shown = {0};
    text_display(&shown, word, strlen(word), text_locale_charset());
    const bool same = strcmp(buffer_text(&shown), word) == 0;
    buffer_free(&shown);
    return same;
}

/* What a terminal cannot show goes into $'...', which bash, zsh and POSIX.1-2024 shells read. */
static void append_shell_word(Buffer *out, const char *word)
{
    if (*word && *word != '=' && word[strspn(word, PLAIN_IN_SHELL)] == '\0') {
        buffer_append_text(out, word);
        return;
    }
    const bool displayable = is_displayable(word);
    buffer_append_text(out, displayable ? "'" : "$'");
    for (; *word; word++) {
        if (displayable && *word == '\'')
            buffer_append_text(out, "'\\''");
        else if (displayable || strchr(PLAIN_IN_SHELL, *word))
            buffer_append_byte(out, (uint8_t)*word);
        else
            buffer_printf(out, "\\%03o", (uint8_t)*word);
    }
    buffer_append_byte(out, '\'');
}

static bool print_replay(const Notes *words, Error *error)
{
    if (words->count == 0)
        return true;
    Buffer line = {0};
    for (size_t i = 0; i < words->count; i++) {
        append_shell_word(&line, words->items[i]);
        buffer_append_byte(&line, i + 1 < words->count ? ' ' : '\n');
    }
    console_say("this command builds the patch from the same decisions:");
    const bool ok = console_print(&line, error);
    buffer_free(&line);
    return ok;
}

static bool check_terminal(Error *error)
{
    return (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) ||
           error_set(error, "the browser needs a terminal; to list the changes, use "
                            "shipdiff diff OLD NEW");
}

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
    if (access(review_path, F_OK) == 0)
        notes_add(&outcome->notes, "git removes the compared folders, so no decision is kept");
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
        .review_path = request->review_path,
        .flag_rules = &flag_rules,
        .build = request->build,
        .jobs = request->jobs,
    };
    bool ok = comparison_add_flag_rules(request, &flag_rules, &error) && check_terminal(&error) &&
              signing_prepare(request, &signer, &options.build, &error) &&
              browse_operands(request, options, &outcome, &error);
    signer_wipe(&signer);
    console_say_notes(&outcome.notes);
    ok = ok && (request->quiet || print_replay(&outcome.replay, &error));
    notes_free(&outcome.replay);
    notes_free(&outcome.notes);
    rules_free(&flag_rules);
    return ok ? STATUS_DONE : console_fail(&error);
}
