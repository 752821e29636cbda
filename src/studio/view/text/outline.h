/* What the viewers of structured text share: indented lines, each with a path and a source line. */
#ifndef SHIPDIFF_STUDIO_VIEW_TEXT_OUTLINE_H
#define SHIPDIFF_STUDIO_VIEW_TEXT_OUTLINE_H

#include "studio/view/viewer.h"

enum {
    NESTING_LIMIT = 512
};

/* A run of a Text's bytes. */
typedef struct {
    uint32_t start, size;
} Stretch;

/* The first two are to be set, and the rest zeroed. */
typedef struct {
    const Text *source;
    Rendering *rendering;
    size_t depth;
    Buffer path; /* the place of a line, as it is when the line begins */
    Buffer line; /* empty between lines */
} Outline;

/* Continues the line, or begins one, with words that stand for the source's at `offset`. */
void outline_say(Outline *outline, uint32_t offset, const char *words);
/* The same with the source's own bytes, whose line ends end lines here too. */
void outline_copy(Outline *outline, Stretch stretch);
/* Does nothing between lines. */
void outline_end_line(Outline *outline);
/* Appends the source's bytes to the path, or the start of them if they are many. */
void outline_extend_path(Outline *outline, Stretch stretch);
/* Ends the last line, and frees the outline. */
void outline_finish(Outline *outline);

/* Names the places that changed, unless the whole file was added or deleted. */
void outline_summarise(const ViewDiff *diff, Buffer *out);

static inline const char *stretch_bytes(const Text *text, Stretch stretch)
{
    return buffer_text(&text->bytes) + stretch.start;
}

/* The four characters that JSON and XML take as white space. */
static inline bool is_white_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

bool stretch_is(const Text *text, Stretch stretch, const char *word);
bool stretches_equal(const Text *left_text, Stretch left, const Text *right_text, Stretch right);
bool stretch_has_line_end(const Text *text, Stretch stretch);

/* An ERROR_FORMAT such as "line 3: a comma is missing". */
MUST_CHECK bool syntax_error(const Text *text, uint32_t offset, const char *cause, Error *error);
/* `endings` ends in NULL. */
bool subject_is_text_named(const Subject *subject, const char *const *endings);
/* Whether equal runs of the two texts come from equal bytes of the files. */
bool subjects_are_encoded_alike(const Subject sides[SIDE_COUNT]);

#endif
