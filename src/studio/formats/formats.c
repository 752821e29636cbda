#include "studio/formats/formats.h"

#include "core/base/limits.h"
#include "core/io/path.h"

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
};
