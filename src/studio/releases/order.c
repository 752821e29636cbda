#include "studio/releases/order.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/array.h"
#include "core/base/memory.h"
#include "core/base/text.h"

/* Where two names first differ, the one with the lower rank is the earlier. */
typedef enum {
    RANK_DEV,
    RANK_ALPHA,
    RANK_BETA,
    RANK_PREVIEW,
    RANK_CANDIDATE,
    RANK_END,
    RANK_WORD,
    RANK_NUMBER
} Rank;

typedef struct {
    Rank rank;
    const char *text;
    size_t size;
} Token;

static bool is_letter(char byte)
{
    return isalpha((uint8_t)byte) || !isascii(byte);
}

static Rank rank_word(const char *word, size_t size)
{
    static const struct {
        const char *word;
        Rank rank;
    } stages[] = {
        {"dev", RANK_DEV}, {"alpha", RANK_ALPHA}, {"a", RANK_ALPHA},         {"beta", RANK_BETA},
        {"b", RANK_BETA},  {"pre", RANK_PREVIEW}, {"preview", RANK_PREVIEW}, {"rc", RANK_CANDIDATE},
    };
    /* 1.0b2 is a beta of 1.0, but 1.0b is its second hotfix. */
    if (size == 1 && !isdigit((uint8_t)word[1]))
        return RANK_WORD;
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        if (strlen(stages[i].word) == size && text_starts_with(word, stages[i].word))
            return stages[i].rank;
    return RANK_WORD;
}

static Token take_token(const char **rest)
{
    const char *start = *rest;
    while (*start && !isdigit((uint8_t)*start) && !is_letter(*start))
        start++;
    if ((*start == 'v' || *start == 'V') && isdigit((uint8_t)start[1]))
        start++;
    while (*start == '0' && isdigit((uint8_t)start[1]))
        start++;
    const bool number = isdigit((uint8_t)*start);
    size_t size = 0;
    while (number ? isdigit((uint8_t)start[size]) : is_letter(start[size]))
        size++;
    *rest = start + size;
    if (size == 0)
        return (Token){RANK_END, start, 0};
    return (Token){number ? RANK_NUMBER : rank_word(start, size), start, size};
}

/* Numbers are compared as text, so they may have any length. */
static int order_tokens(Token left, Token right)
{
    if (left.rank != right.rank || left.rank <= RANK_END)
        return ORDER_OF(left.rank, right.rank);
    if (left.rank == RANK_NUMBER && left.size != right.size)
        return ORDER_OF(left.size, right.size);
    for (size_t i = 0; i < MIN(left.size, right.size); i++) {
        const int lower_case = 0x20;
        const int order = ((unsigned char)left.text[i] | lower_case) -
                          ((unsigned char)right.text[i] | lower_case);
        if (order != 0)
            return order;
    }
    return ORDER_OF(left.size, right.size);
}

int version_order(const char *left, const char *right)
{
    for (;;) {
        const Token token = take_token(&left);
        const int order = order_tokens(token, take_token(&right));
        if (order != 0 || token.rank == RANK_END)
            return order;
    }
}

size_t version_stem_size(const char *file_name)
{
    const char *dot = strrchr(file_name, '.'), *rest = dot;
    const size_t size = strlen(file_name), tar = strlen(".tar");
    if (!dot || (take_token(&rest).rank != RANK_WORD && !text_ends_with(dot, ".7z")))
        return size;
    const size_t stem = (size_t)(dot - file_name);
    return stem > tar && text_starts_with(dot - tar, ".tar") ? stem - tar : stem;
}
