/* Simple questions about ELF and PE programs. */
#ifndef SHIPDIFF_STUDIO_FORMATS_EXECUTABLE_H
#define SHIPDIFF_STUDIO_FORMATS_EXECUTABLE_H

#include "core/base/notes.h"
#include "core/io/source.h"

typedef struct {
    uint64_t offset, size; /* of its bytes in the file */
    uint64_t size_field;   /* where the little-endian size is */
    size_t size_width;     /* 0 if there is no such section */
} ExecutableSection;

/* Whether a file that starts with these four bytes may be a program for Linux or Windows. */
bool executable_has_signature(const uint8_t *start);

/* Tables that are damaged, or big-endian, hold no section. */
MUST_CHECK bool executable_find_section(Source *program, const char *name,
                                        ExecutableSection *section, Error *error);

/* Starts zeroed. */
typedef struct {
    Notes needed; /* those without which it does not start, spelled as it spells them */
    char *soname; /* NULL unless it is an ELF library that states one */
    bool is_pe;   /* Windows ignores the case of these names */
} ExecutableLibraries;

/* Reads only the tables that it needs. A file that is damaged, or no program, needs nothing. */
MUST_CHECK bool executable_list_libraries(Source *program, ExecutableLibraries *libraries,
                                          Work *work, Error *error);
void executable_libraries_free(ExecutableLibraries *libraries);

#endif
