/* .NET assemblies, precompiled (ReadyToRun) or not. */
#include <inttypes.h>
#include <string.h>

#include "studio/view/code/pe_facts.h"
#include "studio/view/managed/assembly_members.h"

enum {
    FLAG_IL_ONLY = 0x01,
    GUID_BYTES = 16,
    MODULE_VERSION_ID = 2, /* the column */

    NATIVE_SECTION_COUNT = 12,
    NATIVE_SECTIONS = 16,
    NATIVE_SECTION_BYTES = 12,
    NATIVE_COMPILER_NAME = 100
};

static bool is_precompiled(Span header)
{
    return span_number(header, CLI_NATIVE_HEADER, 4) != 0;
}

/* One that has native code of its own, as C++/CLI makes, is left to the viewer of PE files. */
static bool recognise(const Subject *subject)
{
    if (memcmp(subject->head, "MZ", 2) != 0)
        return false;
    Image image;
    const Pe pe = pe_open(image_open(&image, subject->content, NULL));
    const Span header = pe_directory(&pe, PE_CLR_HEADER);
    const bool is_managed =
        span_number(header, CLI_FLAGS, 4) & FLAG_IL_ONLY || is_precompiled(header);
    image_close(&image);
    return is_managed;
}

static void find_stamps(Span file, Stamps *stamps)
{
    Metadata metadata;
    pe_find_stamps(file, stamps);
    metadata_open(&metadata, file);
    const uint64_t id = metadata_number(&metadata, token_make(TABLE_MODULE, 1), MODULE_VERSION_ID);
    if (id > 0)
        stamps_add(stamps, "module id",
                   span_part(metadata.guids, (id - 1) * GUID_BYTES, GUID_BYTES), STAMP_BYTES);
    stamps_add(stamps, "strong name", metadata_directory(&metadata, CLI_STRONG_NAME), STAMP_BYTES);
}

static void add_fact(Members *members, MemberKind kind, const char *name, const char *value)
{
    members_add(members,
                (Member){.kind = kind, .place = ASSEMBLY_PLACE, .name = name, .value = value});
}

static void list_stamps(Span file, Members *members)
{
    Stamps stamps = {0};
    find_stamps(file, &stamps);
    for (size_t i = 0; i < stamps.count; i++) {
        if (!stamps.items[i].name)
            continue;
        Buffer value = {0};
        stamp_describe(&stamps.items[i], &value);
        members_add(members, (Member){.kind = MEMBER_STAMP,
                                      .place = "(build stamp)",
                                      .name = stamps.items[i].name,
                                      .value = buffer_text(&value)});
        buffer_free(&value);
    }
    array_free(&stamps);
}

static void list_version_resource(const Pe *pe, Members *members)
{
    Notes lines = {0};
    pe_read_version(pe, &lines);
    for (size_t i = 0; i < lines.count; i++) {
        char *name = lines.items[i], *colon = strstr(name, ": ");
        if (!colon)
            continue;
        *colon = '\0';
        add_fact(members, strcmp(name, "file version") == 0 ? MEMBER_VERSION : MEMBER_NOTE, name,
                 colon + strlen(": "));
    }
    notes_free(&lines);
}

static void list_identity(const Metadata *metadata, Members *members)
{
    const Token row = token_make(TABLE_ASSEMBLY, 1);
    Buffer value = {0};
    buffer_printf(&value, "machine 0x%" PRIx64 ", flags 0x%" PRIx64 "%s",
                  span_number(metadata->pe.coff, 0, 2), span_number(metadata->header, CLI_FLAGS, 4),
                  is_precompiled(metadata->header) ? ", with precompiled code" : "");
    add_fact(members, MEMBER_NOTE, "target", buffer_text(&value));
    buffer_truncate(&value, 0);
    if (metadata_has(metadata, row)) {
        for (unsigned column = 1; column <= 4; column++)
            buffer_printf(&value, "%s%" PRIu32, column > 1 ? "." : "",
                          metadata_number(metadata, row, column));
        add_fact(members, MEMBER_VERSION, "assembly version", buffer_text(&value));
        add_fact(members, MEMBER_NOTE, "name", metadata_string(metadata, row, 7));
    }
    buffer_free(&value);
}

/* A ReadyToRun file names its compiler, and a newer one may change nothing else. */
static void list_precompiler(const Metadata *metadata, Members *members)
{
    if (!is_precompiled(metadata->header))
        return;
    const Span header = metadata_directory(metadata, CLI_NATIVE_HEADER);
    if (!span_starts_with(header, "RTR", 4))
        return;
    const Span table =
        span_table(header, NATIVE_SECTIONS, span_number(header, NATIVE_SECTION_COUNT, 4),
                   NATIVE_SECTION_BYTES);
    for (uint64_t at = 0; at < table.size && span_ok(table); at += NATIVE_SECTION_BYTES) {
        if (span_number(table, at, 4) != NATIVE_COMPILER_NAME)
            continue;
        const Span name = span_part(pe_at(&metadata->pe, span_number(table, at + 4, 4)), 0,
                                    span_number(table, at + 8, 4));
        Buffer value = {0};
        buffer_append(&value, name.bytes, name.size);
        add_fact(members, MEMBER_NOTE, "precompiler", buffer_text(&value));
        buffer_free(&value);
        return;
    }
}

static void list(Span file, Members *members)
{
    Metadata metadata;
    metadata_open(&metadata, file);
    list_identity(&metadata, members);
    list_precompiler(&metadata, members);
    list_version_resource(&metadata.pe, members);
    list_stamps(file, members);
    assembly_list_members(&metadata, members);
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    return members_render(subject, list, rendering, work, error);
}

static bool prove_cosmetic(const Subject sides[SIDE_COUNT], Cosmetic *cosmetic, Work *work,
                           Error *error)
{
    return stamps_prove(sides, find_stamps, cosmetic, work, error);
}

const Viewer assembly_viewer = {.name = ".NET assembly",
                                .style = LINES_LISTING,
                                .recognise = recognise,
                                .render = render,
                                .summarise = members_summarise,
                                .prove_cosmetic = prove_cosmetic};
