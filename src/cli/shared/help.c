#include "cli/shared/help.h"

#include "cli/shared/options.h"

enum {
    SYNOPSIS_COLUMNS = 26
};

static void append_synopsis(const Command *command, Buffer *out)
{
    buffer_append_text(out, command->name);
    for (const char *const *operand = command->operands; *operand; operand++)
        buffer_printf(out, " %s", *operand);
    if (command->required)
        buffer_printf(out, " %s", command->required);
}

/* Frees `term`. */
static void append_row(Buffer *term, const char *meaning, Buffer *out)
{
    if (term->size >= SYNOPSIS_COLUMNS) {
        buffer_printf(out, "  %s\n", buffer_text(term));
        buffer_truncate(term, 0);
    }
    buffer_printf(out, "  %-*s %s\n", SYNOPSIS_COLUMNS - 1, buffer_text(term), meaning);
    buffer_free(term);
}

static void append_options(const Command *command, Buffer *out)
{
    const Option *previous = NULL;
    for (const Option *option = option_next(NULL); option; option = option_next(option)) {
        if (!option_applies(option, command))
            continue;
        if (previous && previous->groups != option->groups && !(previous->groups & option->groups))
            buffer_append_byte(out, '\n');
        previous = option;
        Buffer term = {0};
        buffer_printf(&term, "%2s%c %s", option->short_name ? option->short_name : "",
                      option->short_name ? ',' : ' ', option->name);
        if (option->value == VALUE_WORD)
            buffer_printf(&term, "=%s", option->value_name);
        else if (option->value != VALUE_NONE)
            buffer_printf(&term, option_needs_value(option) ? " %s" : "[=%s]", option->value_name);
        append_row(&term, option->help, out);
    }
}

void help_for_program(Buffer *out)
{
    buffer_printf(out, "%s\nCommands:\n", program.introduction);
    for (const Command *const *row = program.commands; *row; row++) {
        const Command *command = *row;
        Buffer term = {0};
        append_synopsis(command, &term);
        append_row(&term, command->summary, out);
    }
    buffer_append_text(out, "\nOptions of every command:\n");
    append_options(&(Command){.option_groups = OPTIONS_EVERYWHERE}, out);
    buffer_append_text(out, "\nExamples:\n");
    for (const Command *const *row = program.commands; *row; row++)
        buffer_printf(out, "  %s %s\n", program.name, (*row)->example);
    buffer_printf(out, "\nFor more, see %s COMMAND --help, or man %s.\n", program.name,
                  program.name);
}

void help_for_command(const Command *command, Buffer *out)
{
    buffer_printf(out, "Usage: %s ", program.name);
    append_synopsis(command, out);
    if (command->sole_operand)
        buffer_printf(out, " [OPTIONS]\n       %s %s %s", program.name, command->name,
                      command->sole_operand);
    buffer_printf(out, " [OPTIONS]\n\n%s.\n\n%s\n\nOptions:\n", command->summary, command->details);
    append_options(command, out);
    if (command->option_groups & OPTIONS_RULES)
        buffer_append_text(out, "\nPatterns are as in .gitignore, and reach into packages: "
                                "/data/ui.pk3/icons/\n");
    buffer_printf(out, "\nExample:\n  %s %s\n", program.name, command->example);
}
