#include <string.h>
#include <unistd.h>

#include "cli/comparison.h"
#include "cli/console.h"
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

ExitStatus command_browse(const Request *request)
{
    Error error;
    Rules flag_rules = {0};
    BrowserOutcome outcome = {0};
    Signer signer;
    BrowserOptions options = {
        .old_path = request->operands.items[0],
        .new_path = request->operands.items[1],
        .review_path = request->review_path,
        .flag_rules = &flag_rules,
        .build = request->build,
        .jobs = request->jobs,
    };
    bool ok = comparison_add_flag_rules(request, &flag_rules, &error) && check_terminal(&error) &&
              signing_prepare(request, &signer, &options.build, &error) &&
              browser_run(&options, &outcome, &error);
    signer_wipe(&signer);
    console_say_notes(&outcome.notes);
    ok = ok && (request->quiet || print_replay(&outcome.replay, &error));
    notes_free(&outcome.replay);
    notes_free(&outcome.notes);
    rules_free(&flag_rules);
    return ok ? STATUS_DONE : console_fail(&error);
}
