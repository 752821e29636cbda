/* What a Unity bundle offers to others, what it needs of them, and where its assets came from. */
#ifndef SHIPDIFF_STUDIO_AUDIT_UNITY_LINKS_H
#define SHIPDIFF_STUDIO_AUDIT_UNITY_LINKS_H

#include "core/base/array.h"
#include "core/io/source.h"

/* A bundle, a SerializedFile ("CAB-..." or "BuildPlayer-..."), or an object in the latter. */
typedef struct {
    const char *name;
    int64_t path_id; /* 0 unless it is an object */
} UnityTarget;

typedef ARRAY(UnityTarget) UnityTargets;

/* Starts zeroed. Unity ignores the case of these names. */
typedef struct {
    int32_t platform;
    UnityTargets offers;
    UnityTargets needs;              /* without type trees, perhaps only the files */
    ARRAY(const char *) asset_paths; /* in the project */
    Arena names;
} UnityLinks;

/* What is no bundle is an ERROR_FORMAT. Free `links` even after a failure. */
MUST_CHECK bool unity_links_read(Source *bundle, UnityLinks *links, Work *work, Error *error);
void unity_links_free(UnityLinks *links);

#endif
