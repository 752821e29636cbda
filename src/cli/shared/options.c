#include "cli/shared/options.h"

#include <string.h>

#include "core/base/limits.h"

#define FIELD(name) offsetof(Request, name)

static bool set_switch(const Option *option, const char *value, Request *request, Error *error)
{
    (void)value, (void)error;
    *(bool *)((char *)request + option->target) = true;
    return true;
}

bool option_store_text(const Option *option, const char *value, const char **field, Error *error)
{
    if (*field)
        return error_set(error, "%s is given twice", option->name);
    *field = value;
    return true;
}

static bool set_text(const Option *option, const char *value, Request *request, Error *error)
{
    return option_store_text(option, value, (const char **)((char *)request + option->target),
                             error);
}

bool option_read_number(const Option *option, const char *value, unsigned least, unsigned most,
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
    return option_read_number(option, value, 1, LIMIT_JOBS, &request->jobs, error);
}

static bool set_progress(const Option *option, const char *value, Request *request, Error *error)
{
    if (strcmp(value, "json") != 0)
        return error_set(error, "%s takes json, not \"%s\"", option->name, value);
    request->json_progress = true;
    return true;
}

static bool set_retries(const Option *option, const char *value, Request *request, Error *error)
{
    return option_read_number(option, value, 0, LIMIT_RETRIES, &request->download.retries, error);
}

static bool set_stall(const Option *option, const char *value, Request *request, Error *error)
{
    return option_read_number(option, value, 1, LIMIT_STALL_SECONDS,
                              &request->download.stall_seconds, error);
}

static bool add_header(const Option *option, const char *value, Request *request, Error *error)
{
    if (!download_check_header(value, error))
        return error_prefix(error, "%s", option->name);
    array_push(&request->headers, value);
    request->download.headers = request->headers.items;
    request->download.header_count = request->headers.count;
    return true;
}

/* As curl and wget spell it: "500k", "1.5M". It does not depend on the locale. */
static bool set_rate(const Option *option, const char *value, Request *request, Error *error)
{
    static const char units[] = "kKmMgG";
    const char *next = value;
    double rate = 0, place = 1;
    for (; *next >= '0' && *next <= '9'; next++)
        rate = rate * 10 + (*next - '0');
    for (next += *next == '.'; *next >= '0' && *next <= '9'; next++)
        rate += (*next - '0') * (place /= 10);
    const char *unit = *next ? strchr(units, *next) : NULL;
    if (unit)
        rate *= (double)(KIB(1) << 10 * ((unit - units) / 2));
    next += unit != NULL;
    next += *next == 'B';
    if (*next || rate < (double)KIB(1) || rate > (double)INT64_MAX)
        return error_set(error, "%s takes bytes a second, from 1k up, as in 500k or 2M, not \"%s\"",
                         option->name, value);
    request->download.bytes_per_second = (uint64_t)rate;
    return true;
}

static const Option shared_options[] = {
    {"--channel", NULL, "NAME", VALUE_TEXT, OPTIONS_CHANNEL, set_text, FIELD(channel),
     "the feed's channel, such as stable or beta"},
    {"--check", NULL, NULL, VALUE_NONE, OPTIONS_UPDATE, set_switch, FIELD(apply.dry_run),
     "change nothing; exit with 1 if there is an update"},
    {"--repair", NULL, NULL, VALUE_NONE, OPTIONS_UPDATE, set_switch, FIELD(repair),
     "check every file, not only those that change"},

    {"--dry-run", NULL, NULL, VALUE_NONE, OPTIONS_APPLY, set_switch, FIELD(apply.dry_run),
     "check and decode everything, but change nothing"},
    {"--key", NULL, "PUBLIC_KEY", VALUE_PATH, OPTIONS_APPLY | OPTIONS_SHOW | OPTIONS_UPDATE,
     set_text, FIELD(apply.key_path), "refuse what this minisign key did not sign"},
    {"--keep-backup", NULL, NULL, VALUE_NONE, OPTIONS_APPLY | OPTIONS_UPDATE, set_switch,
     FIELD(apply.keep_backup), "keep the old files for `rollback`"},

    {"--header", NULL, "HEADER", VALUE_TEXT, OPTIONS_FETCH, add_header, 0,
     "send 'Name: value' to the server, and to no other"},
    {"--limit-rate", NULL, "RATE", VALUE_TEXT, OPTIONS_FETCH, set_rate, 0,
     "download at most RATE bytes a second, as in 500k"},
    {"--ca-file", NULL, "FILE", VALUE_PATH, OPTIONS_FETCH, set_text, FIELD(download.ca_file),
     "trust only the certificate authorities in FILE"},
    {"--retries", NULL, "N", VALUE_TEXT, OPTIONS_FETCH, set_retries, 0,
     "try a file up to N more times (default: 5)"},
    {"--stall", NULL, "SECONDS", VALUE_TEXT, OPTIONS_FETCH, set_stall, 0,
     "give up a try after such a silence (default: 30)"},

    {"--progress", NULL, "json", VALUE_WORD, OPTIONS_PROGRESS, set_progress, 0,
     "print progress and the result as lines of JSON"},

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

const Option *option_next(const Option *option)
{
    option = option ? option + 1 : program.options;
    if (option->name)
        return option;
    return option == &shared_options[COUNT_OF(shared_options) - 1] ? NULL : shared_options;
}

const Option *option_find(const char *word, const char **attached)
{
    const size_t size = strcspn(word, "=");
    for (const Option *option = option_next(NULL); option; option = option_next(option)) {
        if (strlen(option->name) == size && strncmp(option->name, word, size) == 0) {
            *attached = word[size] == '=' ? word + size + 1 : NULL;
            return option;
        }
        /* Whoever types "-overwrite" does not want a patch called "verwrite". */
        if (strlen(option->name + 1) == size && strncmp(option->name + 1, word, size) == 0)
            return NULL;
    }
    for (const Option *option = option_next(NULL); option; option = option_next(option)) {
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
