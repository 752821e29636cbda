#include "studio/formats/pe.h"

#include <string.h>

#include "core/base/arithmetic.h"

enum {
    DOS_HEADER_BYTES = 0x40,
    DOS_PE_OFFSET = 0x3c,
    SIGNATURE_BYTES = 4,
    COFF_SECTION_COUNT = 2,
    COFF_OPTIONAL_SIZE = 16,
    COFF_BYTES = 20,
    MAGIC_64 = 0x20b,
    DIRECTORY_COUNT_32 = 92,
    DIRECTORY_COUNT_64 = 108,
    DIRECTORY_BYTES = 8,

    SECTION_MEMORY_SIZE = 8,
    SECTION_ADDRESS = 12,
    SECTION_SIZE = 16,
    SECTION_OFFSET = 20,
    SECTION_FLAGS = 36,
    SECTION_BYTES = 40
};

/* Where the fields of an import descriptor are. */
typedef struct {
    PeDirectory directory;
    size_t name, lookups, addresses, bytes;
} ImportForm;

static const ImportForm import_forms[] = {{PE_IMPORTS, 12, 0, 16, 20},
                                          {PE_DELAYED_IMPORTS, 4, 16, 16, 32}};

bool pe_has_signature(Span file)
{
    if (file.size < DOS_HEADER_BYTES || !span_starts_with(file, "MZ", 2))
        return false;
    const uint64_t at = span_number(file, DOS_PE_OFFSET, 4);
    return at < file.size && span_starts_with(span_from(file, at), "PE\0\0", SIGNATURE_BYTES);
}

static Pe open_at(Span file, uint64_t at)
{
    Pe pe = {.file = file, .coff = span_load(span_part(file, at, COFF_BYTES)), .width = 4};
    at += COFF_BYTES;
    pe.optional = span_load(span_part(file, at, span_number(pe.coff, COFF_OPTIONAL_SIZE, 2)));
    pe.sections = span_load(span_table(file, at + pe.optional.size,
                                       span_number(pe.coff, COFF_SECTION_COUNT, 2), SECTION_BYTES));
    pe.section_count = pe.sections.size / SECTION_BYTES;
    pe.directories = span_part(file, 0, 0);
    return pe;
}

Pe pe_open_object(Span file)
{
    return open_at(file, 0);
}

Pe pe_open(Span file)
{
    if (!pe_has_signature(file))
        span_refuse(file, "it has no PE header");
    Pe pe = open_at(file, span_number(file, DOS_PE_OFFSET, 4) + SIGNATURE_BYTES);
    if (pe.optional.size >= 2 && span_number(pe.optional, 0, 2) == MAGIC_64)
        pe.width = 8;
    const size_t count_at = pe.width == 8 ? DIRECTORY_COUNT_64 : DIRECTORY_COUNT_32;
    if (pe.optional.size >= count_at + 4) {
        const Span rest = span_from(pe.optional, count_at + 4);
        const uint64_t stated = span_number(pe.optional, count_at, 4) * DIRECTORY_BYTES;
        pe.directories = span_part(rest, 0, MIN(stated, rest.size));
    }
    return pe;
}

PeSection pe_section(const Pe *pe, size_t index)
{
    const Span header = span_part(pe->sections, (uint64_t)index * SECTION_BYTES, SECTION_BYTES);
    PeSection section = {.address = span_number(header, SECTION_ADDRESS, 4),
                         .memory_size = span_number(header, SECTION_MEMORY_SIZE, 4),
                         .offset = span_number(header, SECTION_OFFSET, 4),
                         .size = span_number(header, SECTION_SIZE, 4),
                         .size_field = header.offset + SECTION_SIZE,
                         .flags = span_number(header, SECTION_FLAGS, 4)};
    if (span_ok(header))
        memcpy(section.name, header.bytes, PE_SECTION_NAME_BYTES);
    return section;
}

Span pe_at(const Pe *pe, uint64_t address)
{
    for (size_t i = 0; i < pe->section_count && span_ok(pe->file); i++) {
        const PeSection section = pe_section(pe, i);
        if (address >= section.address && address - section.address < section.size)
            return span_from(span_part(pe->file, section.offset, section.size),
                             address - section.address);
    }
    return span_part(pe->file, 0, 0);
}

Span pe_directory_entry(const Pe *pe, PeDirectory directory)
{
    const uint64_t at = (uint64_t)directory * DIRECTORY_BYTES;
    return at + DIRECTORY_BYTES <= pe->directories.size
               ? span_part(pe->directories, at, DIRECTORY_BYTES)
               : span_part(pe->file, 0, 0);
}

Span pe_directory(const Pe *pe, PeDirectory directory)
{
    const Span entry = pe_directory_entry(pe, directory);
    const uint64_t address = entry.size > 0 ? span_number(entry, 0, 4) : 0;
    if (address == 0)
        return span_part(pe->file, 0, 0);
    const Span rest = directory == PE_CERTIFICATES
                          ? span_from(pe->file, MIN(address, pe->file.size))
                          : pe_at(pe, address);
    const uint64_t size = span_number(entry, 4, 4);
    return span_part(rest, 0, MIN(size, rest.size));
}

static void add_imports(const Pe *pe, const ImportForm *form, PeImports *imports)
{
    const Span table = pe_directory(pe, form->directory);
    for (uint64_t at = 0; at + form->bytes <= table.size; at += form->bytes) {
        const uint64_t name = span_number(table, at + form->name, 4);
        const Span text = pe_at(pe, name);
        if (name == 0 || text.size == 0)
            return;
        uint64_t lookups = span_number(table, at + form->lookups, 4);
        if (lookups == 0)
            lookups = span_number(table, at + form->addresses, 4);
        const PeImport import = {span_text(text, 0), pe_at(pe, lookups),
                                 form->directory == PE_DELAYED_IMPORTS};
        array_push(imports, import);
    }
}

PeImports pe_imports(const Pe *pe)
{
    PeImports imports = {0};
    for (size_t i = 0; i < COUNT_OF(import_forms); i++)
        add_imports(pe, &import_forms[i], &imports);
    return imports;
}
