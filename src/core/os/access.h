/*
 * Owners, permissions and attributes, as an ordinary copy leaves them. What this process or the
 * disk does not allow is no failure; what the disk could not store is. core/os/files.h has the
 * conventions.
 */
#ifndef SHIPDIFF_CORE_OS_ACCESS_H
#define SHIPDIFF_CORE_OS_ACCESS_H

#include "core/os/files.h"

/* Keeps a staging folder from handing down a group or an ACL of its own. */
MUST_CHECK bool os_hand_down_nothing(Handle folder);

/* Gives a new file all that the file `name`, which has `access`, carries besides its bytes. */
MUST_CHECK bool os_take_over_access(Handle file, bool executable, Handle folder, const char *name,
                                    OsAccess access);

/*
 * These give a new file, or a new link or folder, what the folder `parent` hands down. What root
 * makes in a player's install also gets the owner and group of `install`.
 */
MUST_CHECK bool os_inherit_access(Handle file, bool executable, Handle parent, OsAccess install);
MUST_CHECK bool os_inherit_owner(Handle folder, const char *name, Handle parent, OsAccess install);

/* Gives an open file or folder this owner, group and mode. */
MUST_CHECK bool os_set_access(Handle handle, OsAccess access);

#endif
