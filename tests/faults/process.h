/* What the hook needs of the system, with a file for each. */
#ifndef SHIPDIFF_TESTS_FAULTS_PROCESS_H
#define SHIPDIFF_TESTS_FAULTS_PROCESS_H

#include "core/os/files.h"

/* Declares a function of the program as real_NAME, and begins the one that takes its place. */
#define WRAP(type, name, parameters)                                                               \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type wrap_##name parameters __asm__("__wrap_" #name);                                          \
    type wrap_##name parameters

typedef struct {
    char text[8192];
} PathText;

/* The absolute path of an open file or folder, or of CURRENT_FOLDER, with / between its parts. */
PathText process_path_of(Handle handle);
bool process_is_standard_stream(Handle handle);

/* As Ctrl-C does. */
void process_interrupt(void);
/* Returns once the test lets the process go on. */
void process_pause(void);

#endif
