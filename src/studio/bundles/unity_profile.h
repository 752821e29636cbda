/* What differs between the bundles that Unity versions write. */
#ifndef SHIPDIFF_STUDIO_BUNDLES_UNITY_PROFILE_H
#define SHIPDIFF_STUDIO_BUNDLES_UNITY_PROFILE_H

#include <stdint.h>

#include "core/base/error.h"

typedef struct {
    uint8_t archive_version; /* of the UnityFS archive */
    bool pads_blocks;        /* the blocks start at a multiple of 16 */
    uint8_t file_version;    /* of the SerializedFile */
    uint16_t least_data_offset;
    uint8_t object_alignment;
    uint8_t path_flags;    /* the ways in which a client may name an asset */
    bool plain_name_flags; /* the type trees do not mark m_Name yet */
} UnityLayout;

typedef struct {
    char version[32]; /* as a bundle states it: "2019.4.24f1" */
    UnityLayout layout;
} UnityProfile;

/* `version` is the client's, such as "2022.3" or "2022.3.10f1", or NULL for the default. */
MUST_CHECK bool unity_profile_find(const char *version, UnityProfile *profile, Error *error);

/* Whether both are versions that give the same bundles. NULL is the default. */
bool unity_versions_agree(const char *one, const char *other);

#endif
