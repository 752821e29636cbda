/* What the command line asks for. */
#ifndef SHIPDIFF_CLI_REQUEST_H
#define SHIPDIFF_CLI_REQUEST_H

#include "player/install/apply.h"
#include "studio/build/build.h"
#include "studio/report/report.h"

typedef struct Command Command;

typedef struct {
    RuleKind kind;
    const char *pattern;
} FlagRule;

typedef struct {
    bool given;
    unsigned value;
} FlagNumber;

/* Starts zeroed. The strings are those of argv. */
typedef struct {
    const Command *command;
    bool command_named; /* false where the browser is implied */
    bool in_group;      /* COMMAND_GROUP was given */
    bool options_ended; /* by "--" */
    ARRAY(const char *) operands;
    const char *review_path;
    const char *old_path;
    ARRAY(FlagRule) flag_rules;
    const char *secret_key_path;
    ARRAY(const char *) platforms;
    const char *resources, *unity;
    BuildOptions build;
    ApplyOptions apply;
    ReportFormat format;
    FlagNumber retries, stall;
    unsigned jobs;
    bool quiet, help, version;
} Request;

/* Unless `help` or `version` is set, a success has the command's operands, or its sole one. */
MUST_CHECK bool request_parse(int count, char *const *arguments, Request *request, Error *error);
/* Appends the rules of --exclude and its like, in their order. */
MUST_CHECK bool request_add_rules(const Request *request, Rules *rules, Error *error);
void request_free(Request *request);

#endif
