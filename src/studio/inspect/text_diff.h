/* Two texts, compared line by line and laid side by side. */
#ifndef SHIPDIFF_STUDIO_INSPECT_TEXT_DIFF_H
#define SHIPDIFF_STUDIO_INSPECT_TEXT_DIFF_H

#include "studio/plan/plan.h"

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

/* As the byte order mark tells it. */
typedef enum {
    ENCODING_UNMARKED,
    ENCODING_UTF8_BOM,
    ENCODING_UTF16_LE,
    ENCODING_UTF16_BE,
    ENCODING_COUNT
} TextEncoding;

typedef struct {
    TextEncoding encoding;
    Buffer bytes;           /* without the mark, and UTF-16 as UTF-8 */
    ARRAY(uint32_t) starts; /* of each line, and then of the end */
} Text;

typedef struct {
    uint32_t line[SIDE_COUNT]; /* from 0; NO_LINE on a side that has none here */
    bool changed;
} TextRow;

/* One side of a row. An unchanged row has only one of these. */
typedef struct {
    uint32_t row;
    Side side;
} UnifiedLine;

/* Starts zeroed. Only CONTENT_TEXT has more than its kind. */
typedef struct {
    ContentKind kind;
    Text text[SIDE_COUNT];
    ARRAY(TextRow) rows;
    ARRAY(UnifiedLine) unified;         /* in each hunk, the old lines before the new */
    size_t hunk_count;                  /* runs of changed rows */
    uint32_t changed_lines[SIDE_COUNT]; /* removed, and added */
    bool only_line_ends;                /* lines differ, but in nothing else */
    bool recoded;                       /* both sides exist, in different encodings */
} TextDiff;

/* A side that is NULL counts as empty. Runs GNU diff, which cancelling `work` stops. */
MUST_CHECK bool text_diff_compare(Source *const sides[SIDE_COUNT], TextDiff *diff, Work *work,
                                  Error *error);
TextLine text_diff_line(const TextDiff *diff, Side side, uint32_t line);
const char *text_encoding_name(TextEncoding encoding);
void text_diff_free(TextDiff *diff);

#endif
