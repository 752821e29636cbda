/* The pictures of Texture2D objects, and other data that objects keep in a .resS node. */
#ifndef SHIPDIFF_STUDIO_VIEW_ENGINE_UNITY_TEXTURE_H
#define SHIPDIFF_STUDIO_VIEW_ENGINE_UNITY_TEXTURE_H

#include "studio/view/engine/unity_values.h"
#include "studio/view/media/texture.h"

enum {
    UNITY_CLASS_TEXTURE_2D = 28
};

typedef struct {
    Texture texture;       /* its width is 0 if the object is no texture */
    int64_t format;        /* Unity's number for it */
    const UnityFile *node; /* the raw one that holds the data; NULL if the object does */
    Source *bytes;         /* NULL if there are none in this bundle */
} UnityData;

UnityData unity_data_find(UnityAsset asset, const UnityValues *values);
/* Appends "773x225 RGBA32, 679.4 KB, sha256 ...". */
MUST_CHECK bool unity_data_describe(const UnityData *data, Buffer *out, Work *work, Error *error);
/* Gives the rendering its picture, or else a line that says why there is none. */
MUST_CHECK bool unity_data_draw(const UnityData *data, Rendering *rendering, Work *work,
                                Error *error);

#endif
