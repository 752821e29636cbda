#include "studio/formats/elf.h"

bool elf_has_signature(Span file)
{
    return span_starts_with(file, ELFMAG, SELFMAG);
}

Elf elf_open(Span file)
{
    file.big_endian = span_number(file, EI_DATA, 1) == ELFDATA2MSB;
    Elf elf = {.file = file, .width = span_number(file, EI_CLASS, 1) == ELFCLASS64 ? 8 : 4};
    elf.header = span_load(span_part(file, 0, ELF_SIZE(&elf, Ehdr)));
    elf.machine = ELF_FIELD(&elf, elf.header, Ehdr, e_machine);
    elf.type = ELF_FIELD(&elf, elf.header, Ehdr, e_type);
    return elf;
}

static ElfTable table_at(const Elf *elf, uint64_t offset, uint64_t count, size_t header_bytes)
{
    const Span headers = span_load(span_table(elf->file, offset, offset ? count : 0, header_bytes));
    return (ElfTable){headers, headers.size / header_bytes, header_bytes};
}

static Span header_at(const ElfTable *table, uint64_t index)
{
    return span_part(table->headers, index * table->header_bytes, table->header_bytes);
}

/* Numbers that are too large for the file's header are in that of section 0. */
ElfTable elf_sections(const Elf *elf)
{
    const uint64_t offset = ELF_FIELD(elf, elf->header, Ehdr, e_shoff);
    uint64_t count = ELF_FIELD(elf, elf->header, Ehdr, e_shnum);
    if (count == 0 && offset != 0)
        count = ELF_FIELD(elf, span_from(elf->file, offset), Shdr, sh_size);
    return table_at(elf, offset, count, ELF_SIZE(elf, Shdr));
}

ElfSection elf_section(const Elf *elf, const ElfTable *sections, uint64_t index)
{
    const Span header = header_at(sections, index);
    return (ElfSection){.name = ELF_FIELD(elf, header, Shdr, sh_name),
                        .type = ELF_FIELD(elf, header, Shdr, sh_type),
                        .flags = ELF_FIELD(elf, header, Shdr, sh_flags),
                        .address = ELF_FIELD(elf, header, Shdr, sh_addr),
                        .link = ELF_FIELD(elf, header, Shdr, sh_link),
                        .alignment = ELF_FIELD(elf, header, Shdr, sh_addralign),
                        .offset = ELF_FIELD(elf, header, Shdr, sh_offset),
                        .size = ELF_FIELD(elf, header, Shdr, sh_size),
                        .size_field = header.offset + ELF_OFFSET(elf, Shdr, sh_size)};
}

Span elf_section_names(const Elf *elf, const ElfTable *sections)
{
    if (sections->count == 0)
        return span_part(elf->file, 0, 0);
    uint64_t index = ELF_FIELD(elf, elf->header, Ehdr, e_shstrndx);
    if (index == SHN_XINDEX)
        index = elf_section(elf, sections, 0).link;
    const ElfSection names = elf_section(elf, sections, index);
    return span_load(span_part(elf->file, names.offset, names.size));
}

ElfTable elf_segments(const Elf *elf)
{
    return table_at(elf, ELF_FIELD(elf, elf->header, Ehdr, e_phoff),
                    ELF_FIELD(elf, elf->header, Ehdr, e_phnum), ELF_SIZE(elf, Phdr));
}

ElfSegment elf_segment(const Elf *elf, const ElfTable *segments, uint64_t index)
{
    const Span header = header_at(segments, index);
    return (ElfSegment){.type = ELF_FIELD(elf, header, Phdr, p_type),
                        .flags = ELF_FIELD(elf, header, Phdr, p_flags),
                        .address = ELF_FIELD(elf, header, Phdr, p_vaddr),
                        .alignment = ELF_FIELD(elf, header, Phdr, p_align),
                        .offset = ELF_FIELD(elf, header, Phdr, p_offset),
                        .size = ELF_FIELD(elf, header, Phdr, p_filesz)};
}

static Span find_dynamic(const Elf *elf, const ElfTable *segments)
{
    for (size_t i = 0; i < segments->count; i++) {
        const ElfSegment segment = elf_segment(elf, segments, i);
        if (segment.type == PT_DYNAMIC && segment.size > 0)
            return span_load(span_part(elf->file, segment.offset, segment.size));
    }
    return span_part(elf->file, 0, 0);
}

static Span find_address(const Elf *elf, const ElfTable *segments, uint64_t address)
{
    for (size_t i = 0; i < segments->count; i++) {
        const ElfSegment segment = elf_segment(elf, segments, i);
        if (segment.type == PT_LOAD && address - segment.address < segment.size)
            return span_from(span_part(elf->file, segment.offset, segment.size),
                             address - segment.address);
    }
    return span_part(elf->file, 0, 0);
}

ElfNames elf_dynamic_names(const Elf *elf)
{
    const ElfTable segments = elf_segments(elf);
    const Span dynamic = find_dynamic(elf, &segments);
    const size_t width = elf->width;
    uint64_t end = 0, strings_address = 0;
    for (; end + 2 * width <= dynamic.size && span_number(dynamic, end, width) != DT_NULL;
         end += 2 * width)
        if (span_number(dynamic, end, width) == DT_STRTAB)
            strings_address = span_number(dynamic, end + width, width);
    const Span strings = find_address(elf, &segments, strings_address);
    ElfNames names = {0};
    for (uint64_t at = 0; at < end; at += 2 * width) {
        const uint64_t tag = span_number(dynamic, at, width);
        if (tag == DT_NEEDED || tag == DT_SONAME || tag == DT_RPATH || tag == DT_RUNPATH)
            array_push(&names,
                       (ElfName){tag, span_text(strings, span_number(dynamic, at + width, width))});
    }
    return names;
}
