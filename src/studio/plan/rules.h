/* The operator's decisions, as an ordered list of rules. */
#ifndef SHIPDIFF_STUDIO_PLAN_RULES_H
#define SHIPDIFF_STUDIO_PLAN_RULES_H

#include "core/base/memory.h"
#include "core/io/digest.h"
#include "studio/plan/pattern.h"
#include "studio/plan/splices.h"

typedef enum {
    RULE_INCLUDE,
    RULE_EXCLUDE,
    RULE_FORCE,
    RULE_KEEP,
    RULE_HUNKS,    /* only these hunks ship; if it is stale, none does */
    RULE_REVIEWED, /* a mark: it decides nothing */
    RULE_REJECT,   /* likewise */
    RULE_KIND_COUNT
} RuleKind;

/* Which sides a mark was made on. Typed marks and those of the first release do not say. */
typedef enum {
    SIDES_UNSTATED,
    SIDES_BOTH,
    SIDES_NEW_ONLY,
    SIDES_OLD_ONLY
} MarkedSides;

/* The strings are in the arena of the Rules that made it; all but `text` may be NULL. */
typedef struct {
    RuleKind kind;
    const char *text; /* the pattern, as it was typed */
    Pattern pattern;
    const char *reason;   /* the comment directly above it, its lines joined by newlines */
    const char *preamble; /* comments and blank lines further above, kept as they were typed */
    const char *fields;   /* key=value fields that this version does not know, kept likewise */
    Digest content;       /* plan_fingerprint when the decision was made, or none */
    Digest old_content;   /* of a mark: the old side's, or none */
    MarkedSides sides;
    HunkChoice hunks;    /* of RULE_HUNKS */
    const char *by, *at; /* who made a mark, and when: 2026-01-31T09:30:00Z */
    bool stale;          /* its entry has other content by now: see plan_find_stale */
    bool is_as_read;     /* from a file: if it has no fingerprint, it is to get none */
} Rule;

typedef ARRAY(Rule *) RuleList;

/* Starts zeroed. A rule lives as long as its Rules, so a copy of `list` is an undo step. */
typedef struct {
    RuleList list; /* those in force; the last match wins */
    RuleList made;
    const char *trailer; /* comments after the last rule */
    bool keeps_crlf;     /* a file with sections does, or a merge would see every line changed */
    Arena strings;
} Rules;

static inline bool rule_is_mark(const Rule *rule)
{
    return rule->kind == RULE_REVIEWED || rule->kind == RULE_REJECT;
}

/* Its keyword in the review file. */
const char *rule_kind_name(RuleKind kind);

/* Appends a rule to the list. NULL if the pattern is malformed. */
MUST_CHECK Rule *rules_add(Rules *rules, RuleKind kind, const char *pattern, Error *error);
/* Appends a rule for exactly this path. */
NEVER_NULL Rule *rules_add_path(Rules *rules, RuleKind kind, const char *path);
/* Undo steps share a rule, so it is a copy that is changed. The copy is not in the list. */
NEVER_NULL Rule *rules_copy(Rules *rules, const Rule *rule);
void rules_free(Rules *rules);

#endif
