#include "studio/formats/executable.h"

#include <string.h>

#include "core/base/binary.h"

#define ELF_SIGNATURE "\177ELF"
#define DOS_SIGNATURE "MZ"

enum {
    ELF_CLASS = 4,
    ELF_CLASS_64 = 2,
    ELF_BYTE_ORDER = 5,
    ELF_LITTLE_ENDIAN = 1,

    DOS_PE_HEADER = 0x3c,
    PE_SIGNATURE = 0x4550,
    PE_SECTION_COUNT = 6,
    PE_OPTIONAL_SIZE = 20,
    PE_HEADER_BYTES = 24,
    PE_SECTION_SIZE = 16,
    PE_SECTION_OFFSET = 20,
    PE_SECTION_BYTES = 40,
};

/* Where the fields are: the first three in the file's header, the others in a section's. */
typedef struct {
    size_t table, count, names_index;
    size_t offset, size, section_bytes;
    size_t width;
} ElfClass;

static const ElfClass elf_32 = {0x20, 0x30, 0x32, 0x10, 0x14, 0x28, 4};
static const ElfClass elf_64 = {0x28, 0x3c, 0x3e, 0x18, 0x20, 0x40, 8};

/* After a read that fails, all others yield zeros: check `failed` once. */
typedef struct {
    Source *program;
    Error *error;
    bool failed;
} Reader;

static uint64_t number_at(Reader *reader, uint64_t position, size_t width)
{
    uint8_t bytes[sizeof(uint64_t)];
    reader->failed =
        reader->failed || !source_read(reader->program, position, bytes, width, reader->error);
    return reader->failed ? 0 : binary_load_le(bytes, width);
}

static bool is_name_at(Reader *reader, uint64_t position, const char *name)
{
    const size_t size = strlen(name) + 1;
    return number_at(reader, position, size) == binary_load_le((const uint8_t *)name, size);
}

static ExecutableSection section_at(Reader *reader, uint64_t offset_field, uint64_t size_field,
                                    size_t width)
{
    return (ExecutableSection){.offset = number_at(reader, offset_field, width),
                               .size = number_at(reader, size_field, width),
                               .size_field = size_field,
                               .size_width = width};
}

static ExecutableSection find_in_elf(Reader *reader, const char *name)
{
    if (number_at(reader, ELF_BYTE_ORDER, 1) != ELF_LITTLE_ENDIAN)
        return (ExecutableSection){0};
    const ElfClass *elf = number_at(reader, ELF_CLASS, 1) == ELF_CLASS_64 ? &elf_64 : &elf_32;
    const uint64_t table = number_at(reader, elf->table, elf->width);
    const uint64_t count = number_at(reader, elf->count, 2);
    const uint64_t names_header =
        table + number_at(reader, elf->names_index, 2) * elf->section_bytes;
    const uint64_t names = number_at(reader, names_header + elf->offset, elf->width);
    for (uint64_t i = 0; i < count && !reader->failed; i++) {
        const uint64_t header = table + i * elf->section_bytes;
        if (is_name_at(reader, names + number_at(reader, header, 4), name))
            return section_at(reader, header + elf->offset, header + elf->size, elf->width);
    }
    return (ExecutableSection){0};
}

static ExecutableSection find_in_pe(Reader *reader, const char *name)
{
    const uint64_t pe = number_at(reader, DOS_PE_HEADER, 4);
    if (number_at(reader, pe, 4) != PE_SIGNATURE)
        return (ExecutableSection){0};
    const uint64_t table = pe + PE_HEADER_BYTES + number_at(reader, pe + PE_OPTIONAL_SIZE, 2);
    const uint64_t count = number_at(reader, pe + PE_SECTION_COUNT, 2);
    for (uint64_t i = 0; i < count && !reader->failed; i++) {
        const uint64_t header = table + i * PE_SECTION_BYTES;
        if (is_name_at(reader, header, name))
            return section_at(reader, header + PE_SECTION_OFFSET, header + PE_SECTION_SIZE, 4);
    }
    return (ExecutableSection){0};
}

bool executable_has_signature(const uint8_t *start)
{
    return memcmp(start, ELF_SIGNATURE, strlen(ELF_SIGNATURE)) == 0 ||
           memcmp(start, DOS_SIGNATURE, strlen(DOS_SIGNATURE)) == 0;
}

bool executable_find_section(Source *program, const char *name, ExecutableSection *section,
                             Error *error)
{
    Reader reader = {.program = program, .error = error};
    const bool is_pe = number_at(&reader, 0, 1) == (uint8_t)DOS_SIGNATURE[0];
    *section = is_pe ? find_in_pe(&reader, name) : find_in_elf(&reader, name);
    if (reader.failed)
        *section = (ExecutableSection){0};
    return !reader.failed || error->kind == ERROR_FORMAT;
}
