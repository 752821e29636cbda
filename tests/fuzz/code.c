/*
 * Compiled code of every format. Each is compared with a copy in which one byte differs: that is
 * always reported, and is a stamp only if the proof and the listing agree.
 */
#include "studio/formats/executable.h"
#include "studio/view/code/listing.h"
#include "studio/view/code/outline.h"
#include "tests/fuzz/fuzz.h"

static const ProgramFormat *format_of(Source *source)
{
    static const ProgramFormat *const formats[] = {&elf_format,       &pe_format,   &macho_format,
                                                   &universal_format, &wasm_format, &ar_format};
    Image image;
    const Span file = image_open(&image, source, NULL);
    const ProgramFormat *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(formats); i++)
        found = formats[i]->recognise(file) ? formats[i] : NULL;
    image_close(&image);
    return found;
}

static void compare(Program programs[SIDE_COUNT], Cosmetic cosmetic)
{
    ProgramChanges changes;
    Buffer summary = {0};
    program_changes_find(&changes, &programs[SIDE_OLD], &programs[SIDE_NEW]);
    outline_changes(&changes, &summary);
    const bool rest_is_equal = digest_equal(&programs[SIDE_OLD].digest, &programs[SIDE_NEW].digest);
    REQUIRE(rest_is_equal || (cosmetic == COSMETIC_NONE && summary.size > 0));
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Rendering rendering = {0};
        listing_write_compared(&changes, side, &rendering);
        listing_write_alone(&programs[side], &rendering);
        outline_program(&programs[side], &summary);
        rendering_free(&rendering);
    }
    buffer_free(&summary);
    program_changes_free(&changes);
}

static void view(const ProgramFormat *format, const Subject sides[SIDE_COUNT])
{
    Error error;
    Program programs[SIDE_COUNT] = {0};
    Cosmetic cosmetic = COSMETIC_NONE;
    bool ok = true;
    REQUIRE(stamps_prove(sides, format->find_stamps, &cosmetic, NULL, &error) ||
            error.kind == ERROR_FORMAT);
    for (Side side = 0; ok && side < SIDE_COUNT; side++)
        ok = program_read(format, sides[side].content, &programs[side], NULL, &error);
    REQUIRE(ok || error.kind == ERROR_FORMAT);
    if (ok)
        compare(programs, cosmetic);
    for (Side side = 0; side < SIDE_COUNT; side++)
        program_free(&programs[side]);
}

static void ask(Source *source)
{
    Error error;
    ExecutableSection section;
    ExecutableLibraries libraries = {0};
    REQUIRE(executable_find_section(source, "pck", &section, &error));
    REQUIRE(executable_list_libraries(source, &libraries, NULL, &error));
    executable_libraries_free(&libraries);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return 0;
    Buffer edited = {0};
    size_t at = 0;
    for (size_t i = 0; i < size; i++)
        at = at * 31 + bytes[i];
    buffer_append(&edited, bytes, size);
    edited.bytes[at % size] ^= 1;
    const Subject sides[SIDE_COUNT] = {{.content = source_from_copy(bytes, size, "old")},
                                       {.content = source_from_copy(edited.bytes, size, "new")}};
    const ProgramFormat *format = format_of(sides[SIDE_OLD].content);
    ask(sides[SIDE_OLD].content);
    if (format && format == format_of(sides[SIDE_NEW].content))
        view(format, sides);
    for (Side side = 0; side < SIDE_COUNT; side++)
        source_release(sides[side].content);
    buffer_free(&edited);
    return 0;
}
