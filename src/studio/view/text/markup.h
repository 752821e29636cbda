/*
 * XML as a list of its parts, spelled as in the file. A parser that resolves entities and
 * normalises values could not prove that two files differ in white space alone.
 */
#ifndef SHIPDIFF_STUDIO_VIEW_TEXT_MARKUP_H
#define SHIPDIFF_STUDIO_VIEW_TEXT_MARKUP_H

#include "studio/view/text/outline.h"

#define NO_PART UINT32_MAX

typedef enum {
    PART_OPEN,      /* an element's name; its attributes follow */
    PART_ATTRIBUTE, /* an attribute's name; its value follows */
    PART_VALUE,     /* with its quotes */
    PART_CLOSE,     /* the name in an end tag, or nothing for "/>" */
    PART_TEXT,      /* characters or CDATA */
    PART_LAYOUT,    /* white space in an element that holds only elements, or around the root */
    PART_ASIDE      /* a comment, an instruction or the document type */
} PartKind;

typedef struct {
    Stretch stretch;
    uint32_t parent; /* the PART_OPEN that it belongs to, or NO_PART */
    PartKind kind;
    /* Of a PART_OPEN: */
    bool has_elements;
    bool keeps_space; /* it, or one around it, has text or xml:space="preserve" */
} Part;

/* `text` is to be set, and the rest zeroed. */
typedef struct {
    const Text *text;
    ARRAY(Part) parts;
    bool has_declarations; /* its document type may give white space a meaning */
} Markup;

MUST_CHECK bool markup_read(Markup *markup, Work *work, Error *error);
void markup_free(Markup *markup);

#endif
