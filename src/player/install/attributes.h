/*
 * What a staged entry carries besides its bytes. It ends as after an ordinary copy to its path: a
 * replaced file keeps what it had, and a new one gets what its folder hands down.
 */
#ifndef SHIPDIFF_PLAYER_INSTALL_ATTRIBUTES_H
#define SHIPDIFF_PLAYER_INSTALL_ATTRIBUTES_H

#include "core/io/file.h"
#include "player/install/install.h"

/*
 * Takes the result of a chown, chmod or the like. One that this process or file system does not
 * allow is no failure; one that the disk could not store is.
 */
bool set_where_allowed(int result);

/* Keeps a staging folder from handing down a group or an ACL of its own. Sets errno on failure. */
MUST_CHECK bool attributes_hand_down_nothing(int folder);

/* For a file that was made in such a folder, and is to replace what was `seen` at `path`. */
MUST_CHECK bool attributes_give_file(const Install *install, const char *path, const Seen *seen,
                                     bool executable, const FileWriter *file, Error *error);
MUST_CHECK bool attributes_give_link(const Install *install, const char *path, int folder,
                                     const char *name, Error *error);
/* For a folder that was just made in its place. Sets errno on failure. */
MUST_CHECK bool attributes_give_folder(const Install *install, Place place);

#endif
