/* What a Unity bundle is called, and which others it needs. */
#ifndef SHIPDIFF_STUDIO_VIEW_ENGINE_UNITY_LINKS_H
#define SHIPDIFF_STUDIO_VIEW_ENGINE_UNITY_LINKS_H

#include "core/base/array.h"
#include "core/io/source.h"

typedef ARRAY(const char *) UnityNames;

/* Starts zeroed. Unity ignores the case of these names. */
typedef struct {
    const char *name;          /* "" if the bundle does not say */
    UnityNames files;          /* its own SerializedFiles: "CAB-..." or "BuildPlayer-..." */
    UnityNames needed_files;   /* those of other bundles that it refers to, each once */
    UnityNames needed_bundles; /* its m_Dependencies; empty if they cannot be read */
    Arena names;
} UnityLinks;

/* What is no bundle is an ERROR_FORMAT. Free `links` even after a failure. */
MUST_CHECK bool unity_links_read(Source *bundle, UnityLinks *links, Work *work, Error *error);
void unity_links_free(UnityLinks *links);

#endif
