/* Programs, libraries and object files for macOS and iOS, for one processor or for several. */
#include <inttypes.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/text.h"
#include "studio/view/code/program.h"

enum {
    HEADER_PROCESSOR = 4,
    HEADER_TYPE = 12,
    HEADER_COMMANDS_SIZE = 20,
    HEADER_BYTES_32 = 28,
    HEADER_BYTES_64 = 32,
    TYPE_OBJECT = 1,
    TYPE_PROGRAM = 2,

    COMMAND_BODY = 8,
    COMMAND_KIND_MASK = 0x7fffffff,
    COMMAND_SEGMENT_32 = 0x1,
    COMMAND_SYMBOLS = 0x2,
    COMMAND_LIBRARY = 0xc,
    COMMAND_OWN_NAME = 0xd,
    COMMAND_WEAK_LIBRARY = 0x18,
    COMMAND_SEGMENT_64 = 0x19,
    COMMAND_UUID = 0x1b,
    COMMAND_RPATH = 0x1c,
    COMMAND_SIGNATURE = 0x1d,
    COMMAND_REEXPORT = 0x1f,
    COMMAND_UPWARD_LIBRARY = 0x23,
    COMMAND_LEAST_MACOS = 0x24,
    COMMAND_LEAST_IOS = 0x25,
    COMMAND_BUILD = 0x32,
    LIBRARY_VERSION = 16,
    BUILD_LEAST_SYSTEM = 12,
    UUID_BYTES = 16,

    NAME_BYTES = 16,
    SEGMENT_ADDRESS = 24,
    SECTION_ADDRESS = 32,
    SECTION_TYPE_MASK = 0xff,
    SECTION_ZEROED = 0x1,
    SECTION_LARGE_ZEROED = 0xc,
    SECTION_THREAD_ZEROED = 0x12,
    SECTION_HAS_CODE = 0x400,

    SYMBOL_TYPE = 4,
    SYMBOL_SECTION = 5,
    SYMBOL_VALUE = 8,
    SYMBOL_DEBUG = 0xe0,
    SYMBOL_PLACE = 0x0e,
    SYMBOL_EXTERNAL = 0x01,

    SIGNATURE_COUNT = 8,
    SIGNATURE_SLOTS = 12,
    SLOT_BYTES = 8,
    /* Entitlements and launch constraints. */
    SLOT_FIRST_GRANT = 5,
    SLOT_LAST_GRANT = 11,

    SLICES_START = 8,
    SLICE_OFFSET = 8,
    SLICE_BYTES_32 = 20,
    SLICE_BYTES_64 = 32,
    /* A Java class begins alike, and has a version of 45 or more in place of the count. */
    MOST_SLICES = 30
};

#define SECTION_ONLY_CODE UINT32_C(0x80000000)

typedef struct {
    uint64_t address;
    Span code; /* empty for any other section */
} Section;

typedef struct {
    Program *program;
    Span file;
    size_t width;
    ARRAY(Section) sections;
} Reader;

static const ProcessorName processors[] = {{0x1000007, "x86-64", INSTRUCTIONS_X86},
                                           {0x7, "x86", INSTRUCTIONS_X86},
                                           {0x100000c, "arm64", INSTRUCTIONS_ARM64},
                                           {0xc, "arm", INSTRUCTIONS_OTHER},
                                           {0}};

static bool is_wide(Span file)
{
    return span_starts_with(file, "\xcf\xfa\xed\xfe", 4);
}

static bool is_macho(Span file)
{
    return is_wide(file) || span_starts_with(file, "\xce\xfa\xed\xfe", 4);
}

static Span commands_of(Span file)
{
    return span_load(span_part(file, is_wide(file) ? HEADER_BYTES_64 : HEADER_BYTES_32,
                               span_number(file, HEADER_COMMANDS_SIZE, 4)));
}

static bool take_command(Span *rest, Span *command, uint64_t *kind)
{
    if (rest->size < COMMAND_BODY)
        return false;
    *kind = span_number(*rest, 0, 4) & COMMAND_KIND_MASK;
    *command = span_part(*rest, 0, span_number(*rest, 4, 4));
    *rest = span_from(*rest, command->size);
    return command->size >= COMMAND_BODY && span_ok(*rest);
}

static SectionRole role_of(const char *name, uint64_t flags)
{
    static const char *const tables[] = {"__eh_frame",       "__unwind_info", "__compact_unwind",
                                         "__gcc_except_tab", "got",           "__stubs",
                                         "__stub_helper",    "_symbol_ptr"};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (text_ends_with(name, tables[i]))
            return SECTION_TABLE;
    if (text_starts_with(name, "__DWARF,"))
        return SECTION_TABLE;
    return flags & (SECTION_ONLY_CODE | SECTION_HAS_CODE) ? SECTION_CODE : SECTION_DATA;
}

static void read_section(Reader *reader, Span header)
{
    const size_t width = reader->width;
    const Span rest = span_from(header, SECTION_ADDRESS + 2 * width);
    const uint64_t size = span_number(header, SECTION_ADDRESS + width, width);
    const uint64_t offset = span_number(rest, 0, 4), flags = span_number(rest, 16, 4);
    const uint64_t type = flags & SECTION_TYPE_MASK;
    char *name = string_format("%.16s,%.16s", (const char *)header.bytes + NAME_BYTES,
                               (const char *)header.bytes);
    Section section = {span_number(header, SECTION_ADDRESS, width), span_part(header, 0, 0)};
    if (offset == 0 || type == SECTION_ZEROED || type == SECTION_LARGE_ZEROED ||
        type == SECTION_THREAD_ZEROED) {
        program_add_zeroed_section(reader->program, name, size);
    } else {
        const Span content = span_part(reader->file, offset, size);
        program_add_section(reader->program, name, content, role_of(name, flags));
        if (role_of(name, flags) == SECTION_CODE)
            section.code = content;
    }
    array_push(&reader->sections, section);
    free(name);
}

/* Four addresses and four numbers lie before the sections. */
static void read_segment(Reader *reader, Span command)
{
    const size_t bytes = reader->width == 8 ? 80 : 68;
    const Span sections = span_from(command, SEGMENT_ADDRESS + 4 * reader->width + 16);
    for (uint64_t at = 0; at + bytes <= sections.size; at += bytes)
        read_section(reader, span_part(sections, at, bytes));
}

static void read_symbols(Reader *reader, Span command)
{
    const size_t bytes = SYMBOL_VALUE + reader->width;
    const Span body = span_from(command, COMMAND_BODY);
    const Span symbols =
        span_table(reader->file, span_number(body, 0, 4), span_number(body, 4, 4), bytes);
    const Span strings = span_part(reader->file, span_number(body, 8, 4), span_number(body, 12, 4));
    FunctionStarts starts = {0};
    for (uint64_t at = 0; at < symbols.size && span_ok(symbols); at += bytes) {
        const uint64_t type = span_number(symbols, at + SYMBOL_TYPE, 1);
        const uint64_t index = span_number(symbols, at + SYMBOL_SECTION, 1) - 1;
        const char *name = span_text(strings, span_number(symbols, at, 4));
        if ((type & SYMBOL_DEBUG) || !*name || text_starts_with(name, "ltmp"))
            continue;
        name += name[0] == '_';
        if (type & SYMBOL_EXTERNAL)
            program_add(reader->program, type & SYMBOL_PLACE ? ITEM_EXPORT : ITEM_IMPORT, name,
                        NULL);
        if ((type & SYMBOL_PLACE) != SYMBOL_PLACE || index >= reader->sections.count)
            continue;
        const Section *section = &reader->sections.items[index];
        const uint64_t start =
            span_number(symbols, at + SYMBOL_VALUE, reader->width) - section->address;
        if (start < section->code.size) {
            array_push(&starts, (FunctionStart){name, span_from(section->code, start)});
            reader->program->has_symbols |= !(type & SYMBOL_EXTERNAL);
        }
    }
    program_add_function_starts(reader->program, &starts);
    program_add_section(reader->program, "(symbols)", symbols, SECTION_TABLE);
    program_add_section(reader->program, "(symbol names)", strings, SECTION_NAMES);
}

static void add_version(Program *program, ItemKind kind, const char *name, Span command,
                        uint64_t at)
{
    const unsigned packed = (unsigned)span_number(command, at, 4);
    char *text = string_format("%u.%u.%u", packed >> 16, packed >> 8 & 0xff, packed & 0xff);
    program_add(program, kind, name, text);
    free(text);
}

static const char *text_of(Span command)
{
    return span_text(command, span_number(command, COMMAND_BODY, 4));
}

static Span signature_of(Span file, Span command)
{
    Span signature = span_part(file, span_number(command, COMMAND_BODY, 4),
                               span_number(command, COMMAND_BODY + 4, 4));
    signature.big_endian = true;
    return span_starts_with(signature, "\xfa\xde\x0c\xc0", 4) ? signature : span_part(file, 0, 0);
}

static uint64_t count_slots(Span signature)
{
    return signature.size > 0 ? span_number(signature, SIGNATURE_COUNT, 4) : 0;
}

/* Gives the blob in a slot of the signature, if it says what the program may do; else nothing. */
static Span grant_at(Span signature, uint64_t index)
{
    const Span slot = span_part(signature, SIGNATURE_SLOTS + index * SLOT_BYTES, SLOT_BYTES);
    const uint64_t type = span_number(slot, 0, 4);
    if (type < SLOT_FIRST_GRANT || type > SLOT_LAST_GRANT)
        return span_part(signature, 0, 0);
    const Span blob = span_from(signature, span_number(slot, 4, 4));
    return span_part(blob, 0, span_number(blob, 4, 4));
}

static void read_grants(Program *program, Span signature)
{
    const uint64_t count = count_slots(signature);
    for (uint64_t i = 0; i < count && span_ok(signature); i++) {
        const Span grant = grant_at(signature, i);
        if (grant.size > 0)
            program_add_section(program, "(entitlements)", grant, SECTION_DATA);
    }
}

static void read_command(Reader *reader, uint64_t kind, Span command)
{
    Program *program = reader->program;
    switch (kind) {
    case COMMAND_SEGMENT_32:
    case COMMAND_SEGMENT_64:
        read_segment(reader, command);
        break;
    case COMMAND_SYMBOLS:
        read_symbols(reader, command);
        break;
    case COMMAND_LIBRARY:
    case COMMAND_WEAK_LIBRARY:
    case COMMAND_REEXPORT:
    case COMMAND_UPWARD_LIBRARY:
        add_version(program, ITEM_LIBRARY, text_of(command), command, LIBRARY_VERSION);
        break;
    case COMMAND_OWN_NAME:
        program_add(program, ITEM_HEADER, "install name", text_of(command));
        add_version(program, ITEM_VERSION, "library version", command, LIBRARY_VERSION);
        break;
    case COMMAND_SIGNATURE:
        read_grants(program, signature_of(reader->file, command));
        break;
    case COMMAND_RPATH:
        program_add(program, ITEM_HEADER, "rpath", text_of(command));
        break;
    case COMMAND_LEAST_MACOS:
    case COMMAND_LEAST_IOS:
    case COMMAND_BUILD:
        add_version(program, ITEM_HEADER, "oldest system", command,
                    kind == COMMAND_BUILD ? BUILD_LEAST_SYSTEM : COMMAND_BODY);
        break;
    default:
        break;
    }
}

static void read_macho(Program *program, Span file)
{
    Reader reader = {.program = program, .file = file, .width = is_wide(file) ? 8 : 4};
    const uint64_t type = span_number(file, HEADER_TYPE, 4);
    program_add_header(program, "format", "%zu-bit Mach-O %s", 8 * reader.width,
                       type == TYPE_OBJECT    ? "object file"
                       : type == TYPE_PROGRAM ? "program"
                                              : "library");
    program_set_processor(program, processors, span_number(file, HEADER_PROCESSOR, 4), 0, 0);
    uint64_t kind = 0;
    for (Span rest = commands_of(file), command; take_command(&rest, &command, &kind);)
        read_command(&reader, kind, command);
    array_free(&reader.sections);
}

static void find_signature(Span signature, Stamps *stamps)
{
    const uint64_t count = count_slots(signature);
    uint64_t at = 0;
    for (uint64_t i = 0; i < count && span_ok(signature); i++) {
        const Span grant = grant_at(signature, i);
        if (grant.size == 0)
            continue;
        const uint64_t start = grant.offset - signature.offset;
        stamps_add(stamps, NULL, span_part(signature, at, start - at), STAMP_BYTES);
        at = start + grant.size;
    }
    stamps_add(stamps, "signature", span_from(signature, at), STAMP_BYTES);
}

static void find_stamps(Span file, Stamps *stamps)
{
    uint64_t kind = 0;
    for (Span rest = commands_of(file), command; take_command(&rest, &command, &kind);) {
        if (kind == COMMAND_UUID)
            stamps_add(stamps, "UUID", span_part(command, COMMAND_BODY, UUID_BYTES), STAMP_BYTES);
        if (kind == COMMAND_SIGNATURE)
            find_signature(signature_of(file, command), stamps);
    }
}

const ProgramFormat macho_format = {is_macho, read_macho, find_stamps};

static bool has_wide_slices(Span file)
{
    return span_starts_with(file, "\xca\xfe\xba\xbf", 4);
}

static uint64_t count_slices(Span file)
{
    file.big_endian = true;
    return span_number(file, 4, 4);
}

static bool is_universal(Span file)
{
    return file.size >= SLICES_START &&
           (has_wide_slices(file) || span_starts_with(file, "\xca\xfe\xba\xbe", 4)) &&
           count_slices(file) - 1 < MOST_SLICES;
}

static Span slice_at(Span file, uint64_t index, uint64_t *processor)
{
    const size_t width = has_wide_slices(file) ? 8 : 4;
    Span entry =
        span_from(file, SLICES_START + index * (width == 8 ? SLICE_BYTES_64 : SLICE_BYTES_32));
    entry.big_endian = true;
    *processor = span_number(entry, 0, 4);
    return span_part(file, span_number(entry, SLICE_OFFSET, width),
                     span_number(entry, SLICE_OFFSET + width, width));
}

static const ProgramFormat *format_of_slice(Span slice)
{
    return is_macho(slice) ? &macho_format : ar_format.recognise(slice) ? &ar_format : NULL;
}

static void read_universal(Program *program, Span file)
{
    program_add_header(program, "format", "universal Mach-O file");
    for (uint64_t i = 0, processor = 0; i < count_slices(file); i++) {
        const Span slice = slice_at(file, i, &processor);
        const ProcessorName *known = processor_find(processors, processor);
        program_read_part(program, known->name ? known->name : "other", format_of_slice(slice),
                          slice);
    }
}

static void find_universal_stamps(Span file, Stamps *stamps)
{
    for (uint64_t i = 0, processor = 0; i < count_slices(file); i++) {
        const Span slice = slice_at(file, i, &processor);
        const ProgramFormat *format = format_of_slice(slice);
        if (format)
            format->find_stamps(slice, stamps);
    }
}

const ProgramFormat universal_format = {is_universal, read_universal, find_universal_stamps};
