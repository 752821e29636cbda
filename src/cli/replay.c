#include "cli/replay.h"

#include <string.h>

#include "cli/shared/console.h"
#include "core/os/terminal.h"

#define PLAIN_IN_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%="

static bool is_displayable(const char *word)
{
    Buffer shown = {0};
    text_display(&shown, word, strlen(word), os_terminal_charset());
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

bool replay_print(const Notes *words, Error *error)
{
    if (words->count == 0)
        return true;
    Buffer line = {0};
    for (size_t i = 0; i < words->count; i++) {
        append_shell_word(&line, words->items[i]);
        buffer_append_byte(&line, i + 1 < words->count ? ' ' : '\n');
    }
    console_say("this command %s from the same decisions:", strcmp(words->items[1], "publish") == 0
                                                                ? "publishes the version"
                                                                : "builds the patch");
    const bool ok = console_print(&line, error);
    buffer_free(&line);
    return ok;
}
