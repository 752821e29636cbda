#include "studio/plan/rules.h"

const char *rule_kind_name(RuleKind kind)
{
    static const char *const names[RULE_KIND_COUNT] = {
        [RULE_INCLUDE] = "include", [RULE_EXCLUDE] = "exclude", [RULE_FORCE] = "force",
        [RULE_KEEP] = "keep",       [RULE_HUNKS] = "hunks",     [RULE_REVIEWED] = "reviewed",
        [RULE_REJECT] = "reject",
    };
    return names[kind];
}

static Rule *append_rule(Rules *rules, RuleKind kind, const char *text, Pattern pattern)
{
    Rule *rule = memory_alloc(sizeof *rule);
    *rule = (Rule){.kind = kind, .text = arena_copy(&rules->strings, text), .pattern = pattern};
    array_push(&rules->made, rule);
    array_push(&rules->list, rule);
    return rule;
}

Rule *rules_add(Rules *rules, RuleKind kind, const char *pattern, Error *error)
{
    Pattern parsed;
    return pattern_parse(pattern, &parsed, error) ? append_rule(rules, kind, pattern, parsed)
                                                  : NULL;
}

Rule *rules_add_path(Rules *rules, RuleKind kind, const char *path)
{
    Buffer text = {0};
    Error error;
    pattern_for_path(&text, path);
    /* The root has no name, and all that is in it stands for it. Every other path parses. */
    Rule *rule = rules_add(rules, kind, *path ? buffer_text(&text) : "/*", &error);
    buffer_free(&text);
    if (!rule)
        abort();
    return rule;
}

Rule *rules_copy(Rules *rules, const Rule *rule)
{
    Rule *copy = memory_alloc(sizeof *copy);
    *copy = *rule;
    copy->pattern = pattern_copy(&rule->pattern);
    array_push(&rules->made, copy);
    return copy;
}

void rules_free(Rules *rules)
{
    if (!rules)
        return;
    for (size_t i = 0; i < rules->made.count; i++) {
        pattern_free(&rules->made.items[i]->pattern);
        free(rules->made.items[i]);
    }
    array_free(&rules->made);
    array_free(&rules->list);
    arena_free(&rules->strings);
    *rules = (Rules){0};
}
