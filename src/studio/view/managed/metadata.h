/* The tables and heaps of a .NET assembly (ECMA-335, II.22 on). Failures stay in its image. */
#ifndef SHIPDIFF_STUDIO_VIEW_MANAGED_METADATA_H
#define SHIPDIFF_STUDIO_VIEW_MANAGED_METADATA_H

#include "studio/formats/pe.h"

typedef enum {
    TABLE_MODULE = 0x00,
    TABLE_TYPE_REF = 0x01,
    TABLE_TYPE = 0x02,
    TABLE_FIELD = 0x04,
    TABLE_METHOD = 0x06,
    TABLE_PARAMETER = 0x08,
    TABLE_INTERFACE = 0x09,
    TABLE_MEMBER_REF = 0x0a,
    TABLE_CONSTANT = 0x0b,
    TABLE_ATTRIBUTE = 0x0c,
    TABLE_MARSHAL = 0x0d,
    TABLE_SECURITY = 0x0e,
    TABLE_CLASS_LAYOUT = 0x0f,
    TABLE_FIELD_LAYOUT = 0x10,
    TABLE_SIGNATURE = 0x11,
    TABLE_EVENT_MAP = 0x12,
    TABLE_EVENT = 0x14,
    TABLE_PROPERTY_MAP = 0x15,
    TABLE_PROPERTY = 0x17,
    TABLE_OVERRIDE = 0x19,
    TABLE_MODULE_REF = 0x1a,
    TABLE_TYPE_SPEC = 0x1b,
    TABLE_IMPORT = 0x1c,
    TABLE_ASSEMBLY = 0x20,
    TABLE_ASSEMBLY_REF = 0x23,
    TABLE_FILE = 0x26,
    TABLE_EXPORTED_TYPE = 0x27,
    TABLE_RESOURCE = 0x28,
    TABLE_NESTING = 0x29,
    TABLE_GENERIC = 0x2a,
    TABLE_METHOD_SPEC = 0x2b,
    TABLE_CONSTRAINT = 0x2c,
    TABLE_COUNT,
    TABLE_USER_STRING = 0x70 /* no table: its rows are offsets in a heap */
} TableId;

enum {
    MOST_COLUMNS = 9,
    TOKEN_ROW_BITS = 24
};

/* Fields of the CLI header. */
typedef enum {
    CLI_METADATA = 8,
    CLI_FLAGS = 16,
    CLI_ENTRY_POINT = 20,
    CLI_RESOURCES = 24,
    CLI_STRONG_NAME = 32,
    CLI_NATIVE_HEADER = 64
} CliField;

/* A table and a row in it, from 1. Row 0 is none. */
typedef uint32_t Token;

typedef struct {
    Span rows;
    uint32_t count;
    uint8_t offsets[MOST_COLUMNS + 1]; /* of each column, and of the end */
    uint8_t row_bytes;
} Table;

typedef struct {
    Pe pe;
    Span header;
    Span strings, user_strings, blobs, guids;
    Table tables[TABLE_COUNT];
} Metadata;

static inline Token token_make(TableId table, uint32_t row)
{
    return (Token)table << TOKEN_ROW_BITS | row;
}

static inline TableId token_table(Token token)
{
    return (TableId)(token >> TOKEN_ROW_BITS);
}

static inline uint32_t token_row(Token token)
{
    return token & ((1U << TOKEN_ROW_BITS) - 1);
}

void metadata_open(Metadata *metadata, Span file);
/* What an address and size in the CLI header point at. */
Span metadata_directory(const Metadata *metadata, CliField field);
/* Whether the row exists, and nothing has failed. */
bool metadata_has(const Metadata *metadata, Token token);

/* Each reads a column, counted from 0, of a row. */
uint32_t metadata_number(const Metadata *metadata, Token token, unsigned column);
Token metadata_token(const Metadata *metadata, Token token, unsigned column);
NEVER_NULL const char *metadata_string(const Metadata *metadata, Token token, unsigned column);
Span metadata_blob(const Metadata *metadata, Token token, unsigned column);

/* A letter for each column: 2 or 4 for a number, S a string, B a blob, G a GUID; else a token. */
const char *metadata_columns(TableId table);
/* These take a compressed number, or the type that one codes, off the front of `rest`. */
uint32_t metadata_take_number(Span *rest);
Token metadata_take_type(Span *rest);
/* The bytes at an offset in the heap of blobs or of user strings. */
Span metadata_heap_item(Span heap, uint32_t offset);

#endif
