/* The layout of an ELF file of any width and byte order. Failures are left in the span's image. */
#ifndef SHIPDIFF_STUDIO_FORMATS_ELF_H
#define SHIPDIFF_STUDIO_FORMATS_ELF_H

#include <elf.h>

#include "studio/formats/span.h"

/* For a structure of <elf.h>, named without its "Elf32_" or "Elf64_". */
#define ELF_SIZE(elf, Type) elf_choose(elf, sizeof(Elf32_##Type), sizeof(Elf64_##Type))
#define ELF_OFFSET(elf, Type, field)                                                               \
    elf_choose(elf, offsetof(Elf32_##Type, field), offsetof(Elf64_##Type, field))
#define ELF_FIELD(elf, span, Type, field)                                                          \
    span_number(span, ELF_OFFSET(elf, Type, field),                                                \
                elf_choose(elf, sizeof((Elf32_##Type){0}.field), sizeof((Elf64_##Type){0}.field)))

typedef struct {
    Span file, header;
    size_t width; /* of an address: 4 or 8 */
    uint64_t machine, type;
} Elf;

/* The headers of the sections or of the segments. */
typedef struct {
    Span headers;
    size_t count, header_bytes;
} ElfTable;

typedef struct {
    uint64_t name; /* an offset into elf_section_names */
    uint64_t type, flags, address, link, alignment;
    uint64_t offset, size; /* in the file, unchecked */
    uint64_t size_field;   /* where `size` is in the file */
} ElfSection;

typedef struct {
    uint64_t type, flags, address, alignment;
    uint64_t offset, size; /* in the file, unchecked */
} ElfSegment;

/* An entry of the dynamic table that names something. */
typedef struct {
    uint64_t tag; /* DT_NEEDED, DT_SONAME, DT_RPATH or DT_RUNPATH */
    const char *text;
} ElfName;

typedef ARRAY(ElfName) ElfNames;

static inline size_t elf_choose(const Elf *elf, size_t narrow, size_t wide)
{
    return elf->width == 8 ? wide : narrow;
}

bool elf_has_signature(Span file);
Elf elf_open(Span file);

ElfTable elf_sections(const Elf *elf);
ElfSection elf_section(const Elf *elf, const ElfTable *sections, uint64_t index);
Span elf_section_names(const Elf *elf, const ElfTable *sections);

ElfTable elf_segments(const Elf *elf);
ElfSegment elf_segment(const Elf *elf, const ElfTable *segments, uint64_t index);

/* As the loader finds them, without sections. The caller frees the array. */
ElfNames elf_dynamic_names(const Elf *elf);

#endif
