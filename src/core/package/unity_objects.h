/* The objects in the serialized nodes of a Unity bundle. */
#ifndef SHIPDIFF_CORE_PACKAGE_UNITY_OBJECTS_H
#define SHIPDIFF_CORE_PACKAGE_UNITY_OBJECTS_H

#include "core/package/unity_archive.h"

enum {
    UNITY_CLASS_GAME_OBJECT = 1,
    UNITY_CLASS_TEXT_ASSET = 49,
    UNITY_CLASS_MONO_BEHAVIOUR = 114,
    UNITY_CLASS_ASSET_BUNDLE = 142,
};

#define UNITY_NO_TREE UINT32_MAX

typedef struct {
    int64_t path_id;
    int32_t class_id;
    uint32_t tree;          /* index into `trees`, or UNITY_NO_TREE */
    bool name_first;        /* its class starts with m_Name */
    const char *class_name; /* NULL if it is not known */
    const char *name;       /* "" if it has none */
    /* Its content in the decoded stream: a TextAsset's m_Script, or all of any other object. */
    uint64_t offset, size;
} UnityObject;

/* Starts zeroed. */
typedef struct {
    ARRAY(UnityObject) list; /* in the order of their bytes */
    const char *editor;      /* the version of Unity that the file states */
    int32_t build_target;
    Arena names;
    /* For whoever reads the objects' fields. */
    uint32_t version; /* of the format */
    bool big_endian;
    Buffer metadata;
    ARRAY(size_t) trees; /* where each type tree starts in `metadata` */
    size_t table_end;    /* and where the table of objects ends */
} UnityObjects;

/* Fills the empty `objects` from a serialized node. What is not understood is an ERROR_FORMAT. */
MUST_CHECK bool unity_objects_read(Source *stream, const PackageReading *reading,
                                   const UnityNode *node, UnityObjects *objects, Work *work,
                                   Error *error);
void unity_objects_free(UnityObjects *objects);

/*
 * Counts a bundle's TextAssets, and its other objects and raw nodes. The AssetBundle object, which
 * is the bundle's own index, counts as neither. What is no readable bundle is an ERROR_FORMAT.
 */
MUST_CHECK bool unity_count_assets(Source *file, const PackageReading *reading, size_t *texts,
                                   size_t *others, Work *work, Error *error);

#endif
