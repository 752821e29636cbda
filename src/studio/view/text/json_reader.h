/* JSON token by token, checked as it is read. It allows comments, trailing commas, JSON lines. */
#ifndef SHIPDIFF_STUDIO_VIEW_TEXT_JSON_READER_H
#define SHIPDIFF_STUDIO_VIEW_TEXT_JSON_READER_H

#include "studio/view/text/outline.h"

typedef enum {
    JSON_END,
    JSON_OPEN,
    JSON_CLOSE,
    JSON_KEY,
    JSON_COLON,
    JSON_COMMA,
    JSON_SCALAR,
    JSON_COMMENT
} JsonKind;

typedef struct {
    JsonKind kind;
    Stretch stretch;
    bool begins_line;
} JsonToken;

/* `text` is to be set, and the rest zeroed. */
typedef struct {
    const Text *text;
    uint32_t at;
    JsonKind previous; /* comments aside; JSON_END at the start */
    uint32_t roots;    /* values that have begun outside all brackets */
    size_t depth;
    bool in_object[NESTING_LIMIT + 1]; /* by depth */
} JsonReader;

MUST_CHECK bool json_read(JsonReader *reader, JsonToken *token, Error *error);

#endif
