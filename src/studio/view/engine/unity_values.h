/* A Unity object, taken apart by its type tree. */
#ifndef SHIPDIFF_STUDIO_VIEW_ENGINE_UNITY_VALUES_H
#define SHIPDIFF_STUDIO_VIEW_ENGINE_UNITY_VALUES_H

#include "studio/view/engine/unity_assets.h"

/*
 * Its descendants follow it. A string, vector or map is one value, not a record around an array.
 * An array of numbers has no descendants: the numbers are its bytes.
 */
typedef struct {
    const UnityField *field;
    const UnityField *element; /* NULL unless it is an array */
    uint32_t span;             /* how many values on its next sibling is */
    uint32_t at, size;         /* its bytes, without an array's count */
} UnityValue;

/* Starts zeroed. */
typedef struct {
    Buffer bytes;
    bool big_endian;
    ARRAY(UnityValue) list; /* the object itself is first */
    UnityType assumed;      /* what `list` refers to, if the file has no type trees */
} UnityValues;

/* It is an ERROR_FORMAT if the object's type is not known, or it does not fill that exactly. */
MUST_CHECK bool unity_values_read(UnityAsset asset, UnityValues *values, Work *work, Error *error);
void unity_values_free(UnityValues *values);

/* These take NULL for a value that is absent, and give NULL, 0 or "" for it. */
const UnityValue *unity_value_child(const UnityValue *parent, const char *name);
int64_t unity_value_integer(const UnityValues *values, const UnityValue *value);
/* The caller frees it. */
NEVER_NULL char *unity_value_text(const UnityValues *values, const UnityValue *value);
Scanner unity_value_scan(const UnityValues *values, const UnityValue *value);

#endif
