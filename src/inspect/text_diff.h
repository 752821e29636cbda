/* Two texts, compared line by line and laid side by side. */
#ifndef SHIPDIFF_INSPECT_TEXT_DIFF_H
#define SHIPDIFF_INSPECT_TEXT_DIFF_H

#include "plan/plan.h"

#define NO_LINE UINT32_MAX

enum {
    TEXT_DIFF_LIMIT_MIB = 16
};

typedef enum {
    CONTENT_TEXT,
    CONTENT_BINARY,
    CONTENT_TOO_LARGE
} ContentKind;

typedef enum {
    LINE_END_NONE,
    LINE_END_LF,
    LINE_END_CRLF
} LineEnd;

typedef struct {
    const char *bytes;
    size_t size; /* without its end */
    LineEnd end;
} TextLine;

typedef struct {
    Buffer bytes;
    ARRAY(uint32_t) starts; /* of each line, and then of the end */
} Text;

typedef struct {
    uint32_t line[SIDE_COUNT]; /* from 0; NO_LINE on a side that has none here */
    bool changed;
} TextRow;

/* Starts zeroed. Only CONTENT_TEXT has more than its kind. */
typedef struct {
    ContentKind kind;
    Text text[SIDE_COUNT];
    ARRAY(TextRow) rows;
    ARRAY(uint32_t) hunks;              /* the first row of each run of changed ones */
    uint32_t changed_lines[SIDE_COUNT]; /* removed, and added */
} TextDiff;

/* A side that is NULL counts as empty. Runs GNU diff, which cancelling `work` stops. */
MUST_CHECK bool text_diff_compare(Source *const sides[SIDE_COUNT], TextDiff *diff, Work *work,
                                  Error *error);
TextLine text_diff_line(const TextDiff *diff, Side side, uint32_t line);
void text_diff_free(TextDiff *diff);

#endif
