/*
 * Windows renames a program while it runs, but does not delete it, nor rename a folder above it.
 * Such a file therefore leaves its update's folder, and waits in .shipdiff/running.
 */
#ifndef SHIPDIFF_PLAYER_INSTALL_RUNNING_H
#define SHIPDIFF_PLAYER_INSTALL_RUNNING_H

#include "core/io/file.h"

/* The folders of slots in an update's folder. */
#define SLOTS_STAGED "staged"
#define SLOTS_SAVED "saved"

typedef enum {
    RUNNING_LEAVE_COPY,
    RUNNING_LEAVE_NOTHING
} RunningLeave;

/* Moves the running programs out of the folder `update` in `state`. Sets errno on failure. */
MUST_CHECK bool running_move_out(Handle state, const char *update, RunningLeave leave);

/* Puts a copy in its slot if the move was interrupted just before that. Sets errno on failure. */
MUST_CHECK bool running_finish_move(Handle update);

/* What has not ended yet stays for a later run, and is in nobody's way. */
void running_clear(Handle state);

#endif
