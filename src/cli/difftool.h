/* Being run by `git difftool --dir-diff`, on two folders that git removes afterwards. */
#ifndef SHIPDIFF_CLI_DIFFTOOL_H
#define SHIPDIFF_CLI_DIFFTOOL_H

#include "core/base/error.h"

/* Git's scratch folder if the two trees are its sides, else NULL. The caller frees it. */
char *difftool_scratch_folder(const char *old_path, const char *new_path);

/* Refuses a side that has links to the work tree in place of files, and names the remedy. */
MUST_CHECK bool difftool_check_side(const char *path, Error *error);

#endif
