/* How a SerializedFile describes the two classes in a bundle of TextAssets. */
#ifndef SHIPDIFF_STUDIO_BUNDLES_TYPE_TREES_H
#define SHIPDIFF_STUDIO_BUNDLES_TYPE_TREES_H

#include "core/base/buffer.h"
#include "studio/bundles/unity_profile.h"

typedef enum {
    TYPE_ASSET_BUNDLE,
    TYPE_TEXT_ASSET
} WrittenType;

/* Appends the class's entry in the list of types, with its tree. */
void type_tree_append(Buffer *out, WrittenType type, const UnityLayout *layout);

#endif
