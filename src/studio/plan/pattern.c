#include "studio/plan/pattern.h"

#include <string.h>
#include <utf8proc.h>

#include "core/base/memory.h"
#include "core/base/text.h"

/* A UTF-8 character, or a byte above 127 that stands for itself. */
typedef struct {
    int32_t value;
    size_t size; /* as it is written */
    bool raw;
} Symbol;

/* A bracket expression, once it has been read and tried on a name. */
typedef struct {
    const char *end;
    const char *fault; /* NULL if it is well formed */
    bool matches;
} Set;

/* The classes of POSIX as pairs of bounds, so that no locale has a say. */
static const struct {
    const char *name, *bounds;
} named_sets[] = {
    {"[:alnum:]", "09AZaz"},   {"[:alpha:]", "AZaz"},
    {"[:blank:]", "  \t\t"},   {"[:cntrl:]", "\x01\x1f\x7f\x7f"},
    {"[:digit:]", "09"},       {"[:graph:]", "!~"},
    {"[:lower:]", "az"},       {"[:print:]", " ~"},
    {"[:punct:]", "!/:@[`{~"}, {"[:space:]", "  \t\r"},
    {"[:upper:]", "AZ"},       {"[:xdigit:]", "09AFaf"},
};

static Symbol read_character(const char *text)
{
    int32_t point = 0;
    const ssize_t size = utf8proc_iterate((const uint8_t *)text, (ssize_t)strnlen(text, 4), &point);
    return size > 0 ? (Symbol){point, (size_t)size, false} : (Symbol){(uint8_t)*text, 1, true};
}

/* One byte of a pattern whose escapes have been checked. */
static Symbol read_byte(const char *text)
{
    if (text[0] != '\\')
        return (Symbol){(uint8_t)text[0], 1, (uint8_t)text[0] > 127};
    const int byte = text[1] == 'x' ? text_hex_byte(text + 2) : (uint8_t)text[1];
    return (Symbol){byte, text[1] == 'x' ? 4 : 2, byte > 127};
}

static Symbol read_set_member(const char *text)
{
    const size_t escape = text[0] == '\\';
    if ((uint8_t)text[escape] <= 127)
        return read_byte(text);
    Symbol member = read_character(text + escape);
    member.size += escape;
    return member;
}

static void try_named_set(Set *set, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(named_sets); i++) {
        const size_t size = strlen(named_sets[i].name);
        if (strncmp(set->end, named_sets[i].name, size) != 0)
            continue;
        for (const char *bounds = named_sets[i].bounds; *bounds; bounds += 2)
            set->matches |= *name >= bounds[0] && *name <= bounds[1];
        set->end += size;
        return;
    }
    set->fault = "it names an unknown [:class:]";
}

/* A range of raw bytes is tried on a character's first byte. */
static void try_range(Set *set, const char *name)
{
    const Symbol low = read_set_member(set->end);
    Symbol high = low;
    set->end += low.size;
    if (set->end[0] == '-' && set->end[1] != ']' && set->end[1] != '\0') {
        high = read_set_member(set->end + 1);
        set->end += 1 + high.size;
    }
    if (low.value > high.value)
        set->fault = "a range in [ ] runs backwards; write \\[ for the bracket itself";
    const Symbol character = read_character(name);
    const int32_t value = high.raw ? (uint8_t)*name : character.value;
    set->matches |= (high.raw || !character.raw) && value >= low.value && value <= high.value;
}

static Set try_set(const char *opening, const char *name)
{
    const bool negated = opening[1] == '!' || opening[1] == '^';
    const char *first = opening + 1 + negated;
    Set set = {.end = first};
    while (!set.fault && (*set.end != ']' || set.end == first)) {
        if (*set.end == '\0')
            set.fault = "a [ is not closed; write \\[ for the bracket itself";
        else if (strncmp(set.end, "[:", 2) == 0 && strstr(set.end, ":]"))
            try_named_set(&set, name);
        else
            try_range(&set, name);
    }
    set.end++;
    set.matches ^= negated;
    return set;
}

static bool is_inside_character(const char *name, const char *at)
{
    for (size_t back = 1; back < 4 && back <= (size_t)(at - name); back++)
        if ((uint8_t)*at > 127 && read_character(at - back).size > back)
            return true;
    return false;
}

/* Matches one item that is not a star. On success, moves past it in the glob and in the name. */
static bool match_item(const char **glob, const char *name, const char **at)
{
    if (**glob != '?' && **glob != '[') {
        const Symbol byte = read_byte(*glob);
        if (byte.value != (uint8_t)(*at)[0])
            return false;
        *glob += byte.size;
        *at += 1;
        return true;
    }
    const Set set = **glob == '[' ? try_set(*glob, *at) : (Set){*glob + 1, NULL, true};
    if (!set.matches || is_inside_character(name, *at))
        return false;
    *glob = set.end;
    *at += read_character(*at).size;
    return true;
}

/* Only the latest star is ever tried again, so the time is at most the product of the lengths. */
static bool glob_matches(const char *glob, const char *name)
{
    const char *after_star = NULL;
    const char *star_end = name;
    for (const char *at = name; *at;) {
        if (*glob == '*') {
            if (glob[1] == '\0')
                return true;
            after_star = ++glob;
            star_end = at;
        } else if (!match_item(&glob, name, &at)) {
            if (!after_star)
                return false;
            glob = after_star;
            at = ++star_end;
        }
    }
    return glob[strspn(glob, "*")] == '\0';
}

bool segment_matches(const PatternSegment *segment, const char *name)
{
    if (segment->kind == SEGMENT_LITERAL)
        return strcmp(segment->text, name) == 0;
    return segment->kind == SEGMENT_ANY_DEPTH || glob_matches(segment->text, name);
}

/* As glob_matches does with characters: only the latest two stars are ever tried again. */
bool pattern_covers(const Pattern *pattern, const PathParts *path, bool is_container)
{
    const PatternSegment *segments = pattern->segments.items;
    const size_t end = path->count - (pattern->containers_only && !is_container);
    bool can_skip = !pattern->anchored;
    size_t segment = 0, after_stars = 0, stars_end = 0;
    for (size_t at = 0; at < end && segment < pattern->segments.count;) {
        if (segments[segment].kind == SEGMENT_ANY_DEPTH) {
            can_skip = true;
            after_stars = ++segment;
            stars_end = at;
        } else if (segment_matches(&segments[segment], path->items[at])) {
            segment++;
            at++;
        } else if (can_skip) {
            segment = after_stars;
            at = ++stars_end;
        } else {
            return false;
        }
    }
    return segment == pattern->segments.count;
}

bool pattern_leads_into(const Pattern *pattern, const PathParts *path)
{
    if (!pattern->anchored)
        return true;
    for (size_t i = 0; i < path->count && i < pattern->segments.count; i++) {
        if (pattern->segments.items[i].kind == SEGMENT_ANY_DEPTH)
            return true;
        if (!segment_matches(&pattern->segments.items[i], path->items[i]))
            return false;
    }
    return pattern->segments.count > path->count;
}

/*
 * A letter or digit never needs a backslash. One that has it is part of a Windows path, which
 * would match nothing, and so let a file ship that was meant to be held.
 */
static bool check_escapes(const char *text, Error *error)
{
    for (const char *at = strchr(text, '\\'); at; at = strchr(at + 2, '\\')) {
        const int byte = at[1] == 'x' ? text_hex_byte(at + 2) : -1;
        const int lower = at[1] | 0x20;
        if (at[1] == '\0')
            return error_format(error, "it ends in a lone backslash; write \\\\ for a backslash");
        if (byte == 0)
            return error_format(error, "no name can hold \\x00");
        if (byte == '/' || at[1] == '/')
            return error_format(error, "no name can hold an escaped slash; write a plain /");
        if (byte < 0 && ((lower >= 'a' && lower <= 'z') || (at[1] >= '0' && at[1] <= '9')))
            return error_format(error,
                                "\\%c is not an escape; write / between folders, \\\\ for a "
                                "backslash, or \\xHH for a byte",
                                at[1]);
    }
    return true;
}

/* Finds the kind of a segment as it was typed, and resolves a literal's escapes in place. */
static bool classify_segment(PatternSegment *segment, Error *error)
{
    char *text = segment->text;
    const size_t stars = strspn(text, "*");
    segment->kind = SEGMENT_LITERAL;
    for (const char *at = text; *at;) {
        const Set set = *at == '[' ? try_set(at, "a") : (Set){.end = at + read_byte(at).size};
        if (set.fault)
            return error_format(error, "%s", set.fault);
        if (strchr("*?[", *at))
            segment->kind = stars > 1 && !text[stars] ? SEGMENT_ANY_DEPTH : SEGMENT_GLOB;
        at = set.end;
    }
    if (segment->kind != SEGMENT_LITERAL)
        return true;
    size_t size = 0;
    for (const char *at = text; *at;) {
        const Symbol byte = read_byte(at);
        text[size++] = (char)byte.value;
        at += byte.size;
    }
    text[size] = '\0';
    return strcmp(text, "..") != 0 ||
           error_format(error, "\"..\" is not allowed; a path starts at the root of the tree");
}

static bool add_segment(Pattern *pattern, const char *text, size_t size, Error *error)
{
    const size_t count = pattern->segments.count;
    PatternSegment segment = {.text = string_copy_bytes(text, size)};
    const bool ok = classify_segment(&segment, error);
    const bool repeats = segment.kind == SEGMENT_ANY_DEPTH && count > 0 &&
                         pattern->segments.items[count - 1].kind == SEGMENT_ANY_DEPTH;
    if (ok && !repeats && size > 0 && strcmp(segment.text, ".") != 0)
        array_push(&pattern->segments, segment);
    else
        free(segment.text);
    return ok;
}

/* Gives each meaning one form. */
static void simplify(Pattern *pattern)
{
    PatternSegment *segments = pattern->segments.items;
    const size_t count = pattern->segments.count;
    if (segments[count - 1].kind == SEGMENT_ANY_DEPTH) {
        segments[count - 1].kind = SEGMENT_GLOB;
        segments[count - 1].text[1] = '\0';
    }
    if (count == 2 && segments[0].kind == SEGMENT_ANY_DEPTH) {
        free(segments[0].text);
        segments[0] = segments[1];
        pattern->segments.count = 1;
        pattern->anchored = false;
    }
    pattern->exact = pattern->anchored;
    for (size_t i = 0; i < pattern->segments.count; i++)
        pattern->exact &= segments[i].kind == SEGMENT_LITERAL;
}

static bool split_segments(const char *text, Pattern *pattern, Error *error)
{
    for (const char *at = text; *at;) {
        const size_t size = strcspn(at, "/");
        if (!add_segment(pattern, at, size, error))
            return false;
        pattern->containers_only = at[size] == '/';
        at += size + strspn(at + size, "/");
        pattern->anchored |= *at != '\0';
    }
    return pattern->segments.count > 0 ||
           error_format(error, "it names no entry; write * for everything");
}

bool pattern_parse(const char *text, Pattern *pattern, Error *error)
{
    *pattern = (Pattern){0};
    if (*text == '\0')
        return error_format(error, "the pattern is empty");
    if (*text == '!')
        return error_format(error, "! does not negate; use an include rule, or \\! for the sign");
    if (!check_escapes(text, error) || !split_segments(text, pattern, error)) {
        pattern_free(pattern);
        return false;
    }
    simplify(pattern);
    return true;
}

Pattern pattern_copy(const Pattern *pattern)
{
    Pattern copy = {.anchored = pattern->anchored,
                    .containers_only = pattern->containers_only,
                    .exact = pattern->exact};
    for (size_t i = 0; i < pattern->segments.count; i++) {
        const PatternSegment *segment = &pattern->segments.items[i];
        array_push(&copy.segments, (PatternSegment){segment->kind, string_copy(segment->text)});
    }
    return copy;
}

void pattern_free(Pattern *pattern)
{
    if (!pattern)
        return;
    for (size_t i = 0; i < pattern->segments.count; i++)
        free(pattern->segments.items[i].text);
    array_free(&pattern->segments);
}

void pattern_for_path(Buffer *out, const char *path)
{
    buffer_append_byte(out, '/');
    for (const char *at = path; *at;) {
        const size_t size = read_character(at).size;
        if (strchr("*?[\\", *at) || (*at == '#' && at > path && at[-1] == ' '))
            buffer_printf(out, "\\%c", *at);
        else if (strchr("\n\t\r", *at) || strcmp(at, " ") == 0)
            buffer_printf(out, "\\x%02x", (uint8_t)*at);
        else
            text_display(out, at, size, CHARSET_UTF8);
        at += size;
    }
}
