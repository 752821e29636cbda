/* A studio's own viewers: the lines of PATTERN COMMAND... in $XDG_CONFIG_HOME/shipdiff/viewers. */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_USER_VIEWERS_H
#define SHIPDIFF_STUDIO_EXPLAIN_USER_VIEWERS_H

#include "core/base/notes.h"
#include "studio/plan/pattern.h"
#include "studio/view/viewer.h"

typedef struct {
    Pattern pattern;
    Notes words; /* the command, then NULL */
} UserViewer;

typedef ARRAY(UserViewer) UserViewers;

/* The file need not exist. After a failure, whose message names its line, there are no viewers. */
MUST_CHECK bool user_viewers_load(UserViewers *viewers, Error *error);
MUST_CHECK bool user_viewers_parse(Source *file, UserViewers *viewers, Error *error);
void user_viewers_free(UserViewers *viewers);

/* The last that matches the file's path, or NULL. */
const UserViewer *user_viewers_find(const UserViewers *viewers, const char *path);

/* Runs the command on a copy that has the file's extension, and takes the lines that it prints. */
MUST_CHECK bool user_viewer_render(const UserViewer *viewer, const Subject *subject,
                                   Rendering *rendering, Work *work, Error *error);

#endif
