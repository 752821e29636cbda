/* Asking on the status line: for a line of text, or for yes or no. */
#ifndef SHIPDIFF_UI_KIT_PROMPT_H
#define SHIPDIFF_UI_KIT_PROMPT_H

#include "ui/kit/screen.h"

/* Called once the prompt has closed, unless it was cancelled. A question's `text` is empty. */
typedef void PromptAnswer(void *context, const char *text);

/* The label and the question are string constants. */
void prompt_open(Screen *screen, const char *label, const char *text, PromptAnswer *answer,
                 void *context);
/* What is typed is not shown, and is wiped afterwards. */
void prompt_open_secret(Screen *screen, const char *label, PromptAnswer *answer, void *context);
void prompt_ask(Screen *screen, const char *question, PromptAnswer *yes, void *context);

/* Keeps a path from a prompt. No shell has seen it, but people type ~/ as if one had. */
const char *prompt_keep_path(Arena *strings, const char *text);

#endif
