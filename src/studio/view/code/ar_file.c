/* Static libraries, in the `ar` format of GNU, BSD or Microsoft. */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "studio/view/code/program.h"

#define SIGNATURE "!<arch>\n"
#define BSD_LONG_NAME "#1/"

enum {
    SIGNATURE_BYTES = sizeof SIGNATURE - 1,
    NAME_BYTES = 16,
    MOST_NAME_BYTES = 1024,
    MEMBER_DATE = 16,
    DATE_BYTES = 12,
    MEMBER_SIZE = 48,
    SIZE_BYTES = 10,
    MEMBER_END_MARK = 58,
    HEADER_BYTES = 60
};

typedef struct {
    Span header, content;
    Span name; /* it may be padded, or stand for a long one */
} Member;

static bool is_archive(Span file)
{
    static const char debian_package[] = SIGNATURE "debian-binary";
    return span_starts_with(file, SIGNATURE, SIGNATURE_BYTES) &&
           !span_starts_with(file, debian_package, strlen(debian_package));
}

static bool take_member(Span *rest, Member *member)
{
    if (rest->size == 0)
        return false;
    member->header = span_load(span_part(*rest, 0, HEADER_BYTES));
    if (!span_starts_with(span_from(member->header, MEMBER_END_MARK), "`\n", 2))
        span_refuse(*rest, "the header of a member is damaged");
    const uint64_t size = span_decimal(span_part(member->header, MEMBER_SIZE, SIZE_BYTES));
    member->content = span_part(*rest, HEADER_BYTES, size);
    member->name = span_part(member->header, 0, NAME_BYTES);
    if (span_starts_with(member->name, BSD_LONG_NAME, strlen(BSD_LONG_NAME))) {
        const uint64_t length = span_decimal(span_from(member->name, strlen(BSD_LONG_NAME)));
        member->name = span_part(member->content, 0, length);
        member->content = span_from(member->content, length);
    }
    *rest = span_from(*rest, MIN(rest->size, HEADER_BYTES + binary_aligned(size, 2)));
    return span_ok(*rest);
}

static bool lists_long_names(const Member *member)
{
    return span_starts_with(member->name, "// ", 3);
}

static bool is_index(const Member *member)
{
    static const char *const names[] = {"/ ", "/SYM64/", "/<", "__.SYMDEF"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_starts_with(member->name, names[i], strlen(names[i])))
            return true;
    return false;
}

static char *name_of(const Member *member, Span long_names)
{
    Span name = member->name;
    if (span_starts_with(name, "/", 1))
        name = span_from(long_names, span_decimal(span_from(name, 1)));
    size_t size = 0;
    while (size < MIN(name.size, MOST_NAME_BYTES) && name.bytes[size] && name.bytes[size] != '\n')
        size++;
    while (size > 0 && (name.bytes[size - 1] == ' ' || name.bytes[size - 1] == '/'))
        size--;
    return string_copy_bytes(name.bytes, size);
}

static const ProgramFormat *format_of(const Member *member)
{
    static const ProgramFormat *const formats[] = {&elf_format, &macho_format, &wasm_format,
                                                   &coff_format};
    if (is_index(member) || lists_long_names(member))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->recognise(member->content))
            return formats[i];
    return NULL;
}

static void read_archive(Program *program, Span file)
{
    Span rest = span_from(file, SIGNATURE_BYTES), long_names = span_part(file, 0, 0);
    program_add_header(program, "format", "static library");
    for (Member member; take_member(&rest, &member);) {
        if (lists_long_names(&member)) {
            long_names = member.content;
        } else if (is_index(&member)) {
            program_add_section(program, "(index)", member.content, SECTION_NAMES);
        } else {
            char *name = name_of(&member, long_names);
            program_read_part(program, name, format_of(&member), member.content);
            free(name);
        }
    }
}

static void find_stamps(Span file, Stamps *stamps)
{
    Span rest = span_from(file, SIGNATURE_BYTES);
    for (Member member; take_member(&rest, &member);) {
        const ProgramFormat *format = format_of(&member);
        stamps_add(stamps, "member date", span_part(member.header, MEMBER_DATE, DATE_BYTES),
                   STAMP_DECIMAL_TIME);
        if (format)
            format->find_stamps(member.content, stamps);
    }
}

const ProgramFormat ar_format = {is_archive, read_archive, find_stamps};
