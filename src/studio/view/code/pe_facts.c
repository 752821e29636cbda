#include "studio/view/code/pe_facts.h"

#include <string.h>
#include <utf8proc.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"

enum {
    COFF_TIME = 4,
    OPTIONAL_CHECKSUM = 64,
    DIRECTORY_TIME = 4, /* in the export, resource and debug directories */

    DEBUG_TYPE = 12,
    DEBUG_SIZE = 16,
    DEBUG_OFFSET = 24,
    DEBUG_BYTES = 28,
    DEBUG_CODEVIEW = 2,
    DEBUG_REPRODUCIBLE = 16,
    DEBUG_PDB_CHECKSUM = 19,
    GUID_AND_AGE_BYTES = 20,
    MOST_HASH_BYTES = 80,

    RESOURCE_NAMED_COUNT = 12,
    RESOURCE_ID_COUNT = 14,
    RESOURCE_ENTRIES = 16,
    RESOURCE_ENTRY_BYTES = 8,
    RESOURCE_OFFSET_MASK = 0x7fffffff,
    RESOURCE_VERSION = 16,
    ANY_RESOURCE = 0,

    BLOCK_VALUE_SIZE = 2,
    BLOCK_KEY = 6,
    FIXED_FILE_VERSION = 8,
    FIXED_PRODUCT_VERSION = 16,
    FIXED_BYTES = 52,
    STRING_DEPTH = 3 /* beneath the root, StringFileInfo and a language */
};

static void find_debug_stamps(const Pe *pe, Stamps *stamps)
{
    const Span table = pe_directory(pe, PE_DEBUG);
    for (uint64_t at = 0; at + DEBUG_BYTES <= table.size && span_ok(table); at += DEBUG_BYTES) {
        stamps_add(stamps, at == 0 ? "debug time" : NULL, span_part(table, at + DIRECTORY_TIME, 4),
                   STAMP_TIME);
        const uint64_t type = span_number(table, at + DEBUG_TYPE, 4);
        const uint64_t offset = span_number(table, at + DEBUG_OFFSET, 4);
        const uint64_t size = span_number(table, at + DEBUG_SIZE, 4);
        if (offset == 0 || offset + size > pe->file.size)
            continue;
        const Span data = span_part(pe->file, offset, size);
        if (type == DEBUG_CODEVIEW && span_starts_with(data, "RSDS", 4))
            stamps_add(stamps, "debug id", span_part(data, 4, GUID_AND_AGE_BYTES), STAMP_BYTES);
        else if (type == DEBUG_REPRODUCIBLE && size <= MOST_HASH_BYTES)
            stamps_add(stamps, "build hash", data, STAMP_BYTES);
        else if (type == DEBUG_PDB_CHECKSUM && size <= MOST_HASH_BYTES)
            stamps_add(stamps, "PDB checksum", data, STAMP_BYTES);
    }
}

static void find_directory_time(const Pe *pe, PeDirectory which, const char *name, Stamps *stamps)
{
    const Span directory = pe_directory(pe, which);
    if (directory.size > 0)
        stamps_add(stamps, name, span_part(directory, DIRECTORY_TIME, 4), STAMP_TIME);
}

/* What overlaps a section is loaded, whatever the directory calls it. */
static void find_signature(const Pe *pe, Stamps *stamps)
{
    const Span signature = pe_directory(pe, PE_CERTIFICATES);
    stamps_add(stamps, NULL, pe_directory_entry(pe, PE_CERTIFICATES), STAMP_BYTES);
    for (size_t i = 0; i < pe->section_count; i++) {
        const PeSection section = pe_section(pe, i);
        if (section.offset + section.size > signature.offset)
            return;
    }
    stamps_add(stamps, "signature", signature, STAMP_TRAILER);
}

void pe_find_stamps(Span file, Stamps *stamps)
{
    const Pe pe = pe_open(file);
    stamps_add(stamps, "link time", span_part(pe.coff, COFF_TIME, 4), STAMP_TIME);
    stamps_add(stamps, "checksum", span_part(pe.optional, OPTIONAL_CHECKSUM, 4), STAMP_BYTES);
    find_directory_time(&pe, PE_EXPORTS, "export time", stamps);
    find_directory_time(&pe, PE_RESOURCES, "resource time", stamps);
    find_debug_stamps(&pe, stamps);
    find_signature(&pe, stamps);
}

/* Gives the offset that an entry of the directory at `at` leads to, or 0. */
static uint64_t find_resource(Span resources, uint64_t at, uint64_t id)
{
    const uint64_t count = span_number(resources, at + RESOURCE_NAMED_COUNT, 2) +
                           span_number(resources, at + RESOURCE_ID_COUNT, 2);
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t entry = at + RESOURCE_ENTRIES + i * RESOURCE_ENTRY_BYTES;
        if (id == ANY_RESOURCE || span_number(resources, entry, 4) == id)
            return span_number(resources, entry + 4, 4) & RESOURCE_OFFSET_MASK;
    }
    return 0;
}

/* Appends UTF-16 text, and gives the aligned offset after its NUL. */
static uint64_t read_wide(Span block, uint64_t at, Buffer *out)
{
    for (; at + 2 <= block.size && span_number(block, at, 2) != 0; at += 2) {
        int32_t point = (int32_t)span_number(block, at, 2);
        if ((point & 0xfc00) == 0xd800 && at + 4 <= block.size) {
            at += 2;
            point =
                0x10000 + ((point & 0x3ff) << 10 | (int32_t)(span_number(block, at, 2) & 0x3ff));
        }
        uint8_t bytes[4];
        buffer_append(out, bytes, (size_t)utf8proc_encode_char(point, bytes));
    }
    return binary_aligned(at + 2, 4);
}

static void add_fixed_version(Span fixed, uint64_t at, const char *name, Notes *lines)
{
    notes_add(lines, "%s: %u.%u.%u.%u", name, (unsigned)span_number(fixed, at + 2, 2),
              (unsigned)span_number(fixed, at, 2), (unsigned)span_number(fixed, at + 6, 2),
              (unsigned)span_number(fixed, at + 4, 2));
}

static void read_block(Span block, unsigned depth, Notes *lines)
{
    Buffer key = {0};
    uint64_t at = read_wide(block, BLOCK_KEY, &key);
    if (depth == STRING_DEPTH) {
        buffer_append_text(&key, ": ");
        read_wide(block, at, &key);
        notes_add(lines, "%s", buffer_text(&key));
    } else if (depth == 0 && span_number(block, BLOCK_VALUE_SIZE, 2) == FIXED_BYTES) {
        add_fixed_version(block, at + FIXED_FILE_VERSION, "file version", lines);
        add_fixed_version(block, at + FIXED_PRODUCT_VERSION, "product version", lines);
        at += FIXED_BYTES;
    }
    const bool descends =
        depth == 1 ? strcmp(buffer_text(&key), "StringFileInfo") == 0 : depth < STRING_DEPTH;
    buffer_free(&key);
    while (descends && at + BLOCK_KEY <= block.size) {
        const uint64_t size = span_number(block, at, 2);
        if (size < BLOCK_KEY)
            return;
        read_block(span_part(block, at, MIN(size, block.size - at)), depth + 1, lines);
        at = binary_aligned(at + size, 4);
    }
}

void pe_read_version(const Pe *pe, Notes *lines)
{
    const Span resources = pe_directory(pe, PE_RESOURCES);
    const uint64_t names = resources.size > 0 ? find_resource(resources, 0, RESOURCE_VERSION) : 0;
    const uint64_t languages = names ? find_resource(resources, names, ANY_RESOURCE) : 0;
    const uint64_t leaf = languages ? find_resource(resources, languages, ANY_RESOURCE) : 0;
    if (leaf == 0)
        return;
    const Span rest = pe_at(pe, span_number(resources, leaf, 4));
    const uint64_t size = rest.size >= BLOCK_KEY ? span_number(rest, 0, 2) : 0;
    if (size >= BLOCK_KEY)
        read_block(span_load(span_part(rest, 0, MIN(size, rest.size))), 0, lines);
}
