#include "core/package/reading.h"

#include <string.h>

#include "core/io/path.h"
#include "core/package/format.h"

/* Not left to path_fault, whose rules follow what installs can hold. */
static bool is_format_1_name(const char *name, size_t size)
{
    if (size == 0 || size > FORMAT_1_NAME_BYTES || memchr(name, '\0', size))
        return false;
    size_t parts = 0, start = 0;
    for (size_t end = 0; end <= size; end++) {
        if (end < size && name[end] != '/')
            continue;
        const size_t length = end - start;
        if (length <= 2 && memcmp(name + start, "..", length) == 0) /* "", "." or ".." */
            return false;
        parts++;
        start = end + 1;
    }
    return parts <= FORMAT_1_NAME_PARTS;
}

static const char *format_1_name_fault(const char *name, size_t size)
{
    if (is_format_1_name(name, size))
        return NULL;
    const char *fault = path_fault(name, size);
    return fault ? fault : "is not one that format 1 takes";
}

/* Released patches depend on this list and on its order. It never changes. */
static const PackageFormat *const formats[] = {&pak_format, &pck_format, &unity_format, &zip_format,
                                               NULL};

const PackageReading format_1_reading = {
    .formats = formats,
    .limits = {.name_bytes = FORMAT_1_NAME_BYTES,
               .frame_mib = FORMAT_1_FRAME_MIB,
               .bundle_block_mib = FORMAT_1_BUNDLE_BLOCK_MIB,
               .members = FORMAT_1_MEMBERS,
               .expansion_free_mib = FORMAT_1_EXPANSION_FREE_MIB,
               .expansion_ratio = FORMAT_1_EXPANSION_RATIO},
    .name_fault = format_1_name_fault,
};
