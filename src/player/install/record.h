/*
 * What an install remembers of feeds, in its state folder. shipdiff-feed(5) specifies it.
 *
 * The version is forgotten before anything is committed or undone, and noted only afterwards. A
 * crash can therefore leave it unknown, but never wrong.
 */
#ifndef SHIPDIFF_PLAYER_INSTALL_RECORD_H
#define SHIPDIFF_PLAYER_INSTALL_RECORD_H

#include "core/feed/object.h"
#include "core/patch/minisign.h"
#include "player/install/install.h"

/* Its name in PATH_STATE_FOLDER. */
#define RECORD_FOLDER "record"

typedef struct {
    char *name;        /* NULL if the version is not known */
    ObjectRef listing; /* tells it from another feed's version of that name */
} RecordedVersion;

/* A record that is missing or damaged gives an unknown version. The caller frees the name. */
RecordedVersion record_version(const Install *install);
/* The same, from the text of its file. */
RecordedVersion record_parse_version(const char *text);
MUST_CHECK bool record_set_version(const Install *install, const char *name,
                                   const ObjectRef *listing, Error *error);
MUST_CHECK bool record_forget_version(const Install *install, Error *error);

/* The listing that was kept last, if it is whole and is this one; else NULL. */
Source *record_open_listing(const Install *install, const ObjectRef *listing);
/* It only saves a later download, so it is not synced. */
MUST_CHECK bool record_keep_listing(const Install *install, Source *listing, Error *error);

/* The highest counter that was seen on a channel under a key, or 0. */
MUST_CHECK bool record_counter(const Install *install, const PublicKey *key, const char *channel,
                               uint64_t *counter, Error *error);
/* Whether the install has never followed another channel or key. False if that cannot be told. */
bool record_knows_only(const Install *install, const PublicKey *key, const char *channel);
/* `counter` is higher than record_counter gives. */
MUST_CHECK bool record_raise_counter(const Install *install, const PublicKey *key,
                                     const char *channel, uint64_t counter, Error *error);

#endif
