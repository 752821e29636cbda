#include "studio/view/engine/godot_types.h"

enum {
    NONE = -1
};

static const GodotType types[] = {
    {"null", {1, 0, 0}, .shape = SHAPE_NOTHING},
    {"", {2, 1, 1}, SHAPE_NUMBERS, NUMBER_BOOL, 1},
    {"", {3, 2, 2}, SHAPE_NUMBERS, NUMBER_INT32, 1},
    {"", {40, NONE, NONE}, SHAPE_NUMBERS, NUMBER_INT64, 1},
    {"", {4, 3, 3}, SHAPE_NUMBERS, NUMBER_REAL, 1},
    {"", {41, NONE, NONE}, SHAPE_NUMBERS, NUMBER_DOUBLE, 1},
    {"", {5, 4, 4}, .shape = SHAPE_STRING},
    {"", {44, NONE, 21}, .shape = SHAPE_STRING},
    {"Vector2", {10, 5, 5}, SHAPE_NUMBERS, NUMBER_REAL, 2},
    {"Vector2i", {45, NONE, 6}, SHAPE_NUMBERS, NUMBER_INT32, 2},
    {"Rect2", {11, 6, 7}, SHAPE_NUMBERS, NUMBER_REAL, 4},
    {"Rect2i", {46, NONE, 8}, SHAPE_NUMBERS, NUMBER_INT32, 4},
    {"Vector3", {12, 7, 9}, SHAPE_NUMBERS, NUMBER_REAL, 3},
    {"Vector3i", {47, NONE, 10}, SHAPE_NUMBERS, NUMBER_INT32, 3},
    {"Transform2D", {18, 8, 11}, SHAPE_NUMBERS, NUMBER_REAL, 6},
    {"Vector4", {50, NONE, 12}, SHAPE_NUMBERS, NUMBER_REAL, 4},
    {"Vector4i", {51, NONE, 13}, SHAPE_NUMBERS, NUMBER_INT32, 4},
    {"Plane", {13, 9, 14}, SHAPE_NUMBERS, NUMBER_REAL, 4},
    {"Quaternion", {14, 10, 15}, SHAPE_NUMBERS, NUMBER_REAL, 4},
    {"AABB", {15, 11, 16}, SHAPE_NUMBERS, NUMBER_REAL, 6},
    {"Basis", {16, 12, 17}, SHAPE_NUMBERS, NUMBER_REAL, 9},
    {"Transform3D", {17, 13, 18}, SHAPE_NUMBERS, NUMBER_REAL, 12},
    {"Projection", {52, NONE, 19}, SHAPE_NUMBERS, NUMBER_REAL, 16},
    {"Color", {20, 14, 20}, SHAPE_NUMBERS, NUMBER_FLOAT, 4},
    {"RID", {23, NONE, NONE}, SHAPE_NUMBERS, NUMBER_INT32, 1},
    {"RID", {NONE, NONE, 23}, SHAPE_NUMBERS, NUMBER_INT64, 1},
    {"Callable", {42, NONE, 25}, .shape = SHAPE_NOTHING},
    {"Signal", {43, NONE, NONE}, .shape = SHAPE_NOTHING},
    {"NodePath", {22, 15, 22}, .shape = SHAPE_NODE_PATH},
    {"", {24, 17, 24}, .shape = SHAPE_OBJECT},
    {"", {26, 18, 27}, .shape = SHAPE_DICTIONARY},
    {"", {30, 19, 28}, .shape = SHAPE_ARRAY},
    {"", {34, 23, 34}, .shape = SHAPE_STRINGS},
    {"PackedByteArray", {31, 20, 29}, SHAPE_PACKED, NUMBER_BYTE, 1},
    {"PackedInt32Array", {32, 21, 30}, SHAPE_PACKED, NUMBER_INT32, 1},
    {"PackedInt64Array", {48, NONE, 31}, SHAPE_PACKED, NUMBER_INT64, 1},
    {"PackedFloat32Array", {33, 22, 32}, SHAPE_PACKED, NUMBER_FLOAT, 1},
    {"PackedFloat64Array", {49, NONE, 33}, SHAPE_PACKED, NUMBER_DOUBLE, 1},
    {"PackedVector2Array", {37, 24, 35}, SHAPE_PACKED, NUMBER_REAL, 2},
    {"PackedVector3Array", {35, 25, 36}, SHAPE_PACKED, NUMBER_REAL, 3},
    {"PackedColorArray", {36, 26, 37}, SHAPE_PACKED, NUMBER_FLOAT, 4},
    {"PackedVector4Array", {53, NONE, 38}, SHAPE_PACKED, NUMBER_REAL, 4},
};

const GodotType *godot_type(GodotCoding coding, uint64_t tag)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].tags[coding] != NONE && (uint8_t)types[i].tags[coding] == tag)
            return &types[i];
    return NULL;
}
