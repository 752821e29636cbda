/* The tables of options, which drive both parsing and --help. */
#ifndef SHIPDIFF_CLI_SHARED_OPTIONS_H
#define SHIPDIFF_CLI_SHARED_OPTIONS_H

#include "cli/shared/program.h"

/* A command takes OPTIONS_EVERYWHERE, and the groups that it lists. */
typedef enum {
    OPTIONS_EVERYWHERE = 0,
    OPTIONS_RULES = 1 << 0,
    OPTIONS_REPORT = 1 << 1,
    OPTIONS_BUILD = 1 << 2,
    OPTIONS_APPLY = 1 << 3,
    OPTIONS_SNAPSHOT = 1 << 4,
    OPTIONS_SHOW = 1 << 5,
    OPTIONS_PLATFORM = 1 << 6,
    OPTIONS_PACK = 1 << 7,
    OPTIONS_UNITY = 1 << 8,
    OPTIONS_FETCH = 1 << 9,
    OPTIONS_PROGRESS = 1 << 10,
    OPTIONS_UPDATE = 1 << 11,
    OPTIONS_CHANNEL = 1 << 12,
    OPTIONS_PROMOTE = 1 << 13,
    OPTIONS_LIST = 1 << 14,
    OPTIONS_SINCE = 1 << 15,
    OPTIONS_LOG = 1 << 16,
    OPTIONS_PUBLISH = 1 << 17,
    OPTIONS_SIGN = 1 << 18,
    OPTIONS_PRUNE = 1 << 19,
} OptionGroup;

typedef enum {
    VALUE_NONE,
    VALUE_TEXT,
    VALUE_PATH,
    VALUE_PLATFORM,
    VALUE_WORD,    /* its `value_name` itself */
    VALUE_OPTIONAL /* none, or its `value_name` after "=" */
} OptionValue;

/* `value` is NULL for an option that takes none, and otherwise not empty. */
typedef bool OptionSetter(const Option *option, const char *value, Request *request, Error *error);

struct Option {
    const char *name;       /* with its dashes */
    const char *short_name; /* may be NULL */
    const char *value_name; /* NULL with VALUE_NONE */
    OptionValue value;
    unsigned groups; /* OptionGroup bits */
    OptionSetter *set;
    size_t target; /* for `set`: a field's offset in the request, or a constant */
    const char *help;
};

/* The program's own options, then those of both programs. It starts from NULL, and ends with it. */
const Option *option_next(const Option *option);

/* NULL if there is none. `*attached` is the value of "--name=value" or "-ovalue", else NULL. */
const Option *option_find(const char *word, const char **attached);
/* Only such an option takes the next word as its value. */
bool option_needs_value(const Option *option);
bool option_applies(const Option *option, const Command *command);

/* For setters. */
MUST_CHECK bool option_store_text(const Option *option, const char *value, const char **field,
                                  Error *error);
MUST_CHECK bool option_read_number(const Option *option, const char *value, unsigned least,
                                   unsigned most, unsigned *number, Error *error);

#endif
