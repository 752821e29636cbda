#include <locale.h>
#include <signal.h>
#include <string.h>

#include "cli/complete.h"
#include "cli/console.h"
#include "cli/help.h"
#include "config.h"
#include "core/io/libraries.h"

/* Frees `text`. */
static ExitStatus print_text(Buffer *text)
{
    Error error;
    const bool ok = console_print(text, &error);
    buffer_free(text);
    return ok ? STATUS_DONE : console_fail(&error);
}

static ExitStatus describe_program(const Request *request)
{
    Buffer text = {0};
    if (!request->help)
        buffer_append_text(&text, PACKAGE_STRING "\n");
    else if (request->command_named)
        help_for_command(request->command, &text);
    else
        help_for_program(&text);
    return print_text(&text);
}

int main(int argc, char **argv)
{
    /*
     * Of the user's locale, only whether it is UTF-8 counts. Letter case, order, numbers and
     * messages are then the same everywhere: in Turkish, strcasecmp would not take I for i.
     */
    setlocale(LC_CTYPE, "");
    setlocale(LC_CTYPE, text_locale_charset() == CHARSET_UTF8 ? "C.UTF-8" : "C");
    /* A write past the limit on file size then fails as on a full disk, and is cleaned up. */
    signal(SIGXFSZ, SIG_IGN);
    if (argc > 2 && strcmp(argv[1], COMPLETE_OPTION) == 0) {
        Buffer offers = {0};
        complete_words(argc - 2, argv + 2, &offers);
        return (int)print_text(&offers);
    }
    libraries_start();

    Error error;
    Request request = {0};
    ExitStatus status;
    if (!request_parse(argc - 1, argv + 1, &request, &error))
        status = console_fail(&error);
    else if (request.help || request.version)
        status = describe_program(&request);
    else
        status = request.command->run(&request);
    request_free(&request);
    return (int)status;
}
