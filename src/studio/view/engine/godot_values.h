/* Godot's Variants, which it stores in one way in resources and in another in settings. */
#ifndef SHIPDIFF_STUDIO_VIEW_ENGINE_GODOT_VALUES_H
#define SHIPDIFF_STUDIO_VIEW_ENGINE_GODOT_VALUES_H

#include "studio/view/engine/scalars.h"

typedef enum {
    CODING_RESOURCE,
    CODING_SETTINGS_3,
    CODING_SETTINGS_4,
    CODING_COUNT
} GodotCoding;

typedef enum {
    GODOT_PLAIN,   /* its text is all there is to it */
    GODOT_STRING,  /* its text has no quotes yet */
    GODOT_LIST,    /* its children are items */
    GODOT_ENTRIES, /* its children are keys and values in turn */
} GodotForm;

/* Its descendants follow it. */
typedef struct {
    const char *text; /* of a list or entries, the class if it has one */
    Cursor numbers;   /* the bytes of a packed array */
    uint32_t span;    /* how many values on its next sibling is */
    GodotForm form;
} GodotValue;

typedef ARRAY(const char *) GodotNames;

/* Starts zeroed but for what its user knows. */
typedef struct {
    Scanner scanner;
    GodotCoding coding;
    ARRAY(GodotValue) values;
    Arena texts;
    Work *work;
    Error *error;
    /* Of a resource file. */
    uint32_t format;
    bool wide_reals;
    GodotNames names;
    GodotNames externals;
    GodotNames internals; /* empty where references give ids, not indices */
} GodotReader;

/* A length, then that many bytes. It lives as long as the reader. */
NEVER_NULL const char *godot_take_string(GodotReader *reader);
/* In a resource, a name may be an index into the file's table instead. */
NEVER_NULL const char *godot_take_name(GodotReader *reader);
/* Adds one value and its descendants to `values`. Damage is an ERROR_FORMAT. */
MUST_CHECK bool godot_take_value(GodotReader *reader);
/* Fails if the scanner ran past the end, or the work is cancelled. */
MUST_CHECK bool godot_reader_check(const GodotReader *reader);
void godot_reader_free(GodotReader *reader);

typedef struct {
    char text[24];
} GodotUid;

/* As the editor spells it: "uid://bjjywmvba0sve". */
GodotUid godot_uid(uint64_t uid);

/* Writes "name = value", beneath the sheet's path. */
void godot_write_property(Sheet *sheet, const char *name, const GodotValue *value);
/* Leaves "name = " out. */
void godot_write_value(Sheet *sheet, const GodotValue *value);

#endif
