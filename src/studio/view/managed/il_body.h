/* The body of a .NET method (ECMA-335, II.25.4 and III). */
#ifndef SHIPDIFF_STUDIO_VIEW_MANAGED_IL_BODY_H
#define SHIPDIFF_STUDIO_VIEW_MANAGED_IL_BODY_H

#include "studio/view/managed/token_names.h"

/*
 * Appends the size and fingerprint of the body at the start of `rest`, with each token resolved.
 * The strings that it loads become members of `place`.
 */
void il_body_describe(TokenNames *names, Span rest, Members *members, const char *place,
                      Buffer *out);
/* Appends UTF-16 text in quotes. */
void il_string_describe(Span text, Buffer *out);

#endif
