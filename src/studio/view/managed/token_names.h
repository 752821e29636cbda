/* What an assembly's tokens stand for, in words that stay the same when its rows are renumbered. */
#ifndef SHIPDIFF_STUDIO_VIEW_MANAGED_TOKEN_NAMES_H
#define SHIPDIFF_STUDIO_VIEW_MANAGED_TOKEN_NAMES_H

#include "studio/view/managed/members.h"
#include "studio/view/managed/metadata.h"

typedef struct {
    const char *whole; /* such as "Game.Player.Hit(int) void" */
    Fingerprint fingerprint;
    Token parent; /* the type or method that declares it, or 0 */
} TokenName;

typedef struct {
    const Metadata *metadata;
    TokenName *rows[TABLE_COUNT]; /* each is named when it is first asked for */
    Arena texts;
    unsigned depth;
} TokenNames;

void token_names_open(TokenNames *names, const Metadata *metadata);
void token_names_close(TokenNames *names);

/* The name of row 0, or after a failure, is "". */
TokenName token_name(TokenNames *names, Token token);
/* Appends a row's own name, if it has one, without its parent's. */
void token_describe_own_name(TokenNames *names, Token token, Buffer *out);
/* Appends "(int) void" for a method, " int" for a field, and nothing for a row without one. */
void token_describe_signature(TokenNames *names, Token token, Buffer *out);

#endif
