#include "studio/view/managed/metadata.h"

#include <string.h>

#include "core/base/binary.h"

enum {
    ROOT_VERSION_SIZE = 12,
    ROOT_VERSION = 16,
    STREAM_NAME = 8,
    TABLES_HEAP_SIZES = 6,
    TABLES_PRESENT = 8,
    TABLES_COUNTS = 24,
    WIDE_STRINGS = 0x01,
    WIDE_GUIDS = 0x02,
    WIDE_BLOBS = 0x04,
    HAS_EXTRA_FIELD = 0x40,
    UNUSED_TAG = 0x3f,
    MOST_TAGS = 22
};

/* A column that refers to a row: its low bits choose the table. */
typedef struct {
    uint8_t tag_bits, count;
    uint8_t tables[MOST_TAGS];
} Reference;

static const Reference references['z' + 1] = {
    ['T'] = {0, 1, {TABLE_TYPE}},
    ['F'] = {0, 1, {TABLE_FIELD}},
    ['M'] = {0, 1, {TABLE_METHOD}},
    ['A'] = {0, 1, {TABLE_PARAMETER}},
    ['E'] = {0, 1, {TABLE_EVENT}},
    ['P'] = {0, 1, {TABLE_PROPERTY}},
    ['L'] = {0, 1, {TABLE_MODULE_REF}},
    ['R'] = {0, 1, {TABLE_ASSEMBLY_REF}},
    ['V'] = {0, 1, {TABLE_GENERIC}},
    ['t'] = {2, 3, {TABLE_TYPE, TABLE_TYPE_REF, TABLE_TYPE_SPEC}},
    ['c'] = {2, 3, {TABLE_FIELD, TABLE_PARAMETER, TABLE_PROPERTY}},
    ['a'] = {5, 22, {TABLE_METHOD,     TABLE_FIELD,         TABLE_TYPE_REF,   TABLE_TYPE,
                     TABLE_PARAMETER,  TABLE_INTERFACE,     TABLE_MEMBER_REF, TABLE_MODULE,
                     TABLE_SECURITY,   TABLE_PROPERTY,      TABLE_EVENT,      TABLE_SIGNATURE,
                     TABLE_MODULE_REF, TABLE_TYPE_SPEC,     TABLE_ASSEMBLY,   TABLE_ASSEMBLY_REF,
                     TABLE_FILE,       TABLE_EXPORTED_TYPE, TABLE_RESOURCE,   TABLE_GENERIC,
                     TABLE_CONSTRAINT, TABLE_METHOD_SPEC}},
    ['h'] = {1, 2, {TABLE_FIELD, TABLE_PARAMETER}},
    ['d'] = {2, 3, {TABLE_TYPE, TABLE_METHOD, TABLE_ASSEMBLY}},
    ['p'] = {3, 5, {TABLE_TYPE, TABLE_TYPE_REF, TABLE_MODULE_REF, TABLE_METHOD, TABLE_TYPE_SPEC}},
    ['e'] = {1, 2, {TABLE_EVENT, TABLE_PROPERTY}},
    ['m'] = {1, 2, {TABLE_METHOD, TABLE_MEMBER_REF}},
    ['f'] = {1, 2, {TABLE_FIELD, TABLE_METHOD}},
    ['i'] = {2, 3, {TABLE_FILE, TABLE_ASSEMBLY_REF, TABLE_EXPORTED_TYPE}},
    ['k'] = {3, 4, {UNUSED_TAG, UNUSED_TAG, TABLE_METHOD, TABLE_MEMBER_REF}},
    ['r'] = {2, 4, {TABLE_MODULE, TABLE_MODULE_REF, TABLE_ASSEMBLY_REF, TABLE_TYPE_REF}},
    ['o'] = {1, 2, {TABLE_TYPE, TABLE_METHOD}},
};

const char *metadata_columns(TableId table)
{
    /* clang-format off */
    static const char *const columns[TABLE_COUNT] = {
        /* 0x00 */ "2SGGG", "rSS", "4SStFM", "F", "2SB", "M", "422SBA", "A",
        /* 0x08 */ "22S", "Tt", "pSB", "2cB", "akB", "hB", "2dB", "24T",
        /* 0x10 */ "4F", "B", "TE", "E", "2St", "TP", "P", "2SB",
        /* 0x18 */ "2Me", "Tmm", "S", "B", "2fSL", "4F", "44", "4",
        /* 0x20 */ "422224BSS", "4", "444", "22224BSSB", "4R", "444R", "4SB", "44SSi",
        /* 0x28 */ "44Si", "TT", "22oS", "mB", "Vt"};
    /* clang-format on */
    return columns[table];
}

static uint8_t column_width(const Metadata *metadata, char letter, uint64_t heap_sizes)
{
    const Reference *reference = &references[(uint8_t)letter];
    bool wide = letter == '4' || (letter == 'S' && heap_sizes & WIDE_STRINGS) ||
                (letter == 'G' && heap_sizes & WIDE_GUIDS) ||
                (letter == 'B' && heap_sizes & WIDE_BLOBS);
    for (size_t i = 0; i < reference->count; i++)
        wide |= reference->tables[i] != UNUSED_TAG &&
                metadata->tables[reference->tables[i]].count > 0xffffU >> reference->tag_bits;
    return wide ? 4 : 2;
}

static void read_tables(Metadata *metadata, Span stream)
{
    const uint64_t heap_sizes = span_number(stream, TABLES_HEAP_SIZES, 1);
    const uint64_t present = span_number(stream, TABLES_PRESENT, 8);
    uint64_t at = TABLES_COUNTS;
    if (present >> TABLE_COUNT)
        span_refuse(stream, "it has a table of an unknown kind");
    for (TableId id = 0; id < TABLE_COUNT; id++)
        if (present >> id & 1) {
            metadata->tables[id].count = (uint32_t)span_number(stream, at, 4);
            at += 4;
        }
    at += heap_sizes & HAS_EXTRA_FIELD ? 4 : 0;
    for (TableId id = 0; id < TABLE_COUNT; id++) {
        Table *table = &metadata->tables[id];
        const char *letters = metadata_columns(id);
        for (size_t i = 0; letters[i]; i++) {
            table->row_bytes += column_width(metadata, letters[i], heap_sizes);
            table->offsets[i + 1] = table->row_bytes;
        }
        if (table->count >= token_row(UINT32_MAX))
            span_refuse(stream, "a table in it has too many rows");
        table->rows = span_table(stream, at, table->count, table->row_bytes);
        at += table->rows.size;
    }
}

Span metadata_directory(const Metadata *metadata, CliField field)
{
    return span_part(pe_at(&metadata->pe, span_number(metadata->header, field, 4)), 0,
                     span_number(metadata->header, field + 4, 4));
}

void metadata_open(Metadata *metadata, Span file)
{
    *metadata = (Metadata){.pe = pe_open(file)};
    metadata->header = pe_directory(&metadata->pe, PE_CLR_HEADER);
    const Span root = metadata_directory(metadata, CLI_METADATA);
    Span tables = span_part(root, 0, 0);
    metadata->strings = metadata->user_strings = metadata->blobs = metadata->guids = tables;
    if (!span_starts_with(root, "BSJB", 4))
        span_refuse(root, "its metadata has no signature");
    uint64_t at = ROOT_VERSION + span_number(root, ROOT_VERSION_SIZE, 4) + 4;
    for (uint64_t left = span_number(root, at - 2, 2); left > 0 && span_ok(root); left--) {
        const Span stream = span_part(root, span_number(root, at, 4), span_number(root, at + 4, 4));
        const char *name = span_text(root, at + STREAM_NAME);
        at = binary_aligned(at + STREAM_NAME + strlen(name) + 1, 4);
        if (strcmp(name, "#~") == 0)
            tables = stream;
        else if (strcmp(name, "#-") == 0)
            span_refuse(root, "its metadata is in the form for editing");
        else if (strcmp(name, "#Strings") == 0)
            metadata->strings = stream;
        else if (strcmp(name, "#US") == 0)
            metadata->user_strings = stream;
        else if (strcmp(name, "#Blob") == 0)
            metadata->blobs = stream;
        else if (strcmp(name, "#GUID") == 0)
            metadata->guids = stream;
    }
    read_tables(metadata, tables);
}

bool metadata_has(const Metadata *metadata, Token token)
{
    return span_ok(metadata->header) && token_table(token) < TABLE_COUNT && token_row(token) > 0 &&
           token_row(token) <= metadata->tables[token_table(token)].count;
}

uint32_t metadata_number(const Metadata *metadata, Token token, unsigned column)
{
    if (!metadata_has(metadata, token)) {
        span_refuse(metadata->header, "it refers to a row that it lacks");
        return 0;
    }
    const Table *table = &metadata->tables[token_table(token)];
    const uint64_t row = (uint64_t)(token_row(token) - 1) * table->row_bytes;
    return (uint32_t)span_number(table->rows, row + table->offsets[column],
                                 (size_t)(table->offsets[column + 1] - table->offsets[column]));
}

static Token decode_reference(Span within, char letter, uint32_t coded)
{
    const Reference *reference = &references[(uint8_t)letter];
    const uint32_t tag = coded & ((1U << reference->tag_bits) - 1);
    const uint32_t row = coded >> reference->tag_bits;
    if (tag < reference->count && row == token_row(row))
        return token_make((TableId)reference->tables[tag], row);
    span_refuse(within, "it refers to a table that it lacks");
    return 0;
}

Token metadata_token(const Metadata *metadata, Token token, unsigned column)
{
    const uint32_t coded = metadata_number(metadata, token, column);
    if (!span_ok(metadata->header))
        return 0;
    return decode_reference(metadata->header, metadata_columns(token_table(token))[column], coded);
}

const char *metadata_string(const Metadata *metadata, Token token, unsigned column)
{
    return span_text(metadata->strings, metadata_number(metadata, token, column));
}

uint32_t metadata_take_number(Span *rest)
{
    const uint32_t first = (uint32_t)span_number(*rest, 0, 1);
    const size_t long_width = first < 0xc0 ? 2 : 4;
    const size_t width = first < 0x80 ? 1 : long_width;
    uint32_t number = width == 1 ? first : first & 0x3f;
    for (size_t i = 1; i < width; i++)
        number = number << 8 | (uint32_t)span_number(*rest, i, 1);
    *rest = span_from(*rest, width);
    return number;
}

Token metadata_take_type(Span *rest)
{
    const uint32_t coded = metadata_take_number(rest);
    return decode_reference(*rest, 't', coded);
}

Span metadata_heap_item(Span heap, uint32_t offset)
{
    Span rest = span_from(heap, offset);
    const uint32_t size = offset > 0 ? metadata_take_number(&rest) : 0;
    const Span item = span_part(rest, 0, size);
    return span_load(span_part(item, 0, span_spend(item, item.size) ? item.size : 0));
}

Span metadata_blob(const Metadata *metadata, Token token, unsigned column)
{
    return metadata_heap_item(metadata->blobs, metadata_number(metadata, token, column));
}
