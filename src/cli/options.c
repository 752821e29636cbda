#include "cli/options.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/feed/catalog.h"
#include "studio/formats/encoding.h"
#include "studio/formats/formats.h"

#define FIELD(name) offsetof(StudioRequest, name)

static bool set_switch(const Option *option, const char *value, Request *request, Error *error)
{
    (void)value, (void)error;
    *(bool *)((char *)request->studio + option->target) = true;
    return true;
}

static bool set_text(const Option *option, const char *value, Request *request, Error *error)
{
    return option_store_text(option, value,
                             (const char **)((char *)request->studio + option->target), error);
}

static bool add_rule(const Option *option, const char *value, Request *request, Error *error)
{
    (void)error;
    request->has_pattern = true;
    array_push(&request->studio->flag_rules, (FlagRule){(RuleKind)option->target, value});
    return true;
}

static bool add_required(const Option *option, const char *value, Request *request, Error *error)
{
    (void)option, (void)error;
    StudioRequest *studio = request->studio;
    request->has_pattern = true;
    array_push(&studio->required, value);
    studio->build.required = (RequiredPatterns){studio->required.items, studio->required.count};
    return true;
}

static bool add_platform(const Option *option, const char *value, Request *request, Error *error)
{
    (void)option, (void)error;
    array_push(&request->studio->platforms, value);
    return true;
}

static bool set_format(const Option *option, const char *value, Request *request, Error *error)
{
    (void)value;
    if (request->studio->format != REPORT_PLAIN && request->studio->format != option->target)
        return error_set(error, "%s cannot be combined with another output format", option->name);
    request->studio->format = (ReportFormat)option->target;
    return true;
}

static bool set_compact(const Option *option, const char *value, Request *request, Error *error)
{
    if (value && strcmp(value, "max") != 0)
        return error_set(error, "%s takes no value or =max, not \"%s\"", option->name, value);
    request->studio->build.form = value ? FORM_COMPACT_MAX : FORM_COMPACT;
    return true;
}

static bool set_compact_format(const Option *option, const char *value, Request *request,
                               Error *error)
{
    unsigned format = 0;
    if (!option_read_number(option, value, COMPACT_FORMAT_1, COMPACT_FORMAT_NEWEST, &format, error))
        return false;
    request->studio->build.format = (CompactFormat)format;
    return true;
}

static bool set_last(const Option *option, const char *value, Request *request, Error *error)
{
    return option_read_number(option, value, 1, CATALOG_VERSIONS, &request->studio->last, error);
}

static bool set_encoding(const Option *option, const char *value, Request *request, Error *error)
{
    PackageReading *reading = &request->studio->encoded;
    if (!encoding_is_known(value))
        return error_set(
            error, "%s: \"%s\" is no known encoding; try CP437, CP932 or GBK, or see iconv -l",
            option->name, value);
    if (!reading->encoding)
        *reading = current_reading;
    return option_store_text(option, value, &reading->encoding, error);
}

const Option studio_options[] = {
    {"--review", NULL, "FILE", VALUE_PATH, OPTIONS_RULES | OPTIONS_SHOW, set_text,
     FIELD(review_path), "the file of rules, reasons and reviewers' marks"},
    {"--exclude", NULL, "PATTERN", VALUE_TEXT, OPTIONS_RULES | OPTIONS_PACK | OPTIONS_LIST,
     add_rule, RULE_EXCLUDE, "hold back, or skip, what matches"},
    {"--include", NULL, "PATTERN", VALUE_TEXT, OPTIONS_RULES, add_rule, RULE_INCLUDE,
     "cancel earlier rules; the last match wins"},
    {"--force", NULL, "PATTERN", VALUE_TEXT, OPTIONS_RULES, add_rule, RULE_FORCE,
     "ship whole, whatever the install holds there"},
    {"--keep", NULL, "PATTERN", VALUE_TEXT, OPTIONS_RULES, add_rule, RULE_KEEP,
     "the player's: add if absent, else leave alone"},
    {"--strict", NULL, NULL, VALUE_NONE, OPTIONS_RULES | OPTIONS_SHOW, set_switch,
     FIELD(build.strict), "fail on a warning or a stale decision"},
    {"--require-review", NULL, NULL, VALUE_NONE, OPTIONS_RULES | OPTIONS_SHOW, set_switch,
     FIELD(build.require_review), "fail while a change ships unreviewed"},

    {"--since", NULL, "CANDIDATE", VALUE_PATH, OPTIONS_SINCE, set_text, FIELD(since),
     "show only how NEW differs from this earlier build"},
    {"--old", NULL, "OLD", VALUE_PATH, OPTIONS_SHOW, set_text, FIELD(old_path),
     "take the old sizes and bytes from this tree"},
    {"--encoding", NULL, "NAME", VALUE_TEXT,
     OPTIONS_RULES | OPTIONS_SHOW | OPTIONS_SNAPSHOT | OPTIONS_LOG, set_encoding, 0,
     "read unmarked text and zip names as this, e.g. GBK"},

    {"--stat", NULL, NULL, VALUE_NONE, OPTIONS_REPORT, set_format, REPORT_STAT,
     "show old and new sizes, and totals"},
    {"--json", NULL, NULL, VALUE_NONE, OPTIONS_REPORT | OPTIONS_LOG, set_format, REPORT_JSON,
     "print a JSON object for each change"},
    {"--markdown", NULL, NULL, VALUE_NONE, OPTIONS_REPORT, set_format, REPORT_MARKDOWN,
     "write the sign-off: totals, decisions and warnings"},
    {"--patch", NULL, NULL, VALUE_NONE, OPTIONS_REPORT | OPTIONS_LOG, set_format, REPORT_PATCH,
     "print a unified diff of every change, members too"},
    {"--html", NULL, NULL, VALUE_NONE, OPTIONS_REPORT, set_format, REPORT_HTML,
     "write the sign-off as a page: diffs and pictures"},
    {"--explain", NULL, NULL, VALUE_NONE, OPTIONS_REPORT, set_switch, FIELD(explains),
     "say in a line what changed inside each file"},

    {"--output", "-o", "PATH", VALUE_PATH, OPTIONS_BUILD | OPTIONS_SNAPSHOT, set_text,
     FIELD(build.output), "where to write the result"},
    {"--old-version", NULL, "LABEL", VALUE_TEXT, OPTIONS_BUILD, set_text, FIELD(build.old_version),
     "the old version (default: the name of OLD)"},
    {"--new-version", NULL, "LABEL", VALUE_TEXT, OPTIONS_BUILD, set_text, FIELD(build.new_version),
     "the new version (default: the name of NEW)"},
    {"--shipped", NULL, "PATH", VALUE_PATH, OPTIONS_BUILD, set_text, FIELD(build.shipped),
     "also write what players will have, as a new folder"},
    {"--compact", NULL, "max", VALUE_OPTIONAL, OPTIONS_BUILD | OPTIONS_PUBLISH | OPTIONS_PROMOTE,
     set_compact, 0, "write one file of deltas; max is smaller and slower"},
    {"--format", NULL, "N", VALUE_TEXT, OPTIONS_BUILD, set_compact_format, 0,
     "the compact format: 2, or 1 for older updaters"},
    {"--require", NULL, "PATTERN", VALUE_TEXT, OPTIONS_BUILD, add_required, 0,
     "refuse installs where these unchanged files differ"},
    {"--members", NULL, NULL, VALUE_NONE, OPTIONS_BUILD, set_switch, FIELD(build.members),
     "folder form: patch members even if that is larger"},
    {"--no-recompress", NULL, NULL, VALUE_NONE, OPTIONS_BUILD, set_switch,
     FIELD(build.no_recompress), "ship changed members as they are stored"},
    {"--sign", NULL, "SECRET_KEY", VALUE_PATH, OPTIONS_BUILD | OPTIONS_SIGN, set_text,
     FIELD(secret_key_path), "sign with this minisign key file"},
    {"--overwrite", NULL, NULL, VALUE_NONE, OPTIONS_BUILD, set_switch, FIELD(build.overwrite),
     "replace an earlier patch at PATCH"},

    {"--from-scratch", NULL, NULL, VALUE_NONE, OPTIONS_PUBLISH, set_switch, FIELD(from_scratch),
     "compare with nothing, and store every file anew"},
    {"--last", NULL, "N", VALUE_TEXT, OPTIONS_PRUNE, set_last, 0,
     "keep the N newest versions, and each channel's"},
    {"--drop-channel", NULL, "NAME", VALUE_TEXT, OPTIONS_PRUNE, set_text, FIELD(dropped_channel),
     "remove this channel; --last is then optional"},

    {"--platform", NULL, "NAME", VALUE_PLATFORM, OPTIONS_PLATFORM, add_platform, 0,
     "such as Android or Windows64; may be repeated"},
    {"--from", NULL, "RESOURCES", VALUE_PATH, OPTIONS_PACK, set_text, FIELD(resources),
     "the folder of files to pack"},
    {"--unity", NULL, "VERSION", VALUE_TEXT, OPTIONS_UNITY, set_text, FIELD(unity),
     "the Unity version (default: the last, or 2019.4)"},
    {0},
};

bool request_add_rules(const Request *request, Rules *rules, Error *error)
{
    for (size_t i = 0; i < request->studio->flag_rules.count; i++) {
        const FlagRule *flag = &request->studio->flag_rules.items[i];
        if (!rules_add(rules, flag->kind, flag->pattern, error))
            return error_prefix(error, "--%s %s", rule_kind_name(flag->kind), flag->pattern);
    }
    return true;
}

const PackageReading *request_reading(const Request *request)
{
    return request->studio->encoded.encoding ? &request->studio->encoded : &current_reading;
}

void studio_request_free(StudioRequest *studio)
{
    array_free(&studio->flag_rules);
    array_free(&studio->platforms);
    array_free(&studio->required);
}
