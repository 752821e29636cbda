/* The types of Godot's Variants. */
#ifndef SHIPDIFF_STUDIO_VIEW_ENGINE_GODOT_TYPES_H
#define SHIPDIFF_STUDIO_VIEW_ENGINE_GODOT_TYPES_H

#include "studio/view/engine/godot_values.h"

typedef enum {
    SHAPE_NOTHING,
    SHAPE_NUMBERS, /* `components` of them */
    SHAPE_PACKED,  /* a count, then that many times `components` numbers */
    SHAPE_STRING,
    SHAPE_STRINGS,
    SHAPE_NODE_PATH,
    SHAPE_OBJECT,
    SHAPE_DICTIONARY,
    SHAPE_ARRAY
} GodotShape;

typedef enum {
    NUMBER_BOOL,
    NUMBER_BYTE,
    NUMBER_INT32,
    NUMBER_INT64,
    NUMBER_FLOAT,
    NUMBER_DOUBLE,
    NUMBER_REAL /* as wide as the engine was built to have it */
} GodotNumber;

typedef struct {
    const char *name; /* "" for a lone number */
    int8_t tags[CODING_COUNT];
    GodotShape shape;
    GodotNumber number;
    uint8_t components;
} GodotType;

/* NULL if it is not known. */
const GodotType *godot_type(GodotCoding coding, uint64_t tag);

#endif
