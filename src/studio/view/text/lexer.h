/* The tokens of JavaScript and CSS, as far as breaking them into lines needs. */
#ifndef SHIPDIFF_STUDIO_VIEW_TEXT_LEXER_H
#define SHIPDIFF_STUDIO_VIEW_TEXT_LEXER_H

#include "studio/view/text/outline.h"

typedef enum {
    LEXEME_END,
    LEXEME_WORD,    /* a name, keyword or number */
    LEXEME_LITERAL, /* a string, regular expression, URL, or a template's text */
    LEXEME_COMMENT,
    LEXEME_MARK /* one byte of punctuation */
} LexemeKind;

typedef struct {
    LexemeKind kind;
    Stretch stretch;
    char mark; /* NUL unless it is a LEXEME_MARK */
    bool after_space, begins_line;
} Lexeme;

typedef enum {
    BRACKET_BRACE,
    BRACKET_LIST,        /* round or square */
    BRACKET_CONDITION,   /* the round one of `if`, `for` or `while` */
    BRACKET_SUBSTITUTION /* a template's ${ */
} Bracket;

/* The first two are to be set, and the rest zeroed. */
typedef struct {
    const Text *text;
    bool is_css;
    uint32_t at;
    Lexeme previous;    /* comments aside */
    bool after_operand; /* so a slash divides */
    Buffer brackets;    /* a Bracket for each that is open */
} Lexer;

MUST_CHECK bool lexer_read(Lexer *lexer, Lexeme *lexeme, Error *error);
/* BRACKET_BRACE outside all brackets. */
Bracket lexer_innermost(const Lexer *lexer);
/* Whether the word is among `words`, each of which has a space on both sides. */
bool lexer_word_is_among(const Lexer *lexer, const Lexeme *word, const char *words);
void lexer_free(Lexer *lexer);

#endif
