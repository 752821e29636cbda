#include "studio/plan/review.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "studio/plan/mark_fields.h"

#define BLANKS " \t"
#define UTF8_BOM "\xef\xbb\xbf"
#define SECTION_WORD "reviewer-section:"
#define CONTENT_KEY "sha256="

typedef struct {
    Rules *rules;
    Buffer preamble; /* whole lines, since the last rule */
    Buffer comment;  /* the latest run of comment lines as typed; a reason if a rule follows */
    Buffer reason;   /* the same run without its marks */
    bool has_sections;
} Reader;

static bool decode_utf16(const void *bytes, size_t size, Buffer *text, Error *error)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return error_system(error, errno, "cannot convert from UTF-16");
    char *in = (char *)bytes;
    size_t room = 2 * size;
    char *out = (char *)buffer_extend(text, room);
    const bool ok = iconv(converter, &in, &size, &out, &room) != (size_t)-1;
    buffer_truncate(text, text->size - room);
    iconv_close(converter);
    return ok || error_format(error, "its UTF-16 text is damaged");
}

static bool decode(const void *bytes, size_t size, Buffer *text, Error *error)
{
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0)) {
        if (!decode_utf16(bytes, size, text, error))
            return false;
    } else {
        buffer_append(text, bytes, size);
    }
    return strlen(buffer_text(text)) == text->size ||
           error_format(error, "not a review file: it holds NUL bytes; save it as UTF-8 text");
}

/* The size of the line at `text`, and with `*next`, where the following one starts. */
static size_t measure_line(const char *text, size_t *next)
{
    const size_t size = strcspn(text, "\r\n");
    *next = size + (strncmp(text + size, "\r\n", 2) == 0 ? 2 : text[size] != '\0');
    return size;
}

/* Drops the spaces at the end, except one that a backslash escapes. */
static void trim_pattern(char *text)
{
    char *end = text;
    for (char *at = text; *at; at++) {
        const bool escape = at[0] == '\\' && at[1] != '\0';
        at += escape;
        if (escape || *at != ' ')
            end = at + 1;
    }
    *end = '\0';
}

static const char *take_text(Rules *rules, Buffer *text)
{
    const char *kept = text->size > 0 ? arena_copy(&rules->strings, buffer_text(text)) : NULL;
    buffer_free(text);
    return kept;
}

const char *review_section_name(const char *line)
{
    line += strspn(line, BLANKS);
    if (*line++ != '#')
        return NULL;
    line += strspn(line, BLANKS);
    if (!text_starts_with(line, SECTION_WORD))
        return NULL;
    line += strlen(SECTION_WORD);
    return line + strspn(line, BLANKS);
}

static void read_comment(Reader *reader, const char *line, const char *words)
{
    size_t size = strlen(words);
    while (size > 0 && strchr(BLANKS, words[size - 1]))
        size--;
    const size_t indent = size > 0 && *words == ' ';
    if (reader->comment.size > 0)
        buffer_append_byte(&reader->reason, '\n');
    buffer_append(&reader->reason, words + indent, size - indent);
    buffer_printf(&reader->comment, "%s\n", line);
}

/* The comment so far has turned out to be no rule's reason. */
static void detach_comment(Reader *reader)
{
    buffer_append_text(&reader->preamble, buffer_text(&reader->comment));
    buffer_free(&reader->comment);
    buffer_free(&reader->reason);
}

static bool read_format(const char *value, Error *error)
{
    const size_t digits = strspn(value, "0123456789");
    const unsigned long format = strtoul(value, NULL, 10);
    if (digits == 0 || format == 0 || value[digits + strspn(value + digits, BLANKS)] != '\0')
        return error_format(error, "\"format\" takes a number, as in \"format %d\"", REVIEW_FORMAT);
    return format <= REVIEW_FORMAT ||
           error_format(error, "format %.*s needs a newer shipdiff; this one reads format %d",
                        (int)digits, value, REVIEW_FORMAT);
}

static bool read_fields(Rules *rules, Rule *rule, char *fields, Error *error)
{
    Buffer unknown = {0};
    bool ok = true;
    char *rest = NULL;
    for (const char *field = strtok_r(fields, BLANKS, &rest); ok && field;
         field = strtok_r(NULL, BLANKS, &rest)) {
        const bool has_hunks = rule->kind == RULE_HUNKS;
        bool known = (rule_is_mark(rule) || has_hunks) && mark_fields_read(rules, rule, field);
        if (!known && has_hunks)
            ok = hunk_choice_read_field(&rule->hunks, field, &rules->strings, &known, error);
        if (known)
            continue;
        if (strncmp(field, CONTENT_KEY, strlen(CONTENT_KEY)) == 0)
            ok = digest_parse(DIGEST_SHA256, field + strlen(CONTENT_KEY), &rule->content) ||
                 error_format(error, CONTENT_KEY " takes 64 hex digits");
        else if (strchr(field, '='))
            buffer_printf(&unknown, "%s%s", unknown.size > 0 ? "\t" : "", field);
        else
            ok = error_format(error, "\"%s\" follows a tab, where only key=value fields may stand",
                              field);
    }
    rule->fields = take_text(rules, &unknown);
    return ok;
}

/* Read as names, these habits from other files would match nothing, and let held files ship. */
static bool check_plain_pattern(const char *pattern, Error *error)
{
    if (strstr(pattern, " #") || strstr(pattern, "\t#"))
        return error_format(error, "a comment goes on its own line, above the rule; write \\# for "
                                   "a # in a name");
    if (*pattern == '"' || *pattern == '\'')
        return error_format(error, "a pattern takes no quotes; write \\%c for one in a name",
                            *pattern);
    return true;
}

static bool check_hunks(const Rule *rule, Error *error)
{
    if (!rule->pattern.exact)
        return error_format(error, "\"hunks\" takes one exact path, such as /data/game.ini");
    return (rule->hunks.splices && rule->content.kind == DIGEST_SHA256 &&
            rule->sides == SIDES_BOTH && rule->old_content.kind == DIGEST_SHA256) ||
           error_format(error, "\"hunks\" needs the fields sha256=, old= and ship=, after tabs; "
                               "s in the inspector writes them");
}

static bool read_rule(Reader *reader, RuleKind kind, char *pattern, Error *error)
{
    if (!check_plain_pattern(pattern, error))
        return false;
    char *fields = pattern + strcspn(pattern, "\t");
    if (*fields)
        *fields++ = '\0';
    trim_pattern(pattern);
    if (*pattern == '\0')
        return error_format(error, "\"%s\" needs a pattern", rule_kind_name(kind));
    Rule *rule = rules_add(reader->rules, kind, pattern, error);
    if (!rule)
        return error_prefix(error, "%s", pattern);
    rule->is_as_read = true;
    rule->preamble = take_text(reader->rules, &reader->preamble);
    rule->reason = take_text(reader->rules, &reader->reason);
    buffer_free(&reader->comment);
    return read_fields(reader->rules, rule, fields, error) &&
           (kind != RULE_HUNKS || check_hunks(rule, error));
}

static bool read_statement(Reader *reader, char *keyword, Error *error)
{
    char *end = keyword + strcspn(keyword, BLANKS);
    char *value = end + strspn(end, BLANKS);
    *end = '\0';
    if (strcasecmp(keyword, "format") == 0) {
        detach_comment(reader);
        return read_format(value, error);
    }
    if (strcmp(keyword, "<<<<<<<") == 0)
        return error_format(error, "a merge has left a conflict here; of marks, keep both sides' "
                                   "lines, in any order");
    for (RuleKind kind = 0; kind < RULE_KIND_COUNT; kind++)
        if (strcasecmp(keyword, rule_kind_name(kind)) == 0)
            return read_rule(reader, kind, value, error);
    return error_format(error,
                        "unknown keyword \"%.80s\"; a rule starts with exclude, include, force, "
                        "keep, hunks, reviewed or reject",
                        keyword);
}

static bool read_line(Reader *reader, char *line, Error *error)
{
    /* On any line, because joining two files leaves one in the middle. */
    if (strncmp(line, UTF8_BOM, strlen(UTF8_BOM)) == 0)
        line += strlen(UTF8_BOM);
    char *start = line + strspn(line, BLANKS);
    if (*start == '#') {
        read_comment(reader, line, start + 1);
        if (review_section_name(start)) {
            reader->has_sections = true;
            detach_comment(reader);
        }
        return true;
    }
    if (*start != '\0')
        return read_statement(reader, start, error);
    detach_comment(reader);
    buffer_append_byte(&reader->preamble, '\n');
    return true;
}

bool review_parse(const void *bytes, size_t size, const char *name, Rules *rules, Error *error)
{
    const size_t earlier_count = rules->list.count;
    Buffer text = {0};
    Reader reader = {.rules = rules};
    if (rules->trailer)
        buffer_append_text(&reader.preamble, rules->trailer);
    bool ok = decode(bytes, size, &text, error) || error_prefix(error, "%s", name);
    const bool has_crlf = ok && strstr(buffer_text(&text), "\r\n");
    for (size_t at = 0, step = 0, number = 1; ok && at < text.size; at += step, number++) {
        char *line = (char *)text.bytes + at;
        line[measure_line(line, &step)] = '\0';
        ok = read_line(&reader, line, error) || error_prefix(error, "%s: line %zu", name, number);
    }
    detach_comment(&reader);
    rules->keeps_crlf = has_crlf && reader.has_sections;
    if (ok)
        rules->trailer = take_text(rules, &reader.preamble);
    else
        rules->list.count = earlier_count;
    buffer_free(&reader.preamble);
    buffer_free(&text);
    return ok;
}

bool review_load(const char *path, Rules *rules, Error *error)
{
    Buffer contents = {0};
    const bool ok = file_read(path, MIB(LIMIT_REVIEW_MIB), &contents, error) &&
                    review_parse(buffer_text(&contents), contents.size, path, rules, error);
    buffer_free(&contents);
    return ok;
}

/* A pattern from a flag may hold what a line would not give back. */
static void render_pattern(const char *text, Buffer *out)
{
    for (const char *at = text; *at; at++) {
        const bool first = at == text;
        const bool escaped = *at == '\\';
        at += escaped;
        if (strchr("\t\r\n", *at) || (!escaped && *at == ' ' && (first || at[1] == '\0')))
            buffer_printf(out, "\\x%02x", (uint8_t)*at);
        else if (escaped || (first ? strchr("\"'", *at) != NULL : *at == '#' && at[-1] == ' '))
            buffer_printf(out, "\\%c", *at);
        else
            buffer_append_byte(out, (uint8_t)*at);
    }
}

static void render_reason(const char *reason, Buffer *out)
{
    for (size_t step = 0;; reason += step) {
        const size_t size = measure_line(reason, &step);
        buffer_printf(out, "#%s%.*s\n", size > 0 ? " " : "", (int)size, reason);
        if (reason[size] == '\0')
            return;
    }
}

static void render_rule(const Rule *rule, Buffer *out)
{
    if (rule->preamble) {
        buffer_append_text(out, rule->preamble);
        /* Without a blank line, its last comment would be read as the rule's reason. */
        if (out->bytes[out->size - 2] != '\n')
            buffer_append_byte(out, '\n');
    }
    if (rule->reason && *rule->reason)
        render_reason(rule->reason, out);
    buffer_printf(out, "%s ", rule_kind_name(rule->kind));
    render_pattern(rule->text, out);
    if (rule->content.kind == DIGEST_SHA256)
        buffer_printf(out, "\t" CONTENT_KEY "%s", digest_hex(&rule->content).text);
    mark_fields_render(rule, out);
    if (rule->kind == RULE_HUNKS)
        hunk_choice_render(&rule->hunks, out);
    if (rule->fields)
        buffer_printf(out, "\t%s", rule->fields);
    buffer_append_byte(out, '\n');
}

static void end_lines_in_crlf(Buffer *text, size_t start)
{
    char *lines = string_copy(buffer_text(text) + start);
    buffer_truncate(text, start);
    for (const char *line = lines, *end; (end = strchr(line, '\n')); line = end + 1) {
        buffer_append(text, line, (size_t)(end - line));
        buffer_append_text(text, "\r\n");
    }
    free(lines);
}

void review_render(const Rules *rules, Buffer *out)
{
    const size_t start = out->size;
    buffer_printf(out, "format %d\n", REVIEW_FORMAT);
    for (size_t i = 0; i < rules->list.count; i++)
        render_rule(rules->list.items[i], out);
    if (rules->trailer)
        buffer_append_text(out, rules->trailer);
    if (rules->keeps_crlf)
        end_lines_in_crlf(out, start);
}

char *review_default_path(const char *old_real_path, const char *new_real_path, Error *error)
{
    const char *state = getenv("XDG_STATE_HOME");
    const bool has_state = state && *state == '/';
    const char *base = has_state ? state : getenv("HOME");
    if (!base || !*base) {
        error_write(error, ERROR_TROUBLE, 0,
                    "nowhere to save decisions: set HOME or XDG_STATE_HOME, or give --review FILE");
        return NULL;
    }
    Buffer key = {0};
    buffer_append(&key, old_real_path, strlen(old_real_path) + 1);
    buffer_append_text(&key, new_real_path);
    const Digest digest = digest_of_bytes(DIGEST_SHA256, key.bytes, key.size);
    buffer_free(&key);
    return string_format("%s%s/shipdiff/%.16s.review", base, has_state ? "" : "/.local/state",
                         digest_hex(&digest).text);
}
