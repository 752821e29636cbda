/* Programs, DLLs and object files for Windows. */
#include <inttypes.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/text.h"
#include "studio/view/code/pe_facts.h"
#include "studio/view/code/program.h"

enum {
    COFF_TIME = 4,
    COFF_SYMBOLS = 8,
    COFF_SYMBOL_COUNT = 12,
    COFF_OPTIONAL_SIZE = 16,
    COFF_FLAGS = 18,
    COFF_BYTES = 20,
    FLAG_DLL = 0x2000,

    OPTIONAL_BASE_32 = 28,
    OPTIONAL_SYSTEM_VERSION = 48,
    OPTIONAL_IMAGE_SIZE = 56,
    OPTIONAL_SUBSYSTEM = 68,
    OPTIONAL_DLL_FLAGS = 70,
    OPTIONAL_STACK = 72,
    SUBSYSTEM_WINDOWS = 2,
    SUBSYSTEM_CONSOLE = 3,

    SECTION_EXECUTES = 0x20000020,

    EXPORT_COUNT = 20,
    EXPORT_NAME_COUNT = 24,
    EXPORT_ADDRESSES = 28,
    EXPORT_NAMES = 32,
    EXPORT_NAME_ORDINALS = 36,
    IMPORT_HINT_BYTES = 2,
    UNWIND_ENTRY_BYTES = 12,
    MACHINE_X86_64 = 0x8664,

    PAGE_BLOCK_SIZE = 4,
    PAGE_ENTRIES = 8,
    RELOCATION_TYPE_SHIFT = 12,
    RELOCATION_OFFSET_MASK = 0xfff,
    RELOCATION_32 = 3,
    RELOCATION_64 = 10,

    SYMBOL_VALUE = 8,
    SYMBOL_SECTION = 12,
    SYMBOL_TYPE = 14,
    SYMBOL_CLASS = 16,
    SYMBOL_EXTRAS = 17,
    SYMBOL_BYTES = 18,
    TYPE_FUNCTION = 0x20,
    CLASS_EXTERNAL = 2
};

typedef struct {
    Program *program;
    Pe pe;
    Span symbols, strings; /* of COFF, which MinGW also leaves in programs */
} Reader;

static const ProcessorName processors[] = {{MACHINE_X86_64, "x86-64", INSTRUCTIONS_X86},
                                           {0x14c, "x86", INSTRUCTIONS_X86},
                                           {0xaa64, "arm64", INSTRUCTIONS_ARM64},
                                           {0x1c4, "arm", INSTRUCTIONS_OTHER},
                                           {0}};

/* Tools that strip a program may leave the table's offset behind. */
static Reader reader_start(Program *program, Pe pe)
{
    Reader reader = {program, pe, span_part(pe.file, 0, 0), span_part(pe.file, 0, 0)};
    const uint64_t at = span_number(pe.coff, COFF_SYMBOLS, 4);
    const uint64_t end = at + span_number(pe.coff, COFF_SYMBOL_COUNT, 4) * SYMBOL_BYTES;
    if (at != 0 && end + 4 <= pe.file.size) {
        const uint64_t size = span_number(pe.file, end, 4);
        reader.symbols = span_part(pe.file, at, end - at);
        reader.strings = span_part(pe.file, end, MIN(size, pe.file.size - end));
    }
    return reader;
}

/* Without the padding that follows it in a program. */
static Span content_of(const Pe *pe, const PeSection *section)
{
    const bool is_padded = pe->optional.size > 0 && section->memory_size > 0;
    const uint64_t size = is_padded ? MIN(section->size, section->memory_size) : section->size;
    return span_part(pe->file, section->offset, section->offset ? size : 0);
}

static SectionRole role_of(const PeSection *section, const char *name)
{
    static const char *const tables[] = {".pdata", ".xdata", ".reloc",    ".idata", ".edata",
                                         ".didat", ".debug", ".eh_frame", ".gfids"};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (text_starts_with(name, tables[i]))
            return SECTION_TABLE;
    return section->flags & SECTION_EXECUTES ? SECTION_CODE : SECTION_DATA;
}

/* Gives the end of the last in the file. */
static uint64_t read_sections(const Reader *reader)
{
    const Pe *pe = &reader->pe;
    uint64_t end = 0;
    for (size_t i = 0; i < pe->section_count; i++) {
        const PeSection section = pe_section(pe, i);
        const uint64_t long_name = section.name[0] == '/' ? strtoul(section.name + 1, NULL, 10) : 0;
        const char *name = long_name > 0 && long_name < reader->strings.size
                               ? span_text(reader->strings, long_name)
                               : section.name;
        const Span content = content_of(pe, &section);
        if (content.size == 0)
            program_add_zeroed_section(reader->program, name,
                                       MAX(section.size, section.memory_size));
        else
            program_add_section(reader->program, name, content, role_of(&section, name));
        end = MAX(end, section.offset + section.size);
    }
    if (reader->symbols.size > 0) {
        program_add_section(reader->program, "(symbols)", reader->symbols, SECTION_TABLE);
        program_add_section(reader->program, "(symbol names)", reader->strings, SECTION_NAMES);
    }
    return MAX(end, reader->strings.offset + reader->strings.size - pe->file.offset);
}

static const char *symbol_name(const Reader *reader, Span symbol)
{
    if (span_number(symbol, 0, 4) == 0)
        return span_text(reader->strings, span_number(symbol, 4, 4));
    const char *name = (const char *)symbol.bytes;
    return arena_copy_bytes(&reader->program->names, name, strnlen(name, PE_SECTION_NAME_BYTES));
}

/* Microsoft's compiler gives each string a symbol, which would show its change twice. */
static void add_external(const Reader *reader, const char *name, bool is_defined)
{
    if (!text_starts_with(name, "??_C@"))
        program_add(reader->program, is_defined ? ITEM_EXPORT : ITEM_IMPORT, name, NULL);
}

static void read_symbols(const Reader *reader)
{
    const Pe *pe = &reader->pe;
    FunctionStarts starts = {0};
    for (uint64_t at = 0; at < reader->symbols.size && span_ok(pe->file); at += SYMBOL_BYTES) {
        const Span symbol = span_part(reader->symbols, at, SYMBOL_BYTES);
        const uint64_t number = span_number(symbol, SYMBOL_SECTION, 2);
        const uint64_t value = span_number(symbol, SYMBOL_VALUE, 4);
        at += span_number(symbol, SYMBOL_EXTRAS, 1) * SYMBOL_BYTES;
        if (pe->optional.size == 0 && span_number(symbol, SYMBOL_CLASS, 1) == CLASS_EXTERNAL)
            add_external(reader, symbol_name(reader, symbol), number != 0 || value != 0);
        if (span_number(symbol, SYMBOL_TYPE, 2) != TYPE_FUNCTION || number - 1 >= pe->section_count)
            continue;
        const PeSection section = pe_section(pe, number - 1);
        const Span code = content_of(pe, &section);
        if (value < code.size)
            array_push(&starts,
                       (FunctionStart){symbol_name(reader, symbol), span_from(code, value)});
    }
    reader->program->has_symbols |= starts.count > 0;
    program_add_function_starts(reader->program, &starts);
}

static void read_lookups(const Reader *reader, const PeImport *import)
{
    const size_t width = reader->pe.width;
    for (uint64_t at = 0; at + width <= import->lookups.size; at += width) {
        const uint64_t entry = span_number(import->lookups, at, width);
        if (entry == 0)
            return;
        const bool by_ordinal = entry >> (8 * width - 1);
        char *name = by_ordinal
                         ? string_format("#%" PRIu64, entry & UINT16_MAX)
                         : string_copy(span_text(pe_at(&reader->pe, entry), IMPORT_HINT_BYTES));
        program_add(reader->program, ITEM_IMPORT, name, import->name);
        free(name);
    }
}

static void read_imports(const Reader *reader)
{
    PeImports imports = pe_imports(&reader->pe);
    for (size_t i = 0; i < imports.count; i++) {
        const PeImport *import = &imports.items[i];
        program_add(reader->program, ITEM_LIBRARY, import->name,
                    import->delayed ? "on first use" : NULL);
        read_lookups(reader, import);
    }
    array_free(&imports);
}

/* On x86-64 a sorted table gives the extent of each function that calls another. */
static void add_exported_function(const Reader *reader, const char *name, uint64_t address)
{
    const Pe *pe = &reader->pe;
    if (reader->program->has_symbols || span_number(pe->coff, 0, 2) != MACHINE_X86_64)
        return;
    const Span table = pe_directory(pe, PE_EXCEPTIONS);
    for (uint64_t low = 0, high = table.size / UNWIND_ENTRY_BYTES; low < high;) {
        const uint64_t middle = low + (high - low) / 2;
        const uint64_t begin = span_number(table, middle * UNWIND_ENTRY_BYTES, 4);
        if (begin == address) {
            const Span rest = pe_at(pe, address);
            const uint64_t size = span_number(table, middle * UNWIND_ENTRY_BYTES + 4, 4) - begin;
            program_add_function(reader->program, name, span_part(rest, 0, MIN(size, rest.size)));
            return;
        }
        if (begin < address)
            low = middle + 1;
        else
            high = middle;
    }
}

static void read_exports(const Reader *reader)
{
    const Pe *pe = &reader->pe;
    const Span table = pe_directory(pe, PE_EXPORTS);
    if (table.size == 0)
        return;
    const Span names = pe_at(pe, span_number(table, EXPORT_NAMES, 4));
    const Span ordinals = pe_at(pe, span_number(table, EXPORT_NAME_ORDINALS, 4));
    const Span addresses = pe_at(pe, span_number(table, EXPORT_ADDRESSES, 4));
    const uint64_t named = span_number(table, EXPORT_NAME_COUNT, 4);
    for (uint64_t i = 0; i < named && span_ok(table); i++) {
        const char *name = span_text(pe_at(pe, span_number(names, 4 * i, 4)), 0);
        program_add(reader->program, ITEM_EXPORT, name, NULL);
        add_exported_function(reader, name,
                              span_number(addresses, 4 * span_number(ordinals, 2 * i, 2), 4));
    }
    const uint64_t all = span_number(table, EXPORT_COUNT, 4);
    if (all > named)
        program_add_header(reader->program, "exports without a name", "%" PRIu64, all - named);
}

static void read_page_relocations(const Reader *reader, Span block)
{
    const Span page = pe_at(&reader->pe, span_number(block, 0, 4));
    for (uint64_t at = PAGE_ENTRIES; at + 2 <= block.size && span_ok(block); at += 2) {
        const uint64_t entry = span_number(block, at, 2), type = entry >> RELOCATION_TYPE_SHIFT;
        const uint64_t offset = entry & RELOCATION_OFFSET_MASK;
        const size_t width = type == RELOCATION_64 ? 8 : 4;
        if ((type == RELOCATION_32 || type == RELOCATION_64) && offset + width <= page.size)
            program_add_address(reader->program, span_part(page, offset, width));
    }
}

static void read_relocations(const Reader *reader)
{
    for (Span rest = pe_directory(&reader->pe, PE_RELOCATIONS); rest.size >= PAGE_ENTRIES;) {
        const uint64_t size = span_number(rest, PAGE_BLOCK_SIZE, 4);
        if (size < PAGE_ENTRIES || size > rest.size)
            return;
        read_page_relocations(reader, span_part(rest, 0, size));
        rest = span_from(rest, size);
    }
}

static void read_headers(Program *program, const Pe *pe)
{
    const Span optional = pe->optional;
    const uint64_t subsystem = span_number(optional, OPTIONAL_SUBSYSTEM, 2);
    const uint64_t flags = span_number(pe->coff, COFF_FLAGS, 2);
    program_add_header(program, "format", "%zu-bit PE %s", 8 * pe->width,
                       flags & FLAG_DLL ? "library" : "program");
    program_set_processor(program, processors, span_number(pe->coff, 0, 2),
                          span_number(optional, OPTIONAL_BASE_32, 4),
                          pe->width == 4 ? span_number(optional, OPTIONAL_IMAGE_SIZE, 4) : 0);
    program_add_header(program, "subsystem", "%s %" PRIu64 ".%" PRIu64,
                       subsystem == SUBSYSTEM_WINDOWS   ? "windows"
                       : subsystem == SUBSYSTEM_CONSOLE ? "console"
                                                        : "other",
                       span_number(optional, OPTIONAL_SYSTEM_VERSION, 2),
                       span_number(optional, OPTIONAL_SYSTEM_VERSION + 2, 2));
    program_add_header(program, "flags", "%04" PRIx64 ", for the loader %04" PRIx64, flags,
                       span_number(optional, OPTIONAL_DLL_FLAGS, 2));
    program_add_header(program, "stack", "%" PRIu64 " bytes",
                       span_number(optional, OPTIONAL_STACK, pe->width));
}

static void read_version(Program *program, const Pe *pe)
{
    Notes lines = {0};
    pe_read_version(pe, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        char *value = strstr(lines.items[i], ": ");
        if (!value)
            continue;
        *value = '\0';
        program_add(program, ITEM_VERSION, lines.items[i], value + 2);
    }
    notes_free(&lines);
}

static void read_pe(Program *program, Span file)
{
    const Reader reader = reader_start(program, pe_open(file));
    read_headers(program, &reader.pe);
    read_version(program, &reader.pe);
    read_symbols(&reader);
    read_imports(&reader);
    read_exports(&reader);
    read_relocations(&reader);
    const Span signature = pe_directory(&reader.pe, PE_CERTIFICATES);
    const uint64_t start = read_sections(&reader);
    const uint64_t end = signature.size > 0 && signature.offset + signature.size == file.size
                             ? signature.offset
                             : file.size;
    if (start < end)
        program_add_section(program, "(appended)", span_part(file, start, end - start),
                            SECTION_DATA);
}

static bool is_object(Span file)
{
    return file.size >= COFF_BYTES && span_number(file, COFF_OPTIONAL_SIZE, 2) == 0 &&
           processor_find(processors, span_number(file, 0, 2))->name;
}

static void read_object(Program *program, Span file)
{
    const Reader reader = reader_start(program, pe_open_object(file));
    program_set_processor(program, processors, span_number(file, 0, 2), 0, 0);
    read_symbols(&reader);
    read_sections(&reader);
}

static void find_object_stamps(Span file, Stamps *stamps)
{
    stamps_add(stamps, "compile time", span_part(file, COFF_TIME, 4), STAMP_TIME);
}

const ProgramFormat pe_format = {pe_has_signature, read_pe, pe_find_stamps};
const ProgramFormat coff_format = {is_object, read_object, find_object_stamps};
