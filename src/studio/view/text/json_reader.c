#include "studio/view/text/json_reader.h"

#include <string.h>

static const char digits[] = "0123456789";

/* Each measure is 0 for what is malformed. */
static size_t measure_string(const char *bytes)
{
    size_t at = 1;
    for (; bytes[at] != '"'; at++) {
        at += bytes[at] == '\\';
        if (bytes[at] == '\0' || bytes[at] == '\n' || bytes[at] == '\r')
            return 0;
    }
    return at + 1;
}

static size_t measure_comment(const char *bytes)
{
    if (bytes[1] == '/')
        return strcspn(bytes, "\r\n");
    for (size_t at = 2; bytes[1] == '*' && bytes[at]; at++)
        if (bytes[at] == '*' && bytes[at + 1] == '/')
            return at + 2;
    return 0;
}

static size_t measure_number(const char *bytes)
{
    size_t at = bytes[0] == '-';
    size_t run = strspn(bytes + at, digits);
    at += run;
    if (run > 0 && bytes[at] == '.') {
        run = strspn(bytes + at + 1, digits);
        at += 1 + run;
    }
    if (run > 0 && (bytes[at] == 'e' || bytes[at] == 'E')) {
        at += bytes[at + 1] == '+' || bytes[at + 1] == '-' ? 2 : 1;
        run = strspn(bytes + at, digits);
        at += run;
    }
    return run > 0 ? at : 0;
}

static size_t measure_word(const char *bytes)
{
    static const char *const words[] = {"true", "false", "null", "NaN", "Infinity", "-Infinity"};
    const size_t number = measure_number(bytes);
    for (size_t i = 0; number == 0 && i < COUNT_OF(words); i++)
        if (strncmp(bytes, words[i], strlen(words[i])) == 0)
            return strlen(words[i]);
    return number;
}

static JsonKind kind_of(char first)
{
    switch (first) {
    case '\0':
        return JSON_END;
    case '{':
    case '[':
        return JSON_OPEN;
    case '}':
    case ']':
        return JSON_CLOSE;
    case ':':
        return JSON_COLON;
    case ',':
        return JSON_COMMA;
    case '/':
        return JSON_COMMENT;
    default:
        return JSON_SCALAR;
    }
}

/* This and what follows yield the fault, or NULL. */
static const char *scan(JsonReader *reader, JsonToken *token)
{
    const char *bytes = buffer_text(&reader->text->bytes) + reader->at;
    bool begins_line = false;
    for (; is_white_space(*bytes); bytes++, reader->at++)
        begins_line |= *bytes == '\n' || *bytes == '\r';
    const JsonKind kind = kind_of(*bytes);
    size_t size = kind != JSON_END;
    if (kind == JSON_COMMENT)
        size = measure_comment(bytes);
    else if (kind == JSON_SCALAR)
        size = *bytes == '"' ? measure_string(bytes) : measure_word(bytes);
    *token = (JsonToken){kind, {reader->at, (uint32_t)size}, begins_line};
    reader->at += (uint32_t)size;
    if (size > 0 || kind == JSON_END)
        return NULL;
    if (bytes[0] == '/' && bytes[1] == '*')
        return "a comment is not closed";
    return *bytes == '"' ? "a string is not closed" : "a word is no JSON value";
}

static bool follows_value(const JsonReader *reader)
{
    return reader->previous == JSON_SCALAR || reader->previous == JSON_CLOSE;
}

static const char *take_value(JsonReader *reader, JsonToken *token, char first)
{
    if (follows_value(reader) && reader->depth > 0)
        return "a comma is missing";
    if (follows_value(reader) && !token->begins_line)
        return "more follows the value";
    reader->roots += reader->depth == 0;
    if (reader->in_object[reader->depth] && reader->previous != JSON_COLON) {
        token->kind = JSON_KEY;
        return first == '"' ? NULL : "a key is not in quotes";
    }
    if (token->kind != JSON_OPEN)
        return NULL;
    if (reader->depth == NESTING_LIMIT)
        return "it is nested too deeply";
    reader->in_object[++reader->depth] = first == '{';
    return NULL;
}

static const char *take(JsonReader *reader, JsonToken *token)
{
    const char first = *stretch_bytes(reader->text, token->stretch);
    if (token->kind == JSON_END)
        return reader->depth > 0 || reader->roots == 0 ? "it ends too early" : NULL;
    if (token->kind == JSON_COLON)
        return reader->previous == JSON_KEY ? NULL : "a colon is out of place";
    if (reader->previous == JSON_KEY)
        return "a colon is missing";
    if (token->kind == JSON_COMMA)
        return follows_value(reader) && reader->depth > 0 ? NULL : "a comma is out of place";
    if (token->kind != JSON_CLOSE)
        return take_value(reader, token, first);
    if (reader->previous == JSON_COLON)
        return "a value is missing";
    if (reader->depth == 0 || reader->in_object[reader->depth] != (first == '}'))
        return "the brackets do not match";
    reader->depth--;
    return NULL;
}

bool json_read(JsonReader *reader, JsonToken *token, Error *error)
{
    const char *fault = scan(reader, token);
    if (!fault && token->kind != JSON_COMMENT) {
        fault = take(reader, token);
        reader->previous = token->kind;
    }
    return !fault || syntax_error(reader->text, token->stretch.start, fault, error);
}
