#include "studio/view/text/lexer.h"

#include <string.h>

#include "core/base/text.h"

enum {
    KEYWORD_MOST_BYTES = 10
};

static bool is_word_byte(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || byte == '_' || byte == '$' || byte == '\\' ||
           (uint8_t)byte >= 0x80;
}

/* Each measure is 0 for what is not closed. */
static size_t measure_word(const char *bytes)
{
    size_t at = 0;
    while (is_word_byte(bytes[at]))
        at += bytes[at] == '\\' && bytes[at + 1] ? 2 : 1;
    return at;
}

/* Up to and with `closing`, which in a regular expression does not count within a class. */
static size_t measure_quoted(const char *bytes, char closing)
{
    bool in_class = false;
    for (size_t at = 1; bytes[at] && bytes[at] != '\n'; at++) {
        if (bytes[at] == '\\' && bytes[at + 1])
            at += bytes[at + 1] == '\r' && bytes[at + 2] == '\n' ? 2 : 1;
        else if (bytes[at] == closing && !in_class)
            return at + 1;
        else if (closing == '/' && (bytes[at] == '[' || bytes[at] == ']'))
            in_class = bytes[at] == '[';
    }
    return 0;
}

static size_t measure_block_comment(const char *bytes)
{
    for (size_t at = 2; bytes[at]; at++)
        if (bytes[at] == '*' && bytes[at + 1] == '/')
            return at + 2;
    return 0;
}

/* From a backtick or the end of a substitution, to the next of either. */
static size_t measure_template(const char *bytes)
{
    for (size_t at = 1; bytes[at]; at++) {
        if (bytes[at] == '\\' && bytes[at + 1])
            at++;
        else if (bytes[at] == '`')
            return at + 1;
        else if (bytes[at] == '$' && bytes[at + 1] == '{')
            return at + 2;
    }
    return 0;
}

static bool begins_bare_url(const char *bytes)
{
    if (!text_starts_with(bytes, "url("))
        return false;
    bytes += strlen("url(");
    bytes += strspn(bytes, " \t\r\n");
    return *bytes != '"' && *bytes != '\'';
}

static size_t measure(const Lexer *lexer, const char *bytes, LexemeKind *kind)
{
    const bool is_script = !lexer->is_css;
    *kind = LEXEME_COMMENT;
    if (bytes[0] == '/' && bytes[1] == '*')
        return measure_block_comment(bytes);
    if (is_script && ((bytes[0] == '/' && bytes[1] == '/') || (bytes[0] == '#' && bytes[1] == '!')))
        return strcspn(bytes, "\r\n");
    *kind = LEXEME_LITERAL;
    if (*bytes == '"' || *bytes == '\'' || (is_script && *bytes == '/' && !lexer->after_operand))
        return measure_quoted(bytes, *bytes);
    if (is_script &&
        (*bytes == '`' || (*bytes == '}' && lexer_innermost(lexer) == BRACKET_SUBSTITUTION)))
        return measure_template(bytes);
    if (lexer->is_css && begins_bare_url(bytes))
        return measure_quoted(bytes, ')');
    *kind = is_word_byte(*bytes) ? LEXEME_WORD : LEXEME_MARK;
    return *kind == LEXEME_WORD ? measure_word(bytes) : 1;
}

static Bracket close_bracket(Lexer *lexer)
{
    const Bracket bracket = lexer_innermost(lexer);
    if (lexer->brackets.size > 0)
        buffer_truncate(&lexer->brackets, lexer->brackets.size - 1);
    return bracket;
}

/* This and the next keep the brackets, and yield whether an operand has just ended. */
static bool follow_mark(Lexer *lexer, const Lexeme *lexeme)
{
    const char mark = lexeme->mark;
    if (mark == '(' && lexer_word_is_among(lexer, &lexer->previous, " if for while with "))
        buffer_append_byte(&lexer->brackets, BRACKET_CONDITION);
    else if (mark == '(' || mark == '[' || mark == '{')
        buffer_append_byte(&lexer->brackets, mark == '{' ? BRACKET_BRACE : BRACKET_LIST);
    else if (mark == ')' || mark == ']' || mark == '}')
        return close_bracket(lexer) == BRACKET_LIST;
    return (mark == '+' || mark == '-') && lexer->previous.mark == mark && !lexeme->after_space;
}

static bool follow(Lexer *lexer, const Lexeme *lexeme)
{
    static const char operators[] =
        " return typeof instanceof case in void delete new throw else do yield await default ";
    const char *bytes = stretch_bytes(lexer->text, lexeme->stretch);
    if (lexeme->kind == LEXEME_MARK)
        return follow_mark(lexer, lexeme);
    if (lexeme->kind == LEXEME_WORD)
        return lexer->previous.mark == '.' || !lexer_word_is_among(lexer, lexeme, operators);
    if (bytes[0] == '}')
        close_bracket(lexer);
    if (bytes[lexeme->stretch.size - 1] != '{')
        return true;
    buffer_append_byte(&lexer->brackets, BRACKET_SUBSTITUTION);
    return false;
}

bool lexer_read(Lexer *lexer, Lexeme *lexeme, Error *error)
{
    const char *bytes = buffer_text(&lexer->text->bytes) + lexer->at;
    *lexeme = (Lexeme){.kind = LEXEME_END, .after_space = is_white_space(*bytes)};
    for (; is_white_space(*bytes); bytes++, lexer->at++)
        lexeme->begins_line |= *bytes == '\n' || *bytes == '\r';
    if (*bytes == '\0')
        return true;
    lexeme->stretch = (Stretch){lexer->at, (uint32_t)measure(lexer, bytes, &lexeme->kind)};
    if (lexeme->stretch.size == 0)
        return syntax_error(lexer->text, lexer->at,
                            "a string, comment or regular expression is not closed", error);
    if (lexeme->kind == LEXEME_MARK)
        lexeme->mark = *bytes;
    lexer->at += lexeme->stretch.size;
    if (lexeme->kind != LEXEME_COMMENT) {
        lexer->after_operand = follow(lexer, lexeme);
        lexer->previous = *lexeme;
    }
    return true;
}

Bracket lexer_innermost(const Lexer *lexer)
{
    const Buffer *open = &lexer->brackets;
    return open->size > 0 ? (Bracket)open->bytes[open->size - 1] : BRACKET_BRACE;
}

bool lexer_word_is_among(const Lexer *lexer, const Lexeme *word, const char *words)
{
    const size_t size = word->stretch.size;
    char spaced[KEYWORD_MOST_BYTES + sizeof "  "] = " ";
    if (word->kind != LEXEME_WORD || size < 2 || size > KEYWORD_MOST_BYTES)
        return false;
    memcpy(spaced + 1, stretch_bytes(lexer->text, word->stretch), size);
    spaced[size + 1] = ' ';
    return strstr(words, spaced) != NULL;
}

void lexer_free(Lexer *lexer)
{
    buffer_free(&lexer->brackets);
}
