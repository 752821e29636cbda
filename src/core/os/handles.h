/* For the files of this folder: a scope closes the handles that were open when memory ran out. */
#ifndef SHIPDIFF_CORE_OS_HANDLES_H
#define SHIPDIFF_CORE_OS_HANDLES_H

#include "core/os/files.h"

/* Gives `handle` back, and accepts NO_HANDLE. Every Handle passes through it once. */
Handle handle_opened(Handle handle);
/* Comes just before it is closed. */
void handle_closing(Handle handle);

#endif
