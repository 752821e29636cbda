#include "studio/formats/formats.h"

#include "core/base/limits.h"
#include "core/io/path.h"
#include "studio/formats/zip_dialect.h"

static const PackageFormat *const formats[] = {
    &tar_format, /* it starts with a name, which may look like any signature */
    &pak_format,
    &pck_format,
    &unity_format,
    &godot_executable_format,
    &asar_format,
    &zip_format, /* it comes late: it also claims any file that merely ends in an archive */
    &unity_file_format,
    &unity_prefixed_format, /* format 1 opens one that ends in a zip as that */
    &unreal_format,
    NULL,
};

const PackageReading current_reading = {
    .formats = formats,
    .limits = {.name_bytes = LIMIT_PATH_BYTES,
               .frame_mib = LIMIT_PACKAGE_FRAME_MIB,
               .bundle_block_mib = LIMIT_BUNDLE_BLOCK_MIB,
               .members = LIMIT_PACKAGE_MEMBERS,
               .expansion_free_mib = LIMIT_EXPANSION_FREE_MIB,
               .expansion_ratio = LIMIT_EXPANSION_RATIO},
    .name_fault = path_fault,
    .zip = &(const ZipDialect){zip_find_decoder, zip_unzip_name},
};

bool formats_open_in_tree(Source *source, const PackageReading *reading, PackageBudget *budget,
                          Package **package, Work *work, Error *error)
{
    if (package_open(source, reading, budget, package, work, error))
        return true;
    const PackageFormat *format = NULL;
    Error second;
    if (error->kind != ERROR_FORMAT || reading->encoding ||
        !package_recognise(source, reading, &format, &second) || format != &zip_format)
        return false;
    if (package_open(source, &format_1_reading, budget, package, work, &second))
        return true;
    if (second.kind != ERROR_FORMAT)
        *error = second;
    return false;
}
