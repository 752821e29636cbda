/* The options that only shipdiff has. */
#ifndef SHIPDIFF_CLI_OPTIONS_H
#define SHIPDIFF_CLI_OPTIONS_H

#include "cli/shared/options.h"
#include "studio/build/build.h"
#include "studio/report/report.h"

typedef struct {
    RuleKind kind;
    const char *pattern;
} FlagRule;

/* Starts zeroed. The strings are those of argv. */
struct StudioRequest {
    const char *review_path;
    const char *old_path;
    const char *since;
    ARRAY(FlagRule) flag_rules;
    const char *secret_key_path;
    ARRAY(const char *) platforms;
    ARRAY(const char *) required; /* `build` borrows them */
    unsigned last;                /* 0 if it was not given */
    const char *dropped_channel;
    bool from_scratch;
    const char *resources, *unity;
    BuildOptions build;
    PackageReading encoded; /* set by --encoding; for request_reading */
    ReportFormat format;
    bool explains;
};

extern const Option studio_options[];

/* Appends the rules of --exclude and its like, in their order. */
MUST_CHECK bool request_add_rules(const Request *request, Rules *rules, Error *error);
/* How packages are opened. It lasts as long as the request. */
const PackageReading *request_reading(const Request *request);
void studio_request_free(StudioRequest *studio);

#endif
