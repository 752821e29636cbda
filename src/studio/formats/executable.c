#include "studio/formats/executable.h"

#include <string.h>

#include "studio/formats/elf.h"
#include "studio/formats/pe.h"

static ExecutableSection find_in_elf(Span file, const char *name)
{
    const Elf elf = elf_open(file);
    const ElfTable sections = elf_sections(&elf);
    const Span names = elf_section_names(&elf, &sections);
    for (size_t i = 0; i < sections.count && !elf.file.big_endian; i++) {
        const ElfSection section = elf_section(&elf, &sections, i);
        if (span_starts_with(span_from(names, section.name), name, strlen(name) + 1))
            return (ExecutableSection){section.offset, section.size, section.size_field, elf.width};
    }
    return (ExecutableSection){0};
}

static ExecutableSection find_in_pe(Span file, const char *name)
{
    const Pe pe = pe_open(file);
    for (size_t i = 0; i < pe.section_count; i++) {
        const PeSection section = pe_section(&pe, i);
        if (strcmp(section.name, name) == 0)
            return (ExecutableSection){section.offset, section.size, section.size_field, 4};
    }
    return (ExecutableSection){0};
}

bool executable_has_signature(const uint8_t *start)
{
    return memcmp(start, ELFMAG, SELFMAG) == 0 || memcmp(start, "MZ", 2) == 0;
}

bool executable_find_section(Source *program, const char *name, ExecutableSection *section,
                             Error *error)
{
    Image image;
    const Span file = image_open(&image, program, NULL);
    *section = elf_has_signature(file) ? find_in_elf(file, name) : find_in_pe(file, name);
    image_close(&image);
    if (image_check(&image, error))
        return true;
    *section = (ExecutableSection){0};
    return error->kind == ERROR_FORMAT;
}

static void list_for_elf(Span file, ExecutableLibraries *libraries)
{
    const Elf elf = elf_open(file);
    ElfNames names = elf_dynamic_names(&elf);
    for (size_t i = 0; i < names.count; i++) {
        if (names.items[i].tag == DT_NEEDED)
            notes_add(&libraries->needed, "%s", names.items[i].text);
        else if (names.items[i].tag == DT_SONAME && !libraries->soname)
            libraries->soname = string_copy(names.items[i].text);
    }
    array_free(&names);
}

static void list_for_pe(Span file, ExecutableLibraries *libraries)
{
    const Pe pe = pe_open(file);
    PeImports imports = pe_imports(&pe);
    libraries->is_pe = true;
    for (size_t i = 0; i < imports.count; i++)
        if (!imports.items[i].delayed)
            notes_add(&libraries->needed, "%s", imports.items[i].name);
    array_free(&imports);
}

bool executable_list_libraries(Source *program, ExecutableLibraries *libraries, Work *work,
                               Error *error)
{
    Image image;
    const Span file = image_open(&image, program, work);
    if (elf_has_signature(file))
        list_for_elf(file, libraries);
    else if (pe_has_signature(file))
        list_for_pe(file, libraries);
    image_close(&image);
    if (image_check(&image, error))
        return true;
    executable_libraries_free(libraries);
    return error->kind == ERROR_FORMAT;
}

void executable_libraries_free(ExecutableLibraries *libraries)
{
    notes_free(&libraries->needed);
    free(libraries->soname);
    *libraries = (ExecutableLibraries){0};
}
