/* What Unity objects are called, with or without type trees. */
#ifndef SHIPDIFF_STUDIO_VIEW_ENGINE_UNITY_NAMES_H
#define SHIPDIFF_STUDIO_VIEW_ENGINE_UNITY_NAMES_H

#include "studio/view/engine/unity_assets.h"

/* Each has a NULL `object` if there is none, or it lies in another bundle. */
typedef struct {
    UnityAsset owner;  /* a component's GameObject */
    UnityAsset script; /* a MonoBehaviour's */
} UnityKin;

UnityKin unity_find_kin(UnityAsset asset);

/* `Sprite "logo"`, or `Button of "Start"`; with a path id where that name is not the only one. */
void unity_append_name(UnityAsset asset, Buffer *out);
/* The target's name, else "none", or its path id and file. */
void unity_append_reference(UnityAsset from, int64_t file_id, int64_t path_id, Buffer *out);

#endif
