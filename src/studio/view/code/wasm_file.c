/* WebAssembly modules. */
#include <inttypes.h>
#include <string.h>

#include "core/base/text.h"
#include "studio/view/code/program.h"

enum {
    HEADER_BYTES = 8,
    MOST_NUMBER_BYTES = 10,
    MOST_BUILD_ID_BYTES = 64,

    ID_CUSTOM = 0,
    ID_IMPORTS = 2,
    ID_MEMORY = 5,
    ID_EXPORTS = 7,
    ID_CODE = 10,
    ID_DATA = 11,

    KIND_FUNCTION = 0,
    KIND_TABLE = 1,
    KIND_MEMORY = 2,
    TYPE_NULLABLE_REFERENCE = 0x63,
    TYPE_REFERENCE = 0x64,
    LIMITS_HAVE_MAXIMUM = 1,
    SEGMENT_PASSIVE = 1,
    SEGMENT_NAMES_MEMORY = 2,
    OPCODE_END = 0x0b,
    OPCODE_GLOBAL = 0x23,
    OPCODE_CONSTANT_32 = 0x41,
    OPCODE_CONSTANT_64 = 0x42,
    NAMES_OF_FUNCTIONS = 1,
    LINKING_NEEDS = 2,
    LINKING_SYMBOLS = 8,
    SYMBOL_DATA = 1,
    SYMBOL_SECTION = 3,
    SYMBOL_UNDEFINED = 0x10,
    SYMBOL_NAMED = 0x40
};

typedef struct {
    Span code;
    const char *name; /* or NULL */
} Function;

typedef struct {
    Program *program;
    uint64_t imported_functions;
    ARRAY(Function) functions;
    Span exports, names, linking; /* read last, as they refer to the functions */
} Reader;

/* Each `take` moves `rest` past what it reads. */
static uint64_t take_byte(Span *rest)
{
    const uint64_t byte = span_number(*rest, 0, 1);
    *rest = span_from(*rest, 1);
    return byte;
}

static uint64_t take_number(Span *rest)
{
    uint64_t value = 0, byte = 0x80;
    for (unsigned i = 0; i < MOST_NUMBER_BYTES && byte >= 0x80; i++) {
        byte = take_byte(rest);
        value |= (byte & 0x7f) << (7 * i);
    }
    return value;
}

static Span take_sized(Span *rest)
{
    const uint64_t size = take_number(rest);
    const Span taken = span_part(*rest, 0, size);
    *rest = span_from(*rest, size);
    return taken;
}

static const char *take_name(const Reader *reader, Span *rest)
{
    const Span name = take_sized(rest);
    return arena_copy_bytes(&reader->program->names, name.bytes, name.size);
}

static void take_type(Span *rest)
{
    const uint64_t type = take_byte(rest);
    if (type == TYPE_REFERENCE || type == TYPE_NULLABLE_REFERENCE)
        take_number(rest);
}

/* Gives the initial size. */
static uint64_t take_limits(Span *rest)
{
    const uint64_t flags = take_number(rest), least = take_number(rest);
    if (flags & LIMITS_HAVE_MAXIMUM)
        take_number(rest);
    return least;
}

static void read_imports(Reader *reader, Span rest)
{
    for (uint64_t left = take_number(&rest); left > 0 && span_ok(rest); left--) {
        const char *module = take_name(reader, &rest);
        program_add(reader->program, ITEM_IMPORT, take_name(reader, &rest), module);
        const uint64_t kind = take_byte(&rest);
        reader->imported_functions += kind == KIND_FUNCTION;
        if (kind != KIND_FUNCTION && kind != KIND_MEMORY)
            take_type(&rest);
        if (kind == KIND_TABLE || kind == KIND_MEMORY)
            take_limits(&rest);
        else
            take_number(&rest);
    }
}

static void name_function(Reader *reader, uint64_t index, const char *name)
{
    if (index - reader->imported_functions < reader->functions.count)
        reader->functions.items[index - reader->imported_functions].name = name;
}

static void read_exports(Reader *reader, Span rest)
{
    for (uint64_t left = rest.size ? take_number(&rest) : 0; left > 0 && span_ok(rest); left--) {
        const char *name = take_name(reader, &rest);
        const uint64_t kind = take_byte(&rest), index = take_number(&rest);
        program_add(reader->program, ITEM_EXPORT, name, NULL);
        if (kind == KIND_FUNCTION)
            name_function(reader, index, name);
    }
}

/* Gives the list that a custom section has under `id`, and its length. */
static uint64_t find_list(Span rest, uint64_t id, Span *list)
{
    while (rest.size > 0 && span_ok(rest)) {
        const bool found = take_byte(&rest) == id;
        *list = take_sized(&rest);
        if (found)
            return take_number(list);
    }
    return 0;
}

static void read_names(Reader *reader, Span section)
{
    Span rest = section;
    for (uint64_t left = find_list(section, NAMES_OF_FUNCTIONS, &rest); left > 0 && span_ok(rest);
         left--) {
        const uint64_t index = take_number(&rest);
        name_function(reader, index, take_name(reader, &rest));
        reader->program->has_symbols = true;
    }
}

static void take_symbol(Reader *reader, Span *rest)
{
    const uint64_t kind = take_byte(rest), flags = take_number(rest);
    const bool is_defined = !(flags & SYMBOL_UNDEFINED);
    if (kind == SYMBOL_DATA) {
        take_sized(rest);
        for (int i = 0; is_defined && i < 3; i++) /* its segment, offset and size */
            take_number(rest);
        return;
    }
    const uint64_t index = take_number(rest);
    if (kind == SYMBOL_SECTION || !(is_defined || (flags & SYMBOL_NAMED)))
        return;
    const char *name = take_name(reader, rest);
    if (kind == KIND_FUNCTION)
        name_function(reader, index, name);
}

/* Only an object file has them. */
static void read_symbols(Reader *reader, Span section)
{
    Span rest = section;
    for (uint64_t left = find_list(section, LINKING_SYMBOLS, &rest); left > 0 && span_ok(rest);
         left--) {
        take_symbol(reader, &rest);
        reader->program->has_symbols = true;
    }
}

static void read_needs(const Reader *reader, Span section)
{
    Span rest = section;
    for (uint64_t left = find_list(section, LINKING_NEEDS, &rest); left > 0 && span_ok(rest);
         left--)
        program_add(reader->program, ITEM_LIBRARY, take_name(reader, &rest), NULL);
}

static void read_code(Reader *reader, Span rest)
{
    for (uint64_t left = take_number(&rest); left > 0 && span_ok(rest); left--) {
        if (reader->functions.count == PROGRAM_MOST_ITEMS)
            span_refuse(rest, "it has more than 4 million functions");
        array_push(&reader->functions, (Function){.code = take_sized(&rest)});
    }
}

static void take_expression(Span *rest)
{
    for (uint64_t opcode = 0; opcode != OPCODE_END && span_ok(*rest);) {
        opcode = take_byte(rest);
        if (opcode == OPCODE_GLOBAL || opcode == OPCODE_CONSTANT_32 || opcode == OPCODE_CONSTANT_64)
            take_number(rest);
    }
}

static void read_data(const Reader *reader, Span rest)
{
    for (uint64_t left = take_number(&rest); left > 0 && span_ok(rest); left--) {
        const uint64_t form = take_number(&rest);
        if (form == SEGMENT_NAMES_MEMORY)
            take_number(&rest);
        if (form != SEGMENT_PASSIVE)
            take_expression(&rest);
        program_search_range(reader->program, take_sized(&rest));
    }
}

static void read_custom(Reader *reader, Span content)
{
    const char *name = take_name(reader, &content);
    const bool is_table = text_starts_with(name, ".debug") || text_starts_with(name, "reloc.") ||
                          strcmp(name, "linking") == 0 || strcmp(name, "dylink.0") == 0;
    if (strcmp(name, "name") == 0) {
        reader->names = content;
        program_add_section(reader->program, name, content, SECTION_NAMES);
        return;
    }
    if (strcmp(name, "dylink.0") == 0)
        read_needs(reader, content);
    else if (strcmp(name, "linking") == 0)
        reader->linking = span_from(content, 1); /* after its version */
    program_add_section(reader->program, name, content, is_table ? SECTION_TABLE : SECTION_DATA);
}

static void read_section(Reader *reader, uint64_t id, Span content)
{
    static const char *const names[] = {"unknown", "type",   "import",     "function", "table",
                                        "memory",  "global", "export",     "start",    "element",
                                        "code",    "data",   "data count", "tag"};
    const char *name = names[id < COUNT_OF(names) ? id : 0];
    if (id == ID_DATA) {
        program_add_unsearched_section(reader->program, name, content);
        read_data(reader, content);
        return;
    }
    program_add_section(reader->program, name, content,
                        id == ID_CODE ? SECTION_CODE : SECTION_TABLE);
    if (id == ID_IMPORTS)
        read_imports(reader, content);
    else if (id == ID_EXPORTS)
        reader->exports = content;
    else if (id == ID_CODE)
        read_code(reader, content);
    else if (id == ID_MEMORY && take_number(&content) > 0)
        program_add_header(reader->program, "memory", "%" PRIu64 " pages", take_limits(&content));
}

static bool is_wasm(Span file)
{
    return span_starts_with(file, "\0asm\1\0\0\0", HEADER_BYTES);
}

static void read_wasm(Program *program, Span file)
{
    Reader reader = {.program = program,
                     .exports = span_part(file, 0, 0),
                     .names = span_part(file, 0, 0),
                     .linking = span_part(file, 0, 0)};
    program_add_header(program, "format", "WebAssembly module");
    for (Span rest = span_from(file, HEADER_BYTES); rest.size > 0 && span_ok(rest);) {
        const uint64_t id = take_byte(&rest);
        if (id == ID_CUSTOM)
            read_custom(&reader, take_sized(&rest));
        else
            read_section(&reader, id, take_sized(&rest));
    }
    read_exports(&reader, reader.exports);
    read_symbols(&reader, reader.linking);
    read_names(&reader, reader.names);
    for (size_t i = 0; i < reader.functions.count; i++)
        if (reader.functions.items[i].name)
            program_add_function(program, reader.functions.items[i].name,
                                 reader.functions.items[i].code);
    array_free(&reader.functions);
}

static void find_stamps(Span file, Stamps *stamps)
{
    static const char name[] = "\010build_id";
    for (Span rest = span_from(file, HEADER_BYTES); rest.size > 0 && span_ok(rest);) {
        const uint64_t id = take_byte(&rest);
        Span content = take_sized(&rest);
        if (id != ID_CUSTOM || !span_starts_with(content, name, strlen(name)))
            continue;
        content = span_from(content, strlen(name));
        const Span field = take_sized(&content);
        if (field.size <= MOST_BUILD_ID_BYTES)
            stamps_add(stamps, "build id", field, STAMP_BYTES);
    }
}

const ProgramFormat wasm_format = {is_wasm, read_wasm, find_stamps};
