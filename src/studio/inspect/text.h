/* A file as lines of UTF-8, whatever its encoding and line ends. */
#ifndef SHIPDIFF_STUDIO_INSPECT_TEXT_H
#define SHIPDIFF_STUDIO_INSPECT_TEXT_H

#include "core/base/array.h"
#include "core/io/source.h"

enum {
    TEXT_LIMIT_MIB = 16
};

typedef enum {
    CONTENT_TEXT,
    CONTENT_BINARY,
    CONTENT_TOO_LARGE
} ContentKind;

typedef enum {
    LINE_END_NONE,
    LINE_END_LF,
    LINE_END_CRLF,
    LINE_END_CR
} LineEnd;

typedef struct {
    const char *bytes;
    size_t size; /* without its end */
    LineEnd end;
} TextLine;

typedef enum {
    ENCODING_UNMARKED, /* the bytes are taken as they are */
    ENCODING_UTF8_BOM,
    ENCODING_UTF16_LE,
    ENCODING_UTF16_BE,
    ENCODING_STATED /* no mark, and decoded as --encoding says */
} TextEncoding;

/* Starts zeroed, which is no lines. */
typedef struct {
    TextEncoding encoding;
    Buffer bytes;           /* without the mark, and with its own line ends. It has no NUL. */
    ARRAY(uint32_t) starts; /* of each line */
    bool ends_at_cr;        /* a CR alone ends a line, as most of its lines end so */
} Text;

/*
 * Reads only until the content proves not to be text. `encoding` is iconv's name for that of text
 * without a mark, or NULL. ASCII, and what is not valid in that encoding, stays as it is.
 */
MUST_CHECK bool text_read(Source *source, const char *encoding, Text *text, ContentKind *kind,
                          Work *work, Error *error);
void text_free(Text *text);

static inline uint32_t text_line_count(const Text *text)
{
    return (uint32_t)text->starts.count;
}

bool text_is_utf8(const Text *text);

/* Counted from 0. */
TextLine text_line(const Text *text, uint32_t line);
/* Whether the two are equal but for their ends. */
bool text_lines_equal(TextLine left, TextLine right);

const char *text_encoding_name(TextEncoding encoding);
/* The byte order mark, or "". */
const char *text_encoding_mark(TextEncoding encoding);
/* "LF", "CRLF", "CR" or "no line end". */
const char *line_end_name(LineEnd end);

#endif
