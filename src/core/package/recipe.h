/* A recipe says, for each member of a package in file order, how to come by its stored bytes. */
#ifndef SHIPDIFF_CORE_PACKAGE_RECIPE_H
#define SHIPDIFF_CORE_PACKAGE_RECIPE_H

#include "core/io/deflate.h"
#include "core/package/layout.h"

/* The values are part of the Layout format. */
typedef enum {
    STEP_COPY,        /* an old member's stored bytes */
    STEP_LITERAL,     /* the next bytes that travel with the recipe */
    STEP_STORE_OLD,   /* an old member's content */
    STEP_STORE_EDIT,  /* an edit's content */
    STEP_DEFLATE_OLD, /* the same two, compressed */
    STEP_DEFLATE_EDIT,
} StepKind;

typedef struct {
    uint8_t kind; /* StepKind */
    DeflateSettings deflate;
    uint32_t index; /* of the old member, or of the edit */
    uint32_t crc;   /* of what the compressor must make */
} Step;

static inline bool step_uses_edit(const Step *step)
{
    return step->kind == STEP_STORE_EDIT || step->kind == STEP_DEFLATE_EDIT;
}

static inline bool step_compresses(const Step *step)
{
    return step->kind == STEP_DEFLATE_OLD || step->kind == STEP_DEFLATE_EDIT;
}

/* False if it is damaged. Whether an index names anything is for the caller to check. */
MUST_CHECK bool recipe_read(Cursor *cursor, Step *steps, size_t count);

#endif
