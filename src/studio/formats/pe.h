/* The layout of a Windows program or DLL. Failures are left in the span's image. */
#ifndef SHIPDIFF_STUDIO_FORMATS_PE_H
#define SHIPDIFF_STUDIO_FORMATS_PE_H

#include "studio/formats/span.h"

typedef enum {
    PE_EXPORTS = 0,
    PE_IMPORTS = 1,
    PE_RESOURCES = 2,
    PE_EXCEPTIONS = 3,
    PE_CERTIFICATES = 4, /* its address is an offset in the file */
    PE_RELOCATIONS = 5,
    PE_DEBUG = 6,
    PE_DELAYED_IMPORTS = 13,
    PE_CLR_HEADER = 14
} PeDirectory;

enum {
    PE_SECTION_NAME_BYTES = 8
};

typedef struct {
    Span file;
    Span coff, optional; /* the two headers; the first is without the signature */
    Span directories, sections;
    size_t section_count;
    size_t width; /* of an address: 4 or 8 */
} Pe;

typedef struct {
    char name[PE_SECTION_NAME_BYTES + 1];
    uint64_t address, memory_size; /* an address is relative to the image's base */
    uint64_t offset, size;         /* in the file, unchecked */
    uint64_t size_field;           /* where `size` is in the file */
    uint64_t flags;
} PeSection;

/* A library that it imports from. */
typedef struct {
    const char *name;
    Span lookups; /* begins with the entries that name each import, which end with a zero */
    bool delayed; /* it is loaded on first use */
} PeImport;

typedef ARRAY(PeImport) PeImports;

bool pe_has_signature(Span file);
Pe pe_open(Span file);
/* A COFF object file: it has sections, but no optional header. */
Pe pe_open_object(Span file);
PeSection pe_section(const Pe *pe, size_t index);
/* From an address to the end of its section's bytes; empty if the file has none there. */
Span pe_at(const Pe *pe, uint64_t address);
/* Its address and size, of 4 bytes each; empty if the table is too short to have it. */
Span pe_directory_entry(const Pe *pe, PeDirectory directory);
/* Its contents; empty if there are none. */
Span pe_directory(const Pe *pe, PeDirectory directory);
/* The caller frees the array. */
PeImports pe_imports(const Pe *pe);

#endif
