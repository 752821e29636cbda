/* getopt_long is not used: it accepts abbreviations, which each new option could break. */
#include "cli/request.h"

#include <string.h>
#include <unistd.h>

#include "cli/guess.h"
#include "cli/options.h"

typedef struct {
    char *const *next, *const *end;
    Request *request;
    ARRAY(const Option *) given; /* checked once the command is known */
} Parser;

/* `word` is NULL if none followed. */
static bool choose_in_group(Request *request, const char *word, Error *error)
{
    Buffer choices = {0};
    for (const Command *command = commands; command->name; command++) {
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

static bool refuse_option(const char *word, Error *error)
{
    char *name = string_copy_bytes(word, strcspn(word, "="));
    Guess guess = {.typed = name};
    for (const Option *option = options; option->name; option++)
        guess_consider_word(&guess, option->name);
    if (guess.best)
        error_write(error, ERROR_TROUBLE, 0, "unknown option %s; did you mean %s?", name,
                    guess.best);
    else
        error_write(error, ERROR_TROUBLE, 0, "unknown option %s; see shipdiff --help", name);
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
        } else if (first && !request->options_ended && strcmp(word, COMMAND_GROUP) == 0) {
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

/* A first word that is neither a command nor a path may be a slip for either. */
static bool check_implied_command(Request *request, Error *error)
{
    if (request->in_group)
        return choose_in_group(request, NULL, error);
    if (request->operands.count == 0)
        return error_set(error, "give two trees to browse, or a command; see shipdiff --help");
    const char *word = request->operands.items[0];
    if (strchr(word, '/') || access(word, F_OK) == 0)
        return true;
    Guess guess = {.typed = word};
    for (const Command *command = commands; command->name; command++)
        guess_consider_word(&guess, command->name);
    guess_consider_word(&guess, COMMAND_GROUP);
    char *meant = guess.best ? string_copy(guess.best) : guess_path(word);
    const bool ok =
        meant ? error_set(error, "%s: no such command or folder; did you mean %s?", word, meant)
              : error_set(error, "%s: no such command or folder; see shipdiff --help", word);
    free(meant);
    return ok;
}

static bool check_options(const Parser *parser, Error *error)
{
    const Command *command = parser->request->command;
    for (size_t i = 0; i < parser->given.count; i++) {
        const Option *option = parser->given.items[i];
        if (option_applies(option, command))
            continue;
        const Command *owner = commands;
        for (const Command *other = commands; other->name; other++)
            if (owner == commands && option_applies(option, other))
                owner = other;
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
    const bool sole = given == 1 && command->sole_operand && request->command_named;
    if (sole && *request->operands.items[0] == '\0')
        return error_set(error, "%s is an empty argument", command->sole_operand);
    if (given < wanted && !sole)
        return error_set(error, "%s is missing; see shipdiff %s --help", command->operands[given],
                         command->name);
    if (given > wanted && request->flag_rules.count > 0)
        return error_set(error, "one argument too many: %s; put each pattern in quotes",
                         request->operands.items[wanted]);
    if (given > wanted)
        return error_set(error, "one argument too many: %s; see shipdiff %s --help",
                         request->operands.items[wanted], command->name);
    for (size_t i = 0; i < given; i++)
        if (*request->operands.items[i] == '\0')
            return error_set(error, "%s is an empty argument", command->operands[i]);
    return true;
}

bool request_parse(int count, char *const *arguments, Request *request, Error *error)
{
    Parser parser = {.next = arguments, .end = arguments + count, .request = request};
    request->command = commands;
    bool ok = parse_words(&parser, error);
    if (ok && !request->help && !request->version)
        ok = (request->command_named || check_implied_command(request, error)) &&
             check_options(&parser, error) && check_operands(request, error);
    array_free(&parser.given);
    return ok;
}

bool request_add_rules(const Request *request, Rules *rules, Error *error)
{
    for (size_t i = 0; i < request->flag_rules.count; i++) {
        const FlagRule *flag = &request->flag_rules.items[i];
        if (!rules_add(rules, flag->kind, flag->pattern, error))
            return error_prefix(error, "--%s %s", rule_kind_name(flag->kind), flag->pattern);
    }
    return true;
}

void request_free(Request *request)
{
    array_free(&request->operands);
    array_free(&request->flag_rules);
    array_free(&request->platforms);
}
