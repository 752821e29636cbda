/* What compiled code of any format is made of: a flat list of items, without addresses. */
#ifndef SHIPDIFF_STUDIO_VIEW_CODE_PROGRAM_H
#define SHIPDIFF_STUDIO_VIEW_CODE_PROGRAM_H

#include "core/io/digest.h"
#include "studio/view/code/instructions.h"
#include "studio/view/code/stamps.h"

enum {
    PROGRAM_MOST_ITEMS = 4000000
};

/* In the order in which they are listed. */
typedef enum {
    ITEM_MEMBER,
    ITEM_HEADER,
    ITEM_VERSION,
    ITEM_LIBRARY,
    ITEM_IMPORT,
    ITEM_EXPORT,
    ITEM_FUNCTION,
    ITEM_STRING,
    ITEM_SECTION,
    ITEM_STAMP,
    ITEM_KIND_COUNT
} ItemKind;

typedef enum {
    SECTION_CODE,
    SECTION_DATA,
    SECTION_TABLE, /* addresses, relocations and debug data, which follow from the rest */
    SECTION_NAMES  /* the text of names that other items show */
} SectionRole;

/* How an item compares with the other side's. */
typedef enum {
    ITEM_SAME,
    ITEM_ALONE,
    ITEM_ALTERED, /* in its value or size */
    ITEM_EDITED,  /* in its bytes alone */
    ITEM_FOLDED   /* a string that is only counted, since one that is listed has the same edit */
} ItemState;

/* A file, a member of an archive, or one processor's share of a universal file. */
typedef struct {
    const char *name; /* "" for the file itself */
    Processor processor;
} Part;

typedef struct {
    const char *name;
    const char *value;    /* or NULL */
    const uint8_t *bytes; /* of a function or section; NULL if the file holds none */
    uint64_t size;
    uint32_t part;
    uint32_t edited_bytes; /* on the new side, if it is ITEM_EDITED */
    uint8_t kind, role, state;
} Item;

typedef struct {
    uint64_t offset, size;
    uint32_t part;
} PartRange;

typedef struct {
    /* Stamps, addresses and strings are zeroed here, so that sections differ only in the rest. */
    Buffer content;
    ARRAY(Item) items;
    ARRAY(Part) parts;
    ARRAY(PartRange) text_ranges; /* they are searched for strings */
    ARRAY(PartRange) addresses;   /* fields that the loader fills in */
    Arena names;
    Span file;        /* while it is being read */
    uint32_t part;    /* the one that is being read */
    bool has_symbols; /* it names its inner functions too */
    Digest digest;    /* of all but the stamps */
} Program;

/* Each function leaves failures in the span's image. */
typedef struct {
    bool (*recognise)(Span file);
    void (*read)(Program *program, Span file); /* the file is loaded */
    StampFinder *find_stamps;
} ProgramFormat;

extern const ProgramFormat elf_format, pe_format, coff_format, macho_format, universal_format,
    wasm_format, ar_format;

typedef struct {
    uint64_t code;
    const char *name;
    InstructionSet set;
} ProcessorName;

/* Where a function begins, in a format that does not state its size. */
typedef struct {
    const char *name;
    Span rest; /* from there to the end of its section */
} FunctionStart;

typedef ARRAY(FunctionStart) FunctionStarts;

/* Items come sorted, with names demangled. Free it after a failure too. */
MUST_CHECK bool program_read(const ProgramFormat *format, Source *source, Program *program,
                             Work *work, Error *error);
void program_free(Program *program);

/* For a format's `read`. They copy the texts, and add to the current part. */

void program_add(Program *program, ItemKind kind, const char *name, const char *value);
PRINTF_LIKE(3, 4)
void program_add_header(Program *program, const char *name, const char *format, ...);
void program_add_function(Program *program, const char *name, Span code);
/* Each ends where the next begins. Frees the array. */
void program_add_function_starts(Program *program, FunctionStarts *starts);
/* Data is also searched for strings. */
void program_add_section(Program *program, const char *name, Span content, SectionRole role);
/* Data of which the format's reader picks the ranges to search. */
void program_add_unsearched_section(Program *program, const char *name, Span content);
void program_add_zeroed_section(Program *program, const char *name, uint64_t size);
void program_search_range(Program *program, Span range);
void program_add_address(Program *program, Span field);
/* `names` end with a zeroed one, which stands for all others. */
const ProcessorName *processor_find(const ProcessorName *names, uint64_t code);
void program_set_processor(Program *program, const ProcessorName *names, uint64_t code,
                           uint64_t base, uint64_t extent);
/* Reads `content` as a part of the current one; as plain data if `format` is NULL. */
void program_read_part(Program *program, const char *name, const ProgramFormat *format,
                       Span content);

/* By part and kind. */
int program_order_groups(const Program *left_program, const Item *left,
                         const Program *right_program, const Item *right);
/* By those, and then by name. */
int program_order_items(const Program *left_program, const Item *left, const Program *right_program,
                        const Item *right);

#endif
