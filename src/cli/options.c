#include "cli/options.h"

#include <string.h>

#include "core/base/limits.h"

#define FIELD(name) offsetof(Request, name)

static bool set_switch(const Option *option, const char *value, Request *request, Error *error)
{
    (void)value, (void)error;
    *(bool *)((char *)request + option->target) = true;
    return true;
}

static bool set_text(const Option *option, const char *value, Request *request, Error *error)
{
    const char **field = (const char **)((char *)request + option->target);
    if (*field)
        return error_set(error, "%s is given twice", option->name);
    *field = value;
    return true;
}

static bool add_rule(const Option *option, const char *value, Request *request, Error *error)
{
    (void)error;
    array_push(&request->flag_rules, (FlagRule){(RuleKind)option->target, value});
    return true;
}

static bool add_platform(const Option *option, const char *value, Request *request, Error *error)
{
    (void)option, (void)error;
    array_push(&request->platforms, value);
    return true;
}

static bool set_format(const Option *option, const char *value, Request *request, Error *error)
{
    (void)value;
    if (request->format != REPORT_PLAIN && request->format != option->target)
        return error_set(error, "%s cannot be combined with another output format", option->name);
    request->format = (ReportFormat)option->target;
    return true;
}

static bool set_compact(const Option *option, const char *value, Request *request, Error *error)
{
    if (value && strcmp(value, "max") != 0)
        return error_set(error, "%s takes no value or =max, not \"%s\"", option->name, value);
    request->build.form = value ? FORM_COMPACT_MAX : FORM_COMPACT;
    return true;
}

static bool read_number(const Option *option, const char *value, unsigned least, unsigned most,
                        unsigned *number, Error *error)
{
    const unsigned long read = strtoul(value, NULL, 10);
    if (value[strspn(value, "0123456789")] != '\0' || read < least || read > most)
        return error_set(error, "%s takes a number from %u to %u, not \"%s\"", option->name, least,
                         most, value);
    *number = (unsigned)read;
    return true;
}

static bool set_jobs(const Option *option, const char *value, Request *request, Error *error)
{
    return read_number(option, value, 1, LIMIT_JOBS, &request->jobs, error);
}

static bool set_retries(const Option *option, const char *value, Request *request, Error *error)
{
    request->retries.given = true;
    return read_number(option, value, 0, LIMIT_RETRIES, &request->retries.value, error);
}

static bool set_stall(const Option *option, const char *value, Request *request, Error *error)
{
    request->stall.given = true;
    return read_number(option, value, 1, LIMIT_STALL_SECONDS, &request->stall.value, error);
}

const Option options[] = {
    {"--review", NULL, "FILE", VALUE_PATH, OPTIONS_RULES | OPTIONS_SHOW, set_text,
     FIELD(review_path), "the file of rules, reasons and reviewed marks"},
    {"--exclude", NULL, "PATTERN", VALUE_TEXT, OPTIONS_RULES | OPTIONS_PACK, add_rule, RULE_EXCLUDE,
     "hold back, or skip, what matches"},
    {"--include", NULL, "PATTERN", VALUE_TEXT, OPTIONS_RULES, add_rule, RULE_INCLUDE,
     "cancel earlier rules; the last match wins"},
    {"--force", NULL, "PATTERN", VALUE_TEXT, OPTIONS_RULES, add_rule, RULE_FORCE,
     "ship whole, whatever the install holds there"},
    {"--keep", NULL, "PATTERN", VALUE_TEXT, OPTIONS_RULES, add_rule, RULE_KEEP,
     "the player's: add if absent, else leave alone"},
    {"--strict", NULL, NULL, VALUE_NONE, OPTIONS_RULES, set_switch, FIELD(build.strict),
     "fail on a warning or a stale decision"},

    {"--old", NULL, "OLD", VALUE_PATH, OPTIONS_SHOW, set_text, FIELD(old_path),
     "take the old sizes and bytes from this tree"},

    {"--stat", NULL, NULL, VALUE_NONE, OPTIONS_REPORT, set_format, REPORT_STAT,
     "show old and new sizes, and totals"},
    {"--json", NULL, NULL, VALUE_NONE, OPTIONS_REPORT, set_format, REPORT_JSON,
     "print a JSON object for each change, held ones too"},
    {"--markdown", NULL, NULL, VALUE_NONE, OPTIONS_REPORT, set_format, REPORT_MARKDOWN,
     "write the sign-off: totals, decisions and warnings"},

    {"--output", "-o", "PATH", VALUE_PATH, OPTIONS_BUILD | OPTIONS_SNAPSHOT, set_text,
     FIELD(build.output), "where to write the result"},
    {"--old-version", NULL, "LABEL", VALUE_TEXT, OPTIONS_BUILD, set_text, FIELD(build.old_version),
     "the old version (default: the name of OLD)"},
    {"--new-version", NULL, "LABEL", VALUE_TEXT, OPTIONS_BUILD, set_text, FIELD(build.new_version),
     "the new version (default: the name of NEW)"},
    {"--shipped", NULL, "PATH", VALUE_PATH, OPTIONS_BUILD, set_text, FIELD(build.shipped),
     "also write what players will have, as a new folder"},
    {"--compact", NULL, "max", VALUE_OPTIONAL, OPTIONS_BUILD, set_compact, 0,
     "write one file of deltas; max is smaller and slower"},
    {"--members", NULL, NULL, VALUE_NONE, OPTIONS_BUILD, set_switch, FIELD(build.members),
     "patch members even if the whole package is smaller"},
    {"--no-recompress", NULL, NULL, VALUE_NONE, OPTIONS_BUILD, set_switch,
     FIELD(build.no_recompress), "ship changed members as they are stored"},
    {"--sign", NULL, "SECRET_KEY", VALUE_PATH, OPTIONS_BUILD, set_text, FIELD(secret_key_path),
     "sign the patch with this minisign key file"},
    {"--overwrite", NULL, NULL, VALUE_NONE, OPTIONS_BUILD, set_switch, FIELD(build.overwrite),
     "replace an earlier patch at PATCH"},

    {"--dry-run", NULL, NULL, VALUE_NONE, OPTIONS_APPLY, set_switch, FIELD(apply.dry_run),
     "check and decode everything, but change nothing"},
    {"--key", NULL, "PUBLIC_KEY", VALUE_PATH, OPTIONS_APPLY, set_text, FIELD(apply.key_path),
     "refuse a patch that this minisign key did not sign"},
    {"--keep-backup", NULL, NULL, VALUE_NONE, OPTIONS_APPLY, set_switch, FIELD(apply.keep_backup),
     "keep the old files for `shipdiff rollback`"},

    {"--platform", NULL, "NAME", VALUE_PLATFORM, OPTIONS_PLATFORM, add_platform, 0,
     "such as Android or Windows64; may be repeated"},
    {"--from", NULL, "RESOURCES", VALUE_PATH, OPTIONS_PACK, set_text, FIELD(resources),
     "the folder of files to pack"},
    {"--unity", NULL, "VERSION", VALUE_TEXT, OPTIONS_UNITY, set_text, FIELD(unity),
     "the game's Unity version (default: 2019.4)"},

    {"--retries", NULL, "N", VALUE_TEXT, OPTIONS_FETCH, set_retries, 0,
     "try a file up to N more times (default: 5)"},
    {"--stall", NULL, "SECONDS", VALUE_TEXT, OPTIONS_FETCH, set_stall, 0,
     "give up a try after such a silence (default: 30)"},

    {"--jobs", "-j", "N", VALUE_TEXT, OPTIONS_EVERYWHERE, set_jobs, 0,
     "use at most N threads at a time"},
    {"--quiet", "-q", NULL, VALUE_NONE, OPTIONS_EVERYWHERE, set_switch, FIELD(quiet),
     "show no progress, notes or summary"},
    {"--help", "-h", NULL, VALUE_NONE, OPTIONS_EVERYWHERE, set_switch, FIELD(help),
     "show this help"},
    {"--version", NULL, NULL, VALUE_NONE, OPTIONS_EVERYWHERE, set_switch, FIELD(version),
     "show the version"},
    {0},
};

const Option *option_find(const char *word, const char **attached)
{
    const size_t size = strcspn(word, "=");
    for (const Option *option = options; option->name; option++) {
        if (strlen(option->name) == size && strncmp(option->name, word, size) == 0) {
            *attached = word[size] == '=' ? word + size + 1 : NULL;
            return option;
        }
        /* Whoever types "-overwrite" does not want a patch called "verwrite". */
        if (strlen(option->name + 1) == size && strncmp(option->name + 1, word, size) == 0)
            return NULL;
    }
    for (const Option *option = options; option->name; option++) {
        if (option->short_name && strncmp(option->short_name, word, 2) == 0 &&
            (option->value_name || word[2] == '\0')) {
            *attached = word[2] ? word + 2 + (word[2] == '=') : NULL;
            return option;
        }
    }
    return NULL;
}

bool option_needs_value(const Option *option)
{
    return option->value != VALUE_NONE && option->value != VALUE_OPTIONAL;
}

bool option_applies(const Option *option, const Command *command)
{
    return option->groups == OPTIONS_EVERYWHERE || (option->groups & command->option_groups) != 0;
}
