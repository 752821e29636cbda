#include "cli/complete.h"

#include <string.h>

#include "cli/options.h"
#include "studio/bundles/bundles.h"

#define ANY_PATH "/\n"

static void offer_values(const Option *option, Buffer *out)
{
    if (option->value == VALUE_PATH)
        buffer_append_text(out, ANY_PATH);
    if (option->value == VALUE_OPTIONAL || option->value == VALUE_WORD)
        buffer_printf(out, "%s\t\n", option->value_name);
    for (const Platform *known = platforms; option->value == VALUE_PLATFORM && known->name; known++)
        buffer_printf(out, "%s\t\n", known->name);
    for (const Platform *known = build_targets; option->value == VALUE_PLATFORM && known->name;
         known++)
        buffer_printf(out, "%s\t\n", known->name);
}

static void offer_options(const Command *command, Buffer *out)
{
    for (const Option *option = option_next(NULL); option; option = option_next(option))
        if (option_applies(option, command))
            buffer_printf(out, "%s\t%s\n", option->name, option->help);
}

static void offer_commands(Buffer *out)
{
    for (const Command *const *row = program.commands; *row; row++)
        if (!command_name_in_group(*row))
            buffer_printf(out, "%s\t%s\n", (*row)->name, (*row)->summary);
    buffer_append_text(out, COMMAND_GROUP "\tPack, number and fetch Unity bundles\n");
}

static void offer_group(Buffer *out)
{
    for (const Command *const *row = program.commands; *row; row++)
        if (command_name_in_group(*row))
            buffer_printf(out, "%s\t%s\n", command_name_in_group(*row), (*row)->summary);
}

static void offer_next(const Request *request, const char *typed, Buffer *out)
{
    const bool first = !request->command_named && request->operands.count == 0;
    if (!request->options_ended && typed[0] == '-') {
        offer_options(request->command, out);
    } else if (first && request->in_group) {
        offer_group(out);
    } else {
        if (first && !request->options_ended)
            offer_commands(out);
        if (request->operands.count < command_operand_count(request->command))
            buffer_append_text(out, ANY_PATH);
    }
}

void complete_words(int count, char *const *words, Buffer *out)
{
    StudioRequest studio = {0};
    Request request = {.studio = &studio};
    Error unfinished;
    /* What was understood before a fault is all that is needed. */
    const bool whole = request_parse(count - 1, words, &request, &unfinished);
    const char *typed = words[count - 1], *value = NULL;
    const Option *before = count > 1 && !whole ? option_find(words[count - 2], &value) : NULL;
    if (!request.options_ended && before && (value ? !*value : option_needs_value(before)))
        offer_values(before, out);
    else
        offer_next(&request, typed, out);
    request_free(&request);
    studio_request_free(&studio);
}
