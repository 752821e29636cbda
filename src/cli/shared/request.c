/* getopt_long is not used: it accepts abbreviations, which each new option could break. */
#include "cli/shared/request.h"

#include <string.h>

#include "cli/shared/guess.h"
#include "cli/shared/options.h"
#include "core/base/buffer.h"
#include "core/os/folders.h"

typedef struct {
    char *const *next, *const *end;
    Request *request;
    ARRAY(const Option *) given; /* checked once the command is known */
} Parser;

/* `word` is NULL if none followed. */
static bool choose_in_group(Request *request, const char *word, Error *error)
{
    Buffer choices = {0};
    for (const Command *const *row = program.commands; *row; row++) {
        const Command *command = *row;
        const char *name = command_name_in_group(command);
        if (name)
            buffer_printf(&choices, "%s%s", choices.size > 0 ? ", " : "", name);
        if (name && word && strcmp(name, word) == 0) {
            request->command = command;
            request->command_named = true;
        }
    }
    const bool ok =
        request->command_named ||
        error_set(error, "%s%s%s must be followed by one of: %s", word ? word : "",
                  word ? ": no such command; " : "", COMMAND_GROUP, buffer_text(&choices));
    buffer_free(&choices);
    return ok;
}

static bool is_command_group(const char *word)
{
    for (const Command *const *row = program.commands; *row; row++)
        if (command_name_in_group(*row))
            return strcmp(word, COMMAND_GROUP) == 0;
    return false;
}

static bool refuse_option(const char *word, Error *error)
{
    char *name = string_copy_bytes(word, strcspn(word, "="));
    Guess guess = {.typed = name};
    for (const Option *option = option_next(NULL); option; option = option_next(option))
        guess_consider_word(&guess, option->name);
    if (guess.best)
        error_write(error, ERROR_TROUBLE, 0, "unknown option %s; did you mean %s?", name,
                    guess.best);
    else
        error_write(error, ERROR_TROUBLE, 0, "unknown option %s; see %s --help", name,
                    program.name);
    free(name);
    return false;
}

static bool parse_option(Parser *parser, const char *word, Error *error)
{
    const char *value = NULL;
    const char *unused = NULL;
    const Option *option = option_find(word, &value);
    if (!option)
        return refuse_option(word, error);
    if (value && !option->value_name)
        return error_set(error, "%s takes no value", option->name);
    if (!value && option_needs_value(option) && parser->next < parser->end &&
        !option_find(*parser->next, &unused))
        value = *parser->next++;
    if (option_needs_value(option) && (!value || !*value))
        return error_set(error, "%s needs a value: %s %s", option->name, option->name,
                         option->value_name);
    array_push(&parser->given, option);
    return option->set(option, value, parser->request, error);
}

static bool parse_words(Parser *parser, Error *error)
{
    Request *request = parser->request;
    while (parser->next < parser->end) {
        const char *word = *parser->next++;
        const bool first = !request->command_named && request->operands.count == 0;
        const Command *command = first && !request->options_ended ? command_find(word) : NULL;
        if (first && request->in_group && word[0] != '-') {
            if (!choose_in_group(request, word, error))
                return false;
        } else if (first && !request->options_ended && is_command_group(word)) {
            request->in_group = true;
        } else if (command) {
            request->command = command;
            request->command_named = true;
        } else if (request->options_ended || word[0] != '-' || word[1] == '\0') {
            array_push(&request->operands, word);
        } else if (strcmp(word, "--") == 0) {
            request->options_ended = true;
        } else if (!parse_option(parser, word, error)) {
            return false;
        }
    }
    return true;
}

static Guess guess_command(const char *word)
{
    Guess guess = {.typed = word};
    for (const Command *const *row = program.commands; *row; row++)
        guess_consider_word(&guess, (*row)->name);
    return guess;
}

static bool refuse_missing_command(const Request *request, Error *error)
{
    if (request->operands.count == 0)
        return error_set(error, "give a command; see %s --help", program.name);
    const char *word = request->operands.items[0];
    const char *meant = guess_command(word).best;
    return meant ? error_set(error, "%s: no such command; did you mean %s?", word, meant)
                 : error_set(error, "%s: no such command; see %s --help", word, program.name);
}

/* A first word that is neither a command nor a path may be a slip for either. */
static bool check_implied_command(Request *request, Error *error)
{
    if (!request->command)
        return refuse_missing_command(request, error);
    if (request->in_group)
        return choose_in_group(request, NULL, error);
    if (request->operands.count == 0)
        return error_set(error, "give two trees to browse, or a command; see shipdiff --help");
    const char *word = request->operands.items[0];
    OsStatus status;
    /* Neither ARCHIVE/FOLDER nor FEED@VERSION is a name on the disk. */
    if (strpbrk(word, "/@") || os_status(CURRENT_FOLDER, word, OS_FOLLOW_LINK, &status))
        return true;
    Guess guess = guess_command(word);
    guess_consider_word(&guess, COMMAND_GROUP);
    char *meant = guess.best ? string_copy(guess.best) : guess_path(word);
    const bool ok =
        meant ? error_set(error, "%s: no such command or folder; did you mean %s?", word, meant)
              : error_set(error, "%s: no such command or folder; see shipdiff --help", word);
    free(meant);
    return ok;
}

/* The implied command is named only for an option that no other takes. */
static const Command *command_that_takes(const Option *option)
{
    for (const Command *const *row = program.commands; *row; row++)
        if (*row != program.implied && option_applies(option, *row))
            return *row;
    return program.implied;
}

static bool check_options(const Parser *parser, Error *error)
{
    const Command *command = parser->request->command;
    for (size_t i = 0; i < parser->given.count; i++) {
        const Option *option = parser->given.items[i];
        if (option_applies(option, command))
            continue;
        const Command *owner = command_that_takes(option);
        return error_set(error, "%s is an option of %s, not of %s", option->name, owner->name,
                         command->name);
    }
    return true;
}

static bool check_operands(const Request *request, Error *error)
{
    const Command *command = request->command;
    const size_t wanted = command_operand_count(command);
    const size_t given = request->operands.count;
    const bool sole = given == 1 && command->sole_operand;
    if (sole && *request->operands.items[0] == '\0')
        return error_set(error, "%s is an empty argument", command->sole_operand);
    if (given < wanted && !sole)
        return error_set(error, "%s is missing; see %s %s --help", command->operands[given],
                         program.name, command->name);
    if (given > wanted && request->has_pattern)
        return error_set(error, "one argument too many: %s; put each pattern in quotes",
                         request->operands.items[wanted]);
    if (given > wanted)
        return error_set(error, "one argument too many: %s; see %s %s --help",
                         request->operands.items[wanted], program.name, command->name);
    for (size_t i = 0; i < given; i++)
        if (*request->operands.items[i] == '\0')
            return error_set(error, "%s is an empty argument", command->operands[i]);
    return true;
}

/* A launcher waits for the last line of JSON, even if the fault came before it asked for one. */
static void look_for_json_progress(const Parser *parser)
{
    for (char *const *word = parser->next; word < parser->end && strcmp(*word, "--") != 0; word++)
        if (strcmp(*word, "--progress=json") == 0)
            parser->request->json_progress = true;
}

bool request_parse(int count, char *const *arguments, Request *request, Error *error)
{
    Parser parser = {.next = arguments, .end = arguments + count, .request = request};
    request->command = program.implied;
    request->download = DOWNLOAD_USUAL;
    bool ok = parse_words(&parser, error);
    if (!ok)
        look_for_json_progress(&parser);
    if (ok && !request->help && !request->version)
        ok = (request->command_named || check_implied_command(request, error)) &&
             check_options(&parser, error) && check_operands(request, error);
    array_free(&parser.given);
    return ok;
}

void request_free(Request *request)
{
    array_free(&request->operands);
    array_free(&request->headers);
}
