#include "studio/view/managed/token_names.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEEPEST_NAME = 64,
    /* A byte that is kept costs more of the file's budget than one that is read. */
    KEEPING_EFFORT = 2,

    ELEMENT_POINTER = 0x0f,
    ELEMENT_REFERENCE = 0x10,
    ELEMENT_STRUCT = 0x11,
    ELEMENT_CLASS = 0x12,
    ELEMENT_TYPE_VARIABLE = 0x13,
    ELEMENT_ARRAY = 0x14,
    ELEMENT_INSTANCE = 0x15,
    ELEMENT_FUNCTION = 0x1b,
    ELEMENT_VECTOR = 0x1d,
    ELEMENT_METHOD_VARIABLE = 0x1e,
    ELEMENT_REQUIRED = 0x1f,
    ELEMENT_OPTIONAL = 0x20,
    ELEMENT_SENTINEL = 0x41,
    ELEMENT_PINNED = 0x45,

    SIGNATURE_KIND = 0x0f,
    SIGNATURE_FIELD = 0x06,
    SIGNATURE_LOCALS = 0x07,
    SIGNATURE_PROPERTY = 0x08,
    SIGNATURE_INSTANCE = 0x0a,
    SIGNATURE_GENERIC = 0x10
};

static void describe_type(TokenNames *names, Span *rest, Buffer *out);

static bool descend(TokenNames *names)
{
    if (++names->depth > DEEPEST_NAME)
        span_refuse(names->metadata->header, "its types are nested too deeply");
    return span_ok(names->metadata->header);
}

static void append_name(TokenNames *names, Token token, Buffer *out)
{
    const char *whole = token_name(names, token).whole;
    if (span_spend(names->metadata->header, strlen(whole)))
        buffer_append_text(out, whole);
}

static void describe_types(TokenNames *names, Span *rest, uint32_t count, const char *brackets,
                           Buffer *out)
{
    buffer_append_byte(out, (uint8_t)brackets[0]);
    for (uint32_t i = 0; i < count && span_ok(*rest); i++) {
        buffer_append_text(out, i > 0 ? ", " : "");
        describe_type(names, rest, out);
    }
    buffer_append_byte(out, (uint8_t)brackets[1]);
}

static void describe_signature(TokenNames *names, Span *rest, Buffer *out)
{
    const uint32_t first = metadata_take_number(rest), kind = first & SIGNATURE_KIND;
    if (kind == SIGNATURE_FIELD) {
        buffer_append_byte(out, ' ');
        describe_type(names, rest, out);
        return;
    }
    if (first & SIGNATURE_GENERIC)
        buffer_printf(out, "`%" PRIu32, metadata_take_number(rest));
    const uint32_t count = metadata_take_number(rest);
    if (kind == SIGNATURE_LOCALS || kind == SIGNATURE_INSTANCE) {
        describe_types(names, rest, count, "<>", out);
        return;
    }
    Buffer result = {0};
    describe_type(names, rest, &result);
    describe_types(names, rest, count, "()", out);
    buffer_printf(out, " %s", buffer_text(&result));
    if (kind != 0 && kind != SIGNATURE_PROPERTY)
        buffer_printf(out, " convention %" PRIu32, kind);
    buffer_free(&result);
}

/* A rank, then a list of sizes and one of lower bounds. */
static void describe_shape(Span *rest, Buffer *out)
{
    buffer_printf(out, "[rank %" PRIu32, metadata_take_number(rest));
    for (int list = 0; list < 2; list++)
        for (uint32_t left = metadata_take_number(rest); left > 0 && span_ok(*rest); left--)
            buffer_printf(out, " %" PRIu32, metadata_take_number(rest));
    buffer_append_byte(out, ']');
}

static void describe_compound(TokenNames *names, uint32_t element, Span *rest, Buffer *out)
{
    switch (element) {
    case ELEMENT_STRUCT:
    case ELEMENT_CLASS:
        append_name(names, metadata_take_type(rest), out);
        break;
    case ELEMENT_TYPE_VARIABLE:
    case ELEMENT_METHOD_VARIABLE:
        buffer_printf(out, "%s%" PRIu32, element == ELEMENT_TYPE_VARIABLE ? "!" : "!!",
                      metadata_take_number(rest));
        break;
    case ELEMENT_ARRAY:
        describe_type(names, rest, out);
        describe_shape(rest, out);
        break;
    case ELEMENT_INSTANCE:
        describe_type(names, rest, out);
        describe_types(names, rest, metadata_take_number(rest), "<>", out);
        break;
    case ELEMENT_FUNCTION:
        describe_signature(names, rest, out);
        break;
    case ELEMENT_REQUIRED:
    case ELEMENT_OPTIONAL:
        append_name(names, metadata_take_type(rest), out);
        buffer_append_byte(out, ' ');
        describe_type(names, rest, out);
        break;
    default:
        span_refuse(*rest, "a signature in it is damaged");
    }
}

static void describe_type(TokenNames *names, Span *rest, Buffer *out)
{
    /* clang-format off */
    static const char *const plain[ELEMENT_PINNED + 1] = {
        NULL, "void", "bool", "char", "sbyte", "byte", "short", "ushort", "int", "uint", "long",
        "ulong", "float", "double", "string", [0x16] = "typedref", [0x18] = "nint", "nuint",
        [0x1c] = "object"};
    /* clang-format on */
    static const char *const suffixes[ELEMENT_PINNED + 1] = {[ELEMENT_POINTER] = "*",
                                                             [ELEMENT_REFERENCE] = "&",
                                                             [ELEMENT_VECTOR] = "[]",
                                                             [ELEMENT_SENTINEL] = "...",
                                                             [ELEMENT_PINNED] = " pinned"};
    const uint32_t element = descend(names) ? metadata_take_number(rest) : 0;
    if (element <= ELEMENT_PINNED && plain[element]) {
        buffer_append_text(out, plain[element]);
    } else if (element <= ELEMENT_PINNED && suffixes[element]) {
        describe_type(names, rest, out);
        buffer_append_text(out, suffixes[element]);
    } else {
        describe_compound(names, element, rest, out);
    }
    names->depth--;
}

/*
 * A compiler numbers what it makes for a lambda or iterator by the method's position, as the 12 in
 * <Start>d__12. That changes whenever a method is added above, so it is left out.
 */
static void append_without_position(const char *name, Buffer *out)
{
    const char *mark = name[0] == '<' ? strstr(name, "__") : NULL;
    const char *bar = mark ? strchr(mark, '|') : NULL;
    if (!mark) {
        buffer_append_text(out, name);
        return;
    }
    const char *digits = bar ? bar + 1 : mark + strcspn(mark, "0123456789");
    buffer_append(out, name, (size_t)(digits - name));
    buffer_append_text(out, digits + strspn(digits, "0123456789"));
}

void token_describe_own_name(TokenNames *names, Token token, Buffer *out)
{
    const TableId table = token_table(token);
    if (!metadata_has(names->metadata, token))
        return;
    const char *letters = metadata_columns(table), *letter = strchr(letters, 'S');
    if (!letter)
        return;
    const unsigned column = (unsigned)(letter - letters);
    if (table == TABLE_TYPE || table == TABLE_TYPE_REF || table == TABLE_EXPORTED_TYPE) {
        const char *space = metadata_string(names->metadata, token, column + 1);
        buffer_printf(out, "%s%s", space, *space ? "." : "");
    }
    append_without_position(metadata_string(names->metadata, token, column), out);
}

void token_describe_signature(TokenNames *names, Token token, Buffer *out)
{
    const TableId table = token_table(token);
    if (table != TABLE_FIELD && table != TABLE_METHOD && table != TABLE_MEMBER_REF &&
        table != TABLE_SIGNATURE && table != TABLE_TYPE_SPEC && table != TABLE_METHOD_SPEC)
        return;
    const char *letters = metadata_columns(table);
    Span rest = metadata_blob(names->metadata, token, (unsigned)strcspn(letters, "B"));
    if (table == TABLE_TYPE_SPEC)
        describe_type(names, &rest, out);
    else
        describe_signature(names, &rest, out);
}

/* The parent that a row names itself, or else the one that listed it. */
static Token find_parent(const Metadata *metadata, Token token, Token listed_by)
{
    switch (token_table(token)) {
    case TABLE_TYPE_REF: {
        const Token scope = metadata_token(metadata, token, 0);
        return token_table(scope) == TABLE_TYPE_REF ? scope : 0;
    }
    case TABLE_INTERFACE:
    case TABLE_MEMBER_REF:
    case TABLE_METHOD_SPEC:
    case TABLE_CONSTRAINT:
        return metadata_token(metadata, token, 0);
    case TABLE_GENERIC:
        return metadata_token(metadata, token, 2);
    default:
        return listed_by;
    }
}

static void make_name(TokenNames *names, Token token, TokenName *name)
{
    const TableId table = token_table(token);
    Buffer whole = {0};
    name->parent = find_parent(names->metadata, token, name->parent);
    append_name(names, name->parent, &whole);
    if (whole.size > 0)
        buffer_append_byte(&whole, table == TABLE_TYPE || table == TABLE_TYPE_REF ? '+' : '.');
    token_describe_own_name(names, token, &whole);
    token_describe_signature(names, token, &whole);
    member_text_shorten(&whole);
    span_spend(names->metadata->header, KEEPING_EFFORT * whole.size);
    name->whole = arena_copy(&names->texts, buffer_text(&whole));
    name->fingerprint = fingerprint_bytes(0, whole.bytes, whole.size);
    buffer_free(&whole);
}

TokenName token_name(TokenNames *names, Token token)
{
    const TokenName none = {.whole = ""};
    if (token_row(token) > 0 && !metadata_has(names->metadata, token))
        span_refuse(names->metadata->header, "it refers to a row that it lacks");
    if (!metadata_has(names->metadata, token))
        return none;
    TokenName *name = &names->rows[token_table(token)][token_row(token) - 1];
    if (descend(names) && !name->whole)
        make_name(names, token, name);
    names->depth--;
    return name->whole ? *name : none;
}

static void set_parent(TokenNames *names, Token child, Token parent)
{
    if (span_spend(names->metadata->header, 1) && metadata_has(names->metadata, child))
        names->rows[token_table(child)][token_row(child) - 1].parent = parent;
}

/* Each row's children run from the one that it names up to the one that the next row names. */
static void adopt_lists(TokenNames *names, TableId table, unsigned column)
{
    const Metadata *metadata = names->metadata;
    const bool is_map = table == TABLE_EVENT_MAP || table == TABLE_PROPERTY_MAP;
    for (Token row = token_make(table, 1); metadata_has(metadata, row); row++) {
        const Token parent = is_map ? metadata_token(metadata, row, 0) : row;
        const Token end = metadata_has(metadata, row + 1)
                              ? metadata_token(metadata, row + 1, column)
                              : UINT32_MAX;
        for (Token child = metadata_token(metadata, row, column);
             child < end && metadata_has(metadata, child); child++)
            set_parent(names, child, parent);
    }
}

void token_names_open(TokenNames *names, const Metadata *metadata)
{
    *names = (TokenNames){.metadata = metadata};
    for (TableId table = 0; table < TABLE_COUNT && span_ok(metadata->header); table++)
        names->rows[table] = memory_zeroed(metadata->tables[table].count + 1, sizeof(TokenName));
    adopt_lists(names, TABLE_TYPE, 4);
    adopt_lists(names, TABLE_TYPE, 5);
    adopt_lists(names, TABLE_METHOD, 5);
    adopt_lists(names, TABLE_EVENT_MAP, 1);
    adopt_lists(names, TABLE_PROPERTY_MAP, 1);
    for (Token row = token_make(TABLE_NESTING, 1); metadata_has(metadata, row); row++)
        set_parent(names, metadata_token(metadata, row, 0), metadata_token(metadata, row, 1));
}

void token_names_close(TokenNames *names)
{
    for (TableId table = 0; table < TABLE_COUNT; table++)
        free(names->rows[table]);
    arena_free(&names->texts);
}
