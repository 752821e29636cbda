/* Programs, libraries and object files for Linux and Android. */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/base/text.h"
#include "studio/formats/elf.h"
#include "studio/view/code/program.h"

enum {
    VERSION_INDEX_MASK = 0x7fff,
    CRC_BYTES = 4,
    MOST_BUILD_ID_BYTES = 64
};

typedef struct {
    Program *program;
    Elf elf;
    ElfTable sections;
    Span versions;                     /* an index for each dynamic symbol */
    ARRAY(const char *) version_names; /* by that index; NULL for one that no library gives */
} Reader;

static const ProcessorName processors[] = {
    {EM_X86_64, "x86-64", INSTRUCTIONS_X86},   {EM_386, "x86", INSTRUCTIONS_X86},
    {EM_AARCH64, "arm64", INSTRUCTIONS_ARM64}, {EM_ARM, "arm", INSTRUCTIONS_OTHER},
    {EM_RISCV, "riscv", INSTRUCTIONS_OTHER},   {0}};

static Span content_of(const Elf *elf, const ElfSection *section)
{
    return section->type == SHT_NOBITS || section->type == SHT_NULL
               ? span_part(elf->file, 0, 0)
               : span_part(elf->file, section->offset, section->size);
}

static Span linked_strings(const Reader *reader, const ElfSection *section)
{
    const ElfSection strings = elf_section(&reader->elf, &reader->sections, section->link);
    return content_of(&reader->elf, &strings);
}

static SectionRole role_of(const ElfSection *section, const char *name)
{
    static const char *const tables[] = {
        ".eh_frame", ".gcc_except_table", ".got",           ".plt",     ".debug",    ".zdebug",
        ".ARM.ex",   ".sframe",           ".gnu_debugdata", ".gnu.lto", ".gopclntab"};
    if (section->type == SHT_STRTAB || strcmp(name, ".interp") == 0)
        return SECTION_NAMES;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (text_starts_with(name, tables[i]))
            return SECTION_TABLE;
    if (section->flags & SHF_EXECINSTR)
        return SECTION_CODE;
    return section->type == SHT_PROGBITS || section->type == SHT_NOTE ? SECTION_DATA
                                                                      : SECTION_TABLE;
}

static void add_version_names(Reader *reader, Span needs, Span strings, const char *library)
{
    const Elf *elf = &reader->elf;
    for (uint64_t next = 1; next != 0; needs = span_from(needs, next)) {
        const uint64_t index = ELF_FIELD(elf, needs, Vernaux, vna_other) & VERSION_INDEX_MASK;
        const char *name = span_text(strings, ELF_FIELD(elf, needs, Vernaux, vna_name));
        char *need = string_format("%s, version %s", library, name);
        program_add(reader->program, ITEM_LIBRARY, need, NULL);
        free(need);
        while (reader->version_names.count <= index && span_spend(needs, 1))
            array_push(&reader->version_names, NULL);
        if (index < reader->version_names.count)
            reader->version_names.items[index] = name;
        next = ELF_FIELD(elf, needs, Vernaux, vna_next);
    }
}

static void read_needed_versions(Reader *reader, const ElfSection *section)
{
    const Elf *elf = &reader->elf;
    const Span strings = linked_strings(reader, section);
    Span rest = content_of(elf, section);
    for (uint64_t next = rest.size; next != 0; rest = span_from(rest, next)) {
        add_version_names(reader, span_from(rest, ELF_FIELD(elf, rest, Verneed, vn_aux)), strings,
                          span_text(strings, ELF_FIELD(elf, rest, Verneed, vn_file)));
        next = ELF_FIELD(elf, rest, Verneed, vn_next);
    }
}

static const char *version_of(const Reader *reader, uint64_t symbol)
{
    if (2 * symbol + 2 > reader->versions.size)
        return NULL;
    const uint64_t index = span_number(reader->versions, 2 * symbol, 2) & VERSION_INDEX_MASK;
    return index < reader->version_names.count ? reader->version_names.items[index] : NULL;
}

static void add_function(Reader *reader, Span symbol, const char *name)
{
    const Elf *elf = &reader->elf;
    const uint64_t index = ELF_FIELD(elf, symbol, Sym, st_shndx);
    const uint64_t size = ELF_FIELD(elf, symbol, Sym, st_size);
    if (index >= MIN(reader->sections.count, SHN_LORESERVE) || size == 0)
        return;
    const ElfSection section = elf_section(elf, &reader->sections, index);
    const Span code = content_of(elf, &section);
    uint64_t at = ELF_FIELD(elf, symbol, Sym, st_value) - section.address;
    if (elf->machine == EM_ARM)
        at &= ~UINT64_C(1); /* it marks Thumb code */
    if (at <= code.size && size <= code.size - at)
        program_add_function(reader->program, name, span_part(code, at, size));
}

static void read_symbols(Reader *reader, const ElfSection *table, bool takes_functions)
{
    const Elf *elf = &reader->elf;
    const Span symbols = content_of(elf, table), strings = linked_strings(reader, table);
    const size_t bytes = ELF_SIZE(elf, Sym);
    const bool links = table->type == SHT_DYNSYM || elf->type == ET_REL;
    for (uint64_t i = 1; i < symbols.size / bytes && span_ok(symbols); i++) {
        const Span symbol = span_part(symbols, i * bytes, bytes);
        const uint64_t info = ELF_FIELD(elf, symbol, Sym, st_info);
        const char *name = span_text(strings, ELF_FIELD(elf, symbol, Sym, st_name));
        const bool is_defined = ELF_FIELD(elf, symbol, Sym, st_shndx) != SHN_UNDEF;
        if (*name && links && ELF64_ST_BIND(info) != STB_LOCAL)
            program_add(reader->program, is_defined ? ITEM_EXPORT : ITEM_IMPORT, name,
                        version_of(reader, i));
        if (*name && takes_functions && is_defined && ELF64_ST_TYPE(info) == STT_FUNC)
            add_function(reader, symbol, name);
    }
}

/* Gives the end of the last in the file. */
static uint64_t read_sections(Reader *reader)
{
    const Elf *elf = &reader->elf;
    const Span names = elf_section_names(elf, &reader->sections);
    ElfSection all = {0}, dynamic = {0};
    uint64_t end = reader->sections.headers.offset + reader->sections.headers.size;
    for (size_t i = 1; i < reader->sections.count && span_ok(names); i++) {
        const ElfSection section = elf_section(elf, &reader->sections, i);
        const Span content = content_of(elf, &section);
        const char *name = span_text(names, section.name);
        end = MAX(end, content.offset + content.size);
        if (section.type == SHT_NOBITS)
            program_add_zeroed_section(reader->program, name, section.size);
        else
            program_add_section(reader->program, name, content, role_of(&section, name));
        if (section.type == SHT_SYMTAB)
            all = section;
        else if (section.type == SHT_DYNSYM)
            dynamic = section;
        else if (section.type == SHT_GNU_versym)
            reader->versions = content;
        else if (section.type == SHT_GNU_verneed)
            read_needed_versions(reader, &section);
    }
    reader->program->has_symbols |= all.size > 0;
    read_symbols(reader, &dynamic, all.size == 0);
    read_symbols(reader, &all, true);
    return end;
}

static void read_segments(Reader *reader)
{
    const Elf *elf = &reader->elf;
    const ElfTable segments = elf_segments(elf);
    uint64_t low = UINT64_MAX, high = 0;
    for (size_t i = 0; i < segments.count; i++) {
        const ElfSegment segment = elf_segment(elf, &segments, i);
        if (segment.type == PT_GNU_STACK && (segment.flags & PF_X))
            program_add_header(reader->program, "stack", "executable");
        if (segment.type == PT_INTERP && segment.size > 0)
            program_add_header(reader->program, "loader", "%s",
                               span_text(elf->file, segment.offset));
        if (segment.type != PT_LOAD)
            continue;
        if (low == UINT64_MAX)
            program_add_header(reader->program, "page size", "%s",
                               text_size(segment.alignment).text);
        low = MIN(low, segment.address);
        high = MAX(high, segment.address + segment.size);
        if (reader->sections.count == 0)
            program_add_section(reader->program, segment.flags & PF_X ? "(code)" : "(data)",
                                span_part(elf->file, segment.offset, segment.size),
                                segment.flags & PF_X ? SECTION_CODE : SECTION_DATA);
    }
    program_set_processor(reader->program, processors, elf->machine, low,
                          elf->type == ET_EXEC ? high - low : 0);
}

static void read_dynamic_names(Reader *reader)
{
    ElfNames names = elf_dynamic_names(&reader->elf);
    for (size_t i = 0; i < names.count; i++) {
        const ElfName *name = &names.items[i];
        if (name->tag == DT_NEEDED)
            program_add(reader->program, ITEM_LIBRARY, name->text, NULL);
        else
            program_add(reader->program, ITEM_HEADER,
                        name->tag == DT_SONAME  ? "soname"
                        : name->tag == DT_RPATH ? "rpath"
                                                : "runpath",
                        name->text);
    }
    array_free(&names);
}

static void read_elf(Program *program, Span file)
{
    static const char *const types[] = {[ET_NONE] = "file",
                                        [ET_REL] = "object file",
                                        [ET_EXEC] = "program",
                                        [ET_DYN] = "library or movable program",
                                        [ET_CORE] = "core dump"};
    Reader reader = {.program = program, .elf = elf_open(file)};
    reader.sections = elf_sections(&reader.elf);
    program_add_header(program, "format", "%zu-bit ELF %s", 8 * reader.elf.width,
                       types[reader.elf.type < COUNT_OF(types) ? reader.elf.type : ET_NONE]);
    read_segments(&reader);
    read_dynamic_names(&reader);
    const uint64_t end =
        reader.sections.count > 0 ? read_sections(&reader) - file.offset : file.size;
    if (end < file.size)
        program_add_section(program, "(appended)", span_from(file, end), SECTION_DATA);
    array_free(&reader.version_names);
}

static void find_build_id(const Elf *elf, Span notes, uint64_t alignment, Stamps *stamps)
{
    alignment = alignment == 8 ? 8 : 4;
    for (uint64_t at = 0; at + sizeof(Elf32_Nhdr) <= notes.size && span_ok(notes);) {
        const Span note = span_from(notes, at);
        const uint64_t name_size = ELF_FIELD(elf, note, Nhdr, n_namesz);
        const uint64_t size = ELF_FIELD(elf, note, Nhdr, n_descsz);
        const uint64_t start = binary_aligned(sizeof(Elf32_Nhdr) + name_size, alignment);
        if (ELF_FIELD(elf, note, Nhdr, n_type) == NT_GNU_BUILD_ID && size <= MOST_BUILD_ID_BYTES &&
            span_starts_with(span_from(note, sizeof(Elf32_Nhdr)), "GNU", sizeof "GNU"))
            stamps_add(stamps, "build id", span_part(note, start, size), STAMP_BYTES);
        at += binary_aligned(start + size, alignment);
    }
}

static void find_stamps(Span file, Stamps *stamps)
{
    const Elf elf = elf_open(file);
    const ElfTable sections = elf_sections(&elf), segments = elf_segments(&elf);
    const Span names = elf_section_names(&elf, &sections);
    for (size_t i = 1; i < sections.count && span_ok(file); i++) {
        const ElfSection section = elf_section(&elf, &sections, i);
        const Span content = content_of(&elf, &section);
        if (section.type == SHT_NOTE)
            find_build_id(&elf, content, section.alignment, stamps);
        else if (strcmp(span_text(names, section.name), ".gnu_debuglink") == 0)
            stamps_add(stamps, "debug file checksum", span_from(content, content.size - CRC_BYTES),
                       STAMP_BYTES);
    }
    for (size_t i = 0; sections.count == 0 && i < segments.count; i++) {
        const ElfSegment segment = elf_segment(&elf, &segments, i);
        if (segment.type == PT_NOTE)
            find_build_id(&elf, span_part(elf.file, segment.offset, segment.size),
                          segment.alignment, stamps);
    }
}

const ProgramFormat elf_format = {elf_has_signature, read_elf, find_stamps};
