/*
 * What an assembly or class declares, in an order that does not depend on the compiler's. Failures
 * are left in the file's image.
 */
#ifndef SHIPDIFF_STUDIO_VIEW_MANAGED_MEMBERS_H
#define SHIPDIFF_STUDIO_VIEW_MANAGED_MEMBERS_H

#include "studio/formats/span.h"
#include "studio/view/viewer.h"

/* In the order in which a summary counts them. */
typedef enum {
    MEMBER_TYPE,
    MEMBER_METHOD,
    MEMBER_FIELD,
    MEMBER_CONSTANT,
    MEMBER_STRING,
    MEMBER_RESOURCE,
    MEMBER_REFERENCE,
    MEMBER_ATTRIBUTE,
    MEMBER_VERSION, /* of several that changed, the summary gives the first by name */
    MEMBER_NOTE,    /* the summary names one only if nothing else changed */
    MEMBER_STAMP,   /* the summary names none */
    MEMBER_KINDS
} MemberKind;

/* The first four fields tell which it is, and `value` what it is like. A text may be NULL. */
typedef struct {
    MemberKind kind;
    const char *place; /* the type that it lies in; one in parentheses is listed after the types */
    const char *name, *signature;
    const char *value;
} Member;

typedef struct Members Members;

typedef struct {
    uint32_t mask, value;
    const char *word; /* NULL ends a table */
} FlagWord;

/* Stands for bytes that are too many to show. It tells them apart, but proves nothing. */
typedef uint64_t Fingerprint;

/* Has `list` add the file's members, and makes a line of each. */
MUST_CHECK bool members_render(const Subject *subject, void (*list)(Span file, Members *members),
                               Rendering *rendering, Work *work, Error *error);
/* Copies the texts. */
void members_add(Members *members, Member member);
/* "2 methods changed, 1 string added: Player.Hit, Player.Heal" */
void members_summarise(const ViewDiff *diff, Buffer *out);

/* Both start from 0, or from an earlier result. */
Fingerprint fingerprint_number(Fingerprint before, uint64_t number);
Fingerprint fingerprint_bytes(Fingerprint before, const void *bytes, size_t size);
void fingerprint_describe(Fingerprint fingerprint, Buffer *out);

/* Puts a fingerprint in the place of the end of a long text. */
void member_text_shorten(Buffer *text);
/* Appends a word and a space for each flag that has one, and the other flags as a number. */
void member_flags_describe(uint32_t flags, const FlagWord *words, Buffer *out);
/* Appends an IEEE number of 4 or 8 bytes, in the fewest digits that tell it from all others. */
void member_real_describe(uint64_t bits, size_t width, Buffer *out);

#endif
