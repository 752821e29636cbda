/* Writes UnityFS bundles of TextAssets, laid out as the Unity editor lays them out. */
#ifndef SHIPDIFF_STUDIO_BUNDLES_TEXT_BUNDLE_H
#define SHIPDIFF_STUDIO_BUNDLES_TEXT_BUNDLE_H

#include "core/io/source.h"
#include "studio/bundles/unity_profile.h"

enum {
    BUNDLE_OBJECT_ID = 1 /* the path id of the AssetBundle object, which lists the assets */
};

typedef struct {
    const char *name; /* the file's, without its extension */
    const char *path; /* within the project, in lower case */
    int64_t id;       /* its own, and neither 0 nor BUNDLE_OBJECT_ID */
    Source *content;
    size_t preload_index; /* its own, and below the count of assets */
} TextAsset;

/* What pack leaves zero lets a test rebuild the editor's own bundles, byte for byte. */
typedef struct {
    const UnityProfile *profile;
    int32_t build_target;
    const char *name;        /* in lower case; a client holds only one bundle of a name at a time */
    const char *object_name; /* of the AssetBundle object; NULL for `name` */
    const char *node_name;   /* of the SerializedFile; NULL to derive it from `name` */
    const TextAsset *assets; /* sorted by path */
    size_t asset_count;
    bool has_main_asset;  /* the first one */
    bool explicit_layout; /* as the scriptable build pipeline marks its bundles */
    bool uncompressed;
} TextBundle;

/* Refuses more content than a bundle can hold. `name` is for the message. */
MUST_CHECK bool text_bundle_check_size(const char *name, uint64_t size, Error *error);

/* The SerializedFile inside the bundle. It retains the contents, and reads them on demand. */
MUST_CHECK bool text_bundle_serialize(const TextBundle *bundle, Source **file, Error *error);

/* Equal arguments give equal bytes. `work` counts the plain bytes. */
MUST_CHECK bool text_bundle_write(const TextBundle *bundle, Sink sink, Work *work, Error *error);

#endif
