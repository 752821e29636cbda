/* Patterns: gitignore's, plus \xHH for any byte. */
#ifndef SHIPDIFF_STUDIO_PLAN_PATTERN_H
#define SHIPDIFF_STUDIO_PLAN_PATTERN_H

#include "core/base/array.h"
#include "core/base/buffer.h"
#include "core/base/error.h"

typedef enum {
    SEGMENT_LITERAL,  /* `text` is the name, its escapes resolved */
    SEGMENT_GLOB,     /* `text` is as it was typed */
    SEGMENT_ANY_DEPTH /* two stars: any number of folders, none included */
} SegmentKind;

typedef struct {
    SegmentKind kind;
    char *text;
} PatternSegment;

/* One that is not anchored has a single segment, which matches a name at any depth. */
typedef struct {
    ARRAY(PatternSegment) segments;
    bool anchored;
    bool containers_only; /* it ended in a slash: it matches folders and packages */
    bool exact;           /* anchored and all literal: it names one path */
} Pattern;

/* The message of a failure gives the cause, without repeating the pattern. */
MUST_CHECK bool pattern_parse(const char *text, Pattern *pattern, Error *error);
Pattern pattern_copy(const Pattern *pattern);
void pattern_free(Pattern *pattern);

bool segment_matches(const PatternSegment *segment, const char *name);

/* A path, split at its slashes. */
typedef ARRAY(const char *) PathParts;

/* Whether it matches the path or something above it. Only the last part may be no container. */
bool pattern_covers(const Pattern *pattern, const PathParts *path, bool is_container);
/* Whether some path beneath this one could match. */
bool pattern_leads_into(const Pattern *pattern, const PathParts *path);

/* Appends the exact pattern for `path`. It is printable UTF-8 without a tab or a last blank. */
void pattern_for_path(Buffer *out, const char *path);

#endif
