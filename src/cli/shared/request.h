/* What the command line asks for. */
#ifndef SHIPDIFF_CLI_SHARED_REQUEST_H
#define SHIPDIFF_CLI_SHARED_REQUEST_H

#include "player/install/apply.h"
#include "player/net/download.h"

typedef struct Command Command;
typedef struct StudioRequest StudioRequest;

/* Starts zeroed. The strings are those of argv. */
typedef struct {
    const Command *command;
    bool command_named; /* false where the browser is implied */
    bool in_group;      /* COMMAND_GROUP was given */
    bool options_ended; /* by "--" */
    ARRAY(const char *) operands;
    const char *channel; /* NULL unless it is given */
    bool repair;
    bool has_pattern; /* which the shell may have turned into several words */
    ApplyOptions apply;
    DownloadOptions download;
    ARRAY(const char *) headers; /* which `download` points to */
    unsigned jobs;
    bool json_progress, quiet, help, version;
    StudioRequest *studio; /* NULL in shipdiff-update */
} Request;

/* Unless `help` or `version` is set, a success has the command's operands, or its sole one. */
MUST_CHECK bool request_parse(int count, char *const *arguments, Request *request, Error *error);
void request_free(Request *request);

#endif
