/* All that a Unity bundle, or a file outside one, says about its objects. */
#ifndef SHIPDIFF_STUDIO_VIEW_ENGINE_UNITY_ASSETS_H
#define SHIPDIFF_STUDIO_VIEW_ENGINE_UNITY_ASSETS_H

#include "core/package/unity_objects.h"
#include "studio/view/engine/unity_types.h"
#include "studio/view/viewer.h"

/* The type of a field that is marked SerializeReference. */
typedef struct {
    const char *class_name, *space, *assembly;
    UnityType type;
} ManagedType;

/* A node: a SerializedFile, or raw data, which has only the first. */
typedef struct {
    UnityNode node;
    UnityObjects objects;
    ARRAY(UnityType) types;        /* by an object's `tree` */
    ARRAY(ManagedType) managed;    /* sorted */
    ARRAY(const char *) externals; /* the names of the files that it refers to */
    uint32_t *by_id;               /* the objects' indices, sorted by path id */
    bool *has_namesake;            /* by object: another of its class has its name */
} UnityFile;

/* It is only read once it is open. */
typedef struct {
    Source *stream;
    UnityArchive archive;   /* zeroed outside a bundle */
    ARRAY(UnityFile) files; /* sorted by name */
} UnityAssets;

typedef struct {
    const UnityAssets *assets;
    const UnityFile *file;
    const UnityObject *object; /* NULL if there is none, or for a raw node */
} UnityAsset;

/* `stream` is the decoded stream if that is at hand, else NULL. Free it even after a failure. */
MUST_CHECK bool unity_assets_open(Source *source, Source *stream, UnityAssets *assets, Work *work,
                                  Error *error);
void unity_assets_free(UnityAssets *assets);

/* By the last part of `path`, in any case. NULL if it lies elsewhere. */
const UnityFile *unity_assets_find_file(const UnityAssets *assets, const char *path);
/* What a reference in `from` leads to. A `file_id` of 0 is the same file. */
UnityAsset unity_asset_follow(UnityAsset from, int64_t file_id, int64_t path_id);
/* NULL if the file has no such type. */
const UnityType *unity_file_managed_type(const UnityFile *file, const ManagedType *named);

/* Finds what the subject is. Give `asset->assets` to view_cache_return, even after a failure. */
MUST_CHECK bool unity_asset_borrow(const Subject *subject, UnityAsset *asset, Work *work,
                                   Error *error);

#endif
