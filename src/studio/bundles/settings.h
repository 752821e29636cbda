/*
 * What a platform's folder remembers from one run to the next. It has a file of its own in the
 * ledger, which editor scripts do not rewrite and clients do not read.
 */
#ifndef SHIPDIFF_STUDIO_BUNDLES_SETTINGS_H
#define SHIPDIFF_STUDIO_BUNDLES_SETTINGS_H

#include "core/io/xml.h"
#include "studio/plan/rules.h"

/* Starts zeroed. */
typedef struct {
    const char *unity; /* NULL if none is recorded; in the arena of `unlisted` */
    Rules unlisted;    /* what is left out of the MD5 list */
} BundleSettings;

/* Any damage is an ERROR_FORMAT that names the line. */
MUST_CHECK bool settings_read(Source *source, BundleSettings *settings, Error *error);
MUST_CHECK bool settings_write(const BundleSettings *settings, Sink sink, Error *error);
void settings_free(BundleSettings *settings);

/* Adds the pattern, unless it is there. */
MUST_CHECK bool settings_exclude(BundleSettings *settings, const char *pattern, Error *error);
/* Whether a pattern matches this file, or a folder above it. */
bool settings_excludes(const BundleSettings *settings, const char *path);

#endif
