#include "core/package/format.h"

#include "core/base/arithmetic.h"

/* Released patches depend on this list and on its order. It never changes. */
static const PackageFormat *const format_1_formats[] = {&pak_format, &pck_format, &unity_format,
                                                        &zip_format, NULL};

/* New formats go here. Zip stays last: it also claims any file that merely ends in an archive. */
static const PackageFormat *const current_formats[] = {&pak_format, &pck_format, &unity_format,
                                                       &zip_format, NULL};

bool package_recognise(Source *source, PackageReading reading, const PackageFormat **format,
                       Error *error)
{
    const PackageFormat *const *formats =
        reading == READING_FORMAT_1 ? format_1_formats : current_formats;
    uint8_t peek[FORMAT_PEEK_BYTES] = {0};
    *format = NULL;
    if (!source_read(source, 0, peek, MIN(source->size, sizeof peek), error))
        return false;
    for (size_t i = 0; formats[i] && !*format; i++) {
        bool recognised = false;
        if (!formats[i]->recognise(source, reading, peek, &recognised, error))
            return false;
        if (recognised)
            *format = formats[i];
    }
    return true;
}
