/* The section tables of ELF and PE programs. */
#ifndef SHIPDIFF_STUDIO_FORMATS_EXECUTABLE_H
#define SHIPDIFF_STUDIO_FORMATS_EXECUTABLE_H

#include "core/io/source.h"

typedef struct {
    uint64_t offset, size; /* of its bytes in the file */
    uint64_t size_field;   /* where the little-endian size is */
    size_t size_width;     /* 0 if there is no such section */
} ExecutableSection;

/* Whether a file that starts with these four bytes may be a program for Linux or Windows. */
bool executable_has_signature(const uint8_t *start);

/* `name` has at most 7 bytes. Tables that are damaged, or big-endian, hold no section. */
MUST_CHECK bool executable_find_section(Source *program, const char *name,
                                        ExecutableSection *section, Error *error);

#endif
