/* Work in another process: a program, or a decoder that is not trusted. Cancelling kills it. */
#ifndef SHIPDIFF_STUDIO_INSPECT_CHILD_H
#define SHIPDIFF_STUDIO_INSPECT_CHILD_H

#include "core/io/source.h"

enum {
    CHILD_MOST_INPUTS = 2,
    CHILD_OUTPUT_MIB = 256,
    CHILD_MEMORY_MIB = 1024,
    CHILD_CPU_SECONDS = 20
};

/* A program that reads files and prints. It gets no shell, no input and no user's name. */
typedef struct {
    const char *const *words; /* ends with NULL */
    /* Each is copied to a memory file, whose path follows the words. The unused are NULL. */
    Source *inputs[CHILD_MOST_INPUTS];
    const char *package; /* Debian's, to name if the program is missing; or NULL */
    int highest_good_status;
} ChildProgram;

/*
 * Appends what it prints. If it is missing, fails or prints too much, that is an ERROR_FORMAT whose
 * message has the first line of its complaint.
 */
MUST_CHECK bool child_run_program(const ChildProgram *program, Buffer *output, Work *work,
                                  Error *error);

/* Runs in a forked copy of this process, without its files. False stands for bad input. */
typedef bool ChildDecoder(const void *context, void *shared);

/* Zeroed memory that a decoder's writes reach. Pages that it does not touch cost nothing. */
MUST_CHECK bool child_share(size_t size, void **shared, Error *error);
void child_unshare(void *shared, size_t size);

/*
 * A decoder that fails, crashes, or passes CHILD_CPU_SECONDS or CHILD_MEMORY_MIB is an
 * ERROR_FORMAT. Whatever it left in `shared` is input, to be checked.
 */
MUST_CHECK bool child_run_decoder(ChildDecoder *decode, const void *context, void *shared,
                                  Work *work, Error *error);

#endif
