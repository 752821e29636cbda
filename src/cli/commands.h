/* The table of commands. To add one, give it a file, a line here and a row in commands.c. */
#ifndef SHIPDIFF_CLI_COMMANDS_H
#define SHIPDIFF_CLI_COMMANDS_H

#include "cli/request.h"

typedef enum {
    STATUS_DONE = 0,
    STATUS_DIFFERENT = 1, /* diff: a change ships */
    STATUS_REFUSED = 1,   /* apply, rollback: the install does not match; build --strict */
    STATUS_TROUBLE = 2,
    STATUS_WARNED = 3 /* diff --strict */
} ExitStatus;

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
    const char *summary, *details, *example;
};

/* Ends with a row without a name. The first is meant when no command is named. */
extern const Command commands[];

/* NULL if there is none. */
const Command *command_find(const char *name);
/* The word after COMMAND_GROUP, or NULL for a command of one word. */
const char *command_name_in_group(const Command *command);
size_t command_operand_count(const Command *command);

ExitStatus command_browse(const Request *request);
ExitStatus command_diff(const Request *request);
ExitStatus command_build(const Request *request);
ExitStatus command_show(const Request *request);
ExitStatus command_apply(const Request *request);
ExitStatus command_recover(const Request *request);
ExitStatus command_rollback(const Request *request);
ExitStatus command_snapshot(const Request *request);
ExitStatus command_bundles_pack(const Request *request);
ExitStatus command_bundles_md5(const Request *request);
ExitStatus command_bundles_number(const Request *request);
ExitStatus command_bundles_seal(const Request *request);
ExitStatus command_bundles_all(const Request *request);
ExitStatus command_bundles_browse(const Request *request);
ExitStatus command_bundles_fetch(const Request *request);

#endif
