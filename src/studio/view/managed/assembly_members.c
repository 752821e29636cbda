#include "studio/view/managed/assembly_members.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/text.h"
#include "studio/view/managed/il_body.h"

enum {
    CODE_KIND = 0x03, /* in a method's implementation flags; 0 is IL */
    CONSTANT_FLOAT = 0x0c,
    CONSTANT_DOUBLE = 0x0d,
    CONSTANT_STRING = 0x0e,
    SIGNED_CONSTANTS = 1 << 0x04 | 1 << 0x06 | 1 << 0x08 | 1 << 0x0a,
    ATTRIBUTE_PROLOG_BYTES = 2
};

/* A member that is being made of a row. */
typedef struct {
    TokenNames *names;
    const Metadata *metadata;
    Members *members;
    Token row;
    Token subject; /* the row itself, or the one that it tells more of */
    const char *place;
    Buffer name, signature, value;
} Draft;

typedef struct {
    TableId table;
    MemberKind kind;
    void (*describe)(Draft *draft);
    const char *label; /* of a row that tells more of another, which its column `subject` names */
    unsigned subject;
} RowForm;

static const FlagWord type_words[] = {{0x07, 1, "public"},
                                      {0x07, 2, "public"},
                                      {0x07, 3, "private"},
                                      {0x20, 0x20, "interface"},
                                      {0x80, 0x80, "abstract"},
                                      {0x100, 0x100, "sealed"},
                                      {0x2000, 0x2000, "serializable"},
                                      {0}};
static const FlagWord member_words[] = {{0x07, 1, "private"},   {0x07, 3, "internal"},
                                        {0x07, 4, "protected"}, {0x07, 6, "public"},
                                        {0x10, 0x10, "static"}, {0}};
static const FlagWord field_words[] = {{0x20, 0x20, "readonly"}, {0x8040, 0x8040, "const"}, {0}};
static const FlagWord method_words[] = {
    {0x20, 0x20, "final"},
    {0x40, 0x40, "virtual"},
    {0x400, 0x400, "abstract"},
    {0x80, 0x80, ""} /* hides by signature, as all of C#'s do */,
    {0x1800, 0x1800, ""},
    {0x100, 0x100, "newslot"},
    {0}};

static uint32_t number(const Draft *draft, unsigned column)
{
    return metadata_number(draft->metadata, draft->row, column);
}

static const char *name_at(const Draft *draft, unsigned column)
{
    return token_name(draft->names, metadata_token(draft->metadata, draft->row, column)).whole;
}

static void describe_access(Draft *draft, uint32_t flags, const FlagWord *words)
{
    const uint32_t shared = 0x17;
    member_flags_describe(flags & shared, member_words, &draft->value);
    member_flags_describe(flags & ~shared, words, &draft->value);
}

static void describe_type(Draft *draft)
{
    member_flags_describe(number(draft, 0), type_words, &draft->value);
    if (*name_at(draft, 3))
        buffer_printf(&draft->value, "extends %s", name_at(draft, 3));
}

static void describe_field(Draft *draft)
{
    describe_access(draft, number(draft, 0), field_words);
    token_describe_signature(draft->names, draft->row, &draft->signature);
    buffer_append_text(&draft->value, buffer_text(&draft->signature) + (draft->signature.size > 0));
    buffer_truncate(&draft->signature, 0);
}

static void describe_parameters(Draft *draft)
{
    const Metadata *metadata = draft->metadata;
    for (Token row = metadata_token(metadata, draft->row, 5);
         metadata_has(metadata, row) && token_name(draft->names, row).parent == draft->row; row++) {
        buffer_printf(&draft->value, " %s", metadata_string(metadata, row, 2));
        if (metadata_number(metadata, row, 0) != 0)
            buffer_printf(&draft->value, "/0x%" PRIx32, metadata_number(metadata, row, 0));
    }
}

static void describe_method(Draft *draft)
{
    const uint32_t address = number(draft, 0), implementation = number(draft, 1);
    token_describe_signature(draft->names, draft->row, &draft->signature);
    describe_access(draft, number(draft, 2), method_words);
    if (implementation != 0)
        buffer_printf(&draft->value, "implementation 0x%" PRIx32 " ", implementation);
    if (address != 0 && (implementation & CODE_KIND) == 0)
        il_body_describe(draft->names, pe_at(&draft->metadata->pe, address), draft->members,
                         draft->place, &draft->value);
    else
        buffer_append_text(&draft->value, "no code");
    describe_parameters(draft);
}

static void describe_constant(Draft *draft)
{
    const uint32_t type = number(draft, 0) & UINT8_MAX;
    const Span blob = metadata_blob(draft->metadata, draft->row, 2);
    if (type == CONSTANT_STRING || blob.size == 0 || blob.size > sizeof(uint64_t)) {
        il_string_describe(blob, &draft->value);
        return;
    }
    const uint64_t bits = span_number(blob, 0, blob.size), sign = 1ULL << (8 * blob.size - 1);
    if (type == CONSTANT_FLOAT || type == CONSTANT_DOUBLE)
        member_real_describe(bits, blob.size, &draft->value);
    else if (type < CONSTANT_FLOAT && SIGNED_CONSTANTS >> type & 1)
        buffer_printf(&draft->value, "%" PRId64, (int64_t)((bits ^ sign) - sign));
    else
        buffer_printf(&draft->value, "%" PRIu64, bits);
}

static void describe_bytes(Span bytes, Buffer *out)
{
    text_display(out, (const char *)bytes.bytes, bytes.size, CHARSET_UTF8);
}

/* Whether all of it is strings, each after a length of one byte. */
static bool holds_short_strings(Span blob)
{
    uint64_t at = 0;
    while (at < blob.size && blob.bytes[at] > 0 && blob.bytes[at] <= INT8_MAX)
        at += 1U + blob.bytes[at];
    return at == blob.size;
}

static void describe_arguments(Span blob, Buffer *out)
{
    if (!holds_short_strings(blob)) {
        describe_bytes(blob, out);
        return;
    }
    for (uint64_t at = 0; at < blob.size; at += 1U + blob.bytes[at]) {
        buffer_append_text(out, at > 0 ? ", \"" : "\"");
        describe_bytes(span_part(blob, at + 1, blob.bytes[at]), out);
        buffer_append_byte(out, '"');
    }
}

static void describe_attribute(Draft *draft)
{
    const Token constructor = metadata_token(draft->metadata, draft->row, 1);
    const char *type = token_name(draft->names, token_name(draft->names, constructor).parent).whole;
    const char *dot = strrchr(type, '.');
    Span blob = metadata_blob(draft->metadata, draft->row, 2);
    buffer_printf(&draft->signature, " [%s]", dot ? dot + 1 : type);
    /* Such an attribute only spells the name of a type that the compiler numbered. */
    if (text_ends_with(type, "StateMachineAttribute") || blob.size < ATTRIBUTE_PROLOG_BYTES)
        return;
    blob = span_from(blob, ATTRIBUTE_PROLOG_BYTES);
    if (blob.size >= 2 && span_number(blob, blob.size - 2, 2) == 0)
        blob.size -= 2; /* no named arguments */
    describe_arguments(blob, &draft->value);
}

/* For tables that need no words of their own: every column but the subject's. */
static void describe_columns(Draft *draft)
{
    const char *letters = metadata_columns(token_table(draft->row));
    Buffer *out = &draft->value;
    for (unsigned i = 0; letters[i]; i++) {
        if (letters[i] == '2' || letters[i] == '4')
            buffer_printf(out, "%" PRIu32 " ", number(draft, i));
        else if (letters[i] == 'S')
            buffer_printf(out, "%s ", metadata_string(draft->metadata, draft->row, i));
        else if (letters[i] == 'B')
            describe_bytes(metadata_blob(draft->metadata, draft->row, i), out);
        else if (metadata_token(draft->metadata, draft->row, i) != draft->subject)
            buffer_printf(out, "%s ", name_at(draft, i));
    }
}

static void describe_reference(Draft *draft)
{
    buffer_printf(&draft->value, "%" PRIu32 ".%" PRIu32 ".%" PRIu32 ".%" PRIu32, number(draft, 0),
                  number(draft, 1), number(draft, 2), number(draft, 3));
}

static void describe_library(Draft *draft)
{
    buffer_append_text(&draft->value, "a native library or module");
}

static void describe_forwarding(Draft *draft)
{
    buffer_printf(&draft->value, "a type forwarded to %s", name_at(draft, 4));
}

static void describe_resource(Draft *draft)
{
    if (*name_at(draft, 3)) {
        buffer_printf(&draft->value, "in %s", name_at(draft, 3));
        return;
    }
    const Span rest =
        span_from(metadata_directory(draft->metadata, CLI_RESOURCES), number(draft, 0));
    const Span content = span_part(rest, 4, span_number(rest, 0, 4));
    buffer_printf(&draft->value, "%s ", text_size(content.size).text);
    if (span_spend(content, content.size))
        fingerprint_describe(fingerprint_bytes(0, content.bytes, content.size), &draft->value);
}

static const RowForm forms[] = {
    {TABLE_TYPE, MEMBER_TYPE, describe_type, NULL, 0},
    {TABLE_FIELD, MEMBER_FIELD, describe_field, NULL, 0},
    {TABLE_METHOD, MEMBER_METHOD, describe_method, NULL, 0},
    {TABLE_ASSEMBLY_REF, MEMBER_REFERENCE, describe_reference, NULL, 0},
    {TABLE_MODULE_REF, MEMBER_REFERENCE, describe_library, NULL, 0},
    {TABLE_EXPORTED_TYPE, MEMBER_REFERENCE, describe_forwarding, NULL, 0},
    {TABLE_RESOURCE, MEMBER_RESOURCE, describe_resource, NULL, 0},
    {TABLE_CONSTANT, MEMBER_CONSTANT, describe_constant, "", 1},
    {TABLE_ATTRIBUTE, MEMBER_ATTRIBUTE, describe_attribute, "", 0},
    {TABLE_INTERFACE, MEMBER_ATTRIBUTE, describe_columns, " implements", 0},
    {TABLE_OVERRIDE, MEMBER_ATTRIBUTE, describe_columns, " overrides", 1},
    {TABLE_MARSHAL, MEMBER_ATTRIBUTE, describe_columns, " marshalled as", 0},
    {TABLE_SECURITY, MEMBER_ATTRIBUTE, describe_columns, " permissions", 1},
    {TABLE_CLASS_LAYOUT, MEMBER_ATTRIBUTE, describe_columns, " packing and size", 2},
    {TABLE_FIELD_LAYOUT, MEMBER_ATTRIBUTE, describe_columns, " offset", 1},
    {TABLE_IMPORT, MEMBER_ATTRIBUTE, describe_columns, " imported as", 1},
    {TABLE_GENERIC, MEMBER_ATTRIBUTE, describe_columns, " type parameter", 2},
    {TABLE_CONSTRAINT, MEMBER_ATTRIBUTE, describe_columns, " constraint", 0},
};

/* Sets the place to the type around the subject, and the name to the way from there. */
static void locate(Draft *draft)
{
    const char *whole = token_name(draft->names, draft->subject).whole;
    Token type = draft->subject;
    while (type != 0 && token_table(type) != TABLE_TYPE && span_spend(draft->metadata->header, 1))
        type = token_name(draft->names, type).parent;
    draft->place = type != 0 ? token_name(draft->names, type).whole : ASSEMBLY_PLACE;
    const size_t size = strlen(draft->place);
    if (draft->subject == draft->row || type == draft->subject ||
        token_table(draft->subject) == TABLE_FIELD)
        token_describe_own_name(draft->names, draft->subject, &draft->name);
    else if (strncmp(whole, draft->place, size) == 0 && whole[size] == '.')
        buffer_append_text(&draft->name, whole + size + 1);
    else
        buffer_append_text(&draft->name, whole);
}

static void add_row(Draft *draft, const RowForm *form)
{
    Buffer *texts[] = {&draft->name, &draft->signature, &draft->value};
    draft->subject =
        form->label ? metadata_token(draft->metadata, draft->row, form->subject) : draft->row;
    locate(draft);
    buffer_append_text(&draft->signature, form->label ? form->label : "");
    form->describe(draft);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        member_text_shorten(texts[i]);
    members_add(draft->members,
                (Member){form->kind, draft->place, buffer_text(&draft->name),
                         buffer_text(&draft->signature), buffer_text(&draft->value)});
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buffer_free(texts[i]);
}

void assembly_list_members(const Metadata *metadata, Members *members)
{
    TokenNames names;
    token_names_open(&names, metadata);
    Draft draft = {.names = &names, .metadata = metadata, .members = members};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        for (draft.row = token_make(forms[i].table, 1); metadata_has(metadata, draft.row);
             draft.row++)
            add_row(&draft, &forms[i]);
    token_names_close(&names);
}
