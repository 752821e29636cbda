/* Unity's type trees, which say what fields an object has. */
#ifndef SHIPDIFF_STUDIO_VIEW_ENGINE_UNITY_TYPES_H
#define SHIPDIFF_STUDIO_VIEW_ENGINE_UNITY_TYPES_H

#include "studio/view/engine/scalars.h"

typedef enum {
    FIELD_RECORD, /* its children, in order */
    FIELD_ARRAY,  /* a count, then its second child that many times */
    FIELD_UNSIGNED,
    FIELD_SIGNED,
    FIELD_REAL,
    FIELD_BOOL
} FieldKind;

/* Its descendants follow it. */
typedef struct {
    const char *type, *name;
    uint32_t span; /* how many fields on its next sibling is */
    int32_t size;  /* in bytes, of a number */
    FieldKind kind;
    uint8_t level;
    bool aligns; /* what follows starts at a multiple of four */
} UnityField;

typedef ARRAY(UnityField) UnityType;

/* Leaves `type` empty if the tree is damaged. The names point into the scanner's bytes. */
void unity_type_take(Scanner *metadata, uint32_t version, UnityType *type);

/* A type that the class may have in a file without type trees. False once `guess` is past them. */
bool unity_type_assume(int32_t class_id, uint32_t version, size_t guess, UnityType *type);
/* Works out spans and kinds from levels and sizes. Empties a type that makes no sense. */
void unity_type_link(UnityType *type);

static inline bool unity_field_is_number(const UnityField *field)
{
    return field->kind >= FIELD_UNSIGNED;
}

/* Of a FIELD_ARRAY. */
static inline const UnityField *unity_field_element(const UnityField *array)
{
    return array + 2;
}

#endif
