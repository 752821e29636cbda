/* What shipdiff and shipdiff-update have in common. Each defines `program`, and calls the rest. */
#ifndef SHIPDIFF_CLI_SHARED_PROGRAM_H
#define SHIPDIFF_CLI_SHARED_PROGRAM_H

#include "cli/shared/request.h"
#include "player/api/outcome.h"

/* The first word of the commands that have two. */
#define COMMAND_GROUP "bundles"

enum {
    COMMAND_OPERANDS_MAX = 2
};

struct Command {
    const char *name;
    const char *operands[COMMAND_OPERANDS_MAX + 1]; /* their names, then NULL */
    const char *sole_operand; /* what one operand alone means after the name, or NULL */
    const char *required;     /* an option that its synopsis shows, or NULL */
    unsigned option_groups;   /* OptionGroup bits */
    ExitStatus (*run)(const Request *request);
    const char *summary, *details;
    const char *example; /* what follows the program's name */
};

typedef struct Option Option;

typedef struct {
    const char *name;
    const char *introduction;       /* the start of --help */
    const Command *const *commands; /* ends with NULL */
    const Command *implied;         /* what is meant when no command is named, or NULL */
    const Option *options; /* besides those of both programs; ends with a row without a name */
} Program;

extern const Program program;

/* Runs a command line, without the program's name. `request` starts zeroed, but for `studio`. */
ExitStatus program_run(int count, char *const *arguments, Request *request);

/* NULL if there is none. */
const Command *command_find(const char *name);
/* The word after COMMAND_GROUP, or NULL for a command of one word. */
const char *command_name_in_group(const Command *command);
size_t command_operand_count(const Command *command);

#endif
